"""A new model beside the shipped one, on scenes of writers and rooms that it has not learned from."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from digitcam import Reader
from digitcam.datasets.metrics import Outcome, Tally
from digitcam_convert.table import format_table
from digitcam_train.data.material import Material
from digitcam_train.scenes.truth import Scene

_SEED = 1
_PARTS = 4
"""It takes over a thousand scenes to tell two good models apart. In parts, they take little memory."""


def score_scenes(reader: Reader, scenes: Iterable[Scene]) -> Tally:
    """A scene is right when its numbers are, in any order."""
    return Tally.of(
        Outcome(" ".join(sorted(scene.numbers)), " ".join(sorted(reader.read(scene.image).text.split())))
        for scene in scenes
    )


def compare_with_shipped(model: Path, held_back: Material, count: int) -> None:
    new_reader, shipped_reader = Reader(model), Reader()
    rng, new, shipped = np.random.default_rng(_SEED), Tally(), Tally()
    for _ in range(_PARTS):
        scenes = held_back.frames(rng, count, zoom=2)
        new += score_scenes(new_reader, scenes)
        shipped += score_scenes(shipped_reader, scenes)
    rows = [
        [name, *map(str, (own.correct, own.withheld, own.wrong))] for name, own in (("new", new), ("shipped", shipped))
    ]
    print("\n" + format_table([[f"{new.total:,} hard held-back scenes", "right", "withheld", "wrong"], *rows]))
    # A wrong number is worse than none.
    if new.correct - new.wrong > shipped.correct - shipped.wrong:
        print("The new model is the better one here.")
    else:
        print("The shipped model is the better one here; `make deploy MODEL=shipped` sends it.")
