"""Drawing strokes, as the share of the light that they take."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from digitcam_train.scenes.glyphs import Glyph
from digitcam_train.scenes.parameters import SceneParameters
from digitcam_train.scenes.pose import Pose
from digitcam_train.scenes.textures import Rng, fixed_point, smooth, white

_FINE_PIXELS = 20_000


class Layer:
    """Drawn enlarged and then averaged down, since OpenCV's lines are a whole number of pixels wide."""

    def __init__(self, pose: Pose) -> None:
        self._pose = pose
        width, height = pose.size
        self._zoom = 4 if width * height < _FINE_PIXELS and pose.height < 28 else 2
        self._canvas = np.zeros((height * self._zoom, width * self._zoom), np.uint8)

    def stroke(self, curves: Sequence[np.ndarray], width: float, shade: float = 1) -> None:
        """Curves in the text's plane, and a width in pixels."""
        wanted = width * self._zoom
        # OpenCV draws a thickness of 2n as 2n + 1 pixels. The shade makes up for a line that is too wide.
        thickness = max(2 * int(wanted / 2 + 0.25), 1)
        level = 255 * shade * min(wanted / (thickness | 1), 1)
        cv2.polylines(self._canvas, [self._points(curve) for curve in curves], False, level, thickness, shift=4)

    def fill(self, outlines: Sequence[np.ndarray]) -> None:
        cv2.fillPoly(self._canvas, [self._points(outline) for outline in outlines], 255, shift=4)

    def coverage(self) -> np.ndarray:
        canvas = self._canvas
        for _ in range(self._zoom // 2):
            canvas = cv2.resize(canvas, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        return canvas * np.float32(1 / 255)

    def _points(self, curve: np.ndarray) -> np.ndarray:
        return fixed_point(self._pose(curve) * self._zoom - 0.5)


def draw_ink(glyphs: Sequence[Glyph], pose: Pose, parameters: SceneParameters, rng: Rng) -> np.ndarray:
    layer, patchiness = Layer(pose), parameters.patchiness
    stroke = parameters.stroke * pose.height / parameters.height
    for glyph in glyphs:
        pressure = 1 - 1.7 * patchiness * rng.random()
        width = stroke * glyph.weight * (1 + (0.12 + 0.6 * patchiness) * rng.uniform(-1, 1))
        if glyph.filled:
            layer.fill(glyph.curves)
        elif glyph.character in (".", ":"):
            _draw_dots(layer, glyph, width, stroke, parameters, rng)
        elif parameters.passes > 1:
            _overtrace(layer, glyph, width, pose.height, parameters.passes, rng)
        elif parameters.lightness:
            share = 1 - parameters.lightness * rng.uniform(0.5, 1)
            layer.stroke(glyph.curves, width * max(share, 0.75), pressure * share)
            layer.stroke([part for curve in glyph.curves for part in _downstrokes(curve)], width, pressure)
        else:
            # A stroke thins and fades as the pen lifts.
            lifts = [max(int(len(curve) * rng.uniform(0.75, 1)), 2) for curve in glyph.curves]
            tails = [curve[lift - 1 :] for curve, lift in zip(glyph.curves, lifts, strict=True)]
            layer.stroke(tails, width * rng.uniform(0.6, 1), pressure * (1 - rng.uniform(0, 1.3) * patchiness))
            layer.stroke([curve[:lift] for curve, lift in zip(glyph.curves, lifts, strict=True)], width, pressure)
    cells = [int(np.clip(4 * side / pose.height, 2, 90)) for side in pose.size]
    texture = 1 + 0.6 * patchiness * smooth(rng, pose.size, *cells) + (0.04 + parameters.grain) * white(rng, pose.size)
    return layer.coverage() * np.clip(parameters.ink * texture, 0, 0.97)


def _draw_dots(layer: Layer, glyph: Glyph, width: float, stroke: float, parameters: SceneParameters, rng: Rng) -> None:
    """Blur fades a dot far more than a line, so its size is set by the share of a line's darkness that it keeps."""
    has_room = parameters.hand.sign_gap > 0.03 and not parameters.hand.tucks
    is_clear = has_room and not (parameters.ruling or parameters.blemish or parameters.grain)
    is_light_touch, spread = is_clear and rng.random() < 0.55, parameters.spread
    darkness = rng.uniform(*((0.2, 0.5) if is_light_touch else (0.4, 0.9))) * min(stroke / (2.5 * spread), 1)
    least = max(spread * math.sqrt(-8 * math.log(1 - darkness)), 0.5)
    if is_light_touch:
        layer.stroke([curve[[0, 0]] for curve in glyph.curves], max(least, 0.6 * stroke))
    else:
        layer.stroke(glyph.curves, max(least, width))


def _downstrokes(curve: np.ndarray) -> list[np.ndarray]:
    across, down = np.diff(curve, axis=0).T
    edges = np.flatnonzero(np.diff(down > 0.4 * np.abs(across), prepend=False, append=False))
    return [curve[start : end + 1] for start, end in edges.reshape(-1, 2)]


def _overtrace(layer: Layer, glyph: Glyph, width: float, height: float, passes: int, rng: Rng) -> None:
    scatter, thin = max(0.45 * width / height, 0.012), width * rng.uniform(0.6, 1.6) / passes**0.8
    for shade in np.sort(rng.uniform(0.55, 1, passes)):
        waves, phase = rng.normal(0, 4, (2, 2)), rng.uniform(0, 6.3, 2)
        layer.stroke([curve + scatter * np.sin(curve @ waves + phase) for curve in glyph.curves], thin, shade)
