"""One character as curves: drawn from the alphabet, traced from MNIST, or set in a typeface."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

import cv2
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

    def moved(self, matrix: np.ndarray) -> "Glyph":
        """Through a 2x3 affine matrix."""
        return replace(self, curves=[curve @ matrix[:, :2].T + matrix[:, 2] for curve in self.curves])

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
    if any(np.array_equal(curve[0], curve[-1]) for curve in glyph.curves):  # A traced outline has no ends.
        return glyph
    curves = [glyph.curves[0], *(curve + rng.normal(0, 0.05, 2) for curve in glyph.curves[1:])]
    index, way = int(rng.integers(len(curves))), int(rng.choice([1, -1]))
    curve = curves[index][::way]
    if rng.random() < 0.25:
        curves[index] = curve[: len(curve) - int(len(curve) * rng.uniform(0, 0.1))][::way]
    else:
        curves[index] = np.vstack([curve, curve[-1] + rng.normal(0, 0.07, 2) + (0.06 * way, -0.03)])[::way]
    return replace(glyph, curves=curves)


def unit_high(glyph: Glyph) -> Glyph:
    low, high = glyph.bounds()
    size = max(high[1] - low[1], 0.75 * (high[0] - low[0]), 1)
    return glyph.moved(np.array([[1, 0, -low[0]], [0, 1, -low[1]]]) / size)


def traced(character: str, image: np.ndarray) -> Glyph:
    """The pen's path through an MNIST digit, smoothed, since enlarged pixels wobble and pens do not."""
    from skimage.morphology import skeletonize

    large = cv2.GaussianBlur(cv2.resize(image, None, fx=3, fy=3, interpolation=cv2.INTER_CUBIC), (5, 5), 0)
    skeleton = skeletonize(large > 0.5 * large.max()).astype(np.uint8)
    curves = []
    for contour in cv2.findContours(skeleton, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        wrapped = np.pad(contour[:, 0].astype(np.float32), ((8, 9), (0, 0)), mode="wrap")
        curves.append(cv2.GaussianBlur(wrapped, (1, 13), 0, sigmaY=2.6)[8:-8][::2].astype(float))
    return unit_high(Glyph(character, [np.vstack([curve, curve[:1]]) for curve in curves]))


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
