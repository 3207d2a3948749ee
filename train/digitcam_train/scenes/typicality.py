"""How usual a form each MNIST digit has."""

import cv2
import numpy as np

_SIDE, _DIMENSIONS = 14, 16


def lean_of(image: np.ndarray) -> float:
    """How far its ink moves to the right for each step up."""
    moments = cv2.moments(image)
    return -moments["mu11"] / max(moments["mu02"], 1)


def typicality(images: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """How much nearer each is to the subspace of its own class than to any other, as a ratio."""
    points = np.array([_upright(image).ravel() for image in images], np.float32)
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1
    bases = [np.linalg.eigh((own := points[labels == digit]).T @ own)[1][:, -_DIMENSIONS:] for digit in range(10)]
    distances = np.column_stack([1 - np.square(points @ basis).sum(axis=1) for basis in bases])
    is_own = labels[:, None] == np.arange(10)
    return distances.min(axis=1, where=~is_own, initial=1) / distances[is_own]


def _upright(image: np.ndarray) -> np.ndarray:
    lean = lean_of(image)
    sheared = cv2.warpAffine(image, np.array([[1, lean, -lean * len(image) / 2], [0, 1, 0]]), image.shape)
    return cv2.resize(sheared, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
