"""The camera loop: it turns frames into steady reports, and waits out any fault of the camera."""

import math
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from digitcam.events import CameraState, Frame, Output, Report, Showing, Status
from digitcam.explanation import Explanation
from digitcam.outputs.dispatch import Dispatcher
from digitcam.outputs.systemd import UNIT, service_is_running
from digitcam.reader import Reader
from digitcam.reading import Box, Reading
from digitcam.settings import MAX_FPS, AcceptSettings, Region
from digitcam.sources import CameraFault, Shot, Source
from digitcam.tracking.accept import refusal
from digitcam.tracking.change import ChangeDetector
from digitcam.tracking.debouncer import Change, Debouncer
from digitcam.tracking.framing import crop, moved, region_box, upright
from digitcam.tracking.sightings import Sighting, join, split
from digitcam.tracking.startup import Startup

RETRY_SECONDS = 2.0
_TICK_SECONDS = 1.0
_USUAL_FPS = 30.0
_READS_AFTER_CHANGE = 3
_FOLLOWS_BETWEEN_SEARCHES = 3
_REFRESH_FRAMES = 150  # so that a change too faint to detect is read in the end


class Loop:
    def __init__(
        self,
        reader: Reader,
        outputs: Sequence[Output],
        status: Status | None = None,
        *,
        rotation: int = 0,
        mirror: bool = False,
        region: Region | None = None,
        accept: AcceptSettings | None = None,
    ) -> None:
        self.status = status or Status()
        self.status.text = ""  # An earlier loop may have left its last reading there.
        self.status.region = self.status.saved_region = self._region = region
        self.last_refusal = ""
        """Why the latest refused number was refused."""
        self._reader, self._outputs = reader, Dispatcher(outputs, self.status)
        self._rotation, self._mirror, self._accept = rotation, mirror, accept or AcceptSettings()
        self._debouncer, self._changes, self._startup = Debouncer(), ChangeDetector(), Startup()
        self._may_have_run_before = self._is_replay = False
        self._recording_fps: float | None = _USUAL_FPS  # None for a camera, whose time is the clock's
        self._unchanged_frames = self._follows = 0
        self._frame: Frame
        self._read_ms = 0.0
        self._tick_time = time.monotonic()
        self._recent_frames: deque[float] = deque(maxlen=MAX_FPS)

    def run(self, source: Source, *, fps: float = math.inf, repeat: bool = False, patient: bool = False) -> None:
        """Runs until a recording ends. A service is `patient`: it also waits out faults that need the user's help."""
        self.status.source = source.name
        self._may_have_run_before, self._is_replay = source.is_live or patient, False
        self._recording_fps = None if source.is_live else source.fps if source.fps < math.inf else _USUAL_FPS
        while True:
            try:
                self._play(source, 1 / fps)
                if not repeat:
                    return
                self._is_replay = not source.is_live
                continue
            except CameraFault as fault:
                if fault.state is CameraState.BUSY and not patient and service_is_running():
                    message = f"{UNIT} has the camera; stop it with `sudo systemctl stop {UNIT}`"
                    raise CameraFault(fault.state, message, waiting_helps=False) from fault
                if not (fault.waiting_helps or patient):
                    raise
                self._lose_camera(fault)
            finally:
                source.close()
            self._wait_until(time.monotonic() + RETRY_SECONDS)

    def step(self, shot: Shot) -> None:
        """Takes one frame through to the outputs."""
        if (region := self.status.region) != self._region:
            self._region, self._may_have_run_before = region, True
            self._start_tracking_again()
        image = upright(shot.image, self._rotation, self._mirror)
        box = region_box(self._region, image)
        seconds = self.status.frames / self._recording_fps if self._recording_fps else time.monotonic()
        self._startup.count_frame(image, seconds)
        if shot.is_still or self._is_due(crop(image, box)):
            change = self._read(image, box, shot.is_still, seconds)
        else:
            change, self._frame = None, replace(self._frame, image=image)
        self.status.frames += 1
        self._set_camera(CameraState.OK, f"reading from {self.status.source}")
        self._measure_rate()
        self._outputs.on_frame(self._frame)
        if change:
            self._report(change, shot.name)

    def _play(self, source: Source, period: float) -> None:
        due = time.monotonic()
        for shot in source.shots():
            self.step(shot)
            due = max(due + period, time.monotonic() - period)  # Lost time is not made up in a burst.
            self._wait_until(due)

    def _is_due(self, pixels: np.ndarray) -> bool:
        self._unchanged_frames = 0 if self._changes.has_changed(pixels) else self._unchanged_frames + 1
        # A number is confirmed by reading fresh frames, since one frame may have been misread.
        is_fresh = self._unchanged_frames < _READS_AFTER_CHANGE or self._debouncer.needs_frames
        return is_fresh or self._unchanged_frames % _REFRESH_FRAMES == 0

    def _to_follow(self, box: Box) -> Explanation | None:
        """Following the known lines is much cheaper than a search, but cannot find a new card."""
        is_settled = self.status.text and not self._debouncer.needs_frames and box == self._frame.region
        # A scene that has come to rest is searched at once, since it will not be read again.
        if is_settled and not self._unchanged_frames and self._follows < _FOLLOWS_BETWEEN_SEARCHES:
            self._follows += 1
            return self._frame.explanation
        self._follows = 0
        return None

    def _read(self, image: np.ndarray, box: Box, is_still: bool, seconds: float) -> Change | None:
        pixels, start = crop(image, box), time.perf_counter()
        explanation = self._reader.explain(pixels, follow=None if is_still else self._to_follow(box))
        self._read_ms = (time.perf_counter() - start) * 1000
        sightings, reasons = [], []
        for number, digits in split(explanation.reading):
            reasons.append(refusal(number, self._accept, None if is_still else box[2:]))
            at_start = self._may_have_run_before and (is_still or self._startup.includes(number.text))
            sightings.append(Sighting(number, digits, not reasons[-1], at_start))
        reading = moved(explanation.reading, *box[:2])
        refused = {number: reason for number, reason in zip(reading.numbers, reasons, strict=True) if reason}
        self._frame = Frame(image, explanation, reading, box, refused)
        self.last_refusal = next(iter(refused.values()), self.last_refusal)
        if not is_still:
            return self._debouncer.update(sightings, pixels, seconds)
        accepted = [sighting for sighting in sightings if sighting.is_accepted]
        return Change(accepted, accepted) if accepted or self.status.text else None

    def _report(self, change: Change, source: str) -> None:
        now, origin, incomplete = time.time(), self._frame.region[:2], self._frame.reading.incomplete
        reading, new = moved(join(change.steady, incomplete), *origin), set(change.new)
        pairs = list(zip(change.steady, split(reading), strict=True))
        known = frozenset(number for sighting, (number, _) in pairs if sighting not in new)
        report = Report(reading, source, now, self._read_ms, known)
        self.status.text = reading.text
        if new:
            self.status.last_report = report
        self._outputs.on_report(report)
        for sighting, (number, digits) in pairs:
            if sighting in new and not self._is_replay:
                alone = Reading(number.text, digits, (number,))
                self._outputs.on_number(Showing(alone, source, now, self._read_ms, at_start=sighting.at_start))

    def _start_tracking_again(self) -> None:
        self._startup.begin_again(self.status.text.split())
        self._debouncer, self._changes = Debouncer(), ChangeDetector()
        if self.status.text:
            self.status.text = ""
            self._outputs.on_report(Report(Reading(), self.status.source, time.time(), 0.0))

    def _lose_camera(self, fault: CameraFault) -> None:
        was_there = fault.state is CameraState.MISSING and self.status.frames
        self._set_camera(CameraState.UNPLUGGED if was_there else fault.state, str(fault))
        self._may_have_run_before |= bool(self.status.frames)
        self._start_tracking_again()

    def _set_camera(self, state: CameraState, message: str) -> None:
        if state is self.status.camera:
            return
        self.status.camera, self.status.message, self.status.fps = state, message, 0.0
        self._recent_frames.clear()
        self._outputs.on_camera(state, message)

    def _measure_rate(self) -> None:
        times = self._recent_frames
        times.append(time.monotonic())
        while len(times) > 2 and times[-1] - times[0] > _TICK_SECONDS:
            times.popleft()
        if span := times[-1] - times[0]:
            self.status.fps = (len(times) - 1) / span

    def _wait_until(self, moment: float) -> None:
        while True:
            now = time.monotonic()
            if now - self._tick_time >= _TICK_SECONDS:
                self._tick_time = now
                self._outputs.on_tick()
            if now >= moment:
                return
            time.sleep(min(moment, self._tick_time + _TICK_SECONDS) - now)
