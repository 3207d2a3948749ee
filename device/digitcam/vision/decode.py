"""Decode: from the recogniser's columns to symbols, each with its probability and its box."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from digitcam.vision.strips import COLUMN
from digitcam.vision.symbols import BLANK, SYMBOLS

LAYOUT_ORIGIN = (-6, 10, 6, 30)
LAYOUT_UNIT = 10
"""A box's left, top, right and bottom are predicted in these units from those of an average digit on the column."""

_TRACE = 0.02
"""Columns with less of a symbol than this are blank."""
_POINT, _COMMA = SYMBOLS.index("."), SYMBOLS.index(",")


class Symbol(NamedTuple):
    symbol: str
    probability: float
    """That it is there and is this symbol. A point and a comma count as one, since either is a decimal mark."""
    presence: float
    """That anything is there."""
    start: float
    """That a space comes before it."""
    box: tuple[float, float, float, float]
    """Left, top, right and bottom in the strip."""

    @property
    def is_present(self) -> bool:
        return self.presence > 0.5


def probabilities_of(logits: np.ndarray) -> np.ndarray:
    scores = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return scores / scores.sum(axis=-1, keepdims=True)


def odds_of(probability: float) -> float:
    return probability / max(1 - probability, 1e-6)


def best_path(logits: np.ndarray) -> str:
    """The likeliest class of each column, without repeats and blanks."""
    return "".join(SYMBOLS[index] for index, _ in groupby(logits.argmax(axis=1).tolist()) if index != BLANK)


def symbols_in(logits: np.ndarray, layout: np.ndarray) -> list[Symbol]:
    """CTC's best path, and also the symbols that lost narrowly to a blank: a missed point is a wrong number too."""
    probabilities = probabilities_of(logits)
    columns = (probabilities[:, BLANK] < 1 - _TRACE).nonzero()[0]
    rows = probabilities[columns].tolist()
    runs: list[list[int]] = []
    best = [row.index(max(row[:BLANK])) for row in rows]
    kinds = [_POINT if own == _COMMA else own for own in best]
    for index, column in enumerate(columns.tolist()):
        follows = index and column == columns[index - 1] + 1 and kinds[index] == kinds[index - 1]
        # A blank between two of the same symbol separates them.
        is_again = follows and rows[index - 1][BLANK] > 0.5 > rows[index][BLANK]
        if follows and not (is_again and any(rows[earlier][BLANK] < 0.5 for earlier in runs[-1])):
            runs[-1].append(index)
        else:
            runs.append([index])
    peaks = [min(run, key=lambda index: rows[index][BLANK]) for run in runs]
    own = layout[columns[peaks]]
    boxes = own[:, :4] * LAYOUT_UNIT + LAYOUT_ORIGIN
    boxes[:, ::2] += (columns[peaks, None] + 0.5) * COLUMN
    starts = 1 / (1 + np.exp(-own[:, 4]))
    symbols = []
    for run, peak, start, box in zip(runs, peaks, starts.tolist(), boxes.tolist(), strict=True):
        row, presence = rows[peak], 1.0
        for index in run:
            presence *= rows[index][BLANK]
        share = (row[_POINT] + row[_COMMA] if best[peak] in (_POINT, _COMMA) else row[best[peak]]) / (1 - row[BLANK])
        symbols.append(Symbol(SYMBOLS[best[peak]], min(share, 1) * (1 - presence), 1 - presence, start, tuple(box)))
    return symbols
