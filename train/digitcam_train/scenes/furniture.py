"""Things in a room that have edges, bars and rings, as writing has."""

from collections.abc import Callable

import cv2
import numpy as np

from digitcam_train.scenes.textures import Rng, log_uniform, white


def _shade(rng: Rng) -> int:
    return int(rng.uniform(10, 250))


def _at(point: np.ndarray) -> tuple[int, int]:
    return int(point[0]), int(point[1])


def block(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    points = corner + extent * (
        np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) + rng.normal(0, rng.choice([0, 0.2]), (4, 2))
    )
    cv2.fillPoly(canvas, [points.astype(np.int32)], _shade(rng))


def _frames(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """Doors, cupboards, windows and pictures, some with a handle."""
    shade, edge, thickness = _shade(rng), _shade(rng), int(rng.integers(1, 9))
    for column in range(rng.integers(1, 4)):
        for row in range(rng.integers(1, 3)):
            start = corner + (extent + 2 * thickness) * (column, row)
            cv2.rectangle(canvas, _at(start), _at(start + extent), shade, -1)
            cv2.rectangle(canvas, _at(start), _at(start + extent), edge, thickness)
            if rng.random() < 0.5:
                _handle(canvas, rng, start + extent * (rng.choice([0.12, 0.85]), 0.4), extent * 0.25)


def _handle(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """A bar with what a pen stroke lacks: mounts, a highlight, a shadow, or the door's edge beside it."""
    length, thickness = extent[1], int(max(2, extent[1] * rng.uniform(0.04, 0.2)))
    end, shade = np.add(corner, (0, length)), int(rng.uniform(10, 130))
    beside = np.array([rng.choice([-1, 1]) * (thickness + rng.uniform(0.1, 0.7) * length), 0])
    cv2.line(canvas, _at(corner + beside - (0, 3 * length)), _at(end + beside + (0, 3 * length)), _shade(rng), 2)
    if rng.random() < 0.5:
        cv2.line(canvas, _at(corner + thickness), _at(end + thickness), int(rng.uniform(90, 170)), thickness)
    cv2.line(canvas, _at(corner), _at(end), shade, thickness)
    reach = np.array([rng.choice([-1, 1]) * rng.uniform(0.1, 0.4) * length, 0])
    style = rng.integers(4)
    for point in (corner, end):
        if style == 0:
            cv2.circle(canvas, _at(point), thickness + 1, shade, -1)
        elif style == 1:
            cv2.line(canvas, _at(point), _at(point + reach), shade, thickness)
    if style == 2:
        cv2.line(canvas, _at(corner + 1), _at(end + 1), 235, max(1, thickness // 3))


def _fitting(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """A loop handle, switch plate or vent on a pale door or wall: squarer than a 0, among straight edges."""
    height = rng.uniform(18, 70)
    box = np.array([height * rng.uniform(0.4, 0.9), height])
    wall, thickness = int(rng.uniform(140, 245)), int(max(1, height * rng.uniform(0.03, 0.13)))
    cv2.rectangle(canvas, _at(corner - 1.5 * height), _at(corner + 2.5 * height), wall, -1)
    for _ in range(rng.integers(1, 5)):
        along = np.eye(2)[int(rng.random() < 0.75)]
        through = corner + box / 2 + rng.normal(0, 0.6 * height, 2)
        ends = (_at(through - 5 * height * along), _at(through + 5 * height * along))
        cv2.line(canvas, *ends, int(wall * rng.uniform(0.72, 0.95)), int(rng.integers(1, 4)))
    cut = rng.uniform(0, 0.2) * box[0]
    x, y = box
    outline = np.array([(cut, 0), (x - cut, 0), (x, cut), (x, y - cut), (x - cut, y), (cut, y), (0, y - cut), (0, cut)])
    outline[:, 1] += outline[:, 0] * rng.normal(0, 0.12)
    cv2.polylines(canvas, [(corner + outline).astype(np.int32)], True, int(wall * rng.uniform(0.05, 0.7)), thickness)


def _seams(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """The thin shadow or glint where two surfaces meet, which turns corners as a 7 or an L does."""
    points = corner + extent * (np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) + rng.normal(0, 0.1, (4, 2)))
    points, shade = np.roll(points, rng.integers(4), axis=0).astype(np.int32), _shade(rng)
    x, y = np.clip(corner, 0, (639, 479)).astype(int)
    cv2.fillPoly(canvas, [points], int(np.clip(canvas[y, x] + rng.choice([-1, 1]) * rng.uniform(8, 45), 0, 255)))
    cv2.polylines(canvas, [points[: rng.integers(2, 4)]], False, shade, int(rng.integers(1, 5)))


def _slats(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """Blinds, railings, radiators and tiles."""
    cv2.rectangle(canvas, _at(corner), _at(corner + extent), _shade(rng), -1)
    pitch, shade = log_uniform(rng, 5, 40), _shade(rng)
    thickness = int(max(1, pitch * rng.uniform(0.05, 0.5)))
    for axis in [[0], [1], [0, 1]][rng.integers(3)]:
        along = np.eye(2)[axis]
        for offset in np.arange(0, extent[axis], pitch):
            start = corner + along * offset
            cv2.line(canvas, _at(start), _at(start + extent * (1 - along)), shade, thickness)


def _blob(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """Lamps, plates and fruit, lit from one side."""
    angle, shade = rng.uniform(0, 180), _shade(rng)
    axes = extent / 2 * (1, rng.choice([1, 0.3]))
    cv2.ellipse(canvas, _at(corner + rng.normal(0, 3, 2)), _at(axes + 2), angle, 0, 360, shade // 2, -1)
    cv2.ellipse(canvas, _at(corner), _at(axes), angle, 0, 360, shade, -1)


def _cable(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """Cables, legs and long edges."""
    start = rng.uniform(0, 360)
    if rng.random() < 0.4:
        arc = rng.uniform(50, 170)
        cv2.ellipse(canvas, _at(corner), _at(extent), 0, start, start + arc, _shade(rng), int(rng.integers(1, 7)))
    else:
        angle = rng.choice([0, np.pi / 2, np.pi / 2, start])
        reach = (200 + 2 * extent[0]) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(canvas, _at(corner - reach), _at(corner + reach), _shade(rng), int(log_uniform(rng, 1, 22)))


def _heap(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """Leaves, patterns and small things on a shelf."""
    left, top = np.clip(corner, 0, (620, 460)).astype(int)
    region = canvas[top : top + int(extent[1]) + 8, left : left + int(extent[0]) + 8]
    size = (region.shape[1], region.shape[0])
    field = cv2.GaussianBlur(white(rng, size), (0, 0), rng.uniform(1.5, 5))
    field /= field.std() + 1e-6
    region[field > rng.uniform(0, 1)] = _shade(rng)
    region[field < -rng.uniform(0.5, 1.5)] = _shade(rng)


def _fingers(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    skin, width = int(rng.uniform(60, 210)), int(extent[0] / 5) + 3
    heading, spread = rng.normal(-np.pi / 2, 0.5), rng.uniform(0.1, 0.35)
    for finger in range(rng.integers(1, 6)):
        angle = heading + (finger - 2) * spread
        tip = corner + width * rng.uniform(5, 7) * np.array([np.cos(angle), np.sin(angle)])
        cv2.line(canvas, _at(corner), _at(tip), int(skin * 0.65), width + 3)
        cv2.line(canvas, _at(corner), _at(tip), skin, width)
    cv2.circle(canvas, _at(corner), int(2.2 * width), skin, -1)


def _dashes(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """Rows of solid shapes: lights, bottles, tape."""
    step, shade = rng.normal(0, 0.3, 2) * extent.max(), _shade(rng)
    shape = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * extent * (rng.uniform(0.1, 0.25), 0.3)
    shape[:, 0] += shape[:, 1] * rng.normal(0, 0.4)
    for index in range(rng.integers(3, 8)):
        cv2.fillPoly(canvas, [(corner + index * step + shape).astype(np.int32)], shade)


def _clock(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """A dial, whose numerals nobody means to be read."""
    radius, face, ink = max(extent[0] * 0.6, 28), int(rng.uniform(150, 255)), int(rng.uniform(5, 90))
    face, ink = (face, ink) if rng.random() < 0.85 else (ink, face)
    thickness = int(max(1, radius * rng.uniform(0.015, 0.05)))
    cv2.circle(canvas, _at(corner), int(radius), face, -1, cv2.LINE_AA)
    cv2.circle(canvas, _at(corner), int(radius), ink, int(thickness * rng.uniform(1, 3)), cv2.LINE_AA)
    every, has_ticks, reach = rng.choice([1, 1, 1, 3, 99]), rng.random() < 0.6, rng.uniform(0.68, 0.82)
    font, scale = int(rng.integers(5)), radius * rng.uniform(0.006, 0.012)
    for hour in range(1, 13):
        outward = radius * np.array([np.sin(hour * np.pi / 6), -np.cos(hour * np.pi / 6)])
        if has_ticks or hour % every:
            cv2.line(canvas, _at(corner + 0.88 * outward), _at(corner + 0.97 * outward), ink, thickness, cv2.LINE_AA)
        if hour % every == 0:
            width, height = cv2.getTextSize(str(hour), font, scale, thickness)[0]
            origin = _at(corner + reach * outward + (-width / 2, height / 2))
            cv2.putText(canvas, str(hour), origin, font, scale, ink, thickness, cv2.LINE_AA)
    for length, angle in zip((0.45, 0.7), rng.uniform(0, 6.3, 2), strict=True):
        tip = corner + radius * length * np.array([np.sin(angle), np.cos(angle)])
        cv2.line(canvas, _at(corner), _at(tip), ink, thickness + 1, cv2.LINE_AA)


def _cupboards(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """A row of pale doors, each with a dark bow handle or knob: the likeliest false 1 in a home."""
    door = np.array([rng.uniform(50, 160), rng.uniform(140, 330)])
    paint, metal = int(rng.uniform(110, 250)), int(rng.uniform(5, 100))
    length, slope, width = door[1] * rng.uniform(0.1, 0.3), rng.normal(0, 0.12), int(rng.integers(2, 8))
    bow, is_level, depth = rng.choice([-1, 1]) * rng.uniform(0.07, 0.25), rng.random() < 0.2, rng.uniform(0.12, 0.5)
    shape = np.array([[bow, 0], [0, 0.06], [0, 0.94], [bow, 1]]) * length
    shape = shape[:, ::-1] if is_level else shape
    for index in range(rng.integers(1, 5)):
        start = corner + index * door[0] * np.array([1, slope]) - (100, 100)
        outline = start + np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * door @ np.array([[1, slope], [0, 1]])
        cv2.fillPoly(canvas, [outline.astype(np.int32)], paint)
        cv2.polylines(canvas, [outline.astype(np.int32)], True, int(paint * rng.uniform(0.5, 0.92)), 1, cv2.LINE_AA)
        handle = start + door * ((0.84, 0.16)[index % 2], depth) + shape
        shadow = handle + rng.normal(0, 4, 2)
        cv2.polylines(canvas, [shadow.astype(np.int32)], False, int(paint * 0.88), width + 1, cv2.LINE_AA)
        cv2.polylines(canvas, [handle.astype(np.int32)], False, metal, width, cv2.LINE_AA)


def _pebbles(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """Solid ovals, such as a fingertip, a knob or a bottle. A 0 has a hole."""
    for _ in range(rng.integers(1, 4)):
        axes = log_uniform(rng, 8, 50) * np.array([rng.uniform(0.3, 0.8), 1])
        middle = _at(corner + rng.normal(0, 70, 2))
        cv2.ellipse(canvas, middle, _at(axes), rng.normal(0, 20), 0, 360, _shade(rng), -1, cv2.LINE_AA)


def _pictures(canvas: np.ndarray, rng: Rng, corner: np.ndarray, extent: np.ndarray) -> None:
    """A row of framed pictures, which from afar is a row of zeros."""
    size, frame, mount = extent * rng.uniform(0.25, 0.6), int(rng.uniform(5, 120)), int(rng.uniform(130, 250))
    for index in range(rng.integers(1, 4)):
        start = corner + index * size * (1.3, 0)
        cv2.rectangle(canvas, _at(start), _at(start + size), mount, -1)
        cv2.rectangle(canvas, _at(start), _at(start + size), frame, int(rng.integers(2, 7)))
        cv2.rectangle(canvas, _at(start + 0.25 * size), _at(start + 0.75 * size), _shade(rng), -1)
        _heap(canvas, rng, start + 0.25 * size, 0.4 * size)


THINGS: list[Callable[[np.ndarray, Rng, np.ndarray, np.ndarray], None]] = [
    *(block, block, _frames, _frames, _handle, _slats, _blob, _blob, _cable, _cable, _heap, _fingers, _dashes),
    _seams,
]
FIXTURES = [_fitting, *(_clock, _cupboards, _cupboards, _fingers, _dashes, _pebbles, _pictures) * 2]
"""Rarer, and drawn last, over photographs too."""
