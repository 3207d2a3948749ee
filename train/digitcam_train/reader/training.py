"""The `camera` recipe from start to finish."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from digitcam.datasets.examples import load_mnist
from digitcam.errors import DigitcamError
from digitcam_train.data.backgrounds import load_backgrounds
from digitcam_train.data.material import Material
from digitcam_train.model_files import find_network
from digitcam_train.reader.checkpoints import Checkpoints
from digitcam_train.reader.comparison import compare_with_shipped
from digitcam_train.reader.run import Run
from digitcam_train.reader.workers import train_side_by_side
from digitcam_train.recipes.base import Options, Recipe
from digitcam_train.record import Record
from digitcam_train.training import finish, prepare

LARGEST_BATCH = 256
MOST_SCENES_IN_A_ROUND = 4000


def train_reader(recipe: Recipe, options: Options, backgrounds: Path | None, start: Path | None, out: Path) -> None:
    """From nothing, or on from the model at `start`. The same call resumes an interrupted run."""
    if options.batch > LARGEST_BATCH:
        raise DigitcamError(f"a batch of {options.batch:,} frames takes too much memory; give up to {LARGEST_BATCH}")
    # A round's scenes are all in memory.
    options = replace(
        options, every=min(options.every, max(MOST_SCENES_IN_A_ROUND * options.steps // options.scenes, 1))
    )
    photographs = load_backgrounds(backgrounds) if backgrounds else []
    start = find_network(start, out) if start else None
    prepare(recipe, options, out)
    checkpoints = Checkpoints(out / "checkpoints" / _run_name(options, photographs, start))
    if checkpoints.folder.exists():
        print(f"Resuming from {checkpoints.folder}", flush=True)
    run = Run(options, load_mnist(), photographs, checkpoints, start)
    train_side_by_side(run)

    # Not before now, so that this TensorFlow's memory is not added to the workers'.
    from digitcam_convert.line_conversion import convert_line_model, line_network
    from digitcam_train.reader import networks

    finder, recogniser = networks.finder(), networks.recogniser()
    finder_curve, curve = (checkpoints.restore(network.name, network.weights) for network in (finder, recogniser))
    material, held_back = Material.split(run.mnist, photographs)
    network, reference = line_network(finder, recogniser), material.reference(held_back, run.held_back_count)
    record = Record(recipe.name, options, curve, finder_curve)
    model = finish(recipe, record, network, reference, lambda: convert_line_model(network, reference), out)
    checkpoints.remove()
    compare_with_shipped(model, held_back, run.held_back_count)


def _run_name(options: Options, photographs: list[np.ndarray], start: Path | None) -> str:
    """Runs that differ in any way keep their checkpoints apart, so that a quick trial never ends a long run."""
    digest = hashlib.sha256(repr(replace(options, chunk=0)).encode() + (start.read_bytes() if start else b""))
    for photograph in photographs:
        digest.update(photograph.tobytes())
    return digest.hexdigest()[:8]
