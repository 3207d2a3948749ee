"""Find: the lines of writing in an image."""

import math
from bisect import bisect
from itertools import accumulate
from statistics import median

import cv2
import numpy as np

from digitcam.reading import Box
from digitcam.vision import thresholds
from digitcam.vision.finder_map import lines_in
from digitcam.vision.line_model import LineModel
from digitcam.vision.lines import Line, joined
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.strips import DIGIT_HEIGHT, strip_width
from digitcam.vision.views import View, view_of, whole_view

_COMFORTABLE_PIXELS = 15
_LEAST_GAIN, _MOST_ENLARGEMENT = 1.4, 1.5
_LARGE_PHOTO, _BLIND_ZOOM = 1 / 6, 2.5
_MANY_LINES = 4
_SURROUNDINGS = 8  # digit heights


def find_lines(image: Pyramid, model: LineModel) -> tuple[list[Line], bool]:
    """The lines, and whether they are all that there are."""
    view = whole_view(image)
    lines, scale = _lines(view, model), view.scale
    if not lines and scale < _LARGE_PHOTO:  # Its writing may be too small to show at all.
        scale *= _BLIND_ZOOM
        lines = _lines(view_of(image, (0, 0, image.width, image.height), scale), model)
    while small := [line for line in lines if line.height * scale < thresholds.SMALL_PIXELS]:
        # Where there is much writing, there is likely to be more that did not show.
        is_page = len(lines) >= _MANY_LINES
        box = (0, 0, image.width, image.height) if is_page else _around(small, image)
        closer = _COMFORTABLE_PIXELS / median(line.height for line in small)
        closer = min(closer, _MOST_ENLARGEMENT, math.sqrt(thresholds.LARGEST_VIEW / (box[2] * box[3])))
        if closer < _LEAST_GAIN * scale:
            break
        # On a page the far view merges neighbours, so it is trusted only with writing that is twice as large.
        large = [line for line in lines if line.height * scale >= (1 + is_page) * thresholds.SMALL_PIXELS]
        close = _lines(view_of(image, box, closer), model)
        lines = large + [line for line in close if not any(other.holds(line.x, line.y) for other in large)]
        scale = closer
    lines.sort(key=lambda line: -line.score)
    work = list(accumulate(strip_width(line) / DIGIT_HEIGHT for line in lines))
    surest = lines[: bisect(work, thresholds.MOST_WRITING)]
    too_small = sum(line.height * scale < thresholds.SMALLEST_PIXELS for line in lines)
    return joined(surest), len(surest) == len(lines) and too_small < _MANY_LINES


def _lines(view: View, model: LineModel) -> list[Line]:
    return [view.in_image(line) for line in lines_in(model.find(view.canvas), thresholds.WRITING)]


def _around(lines: list[Line], image: Pyramid) -> Box:
    padded = [
        line._replace(length=line.length + 2 * (pad := _SURROUNDINGS * line.height), height=pad) for line in lines
    ]
    corners = np.concatenate([line.corners() for line in padded]).clip(0, (image.width - 1, image.height - 1))
    return cv2.boundingRect(corners.astype(np.int32))
