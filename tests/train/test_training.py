import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from digitcam import DigitcamError
from digitcam.datasets import mnist
from digitcam.datasets.examples import load_mnist_test, score
from digitcam.vision.model import SHIPPED_MODEL, load_model
from digitcam_convert import cli as convert_cli
from digitcam_deploy.self_check import check_model
from digitcam_train.cli import main
from digitcam_train.recipes import RECIPES
from digitcam_train.record import load_record
from digitcam_train.training import train_digits

COMMAND = [sys.executable, "-m", "digitcam_train"]


@pytest.fixture(scope="module")
def mlp_run(tmp_path_factory):
    out = tmp_path_factory.mktemp("out")
    done = subprocess.run(
        [*COMMAND, "compare", "--recipes", "mlp", f"--out={out}"], capture_output=True, text=True, check=True
    )
    return out, done


def test_a_run_reports_what_it_wrote_and_nothing_else(mlp_run):
    out, done = mlp_run
    result = score(load_model(out / "compare/mlp/model.tflite").classify, load_mnist_test())
    assert result.percent > 96
    assert done.stderr == ""
    assert "79,510 parameters, 79,400 multiply-adds" in done.stdout
    assert f"MNIST test set, int8: {result}" in done.stdout
    assert ["MNIST", "test", "set,", "int8", f"{result.percent:.2f}%"] in map(str.split, done.stdout.splitlines())


def test_a_plain_mnist_network_passes_the_check_that_a_deploy_makes(mlp_run):
    check_model(mlp_run[0] / "compare/mlp/model.tflite")


def test_a_short_run_below_its_floor_is_a_draft_and_replaces_nothing(tmp_path, capsys):
    (tmp_path / "model.tflite").write_bytes(b"taught")
    assert main(["--recipe=mlp", "--steps=60", f"--out={tmp_path}"]) == 0
    assert (tmp_path / "model.tflite").read_bytes() == b"taught"
    assert 70 < score(load_model(tmp_path / "draft/model.tflite").classify, load_mnist_test()).percent < 95
    assert "only if you name it" in capsys.readouterr().out


def test_missing_test_digits_stop_a_run_before_it_trains(tmp_path, monkeypatch, capsys):
    for path in mnist.fetch("train"):
        (tmp_path / path.name).symlink_to(path)
    monkeypatch.setenv("MNIST_DIR", str(tmp_path))
    monkeypatch.setenv("MNIST_SOURCES", str(tmp_path))
    assert main(["--recipe=mlp", "--steps=60", f"--out={tmp_path / 'out'}"]) == 1
    printed = capsys.readouterr()
    assert "no source had MNIST" in printed.err and not printed.out


def test_a_users_own_network_is_trained_and_what_it_replaces_is_kept(tmp_path):
    (tmp_path / "model.tflite").write_bytes(b"taught")
    (tmp_path / "mine.py").write_text(
        "from keras import Input, Sequential, layers\n"
        "def network():\n"
        "    return Sequential([Input((784,)), layers.Dense(64, 'relu'), layers.Dense(10)])\n"
    )
    assert main([f"--recipe={tmp_path / 'mine.py'}", "--steps=600", f"--out={tmp_path}"]) == 0
    assert score(load_model(tmp_path / "model.tflite").classify, load_mnist_test()).percent > 90
    assert (tmp_path / "previous/model.tflite").read_bytes() == b"taught"


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("x = 1", "define network()"),
        ("def network():\n    return 1 / 0", "line 2: ZeroDivisionError"),
        ("def network(", "SyntaxError"),
        ("def network():\n    return 7", "must return a Keras model"),
    ],
)
def test_a_faulty_recipe_gets_one_line(tmp_path, capsys, source, complaint):
    (tmp_path / "mine.py").write_text(source)
    assert main([f"--recipe={tmp_path / 'mine.py'}", f"--out={tmp_path}"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line


def test_a_second_comparison_trains_nothing_and_scores_photos(mlp_run, capsys):
    cards = SHIPPED_MODEL.parents[1] / "cards"
    assert main(["compare", "--recipes", "mlp", f"--out={mlp_run[0]}", f"--data={cards}"]) == 0
    printed = capsys.readouterr().out
    assert "Recipe mlp" not in printed
    assert "photos read exactly" in printed


def test_a_wrong_photo_folder_is_refused_before_any_training(tmp_path):
    assert main(["compare", f"--out={tmp_path}", f"--data={tmp_path / 'missing'}"]) == 1
    assert not list(tmp_path.iterdir())


def test_converting_a_trained_model_again_gives_the_same_answers(mlp_run, tmp_path):
    trained = mlp_run[0] / "compare/mlp/model.keras"
    assert convert_cli.main([str(trained), "-o", str(tmp_path / "again.tflite")]) == 0
    crops = load_mnist_test().crops[:500]
    assert (
        load_model(tmp_path / "again.tflite").classify(crops)
        == load_model(trained.with_suffix(".tflite")).classify(crops)
    ).all()


def test_the_seed_alone_decides_a_run_and_the_flags_set_its_schedule(tmp_path, capsys):
    def losses(name, *flags):
        assert (
            main(["--recipe=mlp", "--steps=300", "--batch=64", "--every=125", f"--out={tmp_path / name}", *flags]) == 0
        )
        return [point.loss for point in load_record(next((tmp_path / name).rglob("model.keras"))).curve]

    assert losses("a", "--seed=1") == losses("b", "--seed=1", "--chunk=333") != losses("c", "--seed=2")
    lines = capsys.readouterr().out.splitlines()
    assert lines[0] == "Recipe mlp: 300 steps of 64, seed 1"
    assert [line.split()[1] for line in lines if line.startswith("step")] == ["125", "250", "300"] * 3


def test_a_run_below_its_floor_fails_and_keeps_both_models(tmp_path):
    (tmp_path / "model.tflite").write_bytes(b"old")
    short = replace(RECIPES["mlp"], defaults=replace(RECIPES["mlp"].defaults, steps=5))
    with pytest.raises(DigitcamError, match=r"below the 95\.0% that mlp should reach"):
        train_digits(short, short.defaults, tmp_path)
    assert (tmp_path / "model.tflite").read_bytes() == b"old"
    assert (tmp_path / "refused/model.keras").exists()


def test_ctrl_c_leaves_the_previous_model_whole(tmp_path):
    before = {"model.keras": b"old weights", "model.tflite": b"old model"}
    for name, content in before.items():
        (tmp_path / name).write_bytes(content)
    with subprocess.Popen(
        [*COMMAND, "--recipe=mlp", "--steps=100000", "--every=10", f"--out={tmp_path}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job ignores it.
    ) as process:
        next(line for line in process.stdout if line.startswith("step"))
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=120)[1] == ""
    assert process.returncode == 130
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--steps=0"], "not a whole number from 1"),
        (["--batch=many"], "not a whole number from 2"),
        (["--recipe=lenet"], "classic-valid"),
        (["--recipe=mlp", "--scenes=100"], "MNIST alone"),
        (["--recipe=mlp", "--backgrounds=."], "MNIST alone"),
        (["--backgrounds=nowhere"], "has 0 images"),
        (["--batch=4096"], "up to 256"),
        ([f"--out={__file__}"], "not a folder that can be written to"),
    ],
)
def test_a_bad_flag_gets_one_line(flags, complaint):
    done = subprocess.run([*COMMAND, *flags], capture_output=True, text=True)
    (line,) = done.stderr.splitlines()
    assert done.returncode and complaint in line
