"""A whole picture: written cards, in a room, in some light, through a camera."""

from collections.abc import Callable

import cv2
import numpy as np

from digitcam_train.scenes import camera, paper
from digitcam_train.scenes.corpus import Corpus
from digitcam_train.scenes.decoys import with_decoy
from digitcam_train.scenes.ink import draw_ink
from digitcam_train.scenes.parameters import SceneParameters
from digitcam_train.scenes.pose import Pose, corners
from digitcam_train.scenes.rooms import render_room
from digitcam_train.scenes.spacing import Pen
from digitcam_train.scenes.textures import Rng, Size, fixed_point
from digitcam_train.scenes.truth import Scene, true_words
from digitcam_train.scenes.writing import write

Room = Callable[[Rng, Size], np.ndarray]
"""Gives the float32 grey of what is behind a card."""


def render_card(text: str, seed: int = 0, parameters: SceneParameters | None = None) -> np.ndarray:
    """A grey 640x480 frame of a card held up in a room. A `?` in the text is a struck-out digit."""
    return render(text, parameters or SceneParameters(), np.random.default_rng(seed)).image


def render(
    text: str, parameters: SceneParameters, rng: Rng, corpus: Corpus | None = None, room: Room = render_room
) -> Scene:
    lit = lit_card(text, parameters, rng, corpus, room)
    return Scene(camera.photograph(lit.image, parameters, rng), lit.words)


def lit_card(text: str, parameters: SceneParameters, rng: Rng, corpus: Corpus | None, room: Room) -> Scene:
    """The scene before the camera takes it, with a float32 image."""
    pen = Pen(parameters.stroke / parameters.height, parameters.spread / parameters.height)
    words = write(text, parameters.hand, rng, pen, corpus)
    pose = Pose(words, parameters, rng)
    card = paper.card_bounds(pose, parameters, rng)

    clear = 1 - draw_ink([glyph for word in words for glyph in word.joins + word.glyphs], pose, parameters, rng)
    if parameters.ruling or parameters.printing:
        clear *= 1 - paper.draw_print(words, pose, card, parameters, rng)
    if parameters.blemish:
        clear *= 1 - paper.draw_blemish(pose, parameters, rng)
    light = 255 - (255 - parameters.paper) * clear if parameters.chalk else parameters.paper * clear
    light *= camera.shading(pose.size, parameters.shading, rng)
    if parameters.margin is not None:
        behind = room(rng, pose.size)
        if parameters.decoy and words:
            behind = with_decoy(behind, light, pose, card, rng)
        light = _held_up(light, behind, pose, card, rng)
    if parameters.covered is not None:
        _cover(light, pose, np.concatenate([word.bounds for word in words])[parameters.covered], rng)
    if parameters.shadow:
        through = pose(rng.uniform(pose.low, pose.high)[None])[0]
        light *= camera.shadow(pose.size, through, parameters.shadow, rng)
    return Scene(light, true_words(words, pose, parameters))


def _held_up(surface: np.ndarray, room: np.ndarray, pose: Pose, card: np.ndarray, rng: Rng) -> np.ndarray:
    cover = np.zeros(surface.shape, np.uint8)
    cv2.fillPoly(cover, [fixed_point(pose(corners(card)))], 255, cv2.LINE_AA, 4)
    frame = room + (surface - room) * (cover * np.float32(1 / 255))
    if rng.random() < 0.5:  # A thumb on a lower corner, clear of the writing.
        radius = min(rng.uniform(0.15, 0.5), 0.45 * (card[1, 1] - pose.high[1]) + 0.05)
        tip = corners(card)[rng.integers(2, 4)] + rng.normal(0, radius / 2, 2)
        _draw_finger(frame, pose, tip, np.array([rng.normal(0, 0.6), rng.uniform(1, 4)]) * radius, radius, rng)
    return frame


def _cover(light: np.ndarray, pose: Pose, bounds: np.ndarray, rng: Rng) -> None:
    """A finger, from above or below, over half or more of a symbol."""
    side = rng.choice([1, 1, -1])
    radius = max((bounds[1, 0] - bounds[0, 0]) / 2, 0.25) * rng.uniform(0.85, 1.35)
    tip = bounds.mean(axis=0) + np.array([rng.normal(0, 0.06), side * (radius - rng.uniform(0, 0.8))])
    _draw_finger(light, pose, tip, np.array([rng.normal(0, 0.6), side * rng.uniform(1, 4)]), radius, rng)


def _draw_finger(light: np.ndarray, pose: Pose, tip: np.ndarray, length: np.ndarray, radius: float, rng: Rng) -> None:
    ends, skin = [fixed_point(pose(np.array([tip, tip + length])))], rng.uniform(35, 190)
    width = 2 * radius * pose.height
    for share, shade in ((1, rng.uniform(0.7, 1)), (0.75, 1)):
        cv2.polylines(light, ends, False, skin * shade, max(round(share * width), 1), shift=4)
