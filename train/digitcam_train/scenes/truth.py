"""What a rendered scene says, and where."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from digitcam.vision.decode import Symbol
from digitcam.vision.lines import Line
from digitcam.vision.numbers import numbers_in
from digitcam.vision.symbols import DIGITS, LETTER, OTHER_SIGN, SIGNS, TURNED, UNREADABLE
from digitcam_train.scenes.parameters import SceneParameters
from digitcam_train.scenes.pose import Pose, corners
from digitcam_train.scenes.writing import Word

SMEARED = 0.42
"""Motion of more than so many digit heights leaves nothing that should be trusted."""
# Shares of a glyph's path inside the frame:
_WHOLE_ENOUGH, _UNSEEN = 0.8, 0.06
_PLAINLY_CUT = (0.18, 0.62)


@dataclass(frozen=True)
class TrueSymbol:
    symbol: str
    corners: np.ndarray
    anchor: np.ndarray
    """The point on its line's middle that it is written at."""
    is_borderline: bool = False
    """The frame leaves so much of it, or so little, that another answer than `?` would be fair too."""


@dataclass(frozen=True)
class TrueWord:
    symbols: list[TrueSymbol]
    line: Line
    row: int = 0
    is_sideways: bool = False

    @property
    def text(self) -> str:
        return "".join(symbol.symbol for symbol in self.symbols)

    def shifted(self, x: float, y: float) -> "TrueWord":
        shift = np.array([x, y])
        symbols = [replace(own, corners=own.corners + shift, anchor=own.anchor + shift) for own in self.symbols]
        return TrueWord(symbols, self.line.moved(1, x, y), self.row, self.is_sideways)


@dataclass(frozen=True)
class Scene:
    image: np.ndarray
    words: list[TrueWord] = field(default_factory=list)

    @property
    def numbers(self) -> list[str]:
        """What a perfect reader gives for it."""
        no_box = (0.0, 0.0, 0.0, 0.0)
        lines = ([Symbol(symbol, 1, 1, 0, no_box) for symbol in word.text] for word in self.words)
        return [number.text for line in lines for number in numbers_in(line) if number.digit_count]


def true_words(words: list[Word], pose: Pose, parameters: SceneParameters) -> list[TrueWord]:
    found, count = [], 0
    for word in words:
        # A point after a slanted 1 may lie to the left of its middle, and still follows it.
        middles = np.maximum.accumulate(word.bounds[:, :, 0].mean(axis=1)) + 1e-3 * np.arange(len(word.bounds))
        anchors = pose(np.column_stack([middles, np.full(len(middles), word.middle)]))
        outlines = pose(corners(word.bounds).reshape(-1, 2)).reshape(-1, 4, 2)
        is_inside = outlines.min() >= 0 and (outlines.max(axis=(0, 1)) <= pose.size).all()
        symbols = []
        for glyph, outline, anchor in zip(word.glyphs, outlines, anchors, strict=True):
            shown = 1.0 if is_inside else _share_shown(glyph.curves, pose)
            is_lost = shown < _WHOLE_ENOUGH or count == parameters.covered or parameters.motion > SMEARED * pose.height
            if shown > _UNSEEN:
                symbol = TURNED if parameters.turn else UNREADABLE if is_lost else _symbol(glyph.character)
                is_borderline = shown < _WHOLE_ENOUGH and not _PLAINLY_CUT[0] < shown < _PLAINLY_CUT[1]
                symbols.append(TrueSymbol(symbol, outline.clip(0, pose.size), anchor, is_borderline))
            count += 1
        if symbols:
            whole = TrueWord(symbols, _line(word, pose, parameters), word.row, parameters.turn == "sideways")
            found.append(whole if is_inside else _visible_part(whole, pose.size[1]))
    return found


def _visible_part(word: TrueWord, frame_height: int) -> TrueWord:
    """A line that the frame's top or bottom cuts is found where its ink shows, and must be refused there."""
    line = word.line
    top, bottom = max(line.y - line.height / 2, 0), min(line.y + line.height / 2, frame_height)
    if word.is_sideways or bottom - top < 0.25 * line.height:
        return word
    shift = np.array([0, (top + bottom) / 2 - line.y])
    symbols = [replace(own, anchor=own.anchor + shift) for own in word.symbols]
    return replace(word, symbols=symbols, line=line._replace(y=(top + bottom) / 2, height=bottom - top))


def _symbol(character: str) -> str:
    if character in DIGITS + SIGNS + UNREADABLE:
        return character
    return LETTER if character.isalpha() else OTHER_SIGN


def _share_shown(curves: list[np.ndarray], pose: Pose) -> float:
    points = pose(np.concatenate(curves))
    return float(((points >= -0.5) & (points <= np.add(pose.size, 0.5))).all(axis=1).mean())


def _line(word: Word, pose: Pose, parameters: SceneParameters) -> Line:
    left, right, half = word.bounds[:, 0, 0].min(), word.bounds[:, 1, 0].max() + 0.01, word.height / 2
    x, y = (left + right) / 2, word.middle
    start, end, top, bottom = pose(np.array([(left, y), (right, y), (x, y - half), (x, y + half)]))
    across, down = (end - start) * (1 if end[0] > start[0] else -1)
    (x, y), height = ((start + end) / 2).tolist(), math.dist(top, bottom)
    return Line(x, y, math.hypot(across, down), height, math.atan2(down, across), parameters.chalk)
