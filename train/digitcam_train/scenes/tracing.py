"""From a picture of a digit to the path of the pen that wrote it."""

import cv2
import numpy as np

from digitcam_train.scenes.glyphs import Glyph, unit_high

_SIDE = 84
_INK, _DIP = 0.42, 0.08
"""Shares of the darkest ink."""
_SHORTEST_STROKE = 14
_THICKEST_PEN, _BLOT = 4.6, 1.7
"""A radius in pixels, and a multiple of the pen's own."""


def traced(character: str, image: np.ndarray) -> Glyph | None:
    """Of light ink on a black square. None where the path would misrepresent the digit, as through a filled loop."""
    from skimage.morphology import reconstruction, skeletonize

    # A small loop shows only as a dip in the ink, which is found by filling it.
    filled = reconstruction(np.pad(np.full(np.subtract(image.shape, 2), 255), 1) | image, image, "erosion")
    both = cv2.resize(
        np.dstack([image, filled - image]).astype(np.float32), (_SIDE, _SIDE), None, 0, 0, cv2.INTER_CUBIC
    )
    large, dips = cv2.split(cv2.GaussianBlur(both, (3, 3), 0))
    ink = (large > _INK * image.max()) & (dips < _DIP * image.max())
    skeleton = skeletonize(ink)
    widths = cv2.distanceTransform(ink.astype(np.uint8), cv2.DIST_L2, 5)[skeleton]
    contours = cv2.findContours(skeleton.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    # A speck would teach the reader to overlook points. The contours of holes run the other way round.
    specks = [own for own in contours if len(own) < 2 * _SHORTEST_STROKE and cv2.contourArea(own, oriented=True) <= 0]
    if specks or not contours or (pen := np.median(widths)) > _THICKEST_PEN or widths.max() > _BLOT * max(pen, 3):
        return None
    return unit_high(Glyph(character, [_smoothed(own[:, 0]) for own in contours]))


def _smoothed(contour: np.ndarray) -> np.ndarray:
    """Enlarged pixels wobble, and pens do not."""
    wrapped = np.pad(contour.astype(np.float32), ((8, 9), (0, 0)), mode="wrap")
    curve = cv2.GaussianBlur(wrapped, (1, 13), 0, sigmaY=2)[8:-8][::2].astype(float)
    return np.vstack([curve, curve[:1]])
