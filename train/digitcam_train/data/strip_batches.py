"""Batches for the recogniser: strips packed end to end in rows, so that no time goes on padding."""

import math
from collections import deque
from collections.abc import Sequence

import cv2
import numpy as np

from digitcam.vision.decode import LAYOUT_ORIGIN, LAYOUT_UNIT
from digitcam.vision.strips import COLUMN, STRIP_HEIGHT, as_pairs
from digitcam.vision.symbols import BLANK, SYMBOLS
from digitcam_train.data.strip_examples import WIDEST, StripExample
from digitcam_train.scenes.textures import Rng

ROW = WIDEST
_COLUMNS = ROW // COLUMN
_GAP = 4
_LOOKAHEAD = 12
_MISREAD = 0.7
"""Above this loss, a column more likely than not gave a false symbol or missed a true one."""
_HOPELESS = 3.0
"""Strips above this are mostly illegible, and more of them would only add noise."""
_REPLAY_CHANCE = 0.3


class StripBatches:
    """Endless. Strips that the network misreads come back sooner."""

    def __init__(self, examples: Sequence[StripExample], rows: int, rng: Rng) -> None:
        self._examples, self._rows, self._rng = examples, rows, rng
        self._waiting: deque[StripExample] = deque()
        self._placed: list[tuple[StripExample, int, slice]] = []

    def __next__(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        strips = np.zeros((self._rows, STRIP_HEIGHT, ROW, 2), np.uint8)
        targets = {
            "text": np.full((self._rows, _COLUMNS), BLANK, np.int32),
            "allowed": np.zeros((self._rows, _COLUMNS, BLANK + 1), np.float32),
            "layout": np.zeros((self._rows, _COLUMNS, 5), np.float32),
            "middles": np.zeros((self._rows, _COLUMNS, BLANK), np.float32),
            "layout_weight": np.zeros((self._rows, _COLUMNS), np.float32),
        }
        targets["allowed"][..., BLANK] = 1
        self._placed = []
        for row in range(self._rows):
            self._fill(row, strips[row], {name: target[row] for name, target in targets.items()})
        return as_pairs(strips), targets

    def replay_misread(self, misreading: np.ndarray) -> None:
        """Takes the loss's `misreading` for each column of the last batch."""
        for example, row, columns in self._placed:
            if _MISREAD < misreading[row, columns].max() < _HOPELESS and self._rng.random() < _REPLAY_CHANCE:
                self._waiting.insert(int(self._rng.integers(len(self._waiting) // 4 + 1)), example)

    def _fill(self, row: int, pixels: np.ndarray, targets: dict[str, np.ndarray]) -> None:
        x, text = 0, ""
        while example := self._take(ROW - x):
            strip, boxes = _jittered(example, ROW - x, self._rng)
            end = x + strip.shape[1]
            pixels[:, x:end] = strip
            columns = slice(x // COLUMN, end // COLUMN)
            _mark(targets, example, np.add(boxes, (x, 0, x, 0)), columns)
            self._placed.append((example, row, columns))
            x, text = end + _GAP, text + example.text
        targets["text"][: len(text)] = [SYMBOLS.index(symbol) for symbol in text]

    def _take(self, room: int) -> StripExample | None:
        while len(self._waiting) < _LOOKAHEAD:
            self._waiting += (self._examples[index] for index in self._rng.permutation(len(self._examples)))
        for index in range(_LOOKAHEAD):
            if (example := self._waiting[index]).strip.shape[1] <= room:
                del self._waiting[index]
                return example
        return None


def _jittered(example: StripExample, room: int, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    wide, tall, slant, lift, rise = rng.normal(0, (0.1, 0.04, 0.09, 0.6, 0.7)).tolist()
    old_width, middle = example.strip.shape[1], STRIP_HEIGHT / 2
    width = min(round(old_width * math.exp(wide)), room)
    slope = 2 * rise / old_width
    matrix = np.array([[width / old_width, slant, -slant * middle], [slope, 1 + tall, lift - rise - tall * middle]])
    # Linear interpolation alone would blur every strip, and those of large writing are sharp.
    flags = cv2.INTER_CUBIC if rng.random() < 0.8 else cv2.INTER_LINEAR
    strip = cv2.warpAffine(example.strip, matrix, (width, STRIP_HEIGHT), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.5:  # A bolder or a finer pen
        levels = np.linspace(0, 1, 256) ** math.exp(rng.normal(0, 0.25)) * rng.uniform(200, 290)
        strip[..., 0] = levels.clip(0, 255).astype(np.uint8).take(strip[..., 0])
    centres, halves = (
        (example.boxes[:, :2] + example.boxes[:, 2:]) / 2,
        (example.boxes[:, 2:] - example.boxes[:, :2]) / 2,
    )
    centres, halves = centres @ matrix[:, :2].T + matrix[:, 2], halves * matrix.diagonal()
    return strip, np.hstack([centres - halves, centres + halves])


def _mark(targets: dict[str, np.ndarray], example: StripExample, boxes: np.ndarray, columns: slice) -> None:
    """Each symbol may be given within two columns of its middle. The nearest columns learn its box."""
    nearest: dict[int, float] = {}
    for symbol, (left, top, right, bottom), start in zip(example.text, boxes.tolist(), example.starts, strict=True):
        middle = (left + right) / 2 / COLUMN - 0.5
        if math.isnan(middle):
            targets["allowed"][columns, SYMBOLS.index(symbol)] = 1
            continue
        targets["middles"][min(max(round(middle), 0), _COLUMNS - 1), SYMBOLS.index(symbol)] = 1
        for column in range(max(math.ceil(middle - 2), 0), min(math.floor(middle + 2) + 1, _COLUMNS)):
            targets["allowed"][column, SYMBOLS.index(symbol)] = 1
            if (distance := abs(column - middle)) < nearest.get(column, math.inf):
                nearest[column], x = distance, (column + 0.5) * COLUMN
                edges = zip((left - x, top, right - x, bottom), LAYOUT_ORIGIN, strict=True)
                targets["layout"][column] = *((edge - origin) / LAYOUT_UNIT for edge, origin in edges), start
                targets["layout_weight"][column] = 0.4 if distance < 1.2 else 0.15
