import itertools
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from digitcam import DigitcamError, Reader
from digitcam.datasets.metrics import Tally
from digitcam.datasets.sample_folder import SampleFolder
from digitcam.datasets.samples import StoredSample
from digitcam.images import ImageError
from digitcam.vision.boxes import enclosing
from digitcam.vision.model import SHIPPED_MODEL
from digitcam.vision.symbols import BLANK, SYMBOLS
from digitcam_train.cli import main
from digitcam_train.finetune import checks, command
from digitcam_train.finetune.alignment import align
from digitcam_train.finetune.base import base_note, find_base
from digitcam_train.finetune.examples import variations_of, view_batches
from digitcam_train.finetune.placing import place
from digitcam_train.finetune.samples import held_back_from, samples_in
from digitcam_train.finetune.schedule import Schedule
from digitcam_train.model_files import copy_of_model, install
from digitcam_train.scenes import SceneParameters
from digitcam_train.scenes.rooms import render_room
from digitcam_train.scenes.scene import render
from tests.data import FORMAT_1

SHIPPED = SHIPPED_MODEL.with_suffix(".keras")
GLYPH_BOX = (235, 155, 170, 170)


def odd_glyph(seed):
    """An hourglass on its side, a little different each time. The model has no reason to take it for a 4."""
    rng = np.random.default_rng(seed)
    corners = np.array([[260, 180], [380, 300], [380, 180], [260, 300]]) + rng.integers(-10, 11, (4, 2))
    return cv2.polylines(np.full((480, 640), 210, np.uint8), [corners.astype(np.int32)], True, 40, 6, cv2.LINE_AA)


def card(text, seed=0, **parameters):
    return render(text, SceneParameters(**parameters), np.random.default_rng(seed))


def box_round(symbols, slack=0):
    x, y, width, height = enclosing([cv2.boundingRect(own.corners.astype(np.int32)) for own in symbols])
    return max(x - slack, 0), max(y - slack, 0), width + 2 * slack, height + 2 * slack


def save(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), image)
    return path


def store(folder, image, box, text):
    SampleFolder(folder).save(cv2.imencode(".jpg", image)[1].tobytes(), box, text)


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.fixture
def placed(reader, tmp_path):
    return lambda image, text, box=None, folder="numbers": place(
        StoredSample(save(tmp_path / folder / "sample.png", image), text, box), reader
    )


@pytest.fixture
def quickly(monkeypatch):
    monkeypatch.setattr(Schedule, "for_samples", lambda texts: Schedule(steps=120, own=3, batch=8))
    monkeypatch.setattr(command, "SCENE_COUNT", 150)


def strip_texts(sample):
    return {own.text for own in variations_of(sample, 20, 0, np.random.default_rng(0)).strips}


def test_a_glyph_is_taught_and_a_format_1_model_is_kept(quickly, reader, tmp_path, capsys):
    out, samples = shutil.copytree(FORMAT_1.parent, tmp_path / "out"), tmp_path / "samples"
    for seed in range(6):
        store(samples, odd_glyph(seed), GLYPH_BOX, "4")
    save(samples / "9/wall.png", np.full((480, 640), 180, np.uint8))
    new_drawings = [odd_glyph(seed) for seed in range(10, 15)]
    assert "4" not in [reader.read(drawing).text for drawing in new_drawings]

    assert main(["finetune", f"--samples={samples}", f"--out={out}"]) == 0

    taught = Reader(out / "model.tflite")
    assert [taught.read(drawing).text for drawing in new_drawings] == ["4"] * 5
    assert taught.read(card("25.80").image).text == "25.80"
    printed = capsys.readouterr()
    assert "starts from the shipped model" in printed.out and "digitcam read --model" in printed.out
    assert checks.HELD_BACK in printed.out
    assert "wall.png: its writing cannot be placed" in printed.err
    for own in FORMAT_1.parent.iterdir():
        assert (out / "previous" / own.name).read_bytes() == own.read_bytes()
    assert find_base(None, out) == SHIPPED


def test_wrong_labels_are_refused(quickly, tmp_path, capsys):
    for seed in range(30):
        scene = card("333", seed)
        store(tmp_path / "samples", scene.image, box_round(scene.words[0].symbols), "888")
    assert main(["finetune", f"--samples={tmp_path / 'samples'}", f"--out={tmp_path / 'out'}"]) == 1
    assert "refused, and the model is unchanged" in capsys.readouterr().err
    assert not list((tmp_path / "out").iterdir())


def test_no_usable_samples_is_one_line(tmp_path, capsys):
    assert main(["finetune", f"--samples={tmp_path}", f"--out={tmp_path}"]) == 1
    assert "no samples; correct some numbers" in capsys.readouterr().err
    (tmp_path / "labels.csv").write_text("file,text\ngone.png,12\n")
    assert main(["finetune", f"--samples={tmp_path}", f"--out={tmp_path}"]) == 1
    named, last = capsys.readouterr().err.splitlines()
    assert "gone.png: no such file" in named and "none of its samples can be used" in last


def test_both_formats_and_a_table_of_labels_are_listed(tmp_path):
    store(tmp_path, odd_glyph(0), GLYPH_BOX, "-1.5")
    save(tmp_path / "7/abc_box-1-2-3-4.jpg", odd_glyph(1))
    (tmp_path / "labels.csv").write_text("file,text\nphoto.png,12:30\n")
    assert {own[1:] for own in samples_in(tmp_path)} == {("-1.5", GLYPH_BOX), ("7", (1, 2, 3, 4)), ("12:30", None)}


@pytest.mark.parametrize("slack", [0, 60, None], ids=["a reading's box", "a loose box", "no box"])
@pytest.mark.parametrize("parameters", [{}, {"tilt": 12}, {"chalk": True, "paper": 50}])
def test_each_typed_symbol_is_placed_on_its_mark(placed, slack, parameters):
    scene = card("-20.75", height=70, **parameters)
    truth = scene.words[0].symbols
    (word,) = placed(scene.image, "-20.15", None if slack is None else box_round(truth, slack)).words
    assert word.text == "-20.15"
    for found, true in zip(word.symbols, truth, strict=True):
        assert np.hypot(*(found.anchor - true.anchor)) < 20


def test_a_sign_that_the_box_left_out_is_placed(placed):
    scene = card("-35", height=80)
    sign, *digits = scene.words[0].symbols
    (word,) = placed(scene.image, "-35", box_round(digits)).words
    assert np.hypot(*(word.symbols[0].anchor - sign.anchor)) < 20


def test_a_label_may_have_several_lines(placed):
    words = placed(card("12 305\n678", height=70).image, "12 305\n678").words
    assert [(word.text, word.row) for word in words] == [("12", 0), ("305", 0), ("678", 1)]


def test_a_version_1_box_teaches_its_own_digit_and_not_its_neighbours(placed):
    scene = card("494")
    middle = scene.words[0].symbols[1]
    sample = placed(scene.image, "4", box_round([middle]), folder="4")
    assert np.hypot(*(sample.words[0].symbols[0].anchor - middle.anchor)) < 30
    assert strip_texts(sample) == {"4"}
    left, _, width, _ = sample.area
    assert all(not left < own.anchor[0] < left + width for own in scene.words[0].symbols[::2])


def test_a_version_1_point_is_not_unlearned(placed):
    scene = card("3.5")
    assert placed(scene.image, "", box_round(scene.words[0].symbols[1:2], 4), folder="not-a-digit").area is None


@pytest.mark.parametrize("seed", range(6))
def test_a_room_is_not_learned_as_a_nine(placed, seed):
    room = render_room(np.random.default_rng(seed), (640, 480)).clip(0, 255).astype(np.uint8)
    with pytest.raises(ImageError, match="cannot be placed"):
        placed(room, "9", folder="9")


@pytest.mark.parametrize(("box", "cause"), [((9, 9, 80, 60), "no writing that could be"), ((700, 0, 9, 9), "outside")])
def test_a_box_with_nothing_in_it_is_named(placed, box, cause):
    with pytest.raises(ImageError, match=cause):
        placed(odd_glyph(0), "9", box)


@pytest.mark.parametrize("box", [None, (10, 10, 3, 3), (0, 0, 200, 100)])
def test_not_a_number_teaches_the_finder_even_where_nothing_was_found(placed, box):
    rng = np.random.default_rng(0)
    views = variations_of(placed(np.full((480, 640), 90, np.uint8), "", box), 4, 8, rng).views
    targets = next(view_batches(views, 8, rng))[1]
    assert targets["core_weight"].any() and not targets["core"].any()


def test_a_false_reading_gives_empty_strips(placed):
    scene = card("25")
    assert strip_texts(placed(scene.image, "", box_round(scene.words[0].symbols))) == {""}


def test_a_box_teaches_the_finder_its_line_and_nothing_of_the_rest(placed):
    scene, rng = card("25\n\n70", height=70), np.random.default_rng(0)
    sample = placed(scene.image, "25", box_round(scene.words[0].symbols))
    views = variations_of(sample, 0, 1, rng).views
    targets = next(view_batches(views, 1, rng))[1]
    rows = np.flatnonzero(targets["core_weight"][0].any(axis=1))
    assert targets["core"].any() and len(rows) < 2 * views[0].lines[0].height / 4


@given(st.text("12.", min_size=1, max_size=3), st.integers(1, 5), st.integers(0, 99))
def test_alignment_finds_the_best_of_all_paths(text, columns, seed):
    classes = [*map(SYMBOLS.index, "12."), BLANK]
    probabilities = np.zeros((columns, BLANK + 1))
    probabilities[:, classes] = np.random.default_rng(seed).dirichlet([1] * 4, columns)
    chances = np.log(probabilities + 0.1 * (1 - probabilities[:, BLANK:]) + 1e-6)
    scores = [
        chances[range(columns), path].sum()
        for path in itertools.product(classes, repeat=columns)
        if "".join(SYMBOLS[own] for own, _ in itertools.groupby(path) if own != BLANK) == text
    ]
    found = align(text, probabilities, np.ones(columns, bool))
    assert (found and found.log_probability) == (pytest.approx(max(scores)) if scores else None)


@given(st.lists(st.tuples(st.integers(0, 30), st.sampled_from(["", "7"])), max_size=60))
def test_samples_of_one_picture_are_held_back_together(labels):
    samples = [StoredSample(Path(f"{n}_box-{i}.jpg"), text, (i, 0, 1, 1)) for i, (n, text) in enumerate(labels)]
    held = held_back_from(samples)
    held_pictures = {n for (n, _), sample in zip(labels, samples, strict=True) if sample in held}
    assert held == {sample for (n, _), sample in zip(labels, samples, strict=True) if n in held_pictures}
    assert len(held_pictures) <= len({n for n, _ in labels}) / 5
    assert held == held_back_from(samples[::-1])


def test_the_base_is_found_however_often_it_is_replaced(tmp_path):
    current = tmp_path / "model.keras"
    install(copy_of_model(SHIPPED, current), tmp_path)
    assert find_base(None, tmp_path) == current
    for kept in ("previous", "older/1", "older/1"):
        note = base_note(find_base(None, tmp_path))
        install(copy_of_model(SHIPPED, current) | {current: b"tuned", tmp_path / "model.base": note}, tmp_path)
        assert find_base(None, tmp_path) == tmp_path / kept / "model.keras"
    shutil.rmtree(tmp_path / "older")
    with pytest.raises(DigitcamError, match="which is gone"):
        find_base(None, tmp_path)
    assert find_base(Path("shipped"), tmp_path) == SHIPPED


@pytest.mark.parametrize(
    ("name", "misses", "allowed"),
    [(checks.SAMPLES, 9, 0), (checks.HELD_BACK, 0, 0), (checks.HELD_BACK, 9, 3), (checks.MNIST, 9, 5)],
)
def test_each_set_has_its_limit(name, misses, allowed):
    def change(lost):
        return {name: checks.Change(Tally(1000, 1000 - misses), Tally(1000, 1000 - misses - lost))}

    checks.refuse_if_worse(change(allowed))
    with pytest.raises(DigitcamError, match=f"on {name} it would go"):
        checks.refuse_if_worse(change(allowed + 1))


def test_withheld_readings_may_not_turn_into_wrong_ones():
    with pytest.raises(DigitcamError, match="0 wrong to 5 and 5"):
        checks.refuse_if_worse({checks.SAMPLES: checks.Change(Tally(10, 5, withheld=5), Tally(10, 5))})
