import shutil
import signal
import subprocess
import sys
import threading

import cv2
import numpy as np
import pytest

from digitcam import Reader
from digitcam.vision.model import SHIPPED_MODEL
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.symbols import BLANK
from digitcam_convert import cli as convert_cli
from digitcam_convert.framework import keras
from digitcam_train.data.finder_batches import finder_batches
from digitcam_train.data.strip_batches import StripBatches
from digitcam_train.data.strip_examples import labelled_strip
from digitcam_train.learner import Learner
from digitcam_train.reader import losses, networks
from digitcam_train.reader.checkpoints import Checkpoints
from digitcam_train.reader.optimizer import optimizer
from digitcam_train.record import load_record
from digitcam_train.scenes import SceneParameters, render_card
from digitcam_train.scenes.scene import render
from tests.waiting import wait_until


@pytest.fixture(scope="module")
def resumed(tmp_path_factory):
    """A few steps on from the shipped model, with Ctrl-C after the first round."""
    out, rooms = tmp_path_factory.mktemp("out"), tmp_path_factory.mktemp("rooms")
    cv2.imwrite(str(rooms / "wall.png"), np.full((300, 400), 140, np.uint8))
    flags = ["--steps=4", "--every=2", "--batch=8", "--scenes=60", f"--model={SHIPPED_MODEL}", f"--backgrounds={rooms}"]
    command = [sys.executable, "-m", "digitcam_train", *flags, f"--out={out}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as first:
        next(line for line in first.stdout if line.startswith("finder"))
        first.send_signal(signal.SIGINT)
        assert first.communicate(timeout=300)[1] == ""
    assert first.returncode == 130
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return next(out.rglob("model.keras")), done.stdout


def test_an_interrupted_run_goes_on_from_its_last_round(resumed):
    path, printed = resumed
    assert "Resuming from" in printed
    assert ["finder", "step", "2"] not in [line.split()[:3] for line in printed.splitlines()]
    record = load_record(path)
    assert [point.step for point in record.finder_curve] == [point.step for point in record.curve] == [2, 4]
    assert not list(path.parent.parent.rglob("*.pickle"))


def test_a_run_ends_beside_the_shipped_model_and_reads(resumed):
    path, printed = resumed
    assert "model is the better one here" in printed.splitlines()[-1]
    assert Reader(path.with_suffix(".tflite")).read(render_card("-3.5")).text == "-3.5"


def test_a_trained_reader_converts_again_to_the_same_answers(resumed, tmp_path, capsys):
    path, card = resumed[0], render_card("2027")
    assert convert_cli.main([str(path), "-o", str(tmp_path / "again.tflite")]) == 0
    assert Reader(tmp_path / "again.tflite").read(card) == Reader(path.with_suffix(".tflite")).read(card)
    assert convert_cli.main([shutil.copy(path, tmp_path)]) == 1
    assert "model.crops.npz: missing" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["finder", "recogniser"])
def test_each_network_learns_a_scene_from_nothing(name):
    keras.utils.set_random_seed(0)
    rng = np.random.default_rng(0)
    scene = render("4.27", SceneParameters(size=(320, 240), height=50, stroke=3), rng)
    if name == "finder":
        batch = next(finder_batches([scene], np.ones(1), 2, rng))
    else:
        batch = next(StripBatches([labelled_strip(scene, Pyramid(scene.image), scene.words[0].line)], 2, rng))
        batch[1]["text"][1], batch[1]["allowed"][1, :, :BLANK] = BLANK, 0  # A row may hold no writing at all.
        batch[0][1], batch[1]["layout_weight"][1] = 0, 0
    learner = Learner(getattr(networks, name)(), optimizer(80), getattr(losses, f"{name}_loss"))
    first, *_, last = (learner.learn(*batch)["loss"] for _ in range(80))
    assert last < first / 5


def test_strips_are_rendered_only_a_little_ahead_of_the_recogniser(tmp_path):
    checkpoints = Checkpoints(tmp_path)
    finder = threading.Thread(target=lambda: [checkpoints.save_strips(own, [own]) for own in range(12)], daemon=True)
    finder.start()
    wait_until((tmp_path / "strips-5.pickle").exists)
    for round_ in range(12):
        assert checkpoints.wait_for_strips(round_) == list(range(max(round_ - 3, 0), round_ + 1))
        assert len(list(tmp_path.glob("strips-*.pickle"))) <= 6
    finder.join()
