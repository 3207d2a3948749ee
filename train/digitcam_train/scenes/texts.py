"""What people write: counts, measurements, amounts, times, dates, codes, and some words."""

import string

from digitcam_train.scenes.alphabet import FLOURISH, LOOKALIKES, OTHER_SIGNS
from digitcam_train.scenes.textures import Rng, weighted

# Roughly as often as in English.
LETTERS = "eeeeetttaaaooiiinnnssshhrrddlllcumwfggyppbbvkjxqz"
DIGITS = "011123456789234569"
LONE_MARKS = "".join(c for c in string.ascii_letters + OTHER_SIGNS + "++--??????" if c not in LOOKALIKES)
FORMATS = {
    **{"count": 16, "decimal": 31, "amount": 11, "time": 10, "date": 16, "ratio": 6.5, "code": 8},
    **{"ones": 3, "repeated": 2, "struck out": 3.5, "sum": 2, "with a unit": 2},
}


def random_line(rng: Rng, length: int) -> str:
    """Numbers, words or both, in about so many characters."""
    word_share = weighted(rng, {0.0: 90, 0.4: 3, 1.0: 7})
    if length == 1:
        return _one_of(rng, LONE_MARKS) if word_share == 0.4 else digits(rng, 1)
    words: list[str] = []
    while (room := length - sum(len(word) + 1 for word in words)) > 0:
        size = room if rng.random() < 0.72 else int(rng.integers(1, room + 1))
        words.append(_word(rng, size) if rng.random() < word_share else random_number(rng, size))
    return " ".join(words)


def random_number(rng: Rng, length: int) -> str:
    """Of about so many characters."""
    kind = weighted(rng, FORMATS) if length > 2 else weighted(rng, {"count": 16, "decimal": length - 1})
    cut = int(rng.integers(1, max(length - 1, 2)))
    before, after = digits(rng, cut), digits(rng, length - cut - 1)
    match kind:
        case "decimal":
            before = "" if rng.random() < 0.06 or length == 2 else "0" if rng.random() < 0.08 else before
            after = after[0] + "0" * (len(after) - 1) if rng.random() < 0.25 else after
            return _sign(rng, 0.17) + before + _one_of(rng, "....,,," if before else ".") + after
        case "amount":
            return _amount(rng, length)
        case "time":
            hours = f"{rng.integers(24):0{rng.integers(1, 3)}}"
            return ":".join([hours, *(f"{rng.integers(60):02}" for _ in range(1 + (length > 6)))])
        case "date":
            return _date(rng, length)
        case "ratio":
            return before + _one_of(rng, "////:") + after
        case "code":
            groups = [before, after] if length < 7 or rng.random() < 0.3 else [digits(rng, 3), digits(rng, 4)]
            return "-".join(groups if length < 10 else [digits(rng, 3), *groups])
        case "ones":  # A 1 between other digits is what a slash must be told from.
            return before + "1" + after
        case "repeated":
            return digits(rng, 1) * length
        case "struck out":
            return (before + "?" + after)[int(rng.random() < 0.2) : -1 if rng.random() < 0.2 else None]
        case "sum":
            return before + _one_of(rng, "++x=") + after
        case "with a unit":
            whole = digits(rng, length - 1)
            return whole + _one_of(rng, "%€°mkh") if rng.random() < 0.6 else _one_of(rng, "$#€AENRT") + whole
    return _sign(rng, 0.07) + digits(rng, length)


def digits(rng: Rng, count: int) -> str:
    return "".join(DIGITS[index] if index < len(DIGITS) else "0" for index in rng.integers(20, size=max(count, 1)))


def short_numbers(rng: Rng) -> str:
    """Side by side. One has two digits or more, whose gaps show what is a space in this hand."""
    counts = [rng.integers(2, 5), *rng.choice([1, 1, 2], weighted(rng, {1: 4, 2: 1}))]
    return " ".join(digits(rng, count) for count in rng.permutation(counts))


def _date(rng: Rng, length: int) -> str:
    width = 1 if length < 5 else weighted(rng, {1: 2, 2: 1})
    parts = [f"{rng.integers(1, limit):0{width}}" for limit in (13, 32 if length > 3 else 10)][:: rng.choice([1, -1])]
    if length > 5:
        year = str(rng.integers(1950, 2050))
        parts = [year, *parts] if length > 8 and rng.random() < 0.3 else [*parts, year[0 if length > 8 else 2 :]]
    return _one_of(rng, "///////--.").join(parts)


def round_number(rng: Rng, length: int) -> str:
    """Mostly ending in zeros: an amount, or a weight such as 6,500."""
    if length > 5 or rng.random() < 0.4:
        return _amount(rng, length)
    return digits(rng, length - 3) + _one_of(rng, ".,") + digits(rng, 1) + "0" * int(rng.integers(3))


def _amount(rng: Rng, length: int) -> str:
    count = max(length - 1, 3)
    figures = digits(rng, int(rng.integers(1, count + 1))).lstrip("0") or "1"
    grouped = f"{int(figures.ljust(count, '0')):,}".replace(",", weighted(rng, {".": 6, ",": 2.5, "": 2.5}))
    return grouped + weighted(rng, {"": 5, ".": 2, "." + FLOURISH: 3, "=": 1.5, "-": 1, ",-": 0.5, ".=": 0.5})


def _word(rng: Rng, length: int) -> str:
    word = "".join(_one_of(rng, LETTERS) for _ in range(max(length, 2)))
    word = weighted(rng, {word: 6, word.capitalize(): 3, word.upper(): 2})
    return word if len(set(word) - set(LOOKALIKES)) > (length > 3) else word + "an"


def _sign(rng: Rng, chance: float) -> str:
    return _one_of(rng, "------+") if rng.random() < chance else ""


def _one_of(rng: Rng, characters: str) -> str:
    return characters[rng.integers(len(characters))]
