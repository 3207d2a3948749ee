"""The real ARM wheels, under each OS's own Python and NumPy."""

import json

import numpy as np
import pytest

from digitcam import Reader
from digitcam.datasets import mnist
from digitcam.images import list_images, load_image
from digitcam.sources.demo import CARDS
from digitcam_deploy import self_check
from digitcam_deploy.platforms import PLATFORMS
from tests.data import FORMAT_1
from tests.device.sources.test_recordings import GREYS, variable_rate_video
from tests.pi.emulation import Emulated
from tests.pi.scenes import DIGITS, card

MNIST_DIGITS = 100
VERSIONS = {
    "trixie-arm64": {"python": "3.13", "numpy": "2.2", "opencv": "5.1", "runtime": "ai_edge_litert 2.4"},
    "bookworm-arm64": {"python": "3.11", "numpy": "1.24", "opencv": "4.11", "runtime": "ai_edge_litert 2.4"},
    "bookworm-armhf": {"python": "3.11", "numpy": "1.24", "opencv": "4.6", "runtime": "tflite_runtime 2.14"},
}
ON_THE_PI = """
import json, runpy, sys
import cv2, numpy
import digitcam.outputs.mqtt, digitcam.outputs.web
from digitcam import Reader
from digitcam.cli import main
from digitcam.images import load_image
from digitcam.sources import choose_source

check, *cards = sys.argv[1:]
runpy.run_path(check)["check"]("settings.toml")
sys.argv[1:] = ["run", "--source=frames", "--json"]
assert not main()

runtime = sys.modules.get("tflite_runtime") or sys.modules["ai_edge_litert"]
found = {"python": sys.version, "numpy": numpy.__version__, "opencv": cv2.__version__}
found["runtime"] = f"{runtime.__name__} {runtime.__version__}"
reader = Reader()
print(json.dumps({
    "versions": {name: ".".join(version.split(".")[:2]) for name, version in found.items()},
    "cards": [reader.read(load_image(card).pixels).text for card in cards],
    "per digit": Reader("format-1.tflite").read(cards[0]).text,
    "video": [round(shot.image.mean() / 80) * 80 for shot in choose_source("slides.mp4").shots()],
    "mnist": reader.model.classify_mnist(numpy.load("digits.npy")).tolist(),
}))
"""


@pytest.mark.parametrize("system", VERSIONS)
def test_each_system_gives_the_workstations_answers(tmp_path, arm_roots, program, system):
    arm_roots[system].result()
    digits = mnist.load("test")[0][:MNIST_DIGITS]
    cards = list_images(CARDS)
    np.save(tmp_path / "digits.npy", digits)
    (tmp_path / "format-1.tflite").write_bytes(FORMAT_1.read_bytes())
    (tmp_path / "settings.toml").write_text("fps = 10")
    variable_rate_video(program("ffmpeg"), tmp_path / "slides.mp4")
    (tmp_path / "frames").mkdir()
    (tmp_path / "frames/card.jpg").write_bytes(card(DIGITS))

    output = Emulated(PLATFORMS[system], tmp_path).python("-c", ON_THE_PI, self_check.__file__, *cards)

    *reports, found = map(json.loads, output.splitlines())
    assert found["versions"] == VERSIONS[system]
    assert [report["text"] for report in reports if report["text"]] == [DIGITS]
    assert found["cards"] == [Reader().read(load_image(path).pixels).text for path in cards]
    assert found["mnist"] == Reader().model.classify_mnist(digits).tolist()
    assert found["per digit"] == "7"
    assert all(found["video"].count(grey) >= 3 for grey in GREYS)  # long enough to be reported
