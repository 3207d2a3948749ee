"""One character as curves: drawn from the alphabet or set in a typeface, and the ways that a hand deforms it."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import numpy as np

from digitcam_train.scenes.alphabet import FORMS

TYPEFACES = [
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-Oblique", "DejaVuSansMono", "DejaVuSansMono-Bold"),
    *("DejaVuSerif", "DejaVuSerif-Bold", "STIXGeneral", "STIXGeneralBol", "STIXGeneralItalic"),
    *("cmr10", "cmss10", "cmss10", "cmtt10", "cmb10"),
]
POINTS_PER_SPAN = 5


@dataclass(frozen=True)
class Glyph:
    """Curves with y running down, from 0 at a digit's top to 1 on the baseline."""

    character: str
    curves: list[np.ndarray]
    filled: bool = False
    weight: float = 1
    """Times the pen's width."""

    @property
    def is_closed(self) -> bool:
        """As a traced outline is, which tells nothing of where the pen started."""
        return any(np.array_equal(curve[0], curve[-1]) for curve in self.curves)

    def moved(self, matrix: np.ndarray) -> "Glyph":
        """Through a 2x3 affine matrix."""
        return replace(self, curves=[curve @ matrix[:, :2].T + matrix[:, 2] for curve in self.curves])

    def upright(self, lean: float) -> "Glyph":
        """Without so much lean to the right."""
        return self.moved(np.array([[1, lean, 0], [0, 1, 0]]))

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        points = np.concatenate(self.curves)
        return points.min(axis=0), points.max(axis=0)


def drawn(character: str, rng: np.random.Generator, sloppiness: float = 1, form: int | None = None) -> Glyph:
    forms = FORMS[character]
    waist = rng.normal(0, 0.06 * sloppiness)  # trades the top half's height for the bottom's
    curves = []
    for points, corners in _parsed(forms[rng.integers(len(forms)) if form is None else form]):
        shaken = points + rng.normal(0, 0.019 * sloppiness, points.shape) + rng.normal(0, 0.012 * sloppiness, 2)
        # A pen lands early and lifts late.
        shaken[0] += (shaken[0] - shaken[1]) * rng.normal(0, 0.1 * sloppiness) * _share_of(points[0], points[1])
        shaken[-1] += (shaken[-1] - shaken[-2]) * rng.normal(0, 0.1 * sloppiness) * _share_of(points[-1], points[-2])
        if rng.random() < 0.12 * sloppiness and len(points) > 5:
            corners = (0, len(points) - 1)
        curve = np.concatenate([spline(shaken[a : b + 1]) for a, b in pairwise(corners)])
        curve[:, 1] += waist * np.sin(np.pi * curve[:, 1].clip(0, 1))
        curves.append(curve)
    return bent(Glyph(character, curves), rng, 0.036 * sloppiness)


def bent(glyph: Glyph, rng: np.random.Generator, amount: float) -> Glyph:
    waves, phase, bend = rng.normal(0, 3, (2, 2)), rng.uniform(0, 6.3, 2), rng.normal(0, amount, (2, 2))
    return replace(glyph, curves=[curve + np.sin(curve @ waves + phase) @ bend for curve in glyph.curves])


def hurried(glyph: Glyph, rng: np.random.Generator) -> Glyph:
    """With a hook where the pen lands or lifts, or with an end left short, and later strokes a little out of place."""
    if glyph.is_closed:
        return glyph
    curves = [glyph.curves[0], *(curve + rng.normal(0, 0.05, 2) for curve in glyph.curves[1:])]
    index, way = int(rng.integers(len(curves))), int(rng.choice([1, -1]))
    curve = curves[index][::way]
    if rng.random() < 0.25:
        curves[index] = curve[: len(curve) - int(len(curve) * rng.uniform(0, 0.1))][::way]
    else:
        curves[index] = np.vstack([curve, curve[-1] + rng.normal(0, 0.07, 2) + (0.06 * way, -0.03)])[::way]
    return replace(glyph, curves=curves)


def drifted(glyph: Glyph, rng: np.random.Generator, amount: float) -> Glyph:
    """With errors of speed and heading that add up, so that loops open or overshoot, which no warp makes them do."""
    if glyph.is_closed:
        return glyph
    curves = []
    for curve in glyph.curves:
        steps = np.diff(curve @ (1, 1j))
        along = np.cumsum(abs(steps))[:, None]
        speed, heading = np.sin(along * rng.uniform(1, 7, (2, 1, 3)) + rng.uniform(0, 6.3, (2, 1, 3))).sum(axis=2)
        error = np.cumsum(np.r_[0, steps * np.expm1(amount * (1.7 * speed + 1j * heading))])
        error -= error.mean()
        curves.append(curve + np.column_stack([error.real, error.imag]))
    (low, high), (new_low, new_high) = glyph.bounds(), (new := replace(glyph, curves=curves)).bounds()
    scale = (high[1] - low[1]) / (new_high[1] - new_low[1])
    return new.moved(np.array([[scale, 0, 0], [0, scale, low[1] - scale * new_low[1]]]))


def unit_high(glyph: Glyph) -> Glyph:
    low, high = glyph.bounds()
    size = max(high[1] - low[1], 0.75 * (high[0] - low[0]), 1)
    return glyph.moved(np.array([[1, 0, -low[0]], [0, 1, -low[1]]]) / size)


@cache
def printed(character: str, typeface: str) -> Glyph:
    import matplotlib
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    font = FontProperties(fname=f"{matplotlib.get_data_path()}/fonts/ttf/{typeface}.ttf")
    height = TextPath((0, 0), "1", size=100, prop=font).get_extents().y1
    outlines = TextPath((0, 0), character, size=100, prop=font).to_polygons()
    return Glyph(character, [np.asarray(outline) * (1, -1) / height + (0, 1) for outline in outlines], filled=True)


def _share_of(end: np.ndarray, neighbour: np.ndarray) -> float:
    return min(1, 0.4 / max(float(np.hypot(*(end - neighbour))), 1e-6))


@cache
def _parsed(form: str) -> list[tuple[np.ndarray, tuple[int, ...]]]:
    """Each stroke's points, and the places of its ends and corners."""
    strokes = []
    for stroke in form.split("|"):
        words = stroke.split()
        points = np.array([word.rstrip(";").split(",") for word in words], float) / 10
        strokes.append((points, (0, *(i for i, word in enumerate(words) if word.endswith(";")), len(words) - 1)))
    return strokes


def spline(points: np.ndarray) -> np.ndarray:
    return _spline_weights(len(points)) @ points


@cache
def _spline_weights(count: int) -> np.ndarray:
    from scipy.interpolate import CubicSpline

    along = np.linspace(0, count - 1, (count - 1) * POINTS_PER_SPAN + 1)
    return CubicSpline(np.arange(count), np.eye(count), bc_type="natural")(along)
