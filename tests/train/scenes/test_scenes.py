import re
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from digitcam import Reader
from digitcam.datasets.examples import load_mnist
from digitcam.vision.strips import DIGIT_HEIGHT
from digitcam.vision.symbols import SYMBOLS
from digitcam_train.data.material import Material
from digitcam_train.scenes import Hand, SceneParameters, render_card
from digitcam_train.scenes.alphabet import FORMS
from digitcam_train.scenes.scene import render
from digitcam_train.scenes.spacing import Pen
from digitcam_train.scenes.texts import random_number
from digitcam_train.scenes.writing import write

PLAIN = SceneParameters(size=(320, 240), height=70, stroke=3, margin=None, noise=0, shading=0)


@pytest.fixture(scope="module")
def materials():
    return Material.split(load_mnist(), [np.full((24, 32), level, np.uint8) for level in range(24)])


def test_the_seed_alone_decides_a_scene(materials):
    first, again, other = (materials[0].frames(np.random.default_rng(seed), 5) for seed in (1, 1, 2))
    assert all(np.array_equal(a.image, b.image) for a, b in zip(first, again, strict=True))
    assert not any(np.array_equal(a.image, b.image) for a, b in zip(first, other, strict=True))


def test_held_back_rooms_and_writers_are_not_learned_from(materials):
    learned, held_back = ({int(photo[0, 0]) for photo in own.photographs} for own in materials)
    assert (len(learned), held_back) == (22, {11, 23})
    assert not learned & held_back
    rng = np.random.default_rng(0)
    sevens = ([own.corpus.pen_glyph("7", rng) for _ in range(500)] for own in materials)
    pens = [{glyph.curves[0].tobytes() for glyph in own if glyph} for own in sevens]
    assert not pens[0] & pens[1]


def test_every_symbol_is_taught(materials):
    strips = materials[0].strips(np.random.default_rng(0), 400)
    assert {symbol for own in strips for symbol in own.text} == set(SYMBOLS)


@pytest.mark.parametrize("tilt", [0, 20])
def test_the_truth_is_where_the_ink_is(tilt):
    scene = render("4.27", replace(PLAIN, tilt=tilt), np.random.default_rng(0))
    (word,) = scene.words
    outlines = [symbol.corners.astype(np.int32) for symbol in word.symbols]
    covered = cv2.polylines(cv2.fillPoly(np.zeros_like(scene.image), outlines, 1), outlines, True, 1, 9)
    assert covered[scene.image < 130].mean() > 0.99
    assert covered.mean() < 0.25
    assert (word.line.height, np.degrees(word.line.angle)) == pytest.approx((70, tilt), abs=5)


@pytest.mark.parametrize(
    ("text", "changes", "symbols", "numbers"),
    [
        ("", {}, [], []),
        ("-3.5 kg", {}, ["-3.5", "aa"], ["-3.5"]),
        ("25._", {}, ["25.-"], ["25"]),
        ("50%", {}, ["50="], ["50"]),
        ("257", {"covered": 1}, ["2?7"], ["2?7"]),
        ("257", {"turn": "mirrored"}, ["~~~"], []),
        ("257", {"motion": 50}, ["???"], []),
        ("250", {"padding": (1, 1, -0.35, 1)}, ["25?"], ["25?"]),
    ],
)
def test_what_a_scene_is_labelled(text, changes, symbols, numbers):
    scene = render(text, replace(PLAIN, **changes), np.random.default_rng(0))
    assert ([word.text for word in scene.words], scene.numbers) == (symbols, numbers)


@given(st.integers(1, 14), st.integers(0, 10_000))
def test_a_random_number_has_a_digit_and_about_its_length(length, seed):
    text = random_number(np.random.default_rng(seed), length)
    assert re.search(r"[\d?]", text)
    assert len(text) <= length + 6


@pytest.mark.parametrize("digit", "0123456789")
def test_no_form_of_a_digit_reads_as_another(digit):
    reader, hands = Reader(), (Hand(sloppiness=0, forms={digit: form}) for form in range(len(FORMS[digit])))
    texts = [reader.read(render_card(digit, 0, replace(PLAIN, hand=hand))).text for hand in hands]
    assert digit in texts
    assert set(texts) <= {digit, ""}


@given(st.floats(0.3, 1.4), st.floats(1, 2), st.integers(0, 10_000))
def test_a_point_shows_however_soft_the_picture(blur, stroke, seed):
    parameters = replace(PLAIN, size=(100, 40), height=20, stroke=stroke, blur=blur, hand=Hand(sign_gap=0.5))
    scene = render("4.5", parameters, np.random.default_rng(seed))
    darkness = PLAIN.paper - scene.image.astype(int)
    x, y = scene.words[0].symbols[1].corners.mean(axis=0).astype(int)
    assert darkness[y - 2 : y + 3, x - 2 : x + 3].max() > 0.1 * darkness.max()


@given(st.sampled_from(["2.5", "7,4", "1.1", "4,9", "0.0"]), st.floats(-0.1, 0.3), st.integers(0, 10_000))
def test_a_tucked_mark_keeps_its_place_and_has_paper_round_it(text, gap, seed):
    pen = Pen(width=0.06, spread=0.03)
    (word,) = write(text, Hand(sloppiness=1, slant=0, gap=gap, tucks=True), np.random.default_rng(seed), pen)
    before, mark, after = (np.concatenate(glyph.curves) for glyph in word.glyphs)
    assert before[:, 0].mean() < mark[:, 0].max() and mark[:, 0].min() < after[:, 0].max()
    assert np.linalg.norm(np.vstack([before, after])[:, None] - mark, axis=2).min() > pen.width + pen.spread


def test_a_tucked_mark_takes_less_room():
    def length(tucks):
        hand = Hand(gap=0.15, tucks=tucks)
        words = [write("7.7", hand, np.random.default_rng(seed), Pen(0.04, 0.02))[0] for seed in range(9)]
        return np.mean([np.ptp(word.bounds[..., 0]) for word in words])

    assert length(tucks=True) < length(tucks=False) - 0.1


def test_some_strips_show_a_wide_space_between_two_numbers(materials):
    strips = [own for own in materials[0].strips(np.random.default_rng(0), 400) if own.text.isdigit()]
    spaces = np.concatenate([(own.boxes[1:, 0] - own.boxes[:-1, 2])[own.starts[1:]] for own in strips])
    assert np.count_nonzero(spaces > 1.5 * DIGIT_HEIGHT) >= 5
