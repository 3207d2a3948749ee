import struct
import subprocess
import sys

import cv2
import numpy as np
import pytest

from digitcam import Reader
from digitcam.datasets import mnist
from digitcam.datasets.metrics import NONE
from digitcam.datasets.sample_folder import SampleFolder
from digitcam.evaluation import folder_outcomes, score_folder
from digitcam_train.scenes import SceneParameters, render_card
from tests.data import FORMAT_1
from tests.device.command import BLANK, CARD, COMMAND, LABELS, assert_refused, digitcam, json_lines


def test_a_labelled_folder_counts_wrong_and_unreadable_images(tmp_path):
    rows = [f'{CARD},"{LABELS[CARD]}"', f"{BLANK},", f"{BLANK},5", "absent.jpg,"]
    (tmp_path / "labels.csv").write_text("\n".join(["file,text", *rows]))
    result = digitcam("eval", tmp_path, "--chunk", 3)
    assert [line.split()[-6:] for line in result.stdout.splitlines()[:3]] == [
        ["66.67%", "2", "of", "3,", "1", "missed"],
        ["0.00%", "0", "of", "1,", "1", "missed"],
        ["50.00%", "2", "of", "4,", "2", "missed"],
    ]
    assert result.stdout.splitlines()[-4:] == [
        f"withheld {BLANK}: 5 read as nothing",
        f"withheld {tmp_path / 'absent.jpg'}: no such file or directory",
        "",
        "2 right (50.0%), 2 withheld (50.0%), 0 wrong (0.0%)",
    ]
    assert result.returncode == 1
    assert "absent.jpg: no such file" in result.stderr


def test_a_folder_for_each_digit_holds_photos_and_samples_of_both_versions(tmp_path):
    reader = Reader()
    for folder, text in [("3", "3"), ("5", "8")]:
        (tmp_path / folder).mkdir()
        cv2.imwrite(str(tmp_path / folder / "photo.png"), render_card(text, 0, SceneParameters(margin=None)))
    scene = render_card("26")
    jpeg, reading = cv2.imencode(".jpg", scene)[1].tobytes(), reader.read(scene)
    x, y, width, height = reading.numbers[0].box
    samples = SampleFolder(tmp_path)
    samples.save(jpeg, reading.digits[1].box, "6", is_one_digit=True)
    samples.save(jpeg + b"another picture", (x - 15, y - 15, width + 30, height + 30), "2.6")
    samples.save(jpeg, (x, y, width, height), "26")
    samples.save(jpeg, (0, 0, 20, 20), "")
    outcomes = {(outcome.truth, outcome.answer) for outcome in folder_outcomes(reader, tmp_path)}
    assert outcomes == {("3", "3"), ("5", "8"), ("6", "6"), ("2.6", "26"), ("26", "26"), ("", "")}
    tally = score_folder(reader, tmp_path)
    assert (tally.total, tally.correct, tally.wrong) == (6, 4, 2)


def test_a_lost_point_is_wrong_and_named(tmp_path):
    (tmp_path / "labels.csv").write_text(f"file,text\n{CARD},.{LABELS[CARD]}\n")
    [result] = json_lines(digitcam("eval", "--json", tmp_path))
    assert (result["correct"], result["withheld"], result["wrong"]) == (0, 0, 1)
    assert result["misses"] == [{"source": str(CARD), "truth": ".7", "text": "7", "result": "wrong"}]


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["."], "no labelled"), (["x"], "not a folder"), ([".", "--chunk=0"], "1 up")]
)
def test_a_mistake_gets_one_line(tmp_path, arguments, cause):
    assert_refused(digitcam("eval", *arguments, cwd=tmp_path), cause)


def test_mnist_counts_are_the_same_for_any_chunk():
    images, labels = mnist.load("test")
    is_right = Reader(FORMAT_1).model.classify_mnist(images) == labels
    for chunk in (1, 777, 50_000):
        [result] = json_lines(digitcam("eval", "mnist", "--json", "--chunk", chunk, "--model", FORMAT_1))
        assert (result["total"], result["correct"], result["accuracy"]) == (10_000, is_right.sum(), is_right.mean())
        assert result["correct_by_chunk"] == np.add.reduceat(is_right, range(0, 10_000, chunk), dtype=int).tolist()
        assert np.sum(result["confusion"], axis=1)[:NONE].tolist() == np.bincount(labels).tolist()


def test_mnist_saved_as_image_files_scores_as_mnist_does(tmp_path):
    reader, (images, labels) = Reader(), (array[:200] for array in mnist.load("test"))
    for number, (image, label) in enumerate(zip(images, labels, strict=True)):
        (tmp_path / str(label)).mkdir(exist_ok=True)
        cv2.imwrite(str(tmp_path / str(label) / f"{number}.png"), image)
    is_right = reader.model.classify_mnist(images) == labels
    assert score_folder(reader, tmp_path).correct == is_right.sum()


def peak_megabytes(*arguments):
    # Through a small parent, as a child's peak starts from its parent's size.
    parent = "import os, sys; print(os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]), 0)[2].ru_maxrss)"
    result = subprocess.run([sys.executable, "-c", parent, *COMMAND, *arguments], capture_output=True, text=True)
    assert '"accuracy"' in result.stdout, result.stderr
    return int(result.stdout.split()[-1]) / (10**6 if sys.platform == "darwin" else 1000)


def test_memory_is_under_100_mb_and_does_not_grow_with_the_set(tmp_path):
    images, labels = mnist.load("test")
    image_file, label_file = (tmp_path / name for name in mnist.FILES["test"])
    image_file.write_bytes(struct.pack(">4I", 0x803, 100_000, 28, 28) + images.tobytes() * 10)
    label_file.write_bytes(struct.pack(">2I", 0x801, 100_000) + labels.tobytes() * 10)
    assert peak_megabytes("eval", "mnist", "--json") < 100
    quick = "--json", f"--model={FORMAT_1}"
    assert peak_megabytes("eval", tmp_path, *quick, "--chunk=100000") < 1.1 * peak_megabytes("eval", "mnist", *quick)
