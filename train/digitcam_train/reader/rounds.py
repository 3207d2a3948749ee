"""Training one network in rounds: render new scenes, learn from them, score on held-back ones, save."""

import math
import time
from collections.abc import Callable, Iterator
from statistics import fmean

import numpy as np

from digitcam.vision.decode import best_path
from digitcam.vision.line_model import LineModel
from digitcam.vision.runtime import open_interpreter
from digitcam_convert.export import export_line_model
from digitcam_convert.framework import keras
from digitcam_convert.reference import MNIST
from digitcam_train.data.finder_batches import finder_batches
from digitcam_train.data.material import Material
from digitcam_train.data.mining import examine
from digitcam_train.data.strip_batches import StripBatches
from digitcam_train.learner import Learner, Loss
from digitcam_train.reader import losses
from digitcam_train.reader.optimizer import GOING_ON_RATE, PEAK_RATE, optimizer
from digitcam_train.reader.run import Run
from digitcam_train.record import Point
from digitcam_train.scenes.textures import Rng

AVERAGED_STEPS = 150
FINDER_SHARE = 2 / 3
"""Of the batch. That leaves the finder's process the time to render the recogniser's strips too."""
STRIPS_PER_SCENE = 4
MISSED_SCENE_WEIGHT = 2


def train_finder(network: keras.Model, run: Run) -> None:
    material, held_back = Material.split(run.mnist, run.photographs)
    validation = held_back.frames(np.random.default_rng(0), run.held_back_count)

    def one_round(learner: Learner, model: LineModel, round_: int, rng: Rng) -> Iterator[float]:
        scenes = material.frames(rng, run.scenes_in_a_round)
        findings = [examine(scene, model) for scene in scenes]
        mined = [strip for own in findings for strip in own.strips] if round_ else []
        run.checkpoints.save_strips(round_, material.strips(rng, STRIPS_PER_SCENE * len(scenes)) + mined)
        weights = np.array([1 if own.is_right else MISSED_SCENE_WEIGHT for own in findings])
        for inputs, targets in finder_batches(scenes, weights, math.ceil(FINDER_SHARE * run.options.batch), rng):
            yield float(learner.learn(inputs, targets)["loss"])

    def validate(model: LineModel) -> dict[str, float]:
        return {"frames": 100 * fmean(examine(scene, model).is_right for scene in validation)}

    _train(network, losses.finder_loss, run, one_round, validate)


def train_recogniser(network: keras.Model, run: Run) -> None:
    _, held_back = Material.split(run.mnist, run.photographs)
    validation = held_back.strips(np.random.default_rng(0), 2 * run.held_back_count)

    def one_round(learner: Learner, model: LineModel, round_: int, rng: Rng) -> Iterator[float]:
        batches = StripBatches(run.checkpoints.wait_for_strips(round_), run.options.batch, rng)
        while True:
            results = learner.learn(*next(batches))
            batches.replay_misread(results["misreading"])
            yield float(results["loss"])

    def validate(model: LineModel) -> dict[str, float]:
        texts = [best_path(model.recognise(own.strip)[0]) for own in validation]
        digits = run.mnist.validation
        return {
            "strips": 100 * fmean(text == own.text for text, own in zip(texts, validation, strict=True)),
            MNIST: 100 * float(np.mean(model.classify_mnist(digits.images) == digits.labels)),
        }

    _train(network, losses.recogniser_loss, run, one_round, validate)


def _train(
    network: keras.Model,
    loss: Loss,
    run: Run,
    one_round: Callable[[Learner, LineModel, int, Rng], Iterator[float]],
    validate: Callable[[LineModel], dict[str, float]],
) -> None:
    """A round depends only on the seed, its number and the checkpoint, so an interruption changes nothing."""
    options = run.options
    rate = GOING_ON_RATE if run.start else PEAK_RATE
    learner = Learner(network, optimizer(options.steps, rate), loss, AVERAGED_STEPS)
    curve = run.checkpoints.restore(network.name, learner.variables)
    model = _runnable(network)
    while (done := curve[-1].step if curve else 0) < options.steps:
        start, count = time.perf_counter(), min(options.every, options.steps - done)
        rng = np.random.default_rng([options.seed, len(curve), *network.name.encode()])
        steps = one_round(learner, model, len(curve), rng)
        mean_loss = fmean(next(steps) for _ in range(count))
        del steps  # and with it the round's scenes
        seconds = time.perf_counter() - start + (curve[-1].seconds if curve else 0)
        model = _runnable(network)
        curve.append(Point(done + count, seconds, mean_loss, validate(model)))
        run.checkpoints.save(network.name, learner.variables, curve)
        scores = "   ".join(f"{name} {percent:.2f}%" for name, percent in curve[-1].percents.items())
        print(
            f"{network.name:<10} step {done + count:>6,} {seconds:6.0f} s   loss {mean_loss:.3f}   {scores}", flush=True
        )


def _runnable(network: keras.Model) -> LineModel:
    """In the device's runtime, which is far quicker than TensorFlow at one input after another."""
    return LineModel(open_interpreter(export_line_model([network])))
