"""Recognise: the symbols along a line. A line that was placed badly, or read with doubt, is cut and read again."""

import math
from typing import NamedTuple

import numpy as np

from digitcam.vision import thresholds
from digitcam.vision.decode import Symbol, symbols_in
from digitcam.vision.line_model import LineModel
from digitcam.vision.lines import Line, joined
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.strips import DIGIT_HEIGHT, MARGIN, STRIP_HEIGHT, cut_strip
from digitcam.vision.symbols import OTHER_SIGN, SIGNS
from digitcam.vision.voting import vote

_MOST_MOVES = 3


class Recognised(NamedTuple):
    line: Line
    strip: np.ndarray
    symbols: list[Symbol]
    """With boxes in the strip."""

    @property
    def text(self) -> str:
        return "".join(symbol.symbol for symbol in self.symbols if symbol.is_present)

    @property
    def certainty(self) -> float:
        return math.prod(own.probability if own.is_present else 1 - own.presence for own in self.symbols)

    @property
    def fitted_line(self) -> Line:
        """Where the symbols themselves say that the line is."""
        boxes = [own.box for own in self.symbols if own.presence > thresholds.TRACE]
        tall = [own.box for own in self.symbols if own.is_present and own.symbol not in SIGNS + OTHER_SIGN]
        if not tall:
            return self.line
        xs, ys = [(box[0] + box[2]) / 2 for box in tall], [(box[1] + box[3]) / 2 for box in tall]
        x, y = sum(xs) / len(xs), sum(ys) / len(ys)
        # A few digits are no proof of a slope, so the fit leans toward the finder's.
        spread = sum((own - x) ** 2 for own in xs) + 2 * DIGIT_HEIGHT**2
        slope = sum((a - x) * (b - y) for a, b in zip(xs, ys, strict=True)) / spread
        left, right = min(box[0] for box in boxes), max(box[2] for box in boxes)
        height = max(sum(box[3] - box[1] for box in tall) / len(tall), DIGIT_HEIGHT / 2)
        along, step = (left + right) / 2, self.line.height / DIGIT_HEIGHT
        down = y + slope * (along - x) - STRIP_HEIGHT / 2
        middle = self.line.point(step * (along - self.strip.shape[1] / 2), step * down)
        length = step * max(right - left, height / 2)
        return Line(*middle, length, step * height, self.line.angle + math.atan(slope), *self.line[5:])


def recognise_lines(image: Pyramid, lines: list[Line], model: LineModel) -> list[Recognised]:
    read = [recognise_line(image, line, model) for line in lines]
    if len(read) < 2:
        return read
    # Pieces that the finder left apart may turn out to meet.
    fitted = {own.fitted_line: own for own in read if own.text}
    whole = [fitted.get(line) or recognise_line(image, line, model) for line in joined(fitted)]
    return [own for own in whole if not _is_part_of_another(own, whole)] + [own for own in read if not own.text]


def recognise_line(image: Pyramid, line: Line, model: LineModel) -> Recognised:
    read = _read(image, line, model)
    for _ in range(_MOST_MOVES):
        if not read.text or _is_placed_well(read, fitted := read.fitted_line):
            break
        read = _read(image, fitted, model)
    if not read.text or read.certainty > thresholds.SETTLED:
        return read
    fitted = read.fitted_line
    second = _read(image, fitted._replace(height=fitted.height * thresholds.SECOND_CUT), model)
    return read._replace(symbols=vote([read.symbols, _symbols_in_strip_of(read, second)]))


def _read(image: Pyramid, line: Line, model: LineModel) -> Recognised:
    strip = cut_strip(image, line)
    return Recognised(line, strip, symbols_in(*model.recognise(strip)))


def _is_placed_well(read: Recognised, fitted: Line) -> bool:
    line, slack = read.line, thresholds.PLACED_WELL
    offsets = [line.offset(*end) for end in fitted.ends()]
    # A symbol near the strip's end may have neighbours beyond it.
    end = (read.strip.shape[1] / 2 - MARGIN * 0.6) * line.height / DIGIT_HEIGHT
    is_inside = all(abs(along) < end and abs(down) < slack * line.height for along, down in offsets)
    return is_inside and abs(math.log(fitted.height / line.height)) < slack


def _symbols_in_strip_of(read: Recognised, other: Recognised) -> list[Symbol]:
    step, symbols = read.line.height / DIGIT_HEIGHT, []
    for own in other.symbols:
        left, top, right, bottom = own.box
        shift = _along(read.line, other, own) / step + read.strip.shape[1] / 2 - (left + right) / 2
        symbols.append(own._replace(box=(left + shift, top, right + shift, bottom)))
    return symbols


def _along(line: Line, read: Recognised, own: Symbol) -> float:
    """How far along the line one of the reading's symbols lies."""
    along = ((own.box[0] + own.box[2]) / 2 - read.strip.shape[1] / 2) * read.line.height / DIGIT_HEIGHT
    return line.offset(*read.line.point(along))[0]


def _is_part_of_another(read: Recognised, others: list[Recognised]) -> bool:
    line = read.line
    area = line.length * line.height
    return any(own.line.length * own.line.height > area and own.line.holds(line.x, line.y) for own in others)
