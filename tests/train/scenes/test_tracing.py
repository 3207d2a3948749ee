import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from digitcam.datasets.examples import load_mnist
from digitcam_train.scenes import glyphs
from digitcam_train.scenes.corpus import SPECIMEN_CELL, SPECIMENS
from digitcam_train.scenes.tracing import traced
from digitcam_train.scenes.typicality import lean_of, typicality


def stem():
    return cv2.line(np.zeros((84, 84), np.uint8), (30, 10), (30, 70), 255, 6)


def six(middle):
    return cv2.circle(cv2.circle(stem(), (37, 62), 10, 255, -1), (37, 62), 4, middle, -1)


def test_a_stroke_is_traced_along_its_middle():
    low, high = traced("1", stem()).bounds()
    assert high - low == pytest.approx((0, 1), abs=0.05)


def test_a_digit_with_a_speck_is_left_out():
    """Or else the reader is taught that a point beside a digit means nothing."""
    assert traced("1", cv2.circle(stem(), (55, 68), 3, 255, -1)) is None


def test_a_loop_that_is_only_a_dip_in_the_ink_stays_a_loop():
    assert len(traced("6", six(170)).curves) == 2


def test_a_digit_whose_loop_is_filled_is_left_out():
    assert traced("6", six(255)) is None


def test_a_blank_is_left_out():
    assert traced("0", np.zeros((28, 28), np.uint8)) is None


def test_the_specimen_sheet_has_a_row_for_each_typeface():
    names = SPECIMENS.with_suffix(".txt").read_text().split()
    with Image.open(SPECIMENS) as sheet:
        assert sheet.size == (10 * SPECIMEN_CELL, len(names) * SPECIMEN_CELL)


def test_a_stroke_that_rises_to_the_right_leans_forward():
    assert lean_of(cv2.line(np.zeros((84, 84), np.uint8), (30, 70), (60, 10), 255, 3)) == pytest.approx(0.5, abs=0.02)


def test_most_mislabelled_digits_are_among_the_least_typical():
    digits = load_mnist().validation
    labels = digits.labels.copy()
    labels[:20] = (labels[:20] + 3) % 10
    assert (typicality(digits.images, labels).argsort()[:100] < 20).sum() >= 15


@given(st.sampled_from("2345679"), st.integers(0, 2**32))
def test_a_drifting_pen_changes_a_digit_but_not_its_height(digit, seed):
    rng = np.random.default_rng(seed)
    neat = glyphs.drawn(digit, rng)
    moved = glyphs.drifted(neat, rng, 0.08)
    assert np.array(moved.bounds())[:, 1] == pytest.approx(np.array(neat.bounds())[:, 1])
    assert 0 < np.abs(np.concatenate(moved.curves) - np.concatenate(neat.curves)).mean() < 0.25
