import os
import shutil
import subprocess
import sys

import pytest
from PIL import Image

from digitcam import Number, Reading
from digitcam.cli.read import _annotation_paths, _print_rows
from tests.device.command import (
    BLANK,
    CARD,
    CARDS,
    COMMAND,
    LABELS,
    OTHER_CARD,
    assert_refused,
    digitcam,
    digits,
    json_lines,
)


def test_one_file_prints_its_text_alone():
    result = digitcam("read", CARD)
    assert (result.returncode, digits(result.stdout), result.stderr) == (0, digits(LABELS[CARD]), "")
    result = digitcam("read", BLANK)
    assert (result.returncode, result.stdout) == (0, "")


def test_a_folder_gives_a_json_line_for_each_image():
    lines = json_lines(digitcam("read", "--json", CARDS))
    assert {line["source"]: digits(line["text"]) for line in lines} == {
        str(path): digits(text) for path, text in LABELS.items()
    }
    for line in lines:
        assert list(line) == ["source", "text", "numbers", "digits", "incomplete", "ms"]
        assert "".join(str(digit["digit"]) for digit in line["digits"]) == digits(line["text"])


def test_bad_files_get_a_line_each_and_the_rest_are_read(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "cut.jpg").write_bytes(CARD.read_bytes()[:2000])
    (tmp_path / "notes.jpg").write_text("notes")
    (tmp_path / "bare").mkdir()
    names = ["empty.jpg", "cut.jpg", "notes.jpg", "absent.jpg", "bare", "", "a" * 300, CARD]
    result = digitcam("read", *names, cwd=tmp_path)
    assert result.returncode == 1
    assert len(result.stderr.splitlines()) == 7
    assert digits(result.stdout.removeprefix(f"{CARD}:")) == digits(LABELS[CARD])
    lines = json_lines(digitcam("read", "--json", *names, cwd=tmp_path))
    assert lines[2] == {"source": "notes.jpg", "error": "not an image"}
    assert ["error" in line for line in lines] == [True] * 7 + [False]


def test_an_odd_name_stays_on_its_line(tmp_path):
    shutil.copy(CARD, tmp_path / os.fsdecode(b"-a\n\x1b[2J\xff.jpg"))
    [line] = digitcam("read", ".", cwd=tmp_path).stdout.splitlines()
    assert line.startswith(r"-a\n\x1b[2J\udcff.jpg: ")


def test_a_48_megapixel_phone_photo_reads_the_same_with_boxes_at_its_own_size(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(CARD).transpose(Image.Transpose.ROTATE_90).resize((6000, 8000)).save(tmp_path / "phone.jpg", exif=exif)
    small, large = json_lines(digitcam("read", "--json", CARD, tmp_path / "phone.jpg"))
    assert large["text"] == small["text"] != ""
    assert [side / 12.5 for side in large["digits"][0]["box"]] == pytest.approx(small["digits"][0]["box"], abs=20)


def test_annotations_overwrite_neither_an_input_nor_each_other(tmp_path):
    names = ["a.jpg", "A.png", "inner/a.jpg", "a.annotated.png"]
    (tmp_path / "inner").mkdir()
    for name in names:
        shutil.copy(CARD, tmp_path / name)
    assert digitcam("read", "--annotate", ".", *names, cwd=tmp_path).returncode == 0
    assert all((tmp_path / name).read_bytes() == CARD.read_bytes() for name in names)
    made = {path.name for path in tmp_path.glob("*.png")} - set(names)
    assert made == {f"{stem}.annotated.png" for stem in ("a-2", "A-3", "a-4", "a.annotated")}
    assert Image.open(tmp_path / "a-2.annotated.png").width >= 640
    assert len(digitcam("read", ".", cwd=tmp_path).stdout.splitlines()) == 3


@pytest.mark.parametrize("command", [["read", CARD], ["run", "--source", "demo"], ["eval", CARDS]])
def test_every_command_refuses_a_file_that_is_not_a_model(command):
    assert_refused(digitcam(*command, "--json", "--model", CARD), "model")


def test_an_image_in_place_of_the_annotations_folder_is_named():
    assert_refused(digitcam("read", "--annotate", CARD, BLANK), "--annotate takes the folder")


def test_many_files_of_one_name_are_numbered_in_turn(tmp_path):
    paths = _annotation_paths([f"{number}/a.jpg" for number in range(20_000)], tmp_path)
    assert (len(set(paths)), paths[-1].name) == (20_000, "a-20000.annotated.png")


def test_a_folders_unusual_images_are_read_and_the_unreadable_are_named(tmp_path):
    for name in ("a.mpo", "b.JPE", "c.hif", "d.pdf", "e.dng", "notes.txt"):
        shutil.copy(CARD, tmp_path / name)
    result = digitcam("read", ".", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, "a.mpo: 7\nb.JPE: 7\nc.hif: 7\n")
    assert [line.split(" files")[0] for line in result.stderr.splitlines()] == [
        "digitcam: d.pdf: PDF",
        "digitcam: e.dng: DNG",
    ]


def test_a_region_of_a_turned_image_has_its_boxes_in_the_whole_upright_one(tmp_path):
    pair = Image.new("RGB", (1280, 480))
    pair.paste(Image.open(OTHER_CARD))
    pair.paste(Image.open(CARD), (640, 0))
    pair.transpose(Image.Transpose.ROTATE_90).save(tmp_path / "pair.png")
    [alone] = json_lines(digitcam("read", "--json", CARD))
    [part] = json_lines(digitcam("read", "--json", "--rotation=90", "--region=0.5,0,0.5,1", tmp_path / "pair.png"))
    x, *rest = alone["numbers"][0]["box"]
    assert [(number["text"], number["box"]) for number in part["numbers"]] == [("7", [x + 640, *rest])]


def test_no_cell_runs_as_a_formula(capsys):
    numbers = [Number("-3+4", None, 0.5, (0, 0, 9, 9), 0), Number("21,5", 21.5, 0.9876, (50, 0, 9, 9), 0)]
    _print_rows("=x.jpg", Reading(numbers=(*numbers, Number("-3.5", -3.5, 1, (50, 20, 9, 9), 1))))
    assert capsys.readouterr().out.splitlines() == [
        "'=x.jpg,0,0,'-3+4,,0.5",
        '\'=x.jpg,0,1,"21,5",21.5,0.988',
        "'=x.jpg,1,1,-3.5,-3.5,1",
    ]


@pytest.mark.parametrize("command", ["read", "eval"])
@pytest.mark.parametrize(("redirection", "cause"), [(">&-", "standard output is closed"), (">/dev/full", "No space")])
def test_an_output_that_takes_nothing_gets_one_line(command, redirection, cause):
    if "full" in redirection and sys.platform != "linux":
        pytest.skip("only Linux has /dev/full")
    shell = ["sh", "-c", f'"$@" {redirection}', "sh", *COMMAND, command, CARDS]
    assert_refused(subprocess.run(shell, capture_output=True, text=True), cause)


def test_a_closed_standard_error_costs_no_result():
    shell = ["sh", "-c", '"$@" 2>&-', "sh", *COMMAND, "read", CARD, "gone.jpg"]
    assert subprocess.run(shell, capture_output=True, text=True).stdout == f"{CARD}: 7\n"
