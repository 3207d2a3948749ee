"""Where a line of writing lies in an image."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from digitcam.vision import thresholds


class Line(NamedTuple):
    """In pixels, with the image's corner at 0, 0."""

    x: float
    y: float
    """The middle."""
    length: float
    height: float
    """Of a digit."""
    angle: float = 0.0
    """Radians clockwise."""
    light_ink: bool = False
    score: float = 1.0
    """How sure the finder is that this is writing."""

    def point(self, along: float, down: float = 0.0) -> tuple[float, float]:
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return self.x + along * cos - down * sin, self.y + along * sin + down * cos

    def offset(self, x: float, y: float) -> tuple[float, float]:
        """The inverse of `point`."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        return (x - self.x) * cos + (y - self.y) * sin, (y - self.y) * cos - (x - self.x) * sin

    def holds(self, x: float, y: float) -> bool:
        along, down = self.offset(x, y)
        return abs(along) < self.length / 2 and abs(down) < self.height / 2

    def ends(self) -> list[tuple[float, float]]:
        return [self.point(-self.length / 2), self.point(self.length / 2)]

    def corners(self) -> np.ndarray:
        along, down = self.length / 2, self.height / 2
        return np.array([self.point(a * along, d * down) for a, d in ((-1, -1), (1, -1), (1, 1), (-1, 1))])

    def moved(self, scale: float, x: float = 0.0, y: float = 0.0) -> "Line":
        """Scaled about the image's corner, then shifted."""
        return Line(self.x * scale + x, self.y * scale + y, self.length * scale, self.height * scale, *self[4:])


def joined(lines: Iterable[Line], gap: float = thresholds.JOIN_GAP) -> list[Line]:
    """Pieces that continue one another, as single lines. The recogniser decides where a number ends."""
    whole: list[Line] = []
    for piece in sorted(lines, key=lambda line: line.x - line.length / 2):
        for index, line in enumerate(whole):
            reach = (line.length + piece.length) / 2 + gap * thresholds.JOIN_HEIGHT_RATIO * piece.height
            if math.hypot(line.x - piece.x, line.y - piece.y) < reach and _continues(line, piece, gap):
                whole[index] = _spanning(line, piece)
                break
        else:
            whole.append(piece)
    return whole


def _continues(line: Line, piece: Line, gap: float) -> bool:
    low, high = sorted((line.height, piece.height))
    if high > thresholds.JOIN_HEIGHT_RATIO * low or line.light_ink != piece.light_ink:
        return False
    longer, shorter = (line, piece) if line.length > piece.length else (piece, line)
    along, down = min((longer.offset(*end) for end in shorter.ends()), key=lambda offset: abs(offset[0]))
    return abs(along) - longer.length / 2 < gap * high and abs(down) < thresholds.JOIN_OFFSET * high


def _spanning(a: Line, b: Line) -> Line:
    share = b.length / (a.length + b.length)
    height = a.height + share * (b.height - a.height)
    angle = a.angle + share * (b.angle - a.angle)
    if b.x - a.x > max(height, a.length / 2):
        angle = math.atan2(b.y - a.y, b.x - a.x)
    axis = Line(a.x + share * (b.x - a.x), a.y + share * (b.y - a.y), 0, height, angle)
    first, *_, last = sorted(axis.offset(*end)[0] for end in a.ends() + b.ends())
    return Line(*axis.point((first + last) / 2), last - first, height, angle, a.light_ink, max(a.score, b.score))
