import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from digitcam.vision.decode import Symbol, best_path, symbols_in
from digitcam.vision.layout import Placed, believed, in_rows
from digitcam.vision.lines import Line
from digitcam.vision.numbers import is_prose, numbers_in
from digitcam.vision.pyramid import Pyramid
from digitcam.vision.symbols import BLANK, SYMBOLS
from digitcam.vision.voting import vote

IMAGE = Pyramid(np.full((480, 640), 200, np.uint8))


def columns(*each):
    """Each column is the probabilities of its symbols. The rest is the blank's."""
    probabilities = np.full((len(each), BLANK + 1), 1e-7, np.float32)
    for row, column in zip(probabilities, each, strict=True):
        for symbol, probability in column.items():
            row[SYMBOLS.index(symbol)] = probability
        row[BLANK] += max(1 - sum(column.values()), 0)
    return np.log(probabilities), np.tile(np.float32([0, 0, 0, 0, -20]), (len(each), 1))


def symbols(text):
    """Sure ones, 15 pixels apart."""
    starts = [before == " " for before, symbol in zip(" " + text, text, strict=False) if symbol != " "]
    marks = enumerate(zip(text.replace(" ", ""), starts, strict=True))
    return [Symbol(symbol, 1, 1, start, (18 + 15 * n, 10, 30 + 15 * n, 30)) for n, (symbol, start) in marks]


@given(st.lists(st.sampled_from(["", "1", "7", "."]), min_size=1, max_size=12))
def test_sure_columns_decode_as_ctc_says(path):
    logits, layout = columns(*({symbol: 1} if symbol else {} for symbol in path))
    expected = "".join(symbol for before, symbol in zip(["", *path], path, strict=False) if symbol != before)
    assert "".join(own.symbol for own in symbols_in(logits, layout)) == best_path(logits) == expected


def test_a_symbols_box_is_placed_by_its_column():
    (seven,) = symbols_in(*columns({}, {}, {"7": 0.9}, {}))
    assert (seven.box, seven.probability) == ((4, 10, 16, 30), pytest.approx(0.9, abs=1e-4))


@pytest.mark.parametrize(
    ("middle", "text", "confidence"),
    [
        ([{}], "45", 1),
        ([{".": 0.1}], "45", 0.9),
        ([{".": 0.4}], "4?5", 0.4),
        ([{".": 0.6}, {".": 0.6}], "4.5", 0.84),
        ([{".": 0.55, ",": 0.45}], "4.5", 1),
        ([{".": 1}, {",": 0.9}], "4.5", 1),
        ([{"1": 0.6, "/": 0.4}], "4?5", 0.6),
        ([{"1": 1}, {"1": 0.1}, {"1": 1}], "4115", 1),
    ],
)
def test_doubt_becomes_a_question_mark_or_lowers_the_confidence(middle, text, confidence):
    (number,) = numbers_in(symbols_in(*columns({"4": 1}, {}, *middle, {}, {"5": 1})))
    assert (number.text, number.confidence) == (text, pytest.approx(confidence, abs=1e-3))


@pytest.mark.parametrize(("space", "numbers"), [(0.2, ["62"]), (0.45, ["6?2"]), (0.55, ["6?2"]), (0.8, ["6", "2"])])
def test_a_gap_that_may_or_may_not_be_a_space_is_a_question_mark(space, numbers):
    first, last = symbols("62")
    assert [number.text for number in numbers_in([first, last._replace(start=space)])] == numbers


@pytest.mark.parametrize(("wider", "numbers"), [(0, ["862"]), (14, ["86?2"]), (24, ["86", "2"])])
def test_the_other_gaps_of_its_line_settle_a_doubtful_space(wider, numbers):
    *first, last = symbols("862")
    last = last._replace(start=0.5, box=tuple(np.add(last.box, (wider, 0, wider, 0))))
    assert [number.text for number in numbers_in([*first, last])] == numbers


@pytest.mark.parametrize(
    ("line", "numbers"),
    [
        ("", []),
        ("-", []),
        ("-3.5 .5", ["-3.5", ".5"]),
        ("25.-", ["25"]),
        ("25./", ["25"]),
        ("25/", ["25?"]),
        ("=12=", ["12"]),
        ("1+2=3", ["1+2", "3"]),
        ("aaaa: 12", ["12"]),
        ("a4", []),
        ("12a", ["12?"]),
        ("0~~", []),
        ("123~567", ["123?567"]),
    ],
)
def test_what_counts_as_a_number(line, numbers):
    assert [number.text for number in numbers_in(symbols(line))] == numbers


@pytest.mark.parametrize(
    ("lines", "expected"),
    [([], False), (["aaaa 12"], False), (["aaaa aaa 12"] * 20, True), (["aaaa 12345"] * 20, False)],
)
def test_prose_is_many_letters_and_fewer_digits(lines, expected):
    assert is_prose(map(symbols, lines)) == expected


def placed(text, x, y, angle=0, score=1, confidence=1):
    line = Line(x, y, 30 * len(text), 40, angle, score=score)
    return Placed.of(numbers_in(symbols(text))[0]._replace(confidence=confidence), line, IMAGE)


@pytest.mark.parametrize(
    ("numbers", "kept"),
    [
        ([placed("1", 100, 100, score=0.55, confidence=0.9)], []),
        ([placed("1", 100, 100, score=0.99, confidence=0.9)], ["1"]),
        ([placed("4", 100, 100, score=0.55, confidence=0.99)], ["4"]),
        ([placed("12", 100, 100, score=0.55, confidence=0.9)], ["12"]),
        ([placed("?", 100, 100)], []),
        ([placed("?", 100, 100), placed("12", 300, 100)], ["?", "12"]),
        ([placed("?", 5, 100), placed("12", 300, 100)], ["12"]),
    ],
    ids=[
        *("a handle", "a plain 1", "a 4 that the finder doubts", "a number"),
        *("a scribble", "a scribble among numbers", "a scrap at the edge"),
    ],
)
def test_what_is_believed(numbers, kept):
    assert [own.number.text for own in believed(numbers, [], IMAGE)] == kept


def test_a_number_in_near_darkness_is_not_believed():
    assert believed([placed("202", 100, 100)], [], Pyramid(np.full((480, 640), 12, np.uint8))) == []


def test_a_digit_beside_turned_writing_is_not_believed():
    numbers = [placed("00", 100, 160), placed("12", 400, 160)]
    assert [own.number.text for own in believed(numbers, [Line(100, 100, 50, 40)], IMAGE)] == ["12"]


@pytest.mark.parametrize("angle", [0, 0.3, -0.3])
def test_a_tilted_table_is_read_row_by_row(angle):
    page = Line(320, 240, 0, 0, angle)
    cells = [
        placed(f"{row}{column}0", *page.point(200 * column - 200, 70 * row - 70), angle)
        for column in (2, 0, 1)
        for row in (1, 0)
    ]
    assert [[own.number.text for own in row] for row in in_rows(cells)] == [
        ["000", "010", "020"],
        ["100", "110", "120"],
    ]


@pytest.mark.parametrize(("start", "numbers"), [(0.8, ["1.048"]), (0.99, ["1", ".048"])])
def test_only_a_sure_space_cuts_a_number_at_its_point(start, numbers):
    one, point, *rest = symbols("1.048")
    assert [number.text for number in numbers_in([one, point._replace(start=start), *rest])] == numbers


def test_a_doubtful_space_lowers_the_confidence_on_both_sides():
    one, two = symbols("1 2")
    assert [number.confidence for number in numbers_in([one, two._replace(start=0.7)])] == [0.7, 0.7]


@pytest.mark.parametrize(
    ("first", "second", "text"),
    [("4.5", "4.5", "4.5"), ("4.5", "4,5", "4.5"), ("415", "475", "4?5"), ("45", "45.", "45")],
)
def test_two_cuts_that_disagree_leave_a_question_mark(first, second, text):
    assert [number.text for number in numbers_in(vote([symbols(first), symbols(second)]))] == [text]


def test_a_point_that_only_one_cut_saw_is_not_dropped():
    four, point, five = symbols("4.5")
    point = point._replace(probability=0.95, presence=0.95)
    assert [number.text for number in numbers_in(vote([[four, five], [four, point, five]]))] == ["4?5"]
