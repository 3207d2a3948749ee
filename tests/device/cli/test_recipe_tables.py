"""The third recipe of docs/recipes.md."""

import csv

import cv2
import numpy as np

from digitcam_train.scenes import Hand, SceneParameters, render_card
from tests.device.command import digitcam

ROWS, COLUMNS = 5, 4
KNOWN_TO_FAIL = "67", "6.7"
"""Two cells of the 510, in which the shipped model sees a point."""
CELL = SceneParameters(size=(180, 90), hand=Hand(0.3), height=45, stroke=3, paper=225, margin=None, shading=0, noise=0)


def photo_of(scores, rng):
    """A ruled sheet of rendered handwriting, and photographed askew."""
    sheet = np.full((720, 1080), 225, np.uint8)
    sheet[60:661:120, 60:1021] = sheet[60:661, 60:1021:240] = 150
    for (row, column), score in scores.items():
        x, y = 90 + 240 * column, 75 + 120 * row
        sheet[y : y + 90, x : x + 180] = render_card(score, int(rng.integers(2**31)), CELL)
    tilt = cv2.getRotationMatrix2D((540, 360), rng.uniform(-2, 2), rng.uniform(0.9, 1))
    photo = cv2.warpAffine(sheet, tilt, (1080, 720), borderValue=225)
    return (photo * np.linspace(0.8, 1, 1080) + rng.normal(0, 2, photo.shape)).astype(np.uint8)


def rows_of(result):
    assert (result.returncode, result.stderr) == (0, "")
    return list(csv.DictReader(result.stdout.splitlines()))


def test_thirty_photos_of_a_score_table_become_one_spreadsheet(tmp_path):
    rng, expected = np.random.default_rng(0), {}
    for sheet in range(30):
        scores = {cell: str(rng.integers(20, 100)) for cell in np.ndindex(ROWS, COLUMNS)}
        for row in rng.choice(ROWS, 3, replace=False):
            del scores[row, rng.integers(COLUMNS)]
        cv2.imwrite(str(tmp_path / f"{sheet}.jpg"), photo_of(scores, rng))
        expected |= {(f"{sheet}.jpg", *cell): score for cell, score in scores.items()}
    rows = rows_of(digitcam("read", "--csv", ".", cwd=tmp_path))
    assert list(rows[0]) == ["source", "line", "column", "text", "value", "confidence"]
    read = {(row["source"], int(row["line"]), int(row["column"])): row["value"] for row in rows}
    assert list(read) == list(expected)
    # A cell that cannot be read keeps its place and has no value.
    missed = [(expected[cell], value) for cell, value in read.items() if value != expected[cell]]
    assert [pair for pair in missed if pair[1]] in ([], [KNOWN_TO_FAIL], [KNOWN_TO_FAIL] * 2)
    assert len(missed) < 0.02 * len(expected)


def test_three_whiteboards_in_one_frame_give_three_answers(tmp_path):
    answers = ["42", "56", "48"]
    cv2.imwrite(str(tmp_path / "class.jpg"), np.hstack([render_card(text, seed) for seed, text in enumerate(answers)]))
    rows = rows_of(digitcam("read", "--csv", tmp_path / "class.jpg"))
    assert [row["value"] for row in sorted(rows, key=lambda row: row["column"])] == answers
