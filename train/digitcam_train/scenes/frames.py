"""Whole frames and photos, in the mix that the finder learns from."""

from dataclasses import replace

from digitcam_train.scenes import camera
from digitcam_train.scenes.alphabet import FORMS
from digitcam_train.scenes.corpus import Corpus
from digitcam_train.scenes.hazards import with_hazard
from digitcam_train.scenes.parameters import SceneParameters, in_exercise_book, random_parameters
from digitcam_train.scenes.rooms import Rooms
from digitcam_train.scenes.scene import lit_card, render
from digitcam_train.scenes.texts import digits, random_line, random_number
from digitcam_train.scenes.textures import Rng, Size, log_uniform, sometimes, weighted
from digitcam_train.scenes.truth import Scene

KINDS = {"room": 21, "blank": 3, "card": 31, "cards": 10, "sheet": 12, "close": 12, "crop": 11, "page": 4}
SIZES = {(320, 240): 66, (320, 180): 8, (240, 240): 10, (240, 320): 12, (170, 320): 4}
HAZARD_SHARE = 0.09


def random_frame(rng: Rng, corpus: Corpus, rooms: Rooms, zoom: int = 1) -> Scene:
    """At half of a camera's size, which is nearly the finder's own, unless `zoom` is 2."""
    kind = weighted(rng, KINDS)
    width, height = weighted(rng, SIZES)
    size = (width * zoom, height * zoom)
    if kind in ("room", "cards"):
        return _cards(rng, corpus, rooms, size, int(rng.integers(2, 5)) if kind == "cards" else 0)
    if kind == "crop":
        text, parameters = _crop(rng)
    elif kind == "page":
        text, parameters = _page(rng, size)
    elif kind == "close":
        text, parameters = _close(rng, size)
    else:
        text, parameters = _card(rng, size, is_held=kind == "card" or (kind == "blank" and rng.random() < 0.5))
    if kind in ("card", "sheet") and rng.random() < HAZARD_SHARE:
        text, parameters = with_hazard(text, parameters, rng)
    return render("" if kind == "blank" else text, parameters, rng, corpus, rooms.view)


def _card(rng: Rng, size: Size, is_held: bool) -> tuple[str, SceneParameters]:
    lines = weighted(rng, {1: 76 if is_held else 45, 2: 15, 3: 6, 4: 3})
    length = 1 if rng.random() < (0.45 if lines == 1 else 0.2) else int(rng.integers(2, 12))
    tallest = min(size[1] / (1.8 * lines - 0.3), 1.3 * size[0] / (length + is_held))
    height = log_uniform(rng, min(0.045 * min(size), tallest / 2), tallest) if rng.random() < 0.5 else None
    if is_held and lines == 1 and rng.random() < 0.1:  # So far away that it can only be noticed, and looked at again
        height = min(size) * rng.uniform(0.022, 0.05)
    parameters = _parameters(rng, size, height or tallest * rng.uniform(0.35, 0.95))
    if lines > 1 and length < 4 and rng.random() < 0.5:  # Scattered over the sheet
        parameters = replace(parameters, hand=replace(parameters.hand, indent=6, leading=rng.uniform(1.3, 3)))
    margin = log_uniform(rng, 0.15, 3) if is_held else None
    if length == 1 and rng.random() < 0.16:
        parameters = in_exercise_book(parameters, rng.uniform(0.6, 1.3), rng)
    if lines == length == 1 and rng.random() < 0.17:  # Straight strokes, as furniture has
        hand = replace(parameters.hand, sloppiness=rng.uniform(0, 0.6), mnist_share=0, pen_share=0, typeface=None)
        hand = replace(
            hand,
            slant=rng.normal(0, 0.06),
            forms={"1": 0, "4": int(rng.integers(len(FORMS["4"]))), "7": int(rng.integers(7))},
        )
        blemish = "show-through" if rng.random() < 0.3 else parameters.blemish
        parameters = replace(parameters, margin=margin and margin + rng.uniform(0.4, 2), hand=hand, blemish=blemish)
        return weighted(rng, {"1": 6, "4": 3, "7": 2}), parameters
    if 1 < length < 7 and rng.random() < 0.14:  # Digits far apart, where a bare 1 has only its row to vouch for it
        hand = replace(parameters.hand, gap=rng.uniform(0.5, 1.6), ligatures=0, mnist_share=0, forms={"1": 0})
        rows = (digits(rng, length).replace(digits(rng, 1), "1") for _ in range(lines))
        return "\n".join(rows), replace(parameters, hand=hand, margin=margin)
    return "\n".join(random_line(rng, length) for _ in range(lines)), replace(parameters, margin=margin)


def _close(rng: Rng, size: Size) -> tuple[str, SceneParameters]:
    """A digit or two that take up much of the picture."""
    parameters = _parameters(rng, size, size[1] * rng.uniform(0.3, 1.05))
    if rng.random() < 0.2:
        ruling, pitch = weighted(rng, {"squares": 2, "lines": 1}), log_uniform(rng, 0.04, 0.4)
        parameters = replace(parameters, ruling=ruling, ruling_pitch=pitch, print_width=rng.uniform(0.5, 1.5))
    text = digits(rng, weighted(rng, {1: 8, 2: 1, 3: 1}))
    return text, replace(parameters, printing="", tilt=rng.normal(0, 6), wander=rng.uniform(0.3, 1))


def _crop(rng: Rng) -> tuple[str, SceneParameters]:
    """One field cut from a form or a scan."""
    parameters = random_parameters(rng, log_uniform(rng, 8.5, 42), sometimes(rng, 0.6, rng.uniform(0.02, 0.08)))
    left, top, right, bottom = (log_uniform(rng, 0.05, most) for most in (2, 1.4, 3.5, 1.8))
    printing = weighted(rng, {"": 3, "cell": 4, "underline": 3, "boxes": 1})
    parameters = replace(parameters, padding=(left, top, right, bottom), tilt=rng.normal(0, 2.5), printing=printing)
    return random_number(rng, int(log_uniform(rng, 1.5, 10))), parameters


def _page(rng: Rng, size: Size) -> tuple[str, SceneParameters]:
    """Many small numbers, down to a size that the reader can only notice, and must then look closer at."""
    parameters = _parameters(rng, size, min(size) * log_uniform(rng, 0.015, 0.06))
    hand = replace(parameters.hand, space=log_uniform(rng, 1, 4), leading=rng.uniform(1.5, 3.5))
    columns, length = int(rng.integers(1, 6)), int(rng.integers(1, 7))
    if rng.random() < 0.3:  # A few digits, far apart
        hand = replace(hand, space=rng.uniform(2, 8), leading=rng.uniform(2, 7), indent=rng.uniform(0, 4))
        columns, length = int(rng.integers(1, 3)), int(rng.integers(1, 3))
    rows = [[random_number(rng, length) for _ in range(columns)] for _ in range(rng.integers(2, 9))]
    margin = None if rng.random() < 0.6 else rng.uniform(1, 8)
    return "\n".join(map(" ".join, rows)), replace(parameters, hand=hand, margin=margin, tilt=rng.normal(0, 4))


def _cards(rng: Rng, corpus: Corpus, rooms: Rooms, size: Size, count: int) -> Scene:
    """Small cards side by side, or none."""
    light, words = rooms.view(rng, size), []
    level = sometimes(rng, 0.5, rng.uniform(0.1, 0.9))
    for index in range(count):
        width, height = size[0] // count, int(size[1] * rng.uniform(0.25, 0.6))
        left, top = index * width, int((size[1] - height) * level if level else rng.integers(size[1] - height))
        parameters = _parameters(rng, (width, height), width * log_uniform(rng, 0.09, 0.45))
        parameters = replace(parameters, margin=rng.uniform(0.2, 0.9), wander=0.3, shadow=0, motion=0)
        parameters = replace(parameters, tilt=rng.normal(0, 4), decoy=rng.random() < 0.15)
        window = light[top : top + height, left : left + width]
        card = lit_card(random_number(rng, int(rng.integers(1, 4))), parameters, rng, corpus, lambda *_, w=window: w)
        window[:] = card.image
        words += [word.shifted(left, top) for word in card.words]
    parameters = random_parameters(rng, 30)
    parameters = replace(parameters, motion=0, exposure=1, noise=parameters.noise / 2) if count else parameters
    return Scene(camera.photograph(light, parameters, rng), words)


def _parameters(rng: Rng, size: Size, height: float) -> SceneParameters:
    return replace(random_parameters(rng, height, sometimes(rng, 0.12, rng.uniform(0, 0.04))), size=size)
