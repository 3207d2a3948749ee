"""Punctuation and crossings-out, which vary too freely for a list of forms. Lengths are in digit heights."""

from dataclasses import replace

import numpy as np

from digitcam_train.scenes.alphabet import FLOURISH
from digitcam_train.scenes.glyphs import Glyph, spline
from digitcam_train.scenes.textures import Rng, log_uniform, weighted

PUNCTUATION = ".,:-/" + FLOURISH


def punctuation(character: str, rng: Rng, sloppiness: float) -> Glyph:
    def between(low: float, high: float) -> float:
        """From the middle of the range for a neat hand, to all of it for a sloppy one."""
        return (low + high) / 2 + (high - low) * (rng.random() - 0.5) * min(1.3 * sloppiness, 1)

    def stroke(x0: float, y0: float, x1: float, y1: float, bow: float = 0) -> np.ndarray:
        middle = ((x0 + x1) / 2 + bow * (y1 - y0), (y0 + y1) / 2 - bow * (x1 - x0))
        return spline(np.array([(x0, y0), middle, (x1, y1)]))

    bow = rng.normal(0, 0.035 * sloppiness)
    if character in ".:":
        low = between(0.8, 1.06) if rng.random() < 1 - 0.4 * min(sloppiness, 1) else rng.uniform(0.5, 0.85)
        heights = [low] if character == "." else [high := between(0.02, 0.52), between(high + 0.3, 1.05)]
        size = log_uniform(rng, 0.008, 0.15 if character == "." else 0.17)
        weight = between(0.75, 1.9) if size < 0.06 and rng.random() < 0.6 else 1
        if rng.random() < 0.3 * sloppiness:  # In a hurry it is a tick. Only a low one may be as long as a dash.
            length = rng.uniform(0.08, 0.28 if min(heights) > 0.8 else 0.2 if character == ":" else 0.14)
            angle = rng.uniform(-0.8, 2.2)
            x, y = length / 2 * np.cos(angle), length / 2 * np.sin(angle)
            ticks = [stroke(-x, own - y, x, own + y) + rng.normal(0, (0.045, 0)) for own in heights]
            return Glyph(character, ticks)
        return Glyph(character, [_dot(rng, y, size) for y in heights], weight=weight)
    if character == ",":
        top, length = rng.uniform(0.55, 1.1), log_uniform(rng, 0.18, 0.8)
        flick = stroke(between(-0.15, 0.6) * length, top, 0, max(top + length, 1.08), between(-0.03, 0.25))
        return Glyph(",", [flick], weight=rng.uniform(0.5, 1.1))
    if character == "/":
        length = log_uniform(rng, 1.1, 2.1)
        top = (1 - length) * rng.uniform(0, 0.85)
        bottom = top + length
        lean = (log_uniform(rng, 0.15, 0.65) - 0.2) * length + 1.8 * max(1.32 - length, 0)  # A short one leans more.
        return Glyph("/", [stroke(lean, top, 0, bottom, bow / 2)])
    y = between(0.2, 0.78)
    length = between(0.17 if y < 0.6 else 0.25, 0.8)  # A short, low one is a point.
    if character == FLOURISH:
        length, rise = rng.uniform(0.3, 1.6), rng.uniform(0, 1.1) * (rng.random() < 0.5)
        y -= rng.uniform(0, 0.3)
        return Glyph("-", [stroke(0, y + rise / 2, max(length, rise), y - rise / 2, bow)])
    return Glyph("-", [stroke(0, y, length, y + length * between(-0.38, 0.22), bow)], weight=between(0.6, 1.2))


def struck_out(digit: Glyph, rng: Rng) -> Glyph:
    """The digit under a zigzag, a cross, a few bars or a tangle."""
    low, high = digit.bounds()
    count = int(rng.integers(4, 15))
    across, down = np.arange(count) % 2, np.linspace(rng.uniform(0, 0.3), rng.uniform(0.7, 1), count)
    zigzag = np.column_stack([across, down]) + rng.normal(0, 0.05, (count, 2))
    match weighted(rng, {"zigzag": 4, "cross": 3, "bars": 3, "tangle": 2, "hatching": 1}):
        case "zigzag":
            strokes = [zigzag[:, :: rng.choice([1, 1, -1])] if count > 5 else zigzag]
        case "cross":
            strokes = list(np.array([[[0, 0], [1, 1]], [[1, 0], [0, 1]]]) + rng.normal(0, 0.07, (2, 2, 2)))
        case "bars":
            slope = rng.normal(0, 0.08)
            rows = np.linspace(down[0] + 0.1, down[-1] - 0.1, rng.integers(2, 10))
            strokes = [np.array([[0, y + slope], [1, y - slope]]) + rng.normal(0, 0.03, (2, 2)) for y in rows]
        case "tangle":
            strokes = [spline(rng.uniform(0, 1, (count + 5, 2)))]
        case _:
            strokes = [np.array([[x - 0.3, 1], [x + 0.3, 0]]) for x in np.linspace(0.2, 0.8, rng.integers(2, 6))]
    size = np.array([max(high[0] - low[0], 0.45) + rng.uniform(0.05, 0.3), high[1] - low[1]])
    return replace(digit, character="?", curves=digit.curves + [(low + high) / 2 + (s - 0.5) * size for s in strokes])


def _dot(rng: Rng, y: float, size: float) -> np.ndarray:
    """A touch of the pen, a tick or a tiny ring."""
    turns = rng.uniform(0, 6.3) + np.linspace(0, rng.choice([2, 2, 6.3]), 6)
    return np.column_stack([np.cos(turns), np.sin(turns)]) * size * 0.6 + (rng.normal(0, 0.045), y)
