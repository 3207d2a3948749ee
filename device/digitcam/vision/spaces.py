"""Telling a space from a wide gap by the rest of the line, which is further than the recogniser can see."""

import math
from itertools import pairwise

import numpy as np

from digitcam.vision import thresholds
from digitcam.vision.decode import Symbol, odds_of
from digitcam.vision.strips import DIGIT_HEIGHT
from digitcam.vision.symbols import DIGITS


def with_gaps_compared(symbols: list[Symbol]) -> list[Symbol]:
    """Where a space between digits is in doubt, it becomes likelier the more it exceeds the gaps that are none."""
    present = [(index, own) for index, own in enumerate(symbols) if own.is_present]
    gaps = {
        index: _apart(before, after)
        for (_, before), (index, after) in pairwise(present)
        if before.symbol in DIGITS and after.symbol in DIGITS
    }
    compared = list(symbols)
    for index, gap in gaps.items():
        start = symbols[index].start
        if max(start, 1 - start) > thresholds.SETTLED:
            continue
        if others := [gaps[other] for other in gaps if other != index and symbols[other].start < thresholds.SETTLED]:
            wider = min(gap - np.median(others, axis=0)) / DIGIT_HEIGHT
            odds = odds_of(start) * math.exp(thresholds.GAP_SAY * (wider - thresholds.WIDER_GAP))
            compared[index] = symbols[index]._replace(start=odds / (1 + odds))
    return compared


def _apart(before: Symbol, after: Symbol) -> tuple[float, float]:
    """Between their edges and between their middles. A space widens both, and a narrow 1 only the first."""
    return after.box[0] - before.box[2], (after.box[0] + after.box[2] - before.box[0] - before.box[2]) / 2
