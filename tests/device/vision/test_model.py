import numpy as np
import pytest

from digitcam import DigitcamError, Reader
from digitcam.datasets import mnist
from digitcam.vision.crops import from_mnist
from digitcam.vision.find import find_lines
from digitcam.vision.line_model import NETWORKS
from digitcam.vision.model import LOCATOR, SHIPPED_MODEL, load_model, model_from
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.strips import cut_strip
from digitcam.vision.views import whole_view
from digitcam_train.scenes import SceneParameters, render_card
from tests.data import FORMAT_1


def test_the_shipped_model_is_small_and_knows_mnist():
    images, labels = mnist.load("test")
    assert SHIPPED_MODEL.stat().st_size < 1_000_000
    assert (load_model(SHIPPED_MODEL).classify_mnist(images) == labels).mean() >= 0.995


def test_the_shipped_weights_and_locator_are_the_shipped_models():
    from digitcam_convert.export import export_line_model
    from digitcam_convert.line_conversion import load_line_network

    network, shipped = load_line_network(SHIPPED_MODEL.with_suffix(".keras")), load_model(SHIPPED_MODEL)
    in_float = model_from(export_line_model([network.get_layer(name) for name in NETWORKS]))
    image = Pyramid(render_card("2027"))
    canvas = whole_view(image).canvas
    strip = cut_strip(image, find_lines(image, shipped)[0][0])
    assert np.abs(in_float.recognise(strip)[0] - shipped.recognise(strip)[0]).mean() < 0.3
    assert np.abs(in_float.find(canvas).core - shipped.find(canvas).core).mean() < 0.4
    assert LOCATOR.read_bytes() == SHIPPED_MODEL.read_bytes()


def test_a_format_1_model_opens_whole_and_reads_through_the_per_digit_path():
    reader, (images, labels) = Reader(FORMAT_1), mnist.load("test")
    assert (reader.model.classify_mnist(images) == labels).mean() >= 0.995
    texts = ["7", "2027", "-3.5", "20 27", ""]
    assert [reader.read(render_card(text, 1)).text for text in texts] == texts


def test_a_later_format_is_refused_by_name(tmp_path):
    (tmp_path / "later.tflite").write_bytes(SHIPPED_MODEL.read_bytes().replace(b"digitcam2_", b"digitcam3_"))
    with pytest.raises(DigitcamError, match="its format is 3, and this release reads up to 2; upgrade"):
        load_model(tmp_path / "later.tflite")


def test_half_a_model_is_refused(tmp_path):
    (tmp_path / "half.tflite").write_bytes(SHIPPED_MODEL.read_bytes().replace(b"digitcam2_finder", b"digitcam2_others"))
    with pytest.raises(DigitcamError, match="lacks the finder or the recogniser"):
        load_model(tmp_path / "half.tflite")


def test_no_crops_give_no_scores():
    assert load_model(FORMAT_1).classify(np.zeros((0, 28, 28, 2), np.uint8)).shape == (0, 13)


@pytest.mark.parametrize("content", [None, b"", b"text", SHIPPED_MODEL.read_bytes()[:30_000]], ids=range(4))
def test_a_file_that_is_no_model_gets_one_line(tmp_path, capfd, content):
    path = tmp_path / "model.tflite"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(DigitcamError, match=r"^[^\n]*model.tflite: not a usable model[^\n]*$"):
        load_model(path)
    assert capfd.readouterr().err == ""


def linear_model(path, shape, classes=10, black=0, white=1, shift=0):
    """A float model that gives logits, fitted to MNIST by least squares."""
    from digitcam_convert.export import export_float
    from digitcam_convert.framework import keras

    images, labels = (part[:6000] for part in mnist.load("train"))
    pixels = images.reshape(-1, 784) / 255
    weights = np.linalg.solve(pixels.T @ pixels + np.eye(784), pixels.T @ np.eye(classes)[(labels + shift) % 10])
    network = keras.Sequential([keras.Input(shape), keras.layers.Flatten(), keras.layers.Dense(classes)])
    network.set_weights([8 * weights / (white - black), -8 * weights.sum(axis=0) * black / (white - black)])
    path.write_bytes(export_float(network))
    return path


@pytest.mark.parametrize("shape", [(28, 28, 1), (28, 28), (784,)])
def test_a_plain_mnist_model_reads_a_card(tmp_path, shape):
    reader = Reader(linear_model(tmp_path / "linear.tflite", shape))
    assert reader.read(render_card("0", parameters=SceneParameters(margin=None, stroke=14))).text == "0"


def test_a_model_for_another_job_is_described(tmp_path):
    with pytest.raises(DigitcamError, match="maps 1x28x28x1 to 26 classes"):
        load_model(linear_model(tmp_path / "letters.tflite", (28, 28, 1), classes=26))


@pytest.mark.parametrize(("black", "white"), [(0, 255), (-1, 1), (-0.424, 2.821)])
def test_a_float_models_input_range_is_found_by_running_it(tmp_path, black, white):
    crops = from_mnist(mnist.load("test")[0][:200])
    usual = load_model(linear_model(tmp_path / "usual.tflite", (784,)))
    other = load_model(linear_model(tmp_path / "other.tflite", (784,), black=black, white=white))
    np.testing.assert_allclose(other.classify(crops), usual.classify(crops), atol=1e-3)


def test_it_is_the_users_model_that_names_each_digit(tmp_path):
    card = render_card("0", parameters=SceneParameters(margin=None, stroke=14))
    assert Reader(linear_model(tmp_path / "odd.tflite", (784,), shift=3)).read(card).text == "3"
