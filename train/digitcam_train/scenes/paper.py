"""What is on the paper besides the writing: ruled lines, a form's boxes, and blemishes."""

import itertools

import cv2
import numpy as np

from digitcam_train.scenes.ink import Layer
from digitcam_train.scenes.parameters import SceneParameters
from digitcam_train.scenes.pose import Pose, corners
from digitcam_train.scenes.rooms import folds
from digitcam_train.scenes.texts import random_line
from digitcam_train.scenes.textures import Rng, Size, log_uniform, smooth, weighted, white
from digitcam_train.scenes.writing import Word


def card_bounds(pose: Pose, parameters: SceneParameters, rng: Rng) -> np.ndarray:
    """The low and the high corner, in the text's plane."""
    if parameters.margin is None:
        reach = 1.1 * max(pose.size) / pose.height
        return (pose.low + pose.high) / 2 + [[-reach], [reach]]
    margins = parameters.margin * rng.uniform(0.7, 1.6, (2, 2)) + parameters.stroke / parameters.height
    margins[:, 0] += max(0, 0.6 - (pose.high - pose.low)[0]) / 2
    return np.array([pose.low - margins[0], pose.high + margins[1]])


def draw_print(words: list[Word], pose: Pose, card: np.ndarray, parameters: SceneParameters, rng: Rng) -> np.ndarray:
    """The share of the light that the ruling and the printing take."""
    layer, width = Layer(pose), parameters.print_width
    if parameters.ruling:
        ruling = _ruling(pose, card, parameters, rng)
        layer.stroke(ruling, width)
        if rng.random() < 0.25:  # Graph paper and school books have a heavier line now and then.
            layer.stroke(ruling[:: rng.integers(4, 6)], 1.7 * width)
    for line in _printing(parameters.printing, words, card, parameters.hand.leading, rng):
        layer.stroke([line], width, rng.uniform(0.45, 1) if parameters.printing == "cell" else 1)
    return layer.coverage() * np.clip(parameters.print_ink * (1 + 0.15 * smooth(rng, pose.size, 6)), 0, 0.97)


def draw_blemish(pose: Pose, parameters: SceneParameters, rng: Rng) -> np.ndarray:
    """The share of the light that it takes."""
    size, cells = pose.size, [int(np.clip(log_uniform(rng, 1, 5) * side / pose.height, 2, 60)) for side in pose.size]
    match parameters.blemish:
        case "smudges":
            shade = np.clip(smooth(rng, size, *cells) - 0.6, 0, 1)
        case "folds":
            shade = 2.5 * (1 - folds(rng, size))
        case "specks":
            shade = cv2.GaussianBlur((white(rng, size) > rng.uniform(2.9, 3.6)) * np.float32(5), (3, 3), 0)
        case "pattern":
            shade = _security_pattern(size, pose.height, rng)
        case _:
            shade = _show_through(size, pose.height, rng)
    return parameters.blemish_ink * shade


def _ruling(pose: Pose, card: np.ndarray, parameters: SceneParameters, rng: Rng) -> list[np.ndarray]:
    (left, top), (right, bottom) = card
    pitch = max(parameters.ruling_pitch, 4 / pose.height)
    base = 1 + rng.uniform(0, pitch) * (rng.random() < 0.5)  # People often write on a line.
    across, curl = np.linspace(left, right, 7), rng.normal(0, 0.03) * np.linspace(-1, 1, 7) ** 2 * (right - left)
    lines = [np.column_stack([across, y + curl]) for y in np.arange(top + (base - top) % pitch, bottom, pitch)]
    if parameters.ruling == "squares":
        pitch *= weighted(rng, {1: 5, 4: 1})
        lines += [np.array([(x, top), (x, bottom)]) for x in np.arange(left + rng.uniform(0, pitch), right, pitch)]
    elif rng.random() < 0.3:
        x = pose.low[0] - rng.uniform(0.1, 1)
        lines.append(np.array([(x, top), (x, bottom)]))
    return lines


def _printing(kind: str, words: list[Word], card: np.ndarray, leading: float, rng: Rng) -> list[np.ndarray]:
    if kind == "border":
        return _sides(card + np.array([[1], [-1]]) * rng.uniform(0, 0.12))
    lines = []
    reach, overshoot = rng.uniform(0.56, 0.95), rng.uniform(0, 3) * (rng.random() < 0.4)
    apart, table_right = rng.uniform(0.03, 0.1) * (rng.random() < 0.35), rng.uniform(0.05, 0.8)
    for word in words if kind else []:
        left, right, middle = word.bounds[:, 0, 0].min(), word.bounds[:, 1, 0].max(), word.middle
        if kind in ("boxes", "comb"):
            lines += _boxes(word, reach, apart, is_comb=kind == "comb")
        elif kind == "cell":
            low = (left - log_uniform(rng, 0.06, 1.5), middle - rng.uniform(0.62, 1.35))
            high = (right + log_uniform(rng, 0.06, 1.5), middle + rng.uniform(0.48, 1.3))
            lines += _sides(np.array([low, high]), overshoot)
        elif kind == "underline":
            y, slope = middle + rng.uniform(0.4, 0.85), rng.normal(0, 0.06)
            ends = np.array([(left - rng.uniform(0, 3), y - slope), (right + rng.uniform(0, 3), y + slope)])
            lines += [ends, np.add(ends, (0, rng.uniform(0.12, 0.3)))][: rng.integers(1, 3)]
        elif kind == "circle":
            turns = np.linspace(0, rng.uniform(6, 6.8), 30) + rng.uniform(0, 6.3)
            radii = ((right - left) * 0.6 + rng.uniform(0.4, 0.7), reach + 0.3)
            lines.append(np.column_stack([np.cos(turns), np.sin(turns)]) * radii + ((left + right) / 2, middle))
        else:
            y = word.row * leading + 0.5
            lines += _sides(np.array([(left - 9, y - leading / 2), (right + 9, y + leading / 2)]))[::2]
            lines.append(np.array([(right + table_right, y - leading), (right + table_right, y + leading)]))
            if overshoot and word.bounds[0, 0, 0] < 2.5:  # A leader line runs up to the first column.
                lines.append(np.array([(left - 9, y), (left - rng.uniform(0, 0.4), y + rng.normal(0, 0.1))]))
    return lines


def _boxes(word: Word, reach: float, apart: float, is_comb: bool) -> list[np.ndarray]:
    lefts, rights = word.bounds[:, 0, 0], word.bounds[:, 1, 0]
    between = (rights[:-1] + lefts[1:]) / 2
    spare = max(float(np.mean(lefts[1:] - rights[:-1])) / 2, 0.1) if len(between) else 0.25
    walls = [lefts[0] - spare, *between, rights[-1] + spare]
    if reach > 0.8:  # Boxes left empty
        walls += [walls[-1] + 1, walls[-1] + 2]
    top, bottom = word.middle + (0.15 if is_comb else -reach), word.middle + reach
    boxes = [np.array([(left + apart, top), (right - apart, bottom)]) for left, right in itertools.pairwise(walls)]
    return [side for box in boxes for side in _sides(box)[is_comb:]]


def _sides(bounds: np.ndarray, overshoot: float = 0) -> list[np.ndarray]:
    """Top, right, bottom and left."""
    points = corners(bounds)
    sides = [np.array([start, end]) for start, end in zip(points, np.roll(points, -1, axis=0), strict=True)]
    return [side + overshoot * np.sign(side - side[::-1]) for side in sides]


def _security_pattern(size: Size, height: float, rng: Rng) -> np.ndarray:
    """The fine waves and hatching of a cheque or a ticket."""
    x, y = np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)[:, None]
    pitch, waves = max(height * log_uniform(rng, 0.06, 0.35), 2.3), rng.uniform(0, 4) * smooth(rng, size, 5, 3)
    angles = rng.uniform(0, np.pi, rng.integers(1, 3))
    stripes = [np.sin((x * float(np.cos(a)) + y * float(np.sin(a))) * (6.28 / pitch) + waves) for a in angles]
    return 0.6 + 0.6 * np.max(stripes, axis=0)


def _show_through(size: Size, height: float, rng: Rng) -> np.ndarray:
    """Writing on the back of the sheet, or on the next one."""
    canvas = np.zeros((max(size), max(size)), np.uint8)
    tall, indent = max(height * log_uniform(rng, 0.12, 1.3), 4), rng.uniform(-0.1, 0.7)
    for y in np.arange(rng.uniform(0.5, 2) * tall, len(canvas) + tall, tall * rng.uniform(1.4, 3))[:24]:
        origin, font = (int(rng.uniform(-0.2, indent) * len(canvas)), int(y)), int(rng.integers(8))
        text = 3 * random_line(rng, int(min(len(canvas) / tall, 14)) + 1).replace("€", "").replace("°", "")
        cv2.putText(canvas, text, origin, font, tall / 24, 255, max(int(tall / 25), 1))
    shade = (canvas[:, ::-1] if rng.random() < 0.6 else canvas.T)[: size[1], : size[0]] * np.float32(1 / 255)
    return cv2.GaussianBlur(shade, (0, 0), max(tall / 30, 0.5))
