"""How near a hand sets each character to the one before. Lengths are in digit heights."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from digitcam_train.scenes import marks
from digitcam_train.scenes.glyphs import Glyph
from digitcam_train.scenes.hands import Hand
from digitcam_train.scenes.textures import Rng, sometimes

_TUCKED = re.compile(r"\d[.,]\d?$")


class Pen(NamedTuple):
    width: float
    spread: float
    """Of the blur that its strokes will be seen through."""


def next_place(before: list[Glyph], glyph: Glyph, hand: Hand, pen: Pen, rng: Rng) -> float:
    """How far to the right the glyph moves to follow the others. It may touch them, but is never lost in them."""
    pair = before[-1].character + glyph.character
    if hand.tucks and _TUCKED.search("".join(own.character for own in [*before, glyph])):
        return _tucked(before, glyph, hand, pen, rng)
    (last_low, last_high), (low, high) = before[-1].bounds(), glyph.bounds()
    narrowest = min(last_high[0] - last_low[0], high[0] - low[0])
    ink = 0 if glyph.filled else pen.width
    side_by_side, touching = last_high[0] - low[0] + ink, _touching(before, glyph, 0.11 + pen.width / 2) + ink
    hollow = min(side_by_side - touching, 0.55 if "/" in pair or pair[0] == "5" else 0.3)
    gap = _gap(before[-1].character, glyph.character, hand, rng) + 0.7 * hand.unevenness * rng.normal()
    shift = side_by_side + gap - max(hollow, 0) * (max(hand.kerning, 0.5) if "/" in pair else hand.kerning)
    # Wide digits can overlap and still be read. A point, or a bare stroke beside another, needs paper around it.
    if set(pair) & set(".,:"):
        overlap = -(1.5 * pen.spread + pen.width / 2) * (1 if rng.random() < 0.85 else 0.6) - 0.015
    elif "-" in pair:
        overlap = 0.02 if rng.random() < 0.2 and narrowest > 0.35 else -pen.spread - 0.02
    elif "/" in pair or narrowest < 0.25:
        overlap = 0.02 if rng.random() < 0.12 else -1.3 * pen.spread - 0.01
    else:
        overlap = min(0.18 * narrowest + pen.width / 2, 0.15) - 0.8 * pen.spread
    in_order = (last_low[0] + last_high[0] - low[0] - high[0]) / 2 + 0.14
    return max(shift, touching - overlap, in_order)


def _tucked(before: list[Glyph], glyph: Glyph, hand: Hand, pen: Pen, rng: Rng) -> float:
    """The digits keep their own spacing, as far as that leaves a little paper all round the mark between them."""
    (last_low, last_high), (low, high) = before[-1].bounds(), glyph.bounds()
    clearance = 1.2 * pen.width + pen.spread * rng.uniform(1, 2.2) + 0.02
    across, down = (np.concatenate(before[-1].curves)[:, None] - np.concatenate(glyph.curves)).T
    clear = (across + np.sqrt(np.maximum(clearance**2 - down**2, 0))).max(where=abs(down) < clearance, initial=-np.inf)
    if glyph.character in ".,":
        return max(clear, last_high[0] - (low[0] + high[0]) / 2 + rng.uniform(-0.08, 0.14))
    in_order = (last_low[0] + last_high[0]) / 2 - low[0] - min(0.08, (high[0] - low[0]) / 2 - 0.1)
    return max(clear, in_order, next_place(before[:1], glyph, replace(hand, tucks=False), pen, rng) + 0.04)


def _touching(before: list[Glyph], glyph: Glyph, reach: float) -> float:
    """The shift at which its path meets theirs. Points count as level with one another within `reach`."""
    left = np.concatenate([curve for own in before for curve in own.curves])
    apart = left[:, None] - np.concatenate(glyph.curves)
    return float(apart[..., 0].max(where=np.abs(apart[..., 1]) < reach, initial=-np.inf))


def _gap(before: str, after: str, hand: Hand, rng: Rng) -> float:
    if before.isalpha() and after.isalpha():
        return min(hand.gap / 2, 0.14)
    if before in marks.PUNCTUATION or after in marks.PUNCTUATION:
        return hand.sign_gap + 2 * hand.unevenness * rng.uniform(-1, 1)
    return hand.gap + sometimes(rng, 1.3 * hand.unevenness, rng.uniform(0.1, 0.4))
