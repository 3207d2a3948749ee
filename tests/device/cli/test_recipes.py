"""The settings of docs/recipes.md, as printed there, with only their addresses and paths changed."""

import csv
import json
import os
import re
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

from digitcam import Reader
from digitcam_train.scenes import SceneParameters, render_card
from tests.device.command import digitcam
from tests.device.outputs.servers import Broker, door

PAGE = (Path(__file__).parents[3] / "docs" / "recipes.md").read_text()
MEASUREMENTS, DOOR, ANSWERS = re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL)
NOTHING = np.full((480, 640), 120, np.uint8)
FPS = 10


def card(text, parameters=None):
    """A clearly written card. These tests are of what becomes of a reading; the reader has its own."""
    reader = Reader()
    for seed in range(8):
        reading = reader.read(image := render_card(text, seed, parameters))
        if reading.text == text and reading.numbers[0].confidence > 0.97:
            return image
    raise AssertionError(f"no card of {text} is read")


def run(folder, settings, scenes, *flags, **environment):
    """Runs the settings on a video that shows each scene for a second."""
    video = cv2.VideoWriter(
        str(folder / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), FPS, scenes[0].shape[::-1], False
    )
    for scene in scenes:
        for _ in range(FPS):
            video.write(scene)
    video.release()
    (folder / "settings.toml").write_text(settings.replace("/var/lib/digitcam", str(folder)))
    arguments = ("--settings=settings.toml", "--source=clip.avi", *flags)
    result = digitcam("run", *arguments, cwd=folder, env=os.environ | environment)
    assert result.returncode == 0, result.stderr
    return result


def logged(path, column):
    with path.open(newline="") as file:
        return [row[column] for row in csv.DictReader(file)]


def test_measurements_become_numbers_in_the_log_and_on_the_broker(tmp_path, program):
    with ExitStack() as cleanup:
        broker = Broker(program("mosquitto"), tmp_path, cleanup)
        broker.start()
        values, readings = broker.watch("digitcam/+/value"), broker.watch("digitcam/+/reading")
        settings = MEASUREMENTS.replace('"192.168.1.5"', f'"127.0.0.1"\nport = {broker.port}')
        cards = [card(text) for text in ("1.048", "21,5", "365", "-3.5")]
        run(tmp_path, settings, [scene for shown in cards for scene in (shown, NOTHING)])
        expected = [1.048, 21.5, -3.5]
        assert [float(value) for value in logged(tmp_path / "readings.csv", "value")] == expected
        assert [float(values().payload) for _ in expected] == expected
        assert [json.loads(readings().payload)["numbers"][0]["value"] for _ in expected] == expected


def test_the_door_opens_once_for_its_code_and_not_after_a_restart(tmp_path):
    code = card("4711")
    x, y, width, _ = Reader().read(code).numbers[0].box
    half_covered = cv2.rectangle(code.copy(), (x + width // 2, y - 20), (x + width + 20, 479), 140, -1)
    scenes = [card("4712"), NOTHING, half_covered, NOTHING, code, half_covered, code]
    with door() as server:
        # Without its cooldown, which would hide a second firing.
        settings = DOOR.replace("http://door.local", server.url).replace("cooldown = 5", "")
        by_hand = run(tmp_path, settings, scenes, GPIOZERO_PIN_FACTORY="mock")
        as_service = {"GPIOZERO_PIN_FACTORY": "mock", "NOTIFY_SOCKET": str(tmp_path / "notify")}
        restarted = run(tmp_path, settings, [code] * 4, "--no-repeat", **as_service)
    assert [(path, body["text"]) for path, _, body in server.calls] == [("/open", "4711")]
    assert (by_hand.stdout.split(), restarted.stdout.split()) == (["4712", "4711"], ["4711"])
    assert [result.stderr.count("(gpio 17): on for 2 s") for result in (by_hand, restarted)] == [1, 0]


def test_three_whiteboards_give_three_answers_and_a_new_one_gives_one_more(tmp_path):
    def boards(*answers):
        each = (card(text, SceneParameters(margin=None)) for text in answers)
        row = np.hstack([cv2.resize(board, (426, 320), interpolation=cv2.INTER_AREA) for board in each])
        return cv2.copyMakeBorder(row, 250, 150, 1, 1, cv2.BORDER_CONSTANT, value=120)

    result = run(tmp_path, ANSWERS, [boards("42", "35", "42"), boards("42", "60", "42")])
    assert logged(tmp_path / "answers.csv", "text") == ["42", "35", "42", "60"]
    assert result.stdout.splitlines() == ["42 35 42", "42 60 42"]
