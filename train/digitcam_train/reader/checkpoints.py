"""What an unfinished run keeps on disk, so that it can go on from its last round."""

import json
import pickle
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from digitcam.files import replacing, write_atomically
from digitcam_train.data.strip_examples import StripExample
from digitcam_train.record import Point

REMEMBERED_ROUNDS = 4
"""A strip that comes back over several rounds teaches more than one that is learned by heart in one."""
_ROUNDS_AHEAD = 2


@dataclass(frozen=True)
class Checkpoints:
    folder: Path

    def remove(self) -> None:
        shutil.rmtree(self.folder)
        with suppress(OSError):  # Other runs may have theirs there.
            self.folder.parent.rmdir()

    def save(self, name: str, variables: Sequence[Any], curve: list[Point]) -> None:
        with replacing(self.folder / f"{name}.npz") as draft, draft.open("wb") as file:
            np.savez(file, *(v.numpy() for v in variables), curve=json.dumps([asdict(point) for point in curve]))

    def restore(self, name: str, variables: Sequence[Any]) -> list[Point]:
        """Sets the variables, which may be the first few of those saved. Returns a point for each finished round."""
        path = self.folder / f"{name}.npz"
        if not path.exists():
            return []
        with np.load(path) as saved:
            for index, variable in enumerate(variables):
                variable.assign(saved[f"arr_{index}"])
            return [Point(**point) for point in json.loads(str(saved["curve"]))]

    def save_strips(self, round_: int, strips: list[StripExample]) -> None:
        """Waits if the other process is far behind, or a long run's strips would fill the disk."""
        while self._strips(round_ - REMEMBERED_ROUNDS - _ROUNDS_AHEAD).exists():
            time.sleep(0.1)
        write_atomically(self._strips(round_), pickle.dumps(strips))

    def wait_for_strips(self, round_: int) -> list[StripExample]:
        """Those of this round and the ones just before it, which another process renders. Older ones are deleted."""
        self._strips(round_ - REMEMBERED_ROUNDS).unlink(missing_ok=True)
        while not self._strips(round_).exists():
            time.sleep(0.1)
        rounds = range(round_ + 1)[-REMEMBERED_ROUNDS:]
        return [strip for own in rounds for strip in pickle.loads(self._strips(own).read_bytes())]

    def _strips(self, round_: int) -> Path:
        return self.folder / f"strips-{round_}.pickle"
