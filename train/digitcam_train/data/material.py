"""The writers and rooms that scenes are rendered from, split into those to learn from and those held back."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from digitcam.datasets.examples import Mnist
from digitcam_convert.line_reference import LineReference
from digitcam_train.data.finder_batches import finder_batches
from digitcam_train.data.strip_batches import StripBatches
from digitcam_train.data.strip_examples import StripExample, render_strips
from digitcam_train.scenes.corpus import Corpus
from digitcam_train.scenes.frames import random_frame
from digitcam_train.scenes.rooms import Rooms
from digitcam_train.scenes.textures import Rng
from digitcam_train.scenes.truth import Scene

_ONE_HELD_BACK_IN = 12
_MOST_CALIBRATION = 80


@dataclass(frozen=True)
class Material:
    corpus: Corpus
    photographs: Sequence[np.ndarray]

    @classmethod
    def split(cls, mnist: Mnist, photographs: Sequence[np.ndarray] = ()) -> tuple["Material", "Material"]:
        """To learn from, and held back."""
        learned = [photo for index, photo in enumerate(photographs, 1) if index % _ONE_HELD_BACK_IN]
        held_back = photographs[_ONE_HELD_BACK_IN - 1 :: _ONE_HELD_BACK_IN]
        return (
            cls(Corpus(mnist.train.images, mnist.train.labels), learned),
            cls(Corpus(mnist.validation.images, mnist.validation.labels, held_back=True), held_back),
        )

    def frames(self, rng: Rng, count: int, zoom: int = 1) -> list[Scene]:
        rooms = Rooms(rng, 1 + count // 8, self.photographs)
        return [random_frame(rng, self.corpus, rooms, zoom) for _ in range(count)]

    def strips(self, rng: Rng, count: int) -> list[StripExample]:
        return render_strips(rng, count, self.corpus, Rooms(rng, 1 + count // 300, self.photographs))

    def reference(self, held_back: "Material", count: int) -> LineReference:
        """Inputs like the real ones to calibrate on, and twice `count` held-back strips to validate on."""
        rng, size = np.random.default_rng(0), min(count, _MOST_CALIBRATION)
        frames = self.frames(rng, size)
        calibration = {
            "finder": next(finder_batches(frames, np.ones(size), size, rng))[0],
            "recogniser": next(StripBatches(self.strips(rng, 3 * size), size, rng))[0],
        }
        strips = held_back.strips(rng, 2 * count)
        return LineReference(calibration, [own.strip for own in strips], [own.text for own in strips])
