"""How long and how hard to fine-tune."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """Try a change on rendered samples, with `python -m tests.bench.teaching --writer 0` and `--room 0`."""

    steps: int
    """Of the recogniser. The finder takes one in every two."""
    own: int
    """How much of a batch is the user's."""
    batch: int = 12
    recogniser_rate: float = 6e-4
    finder_rate: float = 1e-4
    hold: float = 4.0
    """How much more it matters to keep an old answer than to learn a new one."""
    odds_hold: float = 0.0
    """How firmly the recogniser is kept as sure as it was. "Not a number" makes it doubt every digit a little.
    Holding against that also slows the learning of a new hand, so it goes by the share of such samples."""

    @classmethod
    def for_samples(cls, texts: Sequence[str]) -> "Schedule":
        """A few samples are soon learned, and too much of them would only be learned by heart."""
        count, empty = len(texts), sum(not text.strip() for text in texts)
        steps, own, hold = min(240 + 4 * count, 900), min(2 + count // 25, 8), max(4 - count / 100, 2.5)
        return cls(steps, own, hold=hold, odds_hold=0.3 * empty / count)
