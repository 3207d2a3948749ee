"""Seeded scenes of every kind that the reader promises to cope with."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from digitcam import Reader
from digitcam.datasets.metrics import Outcome
from digitcam_train.scenes import Hand, SceneParameters, render_card
from tests.device import hostile
from tests.device.kinds import NEVER_WRONG, READ, SILENT, plain, room

CASES = {f"{name} {seed}": (kind, seed) for name, kind in (READ | SILENT).items() for seed in range(4)}
KNOWN_TO_FAIL = {
    *("ballpoint 3", "pencil 3", "dim and noisy 3", "hard shadow 3", "tilted left 2"),  # furniture and a clock
    *("room 28", "room 29", "room 35"),
    *("a point 2", "a leading point 2", "a leading point 3", "a minus 1"),  # fine points
    *("one digit tilted 2", "digits that just touch 0", "a digit under a finger 2", "a digit under a finger 3", "69"),
}
"""By name and seed. Teach the renderer the kind, train, and take the case off this list."""


def cases(names):
    known = pytest.mark.xfail(reason="known to fail with the shipped model")
    return [pytest.param(name, marks=known if name in KNOWN_TO_FAIL else ()) for name in names]


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.mark.parametrize("name", cases(CASES))
def test_a_scene_reads_as_it_was_written(reader, name):
    kind, seed = CASES[name]
    frame, text = kind.scene(seed)
    assert reader.read(frame).text == text


@pytest.mark.parametrize("name", cases(f"{name} {seed}" for name in NEVER_WRONG for seed in range(6)))
def test_a_card_that_is_shown_badly_gives_no_wrong_number(reader, name):
    kind, _, seed = name.rpartition(" ")
    frame, text = NEVER_WRONG[kind].scene(int(seed))
    assert Outcome(text, reader.read(frame).text).result != "wrong"


@pytest.mark.parametrize("name", cases(f"room {seed}" for seed in range(40)))
def test_a_room_is_silent(reader, name):
    assert reader.read(room(int(name.split()[1]))).text == ""


@pytest.mark.parametrize("name", cases(hostile.frames()))
def test_a_pattern_is_silent(reader, name):
    assert reader.read(hostile.frames()[name]).text == ""


def test_a_face_is_silent(reader):
    from matplotlib.cbook import get_sample_data

    portrait = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))
    assert reader.read(portrait).text == reader.read(portrait[80:400, 100:420]).text == ""


@pytest.mark.parametrize("colour", [(160, 60, 20), (30, 30, 210), (40, 150, 30)], ids=["blue", "red", "green"])
def test_coloured_ink(reader, colour):
    ink = 1 - render_card("508", 1, plain(margin=None, ink=0.95, paper=255, shading=0))[..., None] / 255
    assert reader.read((np.array([225, 235, 240]) * (1 - ink) + np.array(colour) * ink).astype(np.uint8)).text == "508"


@pytest.mark.parametrize("text", cases(["38", "58", "69", "20"]))
def test_a_digit_cut_by_the_frame_is_not_guessed(reader, text):
    frame = render_card(text, 3, SceneParameters(margin=None))
    x, _, width, _ = reader.read(frame).digits[1].box
    assert reader.read(frame[:, : x + width // 2]).text == text[0] + "?"


def test_small_writing_in_a_large_photo_is_read_closer_up(reader):
    photo = np.full((1920, 2560), 205, np.uint8)
    photo[700:1180, 900:1540] = render_card("4096", 2, plain(height=70, margin=None, shading=0))
    assert reader.read(photo).text == "4096"


@pytest.mark.parametrize("name", cases(f"cards {seed}" for seed in range(4)))
def test_cards_of_different_sizes_are_read_in_order(reader, name):
    seed = int(name.split()[1])
    cards = {"15": 70, "608": 24, "9.2": 44}
    parts = [
        render_card(text, seed, plain(size=(213, 480), height=h, stroke=h / 18, wander=0)) for text, h in cards.items()
    ]
    assert reader.read(np.hstack(parts)).text == "15 608 9.2"


def test_a_page_of_a_thousand_digits_loses_no_number(reader):
    written = np.random.default_rng(0).integers(1000, 10_000, (25, 10)).astype(str)
    hand = Hand(sloppiness=0.4, gap=0.2, space=1.8, leading=2.2)
    page = plain(size=(2480, 3508), height=48, stroke=4, margin=None, hand=hand, perspective=0, wander=0)
    reading = reader.read(render_card("\n".join(map(" ".join, written)), 0, page))
    rows = [line.split() for line in reading.text.splitlines()]
    assert [len(row) for row in rows] == [10] * 25
    assert not reading.incomplete
    assert np.mean(np.array(rows) == written) > 0.95


def test_one_small_number_on_a_sheet_does_not_lose_the_others(reader):
    sheet = np.full((720, 1080), 205, np.uint8)
    for index, height in enumerate([52] * 7 + [26]):
        x, y = 60 + index % 4 * 250, 100 + index // 4 * 400
        cell = plain(size=(200, 110), height=height, stroke=3, margin=None, shading=0, hand=Hand(0.2))
        sheet[y : y + 110, x : x + 200] = render_card("36", 1, cell)
    assert reader.read(sheet).text == "36 36 36 36\n36 36 36 36"


@pytest.mark.xfail(reason="the shipped model half sees a colon, and gives 20?27 with some builds of OpenCV")
def test_a_hard_shadow_along_a_number_leaves_no_doubt(reader):
    [number] = reader.read(Path(__file__).parents[1] / "data/shadow-edge.jpg").numbers
    assert (number.text, number.confidence > 0.9) == ("2027", True)
