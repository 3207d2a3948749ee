"""Real people's digits, as pen paths: MNIST's, those of the UCI pen-based set, and those of handwriting typefaces.

`pendigits.npz` is E. Alpaydin and F. Alimoglu, Pen-Based Recognition of Handwritten Digits, UCI Machine Learning
Repository, doi:10.24432/C5MG6K, under CC BY 4.0. Changed: y points down, and repeated points are dropped.

`typefaces.png` is a specimen sheet of the typefaces in `typefaces.txt`, which their designers publish under the
SIL Open Font License or Apache-2.0.
"""

from collections import defaultdict
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from digitcam_train.scenes.glyphs import Glyph, unit_high
from digitcam_train.scenes.textures import Rng
from digitcam_train.scenes.tracing import traced
from digitcam_train.scenes.typicality import lean_of, typicality

PEN_DIGITS = Path(__file__).with_name("pendigits.npz")
SPECIMENS = Path(__file__).with_name("typefaces.png")
SPECIMEN_CELL = 72
_ONE_TYPEFACE_HELD_BACK_IN = 10
_TYPEFACE_SHARE = 0.3
_ODDEST = 0.008
"""This share of MNIST is left out, since many of them are mislabelled or illegible."""
_LIKING_FOR_ODD = 1.5
_TRIES = 4


class Corpus:
    """Its glyphs stand upright, since a hand brings its own slant, and are None where tracing fails.

    With `held_back`, they are by writers whom training never sees; give it such MNIST digits too.
    """

    def __init__(self, images: np.ndarray, labels: np.ndarray, held_back: bool = False) -> None:
        self.images, self.labels = images, labels
        self._pen = _pen_glyphs(held_back)
        sheet = np.array(Image.open(SPECIMENS).convert("L")).reshape(-1, SPECIMEN_CELL, 10, SPECIMEN_CELL)
        self._specimens = sheet[(np.arange(len(sheet)) % _ONE_TYPEFACE_HELD_BACK_IN == 0) == held_back]
        self._mnist_at, self._typeface_at = cache(self._trace_mnist), cache(self._trace_typeface)

    def mnist_glyph(self, digit: str, rng: Rng) -> Glyph | None:
        """Odd forms come up more often, since the usual ones soon have nothing left to teach."""
        rows = self._odd_first[digit]
        ranks = _ODDEST + (1 - _ODDEST) * rng.random(_TRIES) ** _LIKING_FOR_ODD
        return next(filter(None, map(self._mnist_at, rows[(ranks * len(rows)).astype(int)].tolist())), None)

    def pen_glyph(self, digit: str, rng: Rng) -> Glyph | None:
        if rng.random() < _TYPEFACE_SHARE:
            return self._typeface_at(int(rng.integers(len(self._specimens))), digit)
        return self._pen[digit][rng.integers(len(self._pen[digit]))]

    @cached_property
    def _leans(self) -> np.ndarray:
        """Of each MNIST digit, beyond what is usual for its class."""
        leans = np.array([lean_of(image) for image in self.images])
        return leans - (np.bincount(self.labels, leans) / np.bincount(self.labels))[self.labels]

    @cached_property
    def _odd_first(self) -> dict[str, np.ndarray]:
        rows = typicality(self.images, self.labels).argsort(kind="stable")
        return {str(digit): rows[self.labels[rows] == digit] for digit in range(10)}

    def _trace_mnist(self, row: int) -> Glyph | None:
        glyph = traced(str(self.labels[row]), self.images[row])
        return glyph and glyph.upright(0.16 + 0.7 * self._leans[row])

    def _trace_typeface(self, row: int, digit: str) -> Glyph | None:
        cells = self._specimens[row]
        glyph = traced(digit, cells[:, int(digit)])
        return glyph and glyph.upright(lean_of(cells[:, 0]))


def _pen_glyphs(held_back: bool) -> dict[str, list[Glyph]]:
    with np.load(PEN_DIGITS) as file:
        data = dict(file)
    curves = defaultdict(list)
    strokes = np.split(data["points"].astype(float), data["stroke_lengths"].cumsum()[:-1])
    for stroke, index in zip(strokes, data["stroke_digits"], strict=True):
        if len(stroke) > 2 and data["is_test"][index] == held_back:
            stroke[1:-1] = (stroke[:-2] + 2 * stroke[1:-1] + stroke[2:]) / 4  # The tablet's grid shows as steps.
            curves[index].append(stroke)
    glyphs = defaultdict(list)
    for index, own in curves.items():
        digit = str(data["labels"][index])
        glyphs[digit].append(unit_high(Glyph(digit, own)).upright(0.05))
    return glyphs
