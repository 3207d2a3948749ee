"""Laying text out in someone's hand. Lengths are in digit heights."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from digitcam_train.scenes import glyphs, marks
from digitcam_train.scenes.corpus import Corpus
from digitcam_train.scenes.glyphs import Glyph
from digitcam_train.scenes.hands import Hand
from digitcam_train.scenes.spacing import Pen, next_place
from digitcam_train.scenes.textures import Rng


class Word(NamedTuple):
    """A number or a word, with y = 0 at the top of the first line."""

    glyphs: list[Glyph]
    bounds: np.ndarray
    """(glyphs, 2, 2): the low and the high corner of each."""
    joins: list[Glyph]
    """Strokes that belong to no one glyph."""
    middle: float
    height: float
    row: int


def write(text: str, hand: Hand, rng: Rng, pen: Pen, corpus: Corpus | None = None) -> list[Word]:
    words = []
    for row, line in enumerate(text.split("\n")):
        x = rng.uniform(0, hand.indent)
        for characters in line.split():
            words.append(_word(characters, x, row, hand, rng, pen, corpus))
            x = words[-1].bounds[:, 1, 0].max() + pen.width + 1.25 * max(hand.gap, 0) + hand.space * rng.uniform(1, 1.2)
    return words


def _word(text: str, x: float, row: int, hand: Hand, rng: Rng, pen: Pen, corpus: Corpus | None) -> Word:
    top = row * hand.leading
    sized = [_sized(_shape(own, hand, rng, corpus), text, index, top, hand, rng) for index, own in enumerate(text)]
    upright: list[Glyph] = []
    for index, glyph in enumerate(sized):
        if glyph.character == "1" and 0 < index < len(text) - 1:
            glyph = _unlike_a_slash(glyph, sized[index - 1], sized[index + 1], rng)
        shift = next_place(upright[-2:], glyph, hand, pen, rng) if index else x - glyph.bounds()[0][0]
        upright.append(glyph.moved(np.array([[1, 0, shift], [0, 1, 0]])))
    # Slanted last, so that the digits lean over one another as they do on paper.
    placed = [glyph.moved(np.array([[1, -hand.slant, hand.slant * (top + 0.5)], [0, 1, 0]])) for glyph in upright]
    joins = [
        _ligature(before, after, rng)
        for before, after in pairwise(placed)
        if rng.random() < hand.ligatures * _joinability(before.character, after.character)
    ]
    bounds = np.array([glyph.bounds() for glyph in placed])
    tall = bounds[[character not in marks.PUNCTUATION + "=°" for character in text], :, 1].tolist() or [[top, top + 1]]
    middle = sum(low + high for low, high in tall) / 2 / len(tall)
    height = sum(high - low for low, high in tall) / len(tall)
    return Word(placed, bounds, joins, middle, max(height, 0.7), row)


def _sized(glyph: Glyph, text: str, index: int, top: float, hand: Hand, rng: Rng) -> Glyph:
    character = text[index]
    if character.isdigit() and hand.drift:
        glyph = glyphs.drifted(glyph, rng, hand.drift)
    if character.isdigit() and not glyph.filled and rng.random() < 0.25 * hand.sloppiness:
        glyph = glyphs.hurried(glyph, rng)
    wobble = (hand.unevenness * rng.normal(0, 1, 5).clip(-2.2, 2.2)).tolist()
    size, tail = 1 - hand.shrinking * index / max(len(text) - 1, 2), 0.0
    if character not in marks.PUNCTUATION and len(text) > 1:
        size *= math.exp(wobble[0]) * (hand.zero_size if character == "0" and index else 1)
        tail = hand.tails * rng.random() * (character in "456789")
    across = size**hand.narrowing * hand.width * math.exp(wobble[1])
    seat = 0.9 if character in ".," else hand.seat
    y = top + (1 - size) * seat + 0.55 * wobble[4] - tail * (character in "68")
    if text.count("/") == 1:
        y += hand.stagger / 2 * np.sign(index - text.index("/"))
    if hand.tucks and character in ".,":
        y += rng.uniform(0, 0.12)
    return glyph.moved(np.array([[across, -0.7 * wobble[2], 0], [0.5 * wobble[3], size + tail, y]]))


def _unlike_a_slash(one: Glyph, before: Glyph, after: Glyph, rng: Rng) -> Glyph:
    """A bare 1 between two digits neither leans much more than they do, nor reaches much further."""
    points = np.concatenate(one.curves)
    x, y = (points - points.mean(axis=0)).T
    lean = x @ y / (y @ y)
    if np.ptp(x - lean * y) > 0.17 or not (before.character + after.character).isdigit():
        return one
    (_, top), (_, bottom) = one.bounds()
    lows, highs = zip(before.bounds(), after.bounds(), strict=True)
    room = max(high[1] for high in highs) - min(low[1] for low in lows)
    scale = min(max(room * rng.uniform(0.9, 1.08), 0.85) / (bottom - top), 1)
    shear = rng.normal(0, 0.05) - lean
    return one.moved(np.array([[1, shear, 0], [0, scale, (1 - scale) * (top + bottom) / 2]]))


def _shape(character: str, hand: Hand, rng: Rng, corpus: Corpus | None) -> Glyph:
    if character == "?":
        return marks.struck_out(_shape(str(rng.integers(10)), replace(hand, typeface=None), rng, corpus), rng)
    if hand.typeface and (character.isalnum() or character in ".:-+/%#="):
        return glyphs.printed(character, hand.typeface)
    if character in marks.PUNCTUATION:
        return marks.punctuation(character, rng, hand.sloppiness)
    source = rng.random()
    if corpus and character.isdigit() and source < hand.mnist_share + hand.pen_share:
        is_mnist = source < hand.mnist_share
        if glyph := corpus.mnist_glyph(character, rng) if is_mnist else corpus.pen_glyph(character, rng):
            return glyphs.bent(glyph, rng, (0.028 if is_mnist else 0.042) * hand.sloppiness)
    if character.islower():  # Words are written faster than numbers.
        letter = glyphs.drawn(character, rng, 1.3 * hand.sloppiness)
        heights = (-0.1, 0.5, 1, 1.5), (-0.1, 1 - hand.x_height, 1, 1.4)
        curves = [np.column_stack([curve[:, 0], np.interp(curve[:, 1], *heights)]) for curve in letter.curves]
        return replace(letter, curves=curves)
    return glyphs.drawn(character, rng, hand.sloppiness, (hand.forms or {}).get(character))


def _joinability(before: str, after: str) -> float:
    if before.isalpha() and after.islower():
        return 3
    if after == "0" and before in "05":
        return 1.3
    return (0.4 if before in "0248" else 0.1) * (before + after).isdigit()


def _ligature(before: Glyph, after: Glyph, rng: Rng) -> Glyph:
    """Zeros are joined along the top; anything else from where the pen ends to where it starts."""
    leaving, arriving = np.concatenate(before.curves), np.concatenate(after.curves)
    if before.character in "058":
        start = leaving[(leaving[:, 1] - 0.4 * leaving[:, 0]).argmin()]
    else:
        start = leaving[(leaving[:, 0] + 0.3 * leaving[:, 1]).argmax()]
    end = arriving[(arriving[:, 1] + rng.uniform(0.2, 2) * arriving[:, 0]).argmin()]
    sag = (start + end) / 2 + (0, rng.uniform(-0.02, 0.1))
    weight = rng.uniform(0.4, 1 if after.character == "0" else 0.75)  # A firm one could be a dash.
    return Glyph("", [glyphs.spline(np.array([start, sag, end]))], weight=weight)
