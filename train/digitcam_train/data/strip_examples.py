"""Labelled strips for the recogniser, cut with the device's own code."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from digitcam.vision.lines import Line, joined
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.strips import DIGIT_HEIGHT, STRIP_HEIGHT, cut_strip, strip_to_image, strip_width
from digitcam.vision.symbols import UNREADABLE
from digitcam.vision.thresholds import JOIN_GAP
from digitcam_train.scenes.closeups import mnist_closeup, random_closeup
from digitcam_train.scenes.corpus import Corpus
from digitcam_train.scenes.rooms import Rooms
from digitcam_train.scenes.textures import Rng, sometimes
from digitcam_train.scenes.truth import Scene, TrueWord

WIDEST = 320
MNIST_SHARE = 0.17
# Writing is to be read if it is this near the strip's middle, in pixels, and this near the right size, as a ratio.
# Beyond the second figure it is to be ignored. In between, either answer would be fair.
_OFFSET, _SIZE = (7.5, 12), (1.65, 2.2)
_SMALLEST_LEGIBLE = 7
_FAINTEST_LEGIBLE = 30


class StripExample(NamedTuple):
    strip: np.ndarray
    text: str
    """Its symbols from left to right, with no spaces."""
    boxes: np.ndarray
    """(symbols, 4): left, top, right and bottom in the strip. NaN where only the text is known."""
    starts: np.ndarray
    """Whether each symbol is the first of a number or a word."""


def render_strips(rng: Rng, count: int, corpus: Corpus, rooms: Rooms) -> list[StripExample]:
    examples: list[StripExample] = []
    while len(examples) < count:
        is_mnist = rng.random() < MNIST_SHARE
        scene = mnist_closeup(rng, corpus) if is_mnist else random_closeup(rng, corpus, rooms)
        if scene.words:
            line = misplaced(_line_to_read(scene, rng), rng, 0.3 if is_mnist else 1)
            examples += legible([labelled_strip(scene, Pyramid(scene.image), line)])
    return examples


def labelled_strip(scene: Scene, image: Pyramid, line: Line) -> StripExample | None:
    """None if the line is placed too badly for any one answer to be right."""
    width, to_strip = strip_width(line), cv2.invertAffineTransform(strip_to_image(line))
    if width > WIDEST:
        return None
    symbols = []
    for index, word in enumerate(scene.words):
        if math.dist(word.line[:2], line[:2]) > (word.line.length + line.length) / 2 + 2 * line.height:
            continue
        outlines = cv2.transform(np.array([[*own.corners, own.anchor] for own in word.symbols]), to_strip)
        lows, highs = outlines[:, :4].min(axis=1).tolist(), outlines[:, :4].max(axis=1).tolist()
        ratio = max(word.line.height / line.height, line.height / word.line.height)
        for own, (left, top), (right, bottom), (x, y) in zip(word.symbols, lows, highs, outlines[:, 4], strict=True):
            offset, shown = abs(y - STRIP_HEIGHT / 2), (min(right, width) - max(left, 0) + 1) / (right - left + 1)
            if offset > _OFFSET[1] or ratio > _SIZE[1] or shown < 0.15:
                continue
            is_legible = word.line.height >= _SMALLEST_LEGIBLE and word.line.light_ink == line.light_ink
            if offset > _OFFSET[0] or ratio > _SIZE[0] or not is_legible or own.is_borderline:
                return None
            box = (max(left, 0), top, min(right, width), bottom)
            symbols.append((x, own.symbol if shown > 0.8 else UNREADABLE, box, index))
    symbols.sort()
    words = [-1, *(index for *_, index in symbols)]
    boxes = np.array([box for _, _, box, _ in symbols], np.float32).reshape(-1, 4)
    return StripExample(cut_strip(image, line), "".join(own[1] for own in symbols), boxes, np.diff(words) != 0)


def legible(examples: Iterable[StripExample | None]) -> list[StripExample]:
    """Those in which every symbol shows. A network that is taught points which it cannot see learns to invent them."""
    return [
        example
        for example in filter(None, examples)
        if all(
            symbol == UNREADABLE or _darkest(example.strip, box) >= _FAINTEST_LEGIBLE
            for symbol, box in zip(example.text, example.boxes.tolist(), strict=True)
        )
    ]


def _darkest(strip: np.ndarray, box: list[float]) -> int:
    left, top, right, bottom = (max(round(edge), 1) for edge in box)
    return int(strip[top - 1 : bottom + 1, left - 1 : right + 1, 0].max(initial=0))


def _line_to_read(scene: Scene, rng: Rng) -> Line:
    word = scene.words[rng.integers(len(scene.words))]
    if word.is_sideways:
        return _one_symbol(word, rng)
    if word.text in ("6", "8", "9") and word.line.height > 1.5 * DIGIT_HEIGHT and rng.random() < 0.1:
        # A loop of an 8 is not a 0.
        part = word.line.height * rng.uniform(0.3, 0.4)
        return Line(*word.line.point(0, rng.choice([-0.7, 0.7]) * part), part, part, 0, word.line.light_ink)
    # The finder may run across a space that is wider than the reader itself would join.
    row = joined((other.line for other in scene.words if other.row == word.row), JOIN_GAP + sometimes(rng, 0.7, 2))
    return min(row, key=lambda line: math.dist(line[:2], word.line[:2]))


def _one_symbol(word: TrueWord, rng: Rng) -> Line:
    x, y = word.symbols[rng.integers(len(word.symbols))].anchor
    return Line(x, y, word.line.height, word.line.height * rng.uniform(0.62, 0.95), 0, word.line.light_ink)


def misplaced(line: Line, rng: Rng, amount: float) -> Line:
    """As far off as the finder is."""
    along, down, length, size, turn = amount * rng.normal(0, 1, 5) * (1.8 if rng.random() < 0.08 else 0.8)
    height = line.height
    length = max(line.length + 0.25 * height * length, 0.4 * height)
    if rng.random() < 0.2 * amount:  # Now and then it runs on, past the card's edge.
        extra = rng.uniform(0.3, 1.6)
        length, along = length + extra * height, along + rng.choice([-4, 4]) * extra
    turn *= 0.11 * height / max(length, height)
    middle = line.point(0.12 * height * along, 0.06 * height * down)
    return Line(*middle, length, height * math.exp(0.115 * size), line.angle + turn, line.light_ink)
