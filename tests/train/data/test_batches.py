from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from digitcam.datasets.examples import Examples
from digitcam.vision.finder_map import FinderMap, lines_in
from digitcam.vision.lines import Line
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.symbols import BLANK, SYMBOLS
from digitcam_train.data.digit_batches import shuffled
from digitcam_train.data.finder_batches import finder_targets
from digitcam_train.data.strip_batches import StripBatches
from digitcam_train.data.strip_examples import StripExample, labelled_strip, legible
from digitcam_train.scenes import Hand, SceneParameters
from digitcam_train.scenes.scene import render


@given(st.integers(1, 20), st.integers(1, 30))
def test_every_example_is_shown_equally_often_with_its_own_label(count, batch):
    numbers = np.arange(count)
    batches = list(islice(shuffled(Examples(numbers, -numbers), batch, np.random.default_rng(0)), count))
    assert all(len(each) == batch and np.array_equal(each.crops, -each.labels) for each in batches)
    assert np.bincount(np.concatenate([each.crops for each in batches])).tolist() == [batch] * count


def test_a_line_marks_its_middle_on_the_finders_map_and_comes_back_from_it():
    line = Line(120, 80, 130, 36, 0.3)
    targets = finder_targets([line], (192, 256))
    (found,) = lines_in(FinderMap(20 * targets["core"] - 10, targets["geometry"] - np.float32([0, 0, 0.5])))
    assert found[:4] == pytest.approx(line[:4], abs=4)
    assert (found.angle, found.light_ink) == (pytest.approx(0.3, abs=0.02), False)


def example(text, width=64):
    strip = np.full((40, width, 2), 100, np.uint8)
    boxes = np.array([(10 + 16 * n, 10, 22 + 16 * n, 30) for n in range(len(text))], np.float32).reshape(-1, 4)
    return StripExample(strip, text, boxes, np.arange(len(text)) == 0)


@given(st.lists(st.text(SYMBOLS, max_size=3), min_size=1, max_size=9), st.integers(0, 99))
def test_a_row_allows_just_its_own_symbols_in_their_order(texts, seed):
    _, targets = next(StripBatches([example(text) for text in texts], 2, np.random.default_rng(seed)))
    for text, allowed in zip(targets["text"], targets["allowed"], strict=True):
        assert set(text[text != BLANK]) == set(allowed[:, :BLANK].any(axis=0).nonzero()[0])
        columns = iter(allowed)
        assert all(any(column[symbol] for column in columns) for symbol in text[text != BLANK])


def test_a_misread_strip_comes_back_sooner():
    examples = [example("7", 300), *(example("1", 300) for _ in range(19))]
    batches, seen = StripBatches(examples, 20, np.random.default_rng(0)), 0
    for _ in range(60):
        _, targets = next(batches)
        batches.replay_misread(np.outer(targets["text"][:, 0] == 7, np.ones(80)))
        seen += np.count_nonzero(targets["text"][:, 0] == 7)
    assert seen > 1.15 * 60


@pytest.mark.parametrize(
    ("change", "text"),
    [({}, "4.27"), ({"y": 900}, ""), ({"height": 20}, ""), ({"height": 53}, None), ({"light_ink": True}, None)],
)
def test_a_strip_is_labelled_only_where_one_answer_is_right(change, text):
    scene = render("4.27", SceneParameters(height=100, margin=None), np.random.default_rng(0))
    line = scene.words[0].line._replace(length=150, **change) if change else scene.words[0].line
    found = labelled_strip(scene, Pyramid(scene.image), line)
    assert (found and found.text) == text


def test_a_hopeless_strip_comes_back_no_sooner():
    batches = StripBatches([example(text, 300) for text in "71"], 2, np.random.default_rng(0))
    for _ in range(20):
        _, targets = next(batches)
        assert sorted(targets["text"][:, 0]) == [1, 7]
        batches.replay_misread(np.outer(targets["text"][:, 0] == 7, np.full(80, 9)))


def test_jitter_keeps_most_strips_sharp():
    hairline = example("1", 300)
    hairline.strip[..., 0] = 0
    hairline.strip[:, 16, 0] = 200
    pairs = next(StripBatches([hairline], 50, np.random.default_rng(0)))[0]
    assert np.median(pairs[..., ::2].max(axis=(2, 3))[:, 5:15]) > 160


def test_a_point_after_a_slanted_1_is_labelled_after_it():
    hand = Hand(sloppiness=0, slant=0.6, sign_gap=0, forms={"1": 0})
    scene = render("1.5", SceneParameters(height=100, margin=None, hand=hand), np.random.default_rng(0))
    one, point, _ = (own.corners[:, 0].mean() for own in scene.words[0].symbols)
    assert point < one
    assert labelled_strip(scene, Pyramid(scene.image), scene.words[0].line).text == "1.5"


@pytest.mark.parametrize(("cut", "text"), [(0.02, "250"), (0.11, None), (0.38, "25?")])
def test_a_digit_that_is_nearly_whole_is_not_taught_as_cut(cut, text):
    parameters = SceneParameters(height=40, margin=None, padding=(1, 1, -cut, 1), hand=Hand(0, forms={"0": 0}))
    scene = render("250", parameters, np.random.default_rng(0))
    found = labelled_strip(scene, Pyramid(scene.image), scene.words[0].line)
    assert (found and found.text) == text


def test_a_strip_in_which_a_symbol_does_not_show_is_left_out():
    whole, faded, covered = example("4.5"), example("4.5"), example("4?5")
    for own in (faded, covered):
        own.strip[:, 24:40, 0] = 5
    assert [own.text for own in legible([whole, None, faded, covered])] == ["4.5", "4?5"]
