"""Rendered scenes, with the truth of what is written in them."""

from digitcam_train.scenes.hands import Hand
from digitcam_train.scenes.parameters import SceneParameters
from digitcam_train.scenes.scene import render_card

__all__ = ["Hand", "SceneParameters", "render_card"]
