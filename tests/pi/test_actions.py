"""Readings that do something: the manual's first two recipes, and a plugin."""

import csv
import io
import json
import re
from contextlib import ExitStack
from itertools import groupby

import numpy as np
import pytest

from digitcam import Reader
from digitcam_train.scenes import render_card
from tests.device.outputs.servers import Broker, door
from tests.pi.pi import SETTINGS
from tests.pi.roots import STANDIN
from tests.pi.scenes import DIGITS
from tests.pi.workstation import REPOSITORY
from tests.waiting import wait_until

MEASUREMENTS, DOOR, *_ = re.findall(r"```toml\n(.*?)```", (REPOSITORY / "docs/recipes.md").read_text(), re.DOTALL)
NOTHING = np.full((480, 640), 128, np.uint8)
SITE_PACKAGES = "/usr/local/lib/python3.13/dist-packages"
LONG_ENOUGH = 40
"""Frames. Longer than a number takes to be reported or forgotten, and than the start, during which nothing fires."""
PLUGIN = """
from digitcam.events import Output

class Door(Output):
    def on_report(self, report):
        print("plugin saw", report.reading.text)
"""


def show(pi, grey):
    pi.hold_up(grey)
    pi.wait_for_frames(LONG_ENOUGH)


def half_covered(card):
    """With a grey hand over the right half of the number."""
    x, _, width, _ = Reader().read(card).numbers[0].box
    covered = card.copy()
    covered[:, x + width // 2 :] = 120
    return covered


def use_recorded_pins(pi):
    pi.write(f"{SITE_PACKAGES}/recorded_pins.py", (STANDIN / "recorded_pins.py").read_bytes())
    entry_point = b"[gpiozero_pin_factories]\nrecorded = recorded_pins:RecordedFactory\n"
    pi.write(f"{SITE_PACKAGES}/recorded_pins-1.dist-info/entry_points.txt", entry_point)
    pi.write(
        "/etc/systemd/system/digitcam.service.d/pins.conf", b"[Service]\nEnvironment=GPIOZERO_PIN_FACTORY=recorded\n"
    )


def levels(pi):
    """Each change of pin 17."""
    return [line.removeprefix("GPIO17 ") for line, _ in groupby(pi.read("/var/lib/digitcam/pins").splitlines())]


@pytest.fixture
def deploy(pi, workstation):
    def deploy(settings, outcome=workstation.succeed):
        return outcome("deploy", PI=pi.name, SETTINGS=workstation.file("recipe.toml", pi.settings(settings)))

    return deploy


@pytest.fixture
def broker(program, tmp_path):
    with ExitStack() as cleanup:
        broker = Broker(program("mosquitto"), tmp_path, cleanup)
        broker.start()
        yield broker


def test_measurements_end_up_as_numbers_in_a_csv_and_on_the_broker(pi, deploy, broker):
    values, log = broker.watch("digitcam/+/value"), "/var/lib/digitcam/readings.csv"
    pi.hold_up(NOTHING)
    deploy("fps = 10\n" + MEASUREMENTS.replace('"192.168.1.5"', f'"127.0.0.1"\nport = {broker.port}'))
    cards = {"1.048": 1.048, "21,5": 21.5, "-3.5": -3.5}

    for text, value in cards.items():
        pi.hold_up(render_card(text, seed=1))
        assert json.loads(values().payload) == value

    wait_until(lambda: len(pi.read(log).splitlines()) > len(cards))
    assert [float(row["value"]) for row in csv.DictReader(io.StringIO(pi.read(log)))] == list(cards.values())


def test_only_the_right_code_opens_the_door_and_only_once(pi, deploy):
    use_recorded_pins(pi)
    code = render_card("4711")
    with door() as server:
        # Without its cooldown, which could hide a second firing.
        deploy("fps = 10\n" + DOOR.replace("http://door.local", server.url).replace("cooldown = 5", ""))
        assert "char-gpiochip rw" in pi.unit("DeviceAllow")
        show(pi, render_card("4712", seed=1))
        assert pi.loop()["text"] == "4712"
        show(pi, half_covered(code))
        assert (server.calls, levels(pi)) == ([], ["low"])

        show(pi, NOTHING)
        show(pi, code)
        wait_until(lambda: server.calls and levels(pi) == ["low", "high", "low"])

        pi.sh("systemctl restart digitcam")
        pi.wait_until_reading("4711")
        pi.wait_for_frames(LONG_ENOUGH)
        assert [(path, body["text"]) for path, _, body in server.calls] == [("/open", "4711")]
        assert levels(pi) == ["low", "high", "low"]


def test_a_pin_is_released_after_a_crash_and_denied_after_a_rollback(pi, workstation, deploy):
    assert "cannot open the pin" in deploy("[[action]]\ngpio = 17", workstation.fail)

    use_recorded_pins(pi)
    deploy("fps = 10\n[[action]]\ngpio = 17\nseconds = 60")
    show(pi, NOTHING)
    pi.hold_up(render_card(DIGITS))
    wait_until(lambda: levels(pi)[-1] == "high")
    # With no restart, only the unit's own clean-up can turn the pin off.
    pi.write("/etc/systemd/system/digitcam.service.d/stay-down.conf", b"[Service]\nRestart=no\n")
    pi.sh("systemctl daemon-reload; systemctl kill --kill-whom=main --signal=KILL digitcam")
    wait_until(lambda: pi.unit("ActiveState") == "failed")
    assert levels(pi)[-1] == "low"

    workstation.succeed("rollback", PI=pi.name)
    assert "gpio" not in pi.unit("DeviceAllow") + pi.unit("SupplementaryGroups")


def test_a_log_can_be_kept_in_a_folder_of_the_users_choice(pi, workstation, deploy):
    settings = pi.read(SETTINGS)
    assert "cannot write its log in /srv;" in deploy("[[action]]\ncsv = '/srv/log.csv'", workstation.fail)
    assert pi.read(SETTINGS) == settings

    log = '/srv/100% "mine"/log.csv'
    deploy(f"fps = 10\n[[action]]\ncsv = '{log}'")
    wait_until(lambda: DIGITS in pi.read(log))


def test_a_plugin_is_part_of_the_release(pi, workstation):
    def has_plugin():
        return "--plugin" in pi.read(f"/proc/{pi.loop()['pid']}/cmdline")

    workstation.succeed("deploy", PI=pi.name, PLUGIN=workstation.file("my door.py", PLUGIN))
    wait_until(lambda: f"plugin saw {DIGITS}" in pi.journal())

    for broken, reason in [
        (f"import absent_library\n{PLUGIN}", "No module named 'absent_library'"),
        (f"{PLUGIN}\n    def on_frame(self, frame):\n        raise ValueError('jammed')\n", "failing plugin Door"),
    ]:
        assert reason in workstation.fail("deploy", PI=pi.name, PLUGIN=workstation.file("broken.py", broken))

    assert "Keeping your plugin my door.py" in workstation.succeed("deploy", PI=pi.name)
    assert "my door.py" in workstation.succeed("status", PI=pi.name) and has_plugin()
    workstation.succeed("deploy", PI=pi.name, PLUGIN="none")
    assert not has_plugin()
    workstation.succeed("rollback", PI=pi.name)
    assert has_plugin()
