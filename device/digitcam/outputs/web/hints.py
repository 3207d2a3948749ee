"""Why a picture was not read, as far as the person holding the card can fix it.

tools/measure_hints.py measures these thresholds.
"""

import cv2
import numpy as np

from digitcam.explanation import Explanation
from digitcam.reading import Box, Reading
from digitcam.tracking.framing import crop, region_box
from digitcam.vision.finder_map import lines_in
from digitcam.vision.line_model import LineModel
from digitcam.vision.lines import Line
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.recognise import Recognised, recognise_line
from digitcam.vision.symbols import DIGITS, UNREADABLE
from digitcam.vision.views import fitting_scale, view_of

_WELL_READ = 0.5
_DARK_LEVEL, _NEARLY_BLACK_LEVEL = 50, 9
_POSSIBLE_WRITING, _WRITING, _CERTAIN_WRITING = 0.35, 0.85, 0.95
"""Scores of the finder."""
_SMALL_HEIGHT = 15
"""In pixels of the finder's first view, which is 37 of a 640x480 frame. The finder overestimates small writing."""
_TRACE_OF_DIGITS = 0.3
_CLOSER = 2
_CLOSE_LINES = 5
_MIDDLE = 0.2, 0.2, 0.6, 0.6
_BLURRED_RATIO = 2.68
_MEASURED_HEIGHT = 32
"""Blur is measured with the digits reduced to this height, which averages the noise away."""
_FAR = 4


def hints_for(explanation: Explanation, model: LineModel) -> list[str]:
    """One of "dark", "turned", "blurred" and "small", or none."""
    image, is_read = explanation.image, _is_well_read(explanation.reading)
    # A percentile, so that a lamp or a standby light does not count.
    brightest = np.percentile(image.reduced(max(image.width, image.height) / 80)[0], 98)
    if brightest < (_NEARLY_BLACK_LEVEL if is_read else _DARK_LEVEL):
        return ["dark"]
    if is_read:
        return []
    if any(strip.turned for strip in explanation.strips):
        return ["turned"]
    scale = fitting_scale(image.width, image.height)
    pairs = zip(explanation.strips, explanation.recognised, strict=True)
    if large := [s for s, read in pairs if read.line.score > _WRITING and s.height * scale >= _SMALL_HEIGHT]:
        strip = max(large, key=lambda strip: strip.box[2] * strip.box[3])
        box, height = strip.box, strip.height
    else:  # Writing that is too blurred to be found is most likely in the middle.
        box, height = region_box(_MIDDLE, image.reduced(1)[0]), image.height / 5
    if _is_blurred(image, box, height):
        return ["blurred"]
    return ["small"] if _has_small_writing(explanation, scale, model) else []


def _is_well_read(reading: Reading) -> bool:
    return bool(reading.numbers) and "?" not in reading.text and min(n.confidence for n in reading.numbers) > _WELL_READ


def _is_blurred(image: Pyramid, box: Box, digit_height: float) -> bool:
    """Across a sharp edge, neighbours differ as much as distant pixels do. A shake blurs one direction only."""
    scale = min(1, _MEASURED_HEIGHT / digit_height)
    part = crop(image.reduced(1)[0], box)
    if min(part.shape) * scale <= 2 * _FAR:
        return False
    part = cv2.resize(part, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.float32)

    def contrast(down: int, across: int) -> float:
        differences = (part - np.roll(part, (down, across), (0, 1)))[_FAR:-_FAR, _FAR:-_FAR]
        # The fourth power lets a few edges outweigh much plain paper. The 1 keeps smooth shading from counting.
        return float(np.square(np.square(differences)).sum() / max(differences.size, 1) + 1) ** 0.25

    directions = (0, 1), (1, 0), (1, 1), (1, -1)
    return any(contrast(_FAR * y, _FAR * x) > _BLURRED_RATIO * contrast(y, x) for y, x in directions)


def _has_small_writing(explanation: Explanation, scale: float, model: LineModel) -> bool:
    """Rooms are full of marks at this size, so it takes a trace of digits, or a finder that is all but certain."""

    def is_small(line: Line) -> bool:
        return line.height * scale < _SMALL_HEIGHT

    def is_small_number(read: Recognised) -> bool:
        digits = sum(own.presence for own in read.symbols if own.symbol in DIGITS + UNREADABLE)
        return is_small(read.line) and (digits > _TRACE_OF_DIGITS or read.line.score > _CERTAIN_WRITING)

    if any(map(is_small_number, explanation.recognised)):
        return True
    # Look closer than the reader can afford to.
    image = explanation.image
    view = view_of(image, (0, 0, image.width, image.height), _CLOSER * scale)
    lines = filter(is_small, map(view.in_image, lines_in(model.find(view.canvas), _POSSIBLE_WRITING)))
    surest = sorted(lines, key=lambda line: -line.score)[:_CLOSE_LINES]
    return any(is_small_number(recognise_line(image, line, model)) for line in surest)
