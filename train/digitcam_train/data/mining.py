"""What the finder makes of scenes: where it errs, and the strips that it would hand to the recogniser."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from digitcam.vision.finder_map import lines_in
from digitcam.vision.line_model import LineModel
from digitcam.vision.lines import Line, joined
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.views import whole_view
from digitcam_train.data.strip_examples import StripExample, labelled_strip, legible
from digitcam_train.scenes.truth import Scene

_FAINT_CORE = 0.1
"""Lower than the reader's threshold, so that the recogniser also meets the finder's near misses."""
_MOST_FALSE_STRIPS, _MOST_TRUE_STRIPS = 3, 2


class Findings(NamedTuple):
    is_right: bool
    """Every word was found, and nothing else."""
    strips: list[StripExample]


def examine(scene: Scene, model: LineModel) -> Findings:
    image = Pyramid(scene.image)
    view = whole_view(image)
    found = model.find(view.canvas)
    lines = [view.in_image(line) for line in sorted(lines_in(found, _FAINT_CORE), key=lambda line: -line.score)[:50]]
    truths = [word.line for word in scene.words if not word.is_sideways]
    false = [line for line in lines if not _lies_on(line, truths)]
    sure = [line for line in lines if line.score > 0.5]
    is_right = all(line.score <= 0.5 for line in false) and all(_lies_on(truth, sure) for truth in truths)
    chosen = false[:_MOST_FALSE_STRIPS] + joined(line for line in sure if line not in false)[:_MOST_TRUE_STRIPS]
    return Findings(is_right, legible(labelled_strip(scene, image, line) for line in chosen))


def _lies_on(line: Line, others: Sequence[Line]) -> bool:
    for other in others:
        along, down = other.offset(line.x, line.y)
        is_near = abs(along) < (other.length + other.height) / 2 and abs(down) < other.height / 2 + 2
        if is_near and abs(math.log(line.height / other.height)) < 0.7:
            return True
    return False
