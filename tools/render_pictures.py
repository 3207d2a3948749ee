"""Render the demo's cards, the digits that a model is probed with, and the manual's pictures."""

from pathlib import Path

import cv2
import numpy as np

from digitcam import Reader
from digitcam.annotate import annotate
from digitcam.datasets.examples import load_mnist
from digitcam.vision.classifier import PROBE_DIGITS
from digitcam.vision.crops import framed
from digitcam_train.data.material import Material
from digitcam_train.scenes import Hand, SceneParameters, render_card
from digitcam_train.scenes.glyphs import drawn

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "device/digitcam/cards"
CARDS = [
    ("7", 4, SceneParameters(height=190, stroke=9, tilt=-5, hand=Hand(forms={"7": 1}))),
    ("42", 12, SceneParameters(height=140, stroke=3.5, tilt=9, ruling="lines", print_ink=0.2)),
    ("", 5, SceneParameters(height=200)),
    ("2027", 23, SceneParameters(height=95, stroke=4, tilt=-14, shadow=0.2)),
    ("365", 8, SceneParameters(height=115, stroke=6, chalk=True, paper=55, patchiness=0.2)),
    ("19 86\n305", 31, SceneParameters(height=72, stroke=3, tilt=5, ruling="squares", print_ink=0.18)),
]


def save(path: Path, image: np.ndarray) -> None:
    cv2.imwrite(str(path), image, [cv2.IMWRITE_JPEG_QUALITY, 80])


def render_cards() -> None:
    rows = ["file,text"]
    for number, (text, seed, parameters) in enumerate(CARDS, 1):
        save(FOLDER / f"{number}.jpg", render_card(text, seed, parameters))
        rows.append(f"{number}.jpg,{' '.join(text.split())}")
    (FOLDER / "labels.csv").write_text("\n".join(rows) + "\n")


def render_pictures() -> None:
    card = cv2.imread(str(FOLDER / "6.jpg"))
    save(ROOT / "docs/images/annotated.jpg", annotate(card, Reader().explain(card)))
    rng = np.random.default_rng(2)
    scenes = [
        scene.image for scene in Material.split(load_mnist())[0].frames(rng, 40) if scene.image.shape == (240, 320)
    ]
    save(ROOT / "docs/images/scenes.jpg", np.block([scenes[row : row + 4] for row in (0, 4, 8)]))


def render_probe_digits() -> None:
    rng = np.random.default_rng(0)

    def probe(digit: int) -> np.ndarray:
        curves = [np.int32(30 + 80 * curve) for curve in drawn(str(digit), rng, sloppiness=1.5).curves]
        ink = cv2.polylines(np.zeros((140, 140), np.uint8), curves, False, 255, int(rng.integers(7, 13)))
        x, y, width, height = cv2.boundingRect(ink)
        return framed(ink[y : y + height, x : x + width])

    cv2.imwrite(str(PROBE_DIGITS), np.block([[probe(digit) for digit in range(10)] for _ in range(12)]))


if __name__ == "__main__":
    render_cards()
    render_probe_digits()
    render_pictures()
