import time
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

from digitcam import Reader, loop
from digitcam.events import CameraState, Output, Status
from digitcam.loop import Loop
from digitcam.settings import AcceptSettings
from digitcam.sources import CameraFault, Shot, Source
from digitcam_train.scenes import SceneParameters, render_card
from tests.device import clips


@pytest.fixture(scope="module")
def reader():
    return Reader()


def known_to_fail(*case, reason):
    return pytest.param(*case, marks=pytest.mark.xfail(reason=reason))


@pytest.mark.parametrize(("seed", "text"), [(0, "7"), (1, "42"), (2, "305"), (3, "86 2"), (6, "86 2"), (4, "25\n60")])
def test_a_card_in_a_shaking_hand_is_reported_once_within_five_frames(reader, seed, text):
    [(frame, reported)] = clips.held_up(reader, text, seed)
    assert reported == text
    assert frame <= 5


@pytest.mark.parametrize(
    ("seed", "text", "side", "speed"),
    [
        *[(10, "305", "left", 4), (10, "305", "right", 12), (0, "42", "right", 30), (0, "8", "top", 60)],
        *[(10, "25\n60", "bottom", 6), (11, "25\n60", "bottom", 6)],
        known_to_fail(1, "25\n60", "bottom", 6, reason="the upper number is reported again as the lower one leaves"),
        known_to_fail(0, "305", "left", 4, reason="it is not reported"),
        known_to_fail(0, "305", "right", 12, reason="it is reported late"),
        known_to_fail(0, "25\n60", "bottom", 6, reason="the upper number stops near the top, and is not reported"),
    ],
)
def test_a_card_that_slides_in_and_out_is_reported_once_and_whole(reader, seed, text, side, speed):
    [(frame, reported)] = clips.slid_in_and_out(reader, text, seed, side, speed)
    assert reported == text
    assert 0 <= frame <= 15


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize(("text", "hidden"), [("305", 0.3), ("853", 0.55), ("716", 0.8), ("246", 1.1)])
def test_a_half_shown_number_is_reported_whole_or_not_at_all(reader, side, text, hidden):
    assert [reported for _, reported in clips.half_shown(reader, text, 0, side, hidden)] in ([], [text])


class CountingReader(Reader):
    reads = follows = 0

    def explain(self, image, follow=None):
        self.reads += 1
        self.follows += follow is not None
        return super().explain(image, follow)


def test_a_held_card_is_followed_and_a_second_one_is_still_found():
    reader = CountingReader()
    first, second = (render_card(text, 0, SceneParameters(margin=None)) for text in ("35", "42"))
    scenes = [np.hstack([first, np.full_like(first, 120)])] * 21 + [np.hstack([first, second])] * 10
    shaken = (np.roll(scene, frame % 2 * 3, axis=0) for frame, scene in enumerate(scenes))
    assert [text.split() for _, text in clips.reports(reader, shaken)] == [["35"], ["35", "42"]]
    assert reader.follows >= 14


def test_a_new_loop_can_take_over_the_status_of_an_old_one(reader):
    second = Loop(reader, [], Status(text="35"))
    second.step(Shot(np.full((480, 640), 200, np.uint8), "clip"))
    assert (second.status.text, second.status.frames) == ("", 1)


def test_an_unchanged_scene_is_not_read_again_until_a_digit_is_added():
    reader, after, rng = CountingReader(), render_card("35"), np.random.default_rng(0)
    before = after.copy()
    x, y, width, height = reader.read(after).digits[1].box
    region = before[max(y - 4, 0) : y + height + 4, x - 4 : x + width + 4]
    region[:] = cv2.medianBlur(cv2.dilate(region, np.ones((25, 25), np.uint8)), 9)
    frames = (np.clip(scene + rng.normal(0, 3, scene.shape), 0, 255) for scene in [before] * 40 + [after] * 40)
    assert clips.reports(reader, (frame.astype(np.uint8) for frame in frames)) == [(3, "3"), (44, "35")]
    assert reader.reads <= 10


class Events(Output):
    def __init__(self):
        self.seen = []

    def on_report(self, report):
        self.seen.append(report.reading.text)

    def on_camera(self, state, message):
        self.seen.append(state)


class Replugged(Source):
    opened = 0

    def shots(self):
        self.opened += 1
        yield from [Shot(render_card("7"), "camera")] * 5
        if self.opened == 1:
            raise CameraFault(CameraState.MISSING, "gone")


def test_a_lost_camera_withdraws_its_reading_and_gives_it_again_on_return(reader, monkeypatch):
    monkeypatch.setattr(loop, "RETRY_SECONDS", 0)
    events = Events()
    Loop(reader, [events]).run(Replugged())
    assert events.seen == ["ok", "7", "unplugged", "", "ok", "7"]


def test_the_frame_rate_is_known_from_the_second_frame_and_forgets_older_seconds(reader, monkeypatch):
    subject, rates = Loop(reader, []), []
    for moment in (100, 100.1, 100.2, 102, 102.5, 103):
        monkeypatch.setattr(loop.time, "monotonic", lambda moment=moment: moment)
        subject.step(Shot(np.zeros((8, 8), np.uint8), "blank"))
        rates.append(subject.status.as_json()["fps"])
    assert rates == [0, 10, 10, 0.6, 2, 2]


def test_frames_are_paced(reader):
    class Blank(Source):
        def shots(self):
            return iter([Shot(np.zeros((8, 8), np.uint8), "blank")] * 10)

    start = time.monotonic()
    Loop(reader, []).run(Blank(), fps=50)
    assert time.monotonic() - start >= 0.19


class Showings(Output):
    def __init__(self):
        self.made, self.reports, self.frame = [], [], None

    def on_frame(self, frame):
        self.frame = frame

    def on_report(self, report):
        self.reports.append(report)

    def on_number(self, showing):
        self.made.append((showing.number.text, showing.may_trigger))


class Camera(Source):
    """Plays a script of texts and their lengths in seconds, at 10 frames a second. None is a pulled cable."""

    is_live = True

    def __init__(self, monkeypatch, script):
        self._script, self._now = iter(script), 0.0
        monkeypatch.setattr(loop, "time", SimpleNamespace(**vars(time) | {"monotonic": lambda: self._now}))
        monkeypatch.setattr(loop, "RETRY_SECONDS", 0)

    def shots(self):
        for text, seconds in self._script:
            if text is None:
                raise CameraFault(CameraState.STALLED, "no frames")
            bare = {"": 120, "dark": 3}
            image = np.full((480, 640), bare[text], np.uint8) if text in bare else render_card(text)
            for _ in range(round(seconds * 10)):
                self._now += 0.1
                yield Shot(image, "camera")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ([("", 4), ("42", 20)], [("42", True)]),
        ([("42", 20)], [("42", False)]),
        ([("", 2.9), ("42", 20)], [("42", False)]),
        ([("dark", 20), ("42", 5)], [("42", False)]),
        ([("42", 4), ("", 1), ("42", 1)], [("42", False), ("42", True)]),
        ([("42", 4), ("35", 2)], [("42", False), ("35", True)]),
        ([("", 4), ("42", 1), (None, 0), ("42", 20)], [("42", True), ("42", False)]),
        ([("", 4), ("42", 1), (None, 0), ("", 1), (None, 0), ("", 6), ("42", 9)], [("42", True), ("42", False)]),
        ([("", 4), ("42", 1), (None, 0), ("", 4), ("35", 1)], [("42", True), ("35", True)]),
        ([("", 4), ("42", 1), (None, 0), ("", 11), ("42", 1)], [("42", True), ("42", True)]),
    ],
)
def test_only_a_number_that_is_seen_to_arrive_may_trigger(reader, monkeypatch, script, expected):
    showings, camera = Showings(), Camera(monkeypatch, script)
    Loop(reader, [showings]).run(camera)
    assert showings.made == expected


def test_a_repeated_recording_is_reported_on_every_pass_and_acted_on_in_the_first(reader):
    class Photo(Source):
        def shots(self):
            if len(showings.reports) == 3:
                raise KeyboardInterrupt
            yield Shot(render_card("42"), "photo", is_still=True)

    showings = Showings()
    with pytest.raises(KeyboardInterrupt):
        Loop(reader, [showings]).run(Photo(), repeat=True)
    assert showings.made == [("42", True)]


def test_a_region_chooses_the_card_and_boxes_stay_in_the_whole_frame(reader):
    image, showings = np.hstack([render_card("35"), render_card("42")]), Showings()
    subject = Loop(reader, [showings], region=(0.5, 0, 0.5, 1))
    for _ in range(5):
        subject.step(Shot(image, "camera"))
    alone, [report] = reader.read(render_card("42")), showings.reports
    assert report.reading == showings.frame.reading
    for found, expected in zip(
        [*report.reading.numbers, *report.reading.digits], [*alone.numbers, *alone.digits], strict=True
    ):
        assert found.box == pytest.approx(np.add(expected.box, (640, 0, 0, 0)), abs=6)
    subject.status.region = (0, 0, 0.5, 1)
    for _ in range(5):
        subject.step(Shot(image, "camera"))
    assert showings.made == [("42", True), ("35", False)]


@pytest.mark.parametrize("is_still", [False, True])
def test_a_refused_number_is_in_the_frame_with_its_reason_and_in_no_report(reader, is_still):
    showings = Showings()
    subject = Loop(reader, [showings], accept=AcceptSettings(maximum=30))
    for _ in range(1 if is_still else 6):
        subject.step(Shot(render_card("60\n25"), "camera", is_still))
    [report], [(refused, reason)] = showings.reports, showings.frame.refused.items()
    assert (refused.text, reason) == ("60", "above accept.maximum = 30")
    assert (report.reading.text, [digit.digit for digit in report.reading.digits]) == ("25", [2, 5])


def test_an_exception_in_one_output_is_logged_once_and_stops_no_other(reader, capsys):
    class Faulty(Output):
        def on_frame(self, frame):
            if subject.status.frames < 5:
                raise ValueError("no luck")

    events = Events()
    subject, card = Loop(reader, [Faulty(), events]), Shot(render_card("7"), "camera")
    for _ in range(4):
        subject.step(card)
    assert events.seen == ["ok", "7"]
    assert subject.status.failures["Faulty"].startswith("on_frame raised ValueError: no luck (test_loop.py, line")
    assert capsys.readouterr().err.count("no luck") == 1
    subject.step(card)
    assert subject.status.failures == {}
