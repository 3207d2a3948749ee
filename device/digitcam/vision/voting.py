"""One reading of a line from several cuts of it."""

import math
from collections.abc import Callable

from digitcam.vision.decode import Symbol, odds_of
from digitcam.vision.strips import DIGIT_HEIGHT

_SAME_PLACE = 0.3 * DIGIT_HEIGHT
_SMALL = ".,:-"
_LEAST, _MOST = 0.01, 0.995
"""No one cut is trusted to be surer than this."""


def vote(readings: list[list[Symbol]]) -> list[Symbol]:
    """All their boxes are in the first one's strip. A symbol that only some cuts saw is left in doubt."""
    places: list[dict[int, Symbol]] = []
    for cut, symbols in enumerate(readings):
        unplaced = sorted(symbols, key=lambda own: -own.presence)
        for is_match in (_is_same, _is_rival):
            unplaced = [own for own in unplaced if not _placed(own, cut, places, is_match)]
        places += ({cut: own} for own in unplaced)
    return sorted((_winner(list(place.values()), len(readings)) for place in places), key=_x)


def _placed(own: Symbol, cut: int, places: list[dict[int, Symbol]], is_match: Callable[[Symbol, Symbol], bool]) -> bool:
    free = [
        (abs(_x(own) - _x(other)), index)
        for index, place in enumerate(places)
        if cut not in place
        for other in place.values()
        if is_match(own, other)
    ]
    distance, index = min(free, default=(math.inf, 0))
    if distance < _SAME_PLACE:
        places[index][cut] = own
    return distance < _SAME_PLACE


def _winner(votes: list[Symbol], cuts: int) -> Symbol:
    def support(candidate: Symbol) -> float:
        return _pooled([own.probability for own in votes if _is_same(own, candidate)], cuts)

    best = max(votes, key=lambda own: (support(own), own.probability))
    presence, start = _pooled([own.presence for own in votes], cuts), sum(own.start for own in votes) / len(votes)
    return best._replace(probability=support(best), presence=presence, start=start)


def _pooled(probabilities: list[float], cuts: int) -> float:
    """By the mean of their log odds."""
    clipped = [min(max(own, _LEAST), _MOST) for own in probabilities + [0] * (cuts - len(probabilities))]
    odds = math.prod(map(odds_of, clipped)) ** (1 / cuts)
    return odds / (1 + odds)


def _is_same(a: Symbol, b: Symbol) -> bool:
    return a.symbol.replace(",", ".") == b.symbol.replace(",", ".")


def _is_rival(a: Symbol, b: Symbol) -> bool:
    """A point or a dash can share a digit's place, but a slash cannot."""
    return (a.symbol in _SMALL) == (b.symbol in _SMALL)


def _x(own: Symbol) -> float:
    return (own.box[0] + own.box[2]) / 2
