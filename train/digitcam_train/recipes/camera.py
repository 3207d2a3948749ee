"""The default: the whole reader. Its networks and their training are in `digitcam_train.reader`."""

from digitcam_train.recipes.base import Options, Recipe

SCENES_PER_STEP = 3
"""Each frame is then learned from about five times, which is as few as rendering can keep up with."""
STEPS = 7000

CAMERA = Recipe("camera", Options(STEPS, batch=24, every=700, scenes=SCENES_PER_STEP * STEPS), floor=98.5)
