"""From the numbers of each line to one reading, in reading order."""

import math
from typing import NamedTuple

from digitcam.reading import Box, Digit, Number, Reading
from digitcam.vision import thresholds
from digitcam.vision.boxes import enclosing
from digitcam.vision.decode import odds_of
from digitcam.vision.lines import Line
from digitcam.vision.numbers import Parsed
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.strips import image_box
from digitcam.vision.symbols import DIGITS, UNREADABLE
from digitcam.vision.values import value_of


class Placed(NamedTuple):
    number: Parsed
    line: Line
    boxes: list[Box]
    """Of each symbol, in the image."""
    box: Box

    @classmethod
    def of(cls, number: Parsed, line: Line, image: Pyramid) -> "Placed":
        boxes = [image_box(line, *own.box, image) for own in number.symbols]
        return cls(number, line, boxes, enclosing(boxes))


def believed(numbers: list[Placed], turned: list[Line], image: Pyramid) -> list[Placed]:
    """Without furniture and turned cards. Among real numbers, writing that cannot be read stays as `?`."""
    numbers = [own for own in numbers if not any(_is_beside(own.line, line) for line in turned)]
    numbers = [own for own in numbers if _is_lit(own, image)]
    heights = [own.line.height for own in numbers if _stands_alone(own)]

    def belongs(own: Placed) -> bool:
        x, y, width, height = own.box
        is_inside = min(x, y, image.width - x - width, image.height - y - height) > 0.1 * own.line.height
        is_alike = any(
            abs(math.log(own.line.height / other)) < math.log(thresholds.JOIN_HEIGHT_RATIO) for other in heights
        )
        return is_inside and is_alike and (own.number.digit_count > 0 or own.line.score > thresholds.LONE_WRITING)

    return [own for own in numbers if _stands_alone(own) or belongs(own)]


def _is_beside(line: Line, turned: Line) -> bool:
    """On a sideways card each digit is a line of its own, and an 8 passes for two zeros."""
    is_short = line.length < thresholds.TURNED_REACH * line.height
    return is_short and math.dist(line[:2], turned[:2]) < thresholds.TURNED_REACH * min(line.height, turned.height)


def _is_lit(own: Placed, image: Pyramid) -> bool:
    """In near darkness the dimmest digits vanish without a trace, and the rest would pass for the number."""
    x, y, width, height = own.box
    return bool(image.reduced(1)[0][y : y + height, x : x + width].max() > thresholds.DARKNESS)


def _stands_alone(own: Placed) -> bool:
    count = own.number.digit_count
    if count < own.number.text.count(UNREADABLE):
        return False
    if count != 1:
        return count > 1
    return odds_of(own.number.confidence) * odds_of(own.line.score) ** thresholds.FINDER_SAY > thresholds.LONE_ODDS


def reading_of(rows: list[list[Placed]], decimal: str | None, is_complete: bool) -> Reading:
    text = "\n".join(" ".join(own.number.text for own in row) for row in rows)
    digits = tuple(
        Digit(int(character), symbol.probability, box)
        for row in rows
        for own in row
        for character, symbol, box in zip(own.number.text, own.number.symbols, own.boxes, strict=True)
        if character in DIGITS
    )
    found = tuple(
        Number(own.number.text, value_of(own.number.text, decimal), own.number.confidence, own.box, index)
        for index, row in enumerate(rows)
        for own in row
    )
    return Reading(text, digits, found, not is_complete)


def in_rows(numbers: list[Placed]) -> list[list[Placed]]:
    """Each number joins the row whose last number it is level with, so that a row may slope or bend a little."""
    if len(numbers) < 2:
        return [numbers] if numbers else []
    # Long lines know their angle best.
    weights = [(own.line.length / own.line.height) ** 2 for own in numbers]
    tilt = sum(own.line.angle * weight for own, weight in zip(numbers, weights, strict=True)) / sum(weights)
    if abs(tilt) * math.sqrt(sum(weights)) < thresholds.TILT_NOISE:
        tilt = 0
    page = Line(0, 0, 0, 0, tilt)
    rows: list[list[tuple[float, Placed]]] = []
    for (_, down), own in sorted(((page.offset(*_middle(own)), own) for own in numbers), key=lambda pair: pair[0]):
        row = min(rows, key=lambda row: abs(row[-1][0] - down), default=None)
        if row and (
            own.line == row[-1][1].line
            or abs(row[-1][0] - down) < thresholds.ROW_OFFSET * max(own.line.height, row[-1][1].line.height)
        ):
            row.append((down, own))
        else:
            rows.append([(down, own)])
    rows.sort(key=lambda row: sum(down for down, _ in row) / len(row))
    return [[own for _, own in row] for row in rows]


def _middle(own: Placed) -> tuple[float, float]:
    x, y, width, height = own.box
    return own.line.point(own.line.offset(x + width / 2, y + height / 2)[0])
