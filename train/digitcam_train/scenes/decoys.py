"""Things just beyond a card's edge that would pass for one more digit, if they were on the card."""

import cv2
import numpy as np

from digitcam_train.scenes.pose import Pose, corners
from digitcam_train.scenes.textures import Rng, fixed_point, log_uniform, smooth, weighted

_SHAPES = {
    ((0, -0.5), (0, 0.5)): 4,
    ((-0.15, -0.5), (0, -0.45), (0, 0.45), (-0.15, 0.5)): 4,
    ((-0.4, -0.5), (0, -0.5), (0, 0.5)): 1,
    ((-0.25, -0.5), (0.25, -0.5), (0.25, 0.5), (-0.25, 0.5), (-0.25, -0.5)): 1,
    ((-0.3, 0), (0.3, 0)): 1,
    ((0, -3), (0, 3)): 1,
}
"""A bar, a bow handle, a corner, a frame, a drawer's pull and a door's edge, each with how common it is."""


def with_decoy(room: np.ndarray, surface: np.ndarray, pose: Pose, card: np.ndarray, rng: Rng) -> np.ndarray:
    """The room, with a pale door beside the card and something dark on it."""
    room, side = room.copy(), int(rng.integers(2))
    outward = np.array([2 * side - 1, 0])
    edge = np.array([card[side, 0], pose.low[1] + 0.5 + rng.normal(0, 0.15)])
    x, y = pose(edge[None])[0].clip(0, np.subtract(pose.size, 1)).astype(int)
    paper = min(float(np.median(surface[max(y - 9, 0) : y + 9, max(x - 9, 0) : x + 9])), 255)
    # Paint that is just as bright as the paper would leave no edge to go by.
    paint = paper * (1 + log_uniform(rng, 0.13, 0.5) * (1 if paper < 205 and rng.random() < 0.3 else -1))
    if rng.random() < 0.75:
        door = corners(edge + outward + rng.uniform(1.2, 4, (2, 2)) * [[-1], [1]])
        mask = cv2.fillPoly(np.zeros(room.shape, np.uint8), [fixed_point(pose(door))], 1, shift=4)
        np.copyto(room, paint * (1 + 0.03 * smooth(rng, pose.size, 4)), where=mask > 0)
    place = edge + outward * log_uniform(rng, 0.06, 0.8)
    for _ in range(weighted(rng, {1: 3, 2: 1})):
        shape = np.array(weighted(rng, _SHAPES)) * (rng.choice([-1, 1]), 1) * rng.uniform(0.55, 1.35)
        shape[:, 0] += shape[:, 1] * rng.normal(0, 0.12)
        width = max(round(pose.height * log_uniform(rng, 0.04, 0.2)), 1)
        cv2.polylines(room, [fixed_point(pose(place + shape))], False, paint * rng.uniform(0.05, 0.6), width, shift=4)
        place = place + outward * rng.uniform(0.3, 0.9)
    return room
