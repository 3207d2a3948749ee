"""Matching each frame's numbers to their tracks, and deciding when the steady reading has changed."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from digitcam.reading import Box
from digitcam.tracking.sightings import Sighting
from digitcam.tracking.track import CHANGE_FRAMES, FIRST_FRAMES, GONE_FRAMES, Scene, Track
from digitcam.vision.boxes import enclosing, iou

_GATHER_FRAMES = 10  # how long a steady number waits for others, so that one card makes one report
# In digit heights:
_SAME_PLACE = 0.4
_NEAR = 3.0


class Change(NamedTuple):
    steady: list[Sighting]
    """Every steady, accepted number, in reading order."""
    new: list[Sighting]


class Debouncer:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._waited = self._rested = 0
        self._reported: list[str] = []
        self._is_leaving = False

    @property
    def needs_frames(self) -> bool:
        """Whether more frames of the very same scene could lead to a change."""
        return self._is_leaving or any(track.needs_frames for track in self._tracks)

    def update(self, sightings: Sequence[Sighting], image: np.ndarray, seconds: float) -> Change | None:
        boxes = [sighting.number.box for sighting in sightings]
        scene = Scene(image, boxes, enclosing(boxes) if boxes else (0, 0, 0, 0), seconds)
        self._follow(sightings, scene)
        new = [sighting for track in self._ready_tracks() if (sighting := track.settle()).is_accepted]
        if new:  # A card that has just been replaced must not be listed beside its successor.
            for track in self._tracks:
                if track.unconfirmed >= FIRST_FRAMES:
                    track.steady = None
        steady = [listed for track in self._tracks if (listed := track.listed)]
        texts = sorted(sighting.number.text for sighting in steady)
        # The numbers of a card that is being taken away vanish one by one, which should make one change.
        differs = not new and texts != self._reported
        staying = [track for track in self._tracks if track.listed] if differs else []
        # Boxes jitter, so one frame at rest does not show that a slide has ended.
        self._rested = 0 if any(track.is_moving(scene) for track in staying) else self._rested + 1
        self._is_leaving = any(track.unconfirmed or self._rested < CHANGE_FRAMES for track in staying)
        if not (new or differs) or self._is_leaving:
            return None
        self._reported = texts
        return Change(steady, new)

    def _follow(self, sightings: Sequence[Sighting], scene: Scene) -> None:
        matches = _match(self._tracks, sightings)
        for track in self._tracks:
            if track in matches:
                track.see(sightings[matches[track]], scene)
            else:
                track.miss(scene)
        self._tracks = [track for track in self._tracks if track.missed < GONE_FRAMES]
        covered, matched = [track for track in self._tracks if track.is_covered], set(matches.values())
        for index, sighting in enumerate(sightings):
            # A finger across the middle of a number leaves two fragments, and neither is a new number.
            if index not in matched and not any(track.has_fragment(sighting.number) for track in covered):
                self._tracks.append(Track(sighting))
                self._tracks[-1].see(sighting, scene)
        self._tracks.sort(key=lambda track: (track.latest.number.line, track.box[0]))

    def _ready_tracks(self) -> list[Track]:
        pending = [track for track in self._tracks if track.is_pending]
        ready = [track for track in pending if track.is_ready]
        if len(ready) < len(pending) and self._waited < _GATHER_FRAMES:
            self._waited += bool(ready)
            return []
        self._waited = 0
        return ready


def _match(tracks: Sequence[Track], sightings: Sequence[Sighting]) -> dict[Track, int]:
    """Pairs greedily: the same text nearby, then any text in the same place, then the same text anywhere."""
    # Most frames have the same numbers in the same order and places, which needs no search.
    matches = {
        track: index
        for index, (track, sighting) in enumerate(zip(tracks, sightings, strict=False))
        if track.latest.number.text == sighting.number.text and _distance(track.box, sighting.number.box) < _SAME_PLACE
    }
    unmatched = dict(enumerate(sightings))
    for index in matches.values():
        del unmatched[index]
    tracks = [track for track in tracks if track not in matches]
    by_text = defaultdict(list)
    for index, sighting in unmatched.items():
        by_text[sighting.number.text].append(index)
    same_text = [
        (_distance(track.box, sightings[index].number.box), track, index)
        for track in tracks
        for text in {track.latest.number.text, (track.steady or track.latest).number.text}
        for index in by_text[text]
    ]

    def take(pairs: list[tuple[float, Track, int]]) -> None:
        for _, track, index in sorted(pairs, key=lambda pair: pair[0]):
            if track not in matches and index in unmatched:
                del unmatched[index]
                matches[track] = index

    take([pair for pair in same_text if pair[0] < _NEAR])
    take(
        [
            (-overlap, track, index)
            for track in tracks
            if track not in matches
            for index, sighting in unmatched.items()
            if (overlap := iou(track.box, sighting.number.box))
        ]
    )
    take(same_text)
    return matches


def _distance(a: Box, b: Box) -> float:
    """Between the centres, in heights of the first box."""
    return math.hypot(b[0] - a[0] + (b[2] - a[2]) / 2, b[1] - a[1] + (b[3] - a[3]) / 2) / a[3]
