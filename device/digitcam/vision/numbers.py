"""Parse: from the symbols along a line to numbers. What is in doubt becomes `?`."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from digitcam.vision import thresholds
from digitcam.vision.decode import Symbol
from digitcam.vision.spaces import with_gaps_compared
from digitcam.vision.symbols import DIGITS, LETTER, OTHER_SIGN, SIGNS, TURNED, UNREADABLE

_CLOSING = ".,:-+"
"""After a number these only close it, as in `25.-`."""


class Parsed(NamedTuple):
    text: str
    symbols: list[Symbol]
    """One for each character of the text."""
    confidence: float

    @property
    def digit_count(self) -> int:
        return sum(character in DIGITS for character in self.text)


def is_turned(symbols: list[Symbol]) -> bool:
    present = [own.symbol for own in symbols if own.is_present and own.symbol not in SIGNS]
    return TURNED in present and 3 * present.count(TURNED) >= len(present)


def is_prose(lines: Iterable[list[Symbol]]) -> bool:
    present = [own.symbol for symbols in lines for own in symbols if own.is_present]
    return present.count(LETTER) > max(thresholds.PROSE_LETTERS, len(present) / 2)


def numbers_in(symbols: list[Symbol]) -> list[Parsed]:
    if is_turned(symbols):
        return []
    groups: list[list[Symbol]] = [[]]
    last = None
    for own in with_gaps_compared(symbols):
        if own.symbol == OTHER_SIGN and own.probability > 0.5:
            groups.append([])
            last = None
            continue
        if last and _counts(own) and _is_space(last, own):
            groups.append([])
        elif last and _counts(own) and _may_be_space(last, own):
            groups[-1].append(_doubt_between(last, own))
        groups[-1].append(own)
        last = own if _counts(own) else last
    return [number for group, after in pairwise([*groups, []]) if (number := _number(group, after))]


def _is_space(before: Symbol, after: Symbol) -> bool:
    """Beside a point, a wide gap is seldom a space, and taking it for one would turn 1.048 into 1."""
    is_beside_sign = before.symbol in SIGNS or after.symbol in SIGNS
    return after.start > (thresholds.SPACE_BESIDE_SIGN if is_beside_sign else thresholds.SPACE)


def _may_be_space(before: Symbol, after: Symbol) -> bool:
    return before.symbol in DIGITS and after.symbol in DIGITS and after.start > 1 - thresholds.SPACE


def _doubt_between(before: Symbol, after: Symbol) -> Symbol:
    left, right = sorted((before.box[2], after.box[0]))
    return Symbol(UNREADABLE, 1, 1, 0, (left, after.box[1], right, after.box[3]))


def _counts(own: Symbol) -> bool:
    """Its absence is not sure."""
    return own.presence > thresholds.POSSIBLE


def _number(group: list[Symbol], following: list[Symbol]) -> Parsed | None:
    marks = [own for own in group if _counts(own)]
    while marks and (marks[-1].symbol in _CLOSING + OTHER_SIGN or (len(marks) > 1 and _closes_after_point(marks))):
        marks.pop()
    while marks and marks[0].symbol == ":":
        marks.pop(0)
    tall = [own for own in marks if own.is_present and own.symbol not in SIGNS]
    if sum(own.probability for own in tall if own.symbol == LETTER) >= thresholds.WORD * len(tall):
        return None
    text = [
        own.symbol if own.symbol in DIGITS + SIGNS and own.probability >= thresholds.SURE else UNREADABLE
        for own in marks
    ]
    for end in (0, -1):  # A slash with nothing on one side may as well be a 1.
        text[end] = text[end].replace("/", UNREADABLE)
    absent = math.prod(1 - own.presence for own in group if not _counts(own))
    ends = [max(own.start, 1 - own.start) for own in (marks[0], *following[:1])]
    unbroken = math.prod(1 - own.start for own in marks[1:]) * math.prod(ends)
    return Parsed("".join(text), marks, math.prod(own.probability for own in marks) * absent * unbroken)


def _closes_after_point(marks: list[Symbol]) -> bool:
    return marks[-1].symbol == "/" and marks[-2].symbol in _CLOSING
