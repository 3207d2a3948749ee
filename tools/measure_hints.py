"""How often the live page's hints are right, on rendered frames.

    python tools/measure_hints.py [SEED [FRAMES_OF_EACH_KIND]]

The thresholds of outputs/web/hints.py were chosen on seed 0, so judge them on another.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from digitcam import Reader
from digitcam.outputs.web.hints import hints_for
from digitcam.vision.model import load_locator
from digitcam_train.scenes import Hand, SceneParameters, render_card

KINDS = ("clear", "small", "tiny", "blurred", "dark", "turned", "blank")
HEIGHTS = {"small": (10, 24), "tiny": (6, 10)}


def frames(seed: int, count: int) -> Iterator[tuple[str, str, np.ndarray]]:
    """The kind of fault, the text and the frame. Faults range from harmless to hopeless."""
    rng = np.random.default_rng(seed)
    for kind in KINDS * count:
        text = "" if kind == "blank" else str(rng.integers(10 ** int(rng.integers(1, 6))))
        yield kind, text, _frame(kind, text, rng)


def _frame(kind: str, text: str, rng: np.random.Generator) -> np.ndarray:
    height = rng.uniform(*HEIGHTS.get(kind, (35, 130)))
    is_chalk = rng.random() < 0.15
    scene = SceneParameters(
        hand=Hand.random(rng),
        height=height,
        stroke=height * rng.uniform(0.03, 0.1),
        ink=rng.uniform(0.55, 0.9),
        chalk=is_chalk,
        paper=rng.uniform(35, 80) if is_chalk else rng.uniform(130, 240),
        margin=rng.uniform(0.4, 2.5),
        tilt=rng.normal(0, 6),
        wander=0.6,
        shadow=rng.uniform(0.1, 0.4) * (rng.random() < 0.2),
        blur=rng.uniform(0.5, 1.1),
        noise=rng.uniform(1, 4),
        jpeg_quality=int(rng.integers(60, 95)),
    )
    if kind == "blurred" and rng.random() < 0.7:
        scene = replace(scene, motion=height * rng.uniform(0.1, 0.6))
    elif kind == "blurred":
        scene = replace(scene, blur=height * rng.uniform(0.03, 0.15))
    elif kind == "dark":
        scene = replace(scene, exposure=rng.uniform(0.01, 0.15))
    elif kind == "turned":
        scene = replace(scene, turn=str(rng.choice(["upside down", "mirrored"])))
    image = render_card(text, int(rng.integers(2**31)), scene)
    if kind == "dark" and rng.random() < 0.5:  # a standby light
        cv2.circle(image, (int(rng.integers(640)), int(rng.integers(480))), int(rng.integers(2, 12)), 255, -1)
    return image


def main(seed: int = 3, count: int = 200) -> None:
    reader, model = Reader(), load_locator()
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for kind, text, image in frames(seed, count):
        explanation = reader.explain(image)
        # With a false reading of the room beside it, the card is still not lost.
        is_read = text in explanation.reading.text.split()
        row = kind if kind == "blank" else "read rightly" if is_read else f"{kind}, lost"
        tallies[row][" ".join(hints_for(explanation, model)) or "no hint"] += 1
    for row, tally in sorted(tallies.items()):
        shares = ", ".join(f"{hint} {number / tally.total():.1%}" for hint, number in tally.most_common())
        print(f"{row:<14}{tally.total():>5} frames: {shares}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
