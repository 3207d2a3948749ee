import shutil
import subprocess
from itertools import groupby

import pytest
from PIL import Image

from digitcam.sources import choose_source
from tests.device.command import CARD, LABELS, OTHER_CARD, digitcam

GREYS = [0, 80, 160, 240]
MILLISECONDS = [1000, 100, 2000, 500]


def animation(path):
    first, *others = (Image.new("RGB", (64, 48), (grey,) * 3) for grey in GREYS)
    first.save(path, save_all=True, append_images=others, duration=MILLISECONDS)
    return path


def variable_rate_video(ffmpeg, path):
    convert = [ffmpeg, "-v", "error", "-i", animation(path.with_suffix(".gif")), "-fps_mode", "vfr"]
    subprocess.run([*convert, "-pix_fmt", "yuv420p", path], check=True)
    return path


def seconds_shown(path):
    source = choose_source(str(path))
    greys = [round(shot.image.mean() / 80) * 80 for shot in source.shots()]
    source.close()
    return source.skipped, [(grey, round(len(list(run)) / source.fps, 1)) for grey, run in groupby(greys)]


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_each_frame_of_an_animation_lasts_as_long_as_it_says(tmp_path, name):
    assert seconds_shown(animation(tmp_path / name)) == (0, [(0, 1), (80, 0.1), (160, 2), (240, 0.5)])


def test_a_cut_off_animation_plays_as_far_as_it_goes_and_is_named(tmp_path, capsys):
    path = animation(tmp_path / "a.gif")
    path.write_bytes(path.read_bytes()[:-20])
    assert seconds_shown(path) == (1, [(0, 1), (80, 0.1), (160, 2)])
    assert "a.gif: cut off or damaged after 3 frames" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_variable_rate_video_keeps_its_times(tmp_path, program, name):
    skipped, shown = seconds_shown(variable_rate_video(program("ffmpeg"), tmp_path / name))
    assert (skipped, shown[:3]) == (0, [(0, 1), (80, 0.1), (160, 2)])
    assert shown[3] >= (240, 0.5)


def test_every_photo_of_a_folder_is_reported_however_alike_they_are(tmp_path):
    cards = [CARD] * 6 + [OTHER_CARD]
    for number, card in enumerate(cards):
        shutil.copy(card, tmp_path / f"{number}.jpg")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7")
    result = digitcam("run", "--source", tmp_path)
    assert result.stdout.splitlines() == [LABELS[card] for card in cards]
    assert result.returncode == 1
    assert "scan.pdf: PDF files cannot be read" in result.stderr
