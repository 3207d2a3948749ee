"""From an image to a reading."""

import time
from itertools import pairwise
from pathlib import Path

import cv2

from digitcam.explanation import Explanation
from digitcam.images import ImageLike, as_photo
from digitcam.reading import Digit, Number, Reading
from digitcam.vision import thresholds
from digitcam.vision.find import find_lines
from digitcam.vision.layout import Placed, believed, in_rows, reading_of
from digitcam.vision.line_model import LineModel
from digitcam.vision.lines import Line
from digitcam.vision.model import SHIPPED_MODEL, load_locator, load_model
from digitcam.vision.numbers import is_prose, is_turned, numbers_in
from digitcam.vision.per_digit import reclassified
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.recognise import recognise_lines

__all__ = ["Digit", "Number", "Reader", "Reading"]


class Reader:
    """Reads numbers with the shipped model, or the .tflite file at `model`. `decimal` is "." or ",".

    It keeps nothing from one image to the next, and is safe from many threads.
    """

    def __init__(self, model: str | Path | None = None, decimal: str | None = None) -> None:
        self.model_path = Path(model) if model else SHIPPED_MODEL
        self.model = load_model(self.model_path)
        self.decimal = decimal
        self._line_model = self.model if isinstance(self.model, LineModel) else load_locator()

    def read(self, image: ImageLike) -> Reading:
        """Read an array, a path, bytes, a Pillow image or a Photo. Boxes are in the full-size image."""
        photo = as_photo(image)
        return photo.at_full_size(self.explain(photo).reading)

    def explain(self, image: ImageLike, follow: Explanation | None = None) -> Explanation:
        """Read an image, and tell what the reader saw in it.

        With `follow`, the frame before, its numbers are read again where they were. The image is searched only if
        they no longer read the same, so writing that has appeared elsewhere is not noticed.
        """
        pixels = as_photo(image).pixels
        grey = Pyramid(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY) if pixels.ndim == 3 else pixels)
        if follow and follow.numbers and not follow.reading.incomplete:
            lines = {own.line for own in follow.numbers}
            again = self._explain(grey, [own.fitted_line for own in follow.recognised if own.line in lines])
            if again.reading.text == follow.reading.text:
                return again
        return self._explain(grey)

    def _explain(self, image: Pyramid, lines: list[Line] | None = None) -> Explanation:
        times, is_complete = [time.perf_counter()], True
        if lines is None:
            lines, is_complete = find_lines(image, self._line_model)
        times.append(time.perf_counter())
        read = recognise_lines(image, lines, self._line_model)
        if not isinstance(self.model, LineModel):
            read = [reclassified(image, own, self.model) for own in read]
        times.append(time.perf_counter())
        numbers = [Placed.of(number, own.line, image) for own in read for number in numbers_in(own.symbols)]
        if is_prose(own.symbols for own in read):
            numbers = [own for own in numbers if own.number.confidence > thresholds.AMONG_WORDS]
        rows = in_rows(believed(numbers, [own.line for own in read if is_turned(own.symbols)], image))
        reading = reading_of(rows, self.decimal, is_complete)
        times.append(time.perf_counter())
        ms = dict(zip(("find", "recognise", "parse"), (1000 * (b - a) for a, b in pairwise(times)), strict=True))
        return Explanation(reading, image, read, [number for row in rows for number in row], ms)
