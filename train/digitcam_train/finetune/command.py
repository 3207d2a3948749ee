"""`digitcam-train finetune` from start to finish."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from digitcam import Reader
from digitcam.datasets.examples import load_mnist
from digitcam.datasets.metrics import Outcome, Tally
from digitcam.datasets.samples import StoredSample
from digitcam.errors import DigitcamError
from digitcam.evaluation import sample_outcome
from digitcam.images import ImageError
from digitcam_train.data.material import Material
from digitcam_train.finetune import checks
from digitcam_train.finetune.base import base_note, find_base
from digitcam_train.finetune.checks import Change, reader_of
from digitcam_train.finetune.examples import variations_of_all
from digitcam_train.finetune.placing import PlacedSample, place
from digitcam_train.finetune.samples import held_back_from, samples_in
from digitcam_train.finetune.schedule import Schedule
from digitcam_train.model_files import NETWORK_NAME, base_beside, install, model_files, require_writable, tflite_beside
from digitcam_train.reader.comparison import score_scenes

SCENE_COUNT = 400
VALIDATION_STRIPS = 200
_MOST_NAMED = 10


def finetune(folder: Path, model: Path | None, out: Path) -> None:
    base = find_base(model, out)
    old = Reader(tflite_beside(base))
    placed = _place_all(folder, old)
    require_writable(out)
    print(f"Fine-tuning {base} on {len(placed):,} sample{'s' * (len(placed) > 1)}", flush=True)
    mnist, rng = load_mnist(), np.random.default_rng(0)
    schedule = Schedule.for_samples([own.sample.text for own in placed])
    material, unseen = Material.split(mnist)
    before = _outcomes(old, (own.sample for own in placed))
    variations = variations_of_all(placed, [own.result != "right" for own in before.values()], schedule, rng)

    # TensorFlow takes seconds to import, so mistakes in the arguments are found first.
    from digitcam_convert.export import export_line_model
    from digitcam_convert.line_conversion import convert_line_model, load_line_network
    from digitcam_train.finetune.tuning import Tuner

    network, changes = load_line_network(base), {}
    held_back = held_back_from(list(before))
    with tqdm(desc="Fine-tuning", total=schedule.steps, unit=" steps", leave=False, disable=None) as progress:
        tuner = Tuner(network, schedule, material, rng, progress.update)
        if held_back:
            tuner.learn([own for sample, own in variations.items() if sample not in held_back], schedule.steps // 2)
            halfway = _outcomes(reader_of(export_line_model(tuner.networks)), held_back)
            changes[checks.HELD_BACK] = Change(Tally.of(map(before.__getitem__, held_back)), Tally.of(halfway.values()))
        tuner.learn(list(variations.values()), schedule.steps)

    reference = material.reference(unseen, VALIDATION_STRIPS // 2)
    int8 = convert_line_model(network, reference).int8
    new, scenes, digits = reader_of(int8.tflite), unseen.frames(rng, SCENE_COUNT, zoom=2), mnist.validation
    after = _outcomes(new, before)
    changes |= {
        checks.SAMPLES: Change(Tally.of(before.values()), Tally.of(after.values())),
        checks.SCENES: Change(score_scenes(old, scenes), score_scenes(new, scenes)),
        checks.MNIST: Change(
            Tally.of_classes(old.model.classify_mnist(digits.images), digits.labels), int8.scores["MNIST"]
        ),
    }
    print(f"\n{checks.format_changes(changes)}\n")
    _name_misses(list(after.values()))
    checks.refuse_if_worse(changes)

    path = out / NETWORK_NAME
    files = model_files(path, network, int8.tflite, reference, None) | {base_beside(path): base_note(base)}
    _say_what_next(tflite_beside(path), install(files, out), folder)


def _place_all(folder: Path, reader: Reader) -> list[PlacedSample]:
    placed = []
    for sample in tqdm(samples_in(folder), "Reading samples", leave=False, disable=None):
        try:
            placed.append(place(sample, reader))
        except ImageError as error:
            tqdm.write(f"Leaving out {sample.path}: {error}", sys.stderr)
    if not placed:
        raise DigitcamError(f"{folder}: none of its samples can be used; add some on the live page")
    return placed


def _outcomes(reader: Reader, samples: Iterable[StoredSample]) -> dict[StoredSample, Outcome]:
    return {sample: sample_outcome(reader, sample) for sample in samples}


def _name_misses(outcomes: Sequence[Outcome]) -> None:
    """What could not be learned is often labelled wrongly."""
    misses = [own for own in outcomes if own.result != "right"]
    for own in misses[:_MOST_NAMED]:
        truth, answer = (" ".join(text.split()) or "no number" for text in (own.truth, own.answer))
        print(f"Not learned: {own.name} is labelled {truth}, and reads {answer}")
    if len(misses) > _MOST_NAMED:
        print(f"Not learned: {len(misses) - _MOST_NAMED:,} more")


def _say_what_next(model: Path, previous: Path | None, samples: Path) -> None:
    print(f"Wrote {model}." + (f" The model that was there is now {previous}." if previous else ""))
    quoted = shlex.quote(str(model))
    print(f"Try it here, on a photo:    .venv/bin/digitcam read --model {quoted} photo.jpg")
    print(f"  or on the live page:      make demo MODEL={quoted} SAMPLES={shlex.quote(str(samples))}")
    print(f"Send it to a Pi:            make deploy PI=host MODEL={quoted}")
