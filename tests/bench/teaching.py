"""How much fine-tuning helps: teach the even rows of a labels.csv, and score the odd ones before and after.

    python -m tests.bench.teaching FOLDER [--taught 30] [--also OTHER_FOLDER]
    python -m tests.bench.teaching --writer 0
    python -m tests.bench.teaching --room 0

`--writer` renders the table cells of one writer, and `--room` pictures of a room in which the shipped model sees
numbers. The schedule is chosen on these. Texts are compared as in `make bench`.
The fine-tuned model is thrown away.
"""

import argparse
import csv
import re
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np

from digitcam import Reader
from digitcam.datasets.examples import load_mnist
from digitcam.datasets.labels import LABELS_FILE, labelled_images
from digitcam.datasets.metrics import Outcome, Tally
from digitcam_convert.table import format_table
from digitcam_train.scenes import Hand, SceneParameters, glyphs
from digitcam_train.scenes.camera import photograph
from digitcam_train.scenes.corpus import Corpus
from digitcam_train.scenes.parameters import random_parameters
from digitcam_train.scenes.rooms import render_room
from digitcam_train.scenes.scene import render
from tests.bench.folders import _comparable

CELLS, ROOM_PICTURES = 300, 60


class Writer(Corpus):
    """Has three ways to write each digit, from held-back pen strokes, all bent alike into forms of their own."""

    def __init__(self, rng):
        digits = load_mnist().validation
        super().__init__(digits.images, digits.labels, held_back=True)
        self._forms = {}
        for digit in "0123456789":
            seed = rng.integers(2**31)
            own = islice(filter(None, (Corpus.pen_glyph(self, digit, rng) for _ in range(100))), 3)
            self._forms[digit] = [glyphs.unit_high(glyphs.bent(one, np.random.default_rng(seed), 0.07)) for one in own]

    def pen_glyph(self, digit, rng):
        return self._forms[digit][rng.integers(3)]


def render_writer(seed, folder):
    """Small, soft cells of a table of measurements."""
    rng = np.random.default_rng(seed)
    writer, rows = Writer(rng), []
    hand = Hand(1.5, rng.uniform(0, 0.35), gap=rng.uniform(0.05, 0.2), sign_gap=0.15, unevenness=0.08, pen_share=1)
    for index in range(CELLS):
        text = rng.choice([f"{rng.integers(1000)}", f"{rng.uniform(-20, 40):.1f}"])
        parameters = random_parameters(rng, rng.uniform(14, 22), 0.045)
        padding = tuple(rng.uniform(0.15, 0.9, 4))
        parameters = replace(parameters, hand=hand, padding=padding, printing="cell", ruling="", tilt=rng.normal(0, 2))
        parameters = replace(parameters, chalk=False, paper=rng.uniform(120, 220), ink=rng.uniform(0.5, 0.8), motion=0)
        rows.append((folder / f"{index}.png", text))
        cv2.imwrite(str(rows[-1][0]), render(text, parameters, rng, writer).image)
    return rows


def render_room_pictures(seed, folder):
    """From a camera that is nudged now and then, in changing light."""
    rng, reader = np.random.default_rng(seed), Reader()

    def picture(room):
        x, y = rng.integers(41, size=2)
        parameters = SceneParameters(exposure=rng.uniform(0.6, 1.1), blur=rng.uniform(0.5, 1))
        return photograph(room[y : y + 480, x : x + 640], parameters, rng)

    rooms = (render_room(rng, (680, 520)) for _ in count())
    room = next(own for own in rooms if all(reader.read(picture(own)).text for _ in range(2)))
    rows = [(folder / f"{index}.png", "") for index in range(ROOM_PICTURES)]
    for path, _ in rows:
        cv2.imwrite(str(path), picture(room))
    return rows


def score(reader, rows):
    has_signs = any(re.search(r"[.,:/?-]", text) for _, text in rows)
    return Tally.of(
        Outcome(_comparable(text, has_signs), _comparable(reader.read(path).text, has_signs)) for path, text in rows
    )


def write_labels(rows, folder):
    with (folder / LABELS_FILE).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("file", "text"), *((path.resolve(), text) for path, text in rows)])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("folder", type=Path, nargs="?")
    source.add_argument("--writer", type=int, metavar="SEED")
    source.add_argument("--room", type=int, metavar="SEED")
    parser.add_argument("--taught", type=int, help="how many of the even rows to teach (default: all)")
    parser.add_argument("--also", type=Path, nargs="*", default=[], help="folders on which nothing should be lost")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch)
        if arguments.folder:
            rows = list(labelled_images(arguments.folder))
        elif arguments.room is not None:
            rows = render_room_pictures(arguments.room, out)
        else:
            rows = render_writer(arguments.writer, out)
        write_labels(rows[::2][: arguments.taught], out)
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "digitcam_train", "finetune", f"--samples={out}", f"--out={out}"], check=True
        )
        seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        readers = {"before": Reader(), "after": Reader(out / "model.tflite")}
        sets = {"odd rows": rows[1::2]} | {folder.name: list(labelled_images(folder)) for folder in arguments.also}
        table = [["", "right", "withheld", "wrong"]]
        for name, own in sets.items():
            for when, reader in readers.items():
                tally = score(reader, own)
                table.append([f"{name}, {when}", *map(str, (tally.correct, tally.withheld, tally.wrong))])
    print(f"\n{format_table(table)}")
    busy = used.ru_utime + used.ru_stime
    print(f"Took {seconds:.0f} s, {busy:.0f} s of processor time, and {used.ru_maxrss // 1000} MB")


if __name__ == "__main__":
    main()
