"""A recipe from start to finish: data, training, conversion, checks, files."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from digitcam.datasets import mnist
from digitcam.datasets.examples import load_mnist
from digitcam.datasets.metrics import Tally
from digitcam.errors import DigitcamError
from digitcam.vision.model import Model
from digitcam_convert.line_reference import LineReference
from digitcam_convert.reference import MNIST, Reference
from digitcam_train.model_files import (
    NETWORK_NAME,
    install,
    model_files,
    require_writable,
    tflite_beside,
    write_together,
)
from digitcam_train.recipes.base import DigitRecipe, Options, Recipe
from digitcam_train.record import Record

if TYPE_CHECKING:
    import keras

    from digitcam_convert.measuring import Conversion


def prepare(recipe: Recipe, options: Options, out: Path) -> None:
    require_writable(out)
    mnist.fetch("test")  # Now, so that a finished run never fails for want of a network.
    print(f"Recipe {recipe.name}: {options.steps:,} steps of {options.batch:,}, seed {options.seed}", flush=True)


def train_digits(recipe: DigitRecipe, options: Options, out: Path) -> None:
    prepare(recipe, options, out)
    data = load_mnist()
    from digitcam_convert.conversion import convert
    from digitcam_convert.framework import HAS_GPU, keras
    from digitcam_train.fit import fit
    from digitcam_train.layers import size_summary

    keras.utils.set_random_seed(options.seed)
    network = recipe.network()
    print(f"{size_summary(network)}; training on the {'GPU' if HAS_GPU else 'CPU'}", flush=True)
    record = Record(recipe.name, options, fit(network, recipe.optimizer(options.steps), data, options))
    reference = Reference.of_mnist(data)
    finish(recipe, record, network, reference, lambda: convert(network, reference, options.chunk), out)


def finish(
    recipe: Recipe,
    record: Record,
    network: "keras.Model",
    reference: Reference | LineReference,
    convert: Callable[[], "Conversion"],
    out: Path,
) -> Path:
    """Convert, check and write. Only a model that reached its floor becomes the one that a deploy ships."""
    asked, full, percent = record.options, recipe.defaults, record.curve[-1].percents[MNIST]
    shortfall = (
        f"{percent:.2f}% on MNIST's validation split is below the {recipe.floor}% that {recipe.name} should reach"
    )
    try:
        if percent < recipe.floor and asked.steps >= full.steps and asked.batch >= full.batch:
            raise DigitcamError(f"refused: {shortfall}; try another seed, or more steps")
        conversion = convert()
    except DigitcamError as error:
        refused = out / "refused" / NETWORK_NAME
        write_together(model_files(refused, network, None, reference, record))
        raise DigitcamError(f"{error} (its weights are kept in {refused})") from error
    print(f"\n{conversion}\n")
    _print_test_score(conversion.int8.model, asked.chunk)
    path = out / NETWORK_NAME if percent >= recipe.floor else out / "draft" / NETWORK_NAME
    files = model_files(path, network, conversion.int8.tflite, reference, record)
    if percent < recipe.floor:
        write_together(files)
        print(f"{shortfall}, so it is deployed only if you name it with MODEL=")
    elif previous := install(files, out):
        print(f"The model that was there is now {previous}")
    print(f"Wrote {path} and {tflite_beside(path)}")
    return tflite_beside(path)


def _print_test_score(model: Model, chunk: int) -> None:
    chunks = mnist.read_chunks(*mnist.fetch("test"), chunk)
    scores = [Tally.of_classes(model.classify_mnist(images), labels) for images, labels in chunks]
    if 1 < len(scores) <= 20:
        print(f"MNIST test set in chunks of {chunk:,}:", *(f"{part.percent:.1f}" for part in scores))
    print(f"MNIST test set, int8: {sum(scores, Tally())}")
