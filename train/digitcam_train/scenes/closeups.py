"""Small pictures of one line, in the mix that the recogniser learns from. They cost a fraction of a frame."""

from dataclasses import replace

import cv2
import numpy as np

from digitcam.vision.lines import Line
from digitcam_train.scenes.corpus import Corpus
from digitcam_train.scenes.hands import BARE_ONES
from digitcam_train.scenes.hazards import with_hazard
from digitcam_train.scenes.parameters import SceneParameters, in_exercise_book, random_parameters
from digitcam_train.scenes.pose import corners
from digitcam_train.scenes.rooms import Rooms
from digitcam_train.scenes.scene import render
from digitcam_train.scenes.texts import random_line, random_number, round_number, short_numbers
from digitcam_train.scenes.textures import Rng, log_uniform, sometimes, weighted
from digitcam_train.scenes.truth import Scene, TrueSymbol, TrueWord

LENGTHS = {1: 24, 2: 6, 3: 17, 4: 17, 5: 12, 6: 9, 7: 6, 8: 6, 10: 2, 12: 1}
HAZARD_SHARE = 0.095
PLAIN_SHARE = 0.3
"""On clean paper, so that only the hand is hard."""
MNIST_DIGIT = 20


def random_closeup(rng: Rng, corpus: Corpus, rooms: Rooms) -> Scene:
    """Its words in row 0 are the ones to read; others only show at the strip's edge."""
    length = weighted(rng, LENGTHS)
    is_small = rng.random() < 0.34 and length > 1
    parameters = _framed(_parameters(rng, is_small), rng, is_small)
    # Small and blurred, a word is much like a number, and the number is the better guess.
    text = random_number(rng, length) if is_small and rng.random() < 0.5 else random_line(rng, length)
    if length == 1 and rng.random() < 0.18:
        text, parameters = "1", _for_a_lone_one(parameters, rng)
    elif length == 1 and rng.random() < 0.08:
        parameters = in_exercise_book(parameters, parameters.height * rng.uniform(0.015, 0.04), rng)
    elif length > 1 and rng.random() < (0.35 if parameters.margin else 0.17):
        text, parameters = _with_a_bare_one(text, parameters, rng)
    elif length > 3 and rng.random() < (0.3 if is_small else 0.09):
        text, parameters = round_number(rng, length), _written_fast(parameters, rng)
    elif length > 2 and rng.random() < 0.1:
        text = short_numbers(rng)
    if parameters.printing in ("boxes", "comb"):
        text = text.replace("/", "").replace(":", "")  # A form has these printed already.
        hand = replace(parameters.hand, gap=rng.uniform(0.3, 0.9), sign_gap=0.35, kerning=0, ligatures=0)
        parameters = replace(parameters, hand=replace(hand, slant=rng.normal(0.03, 0.08), tucks=False))
    if rng.random() < HAZARD_SHARE:
        text, parameters = with_hazard(text, parameters, rng)
    elif rng.random() < 0.06:
        text += "\n" + random_line(rng, length)
    return render(text, parameters, rng, corpus, rooms.view)


def _parameters(rng: Rng, is_small: bool) -> SceneParameters:
    if is_small:  # Far away, or a small cell of a form
        parameters = random_parameters(rng, rng.uniform(9.5, 22), rng.uniform(0.035, 0.078))
        parameters = replace(parameters, patchiness=parameters.patchiness + rng.uniform(0, 0.1))
    elif rng.random() < 0.45:  # Only writing this large gives a strip as sharp as a camera's can be.
        parameters = random_parameters(rng, rng.uniform(40, 56))
    else:
        parameters = random_parameters(rng, rng.uniform(18, 40), sometimes(rng, 0.3, rng.uniform(0.01, 0.06)))
    if rng.random() < PLAIN_SHARE:
        printing = "cell" if is_small and rng.random() < 0.3 else ""
        return replace(parameters, ruling="", printing=printing, blemish="", grain=0, shadow=0)
    return parameters


def _framed(parameters: SceneParameters, rng: Rng, is_small: bool) -> SceneParameters:
    """A tight crop, which may shave the digits; a card with the room around it; or open paper."""
    parameters = replace(parameters, padding=(2.2, 0.6, 2.2, 0.6), tilt=rng.normal(0, 2))
    if rng.random() < 0.27:
        left, top, right, bottom = (log_uniform(rng, 0.08, 1.2) - shaved for shaved in (0.08, 0.14) * 2)
        return replace(parameters, padding=(left, top, right, bottom))
    if not is_small and rng.random() < 0.4:
        return replace(parameters, margin=log_uniform(rng, 0.22, 1.1), decoy=rng.random() < 0.3)
    return parameters


def _for_a_lone_one(parameters: SceneParameters, rng: Rng) -> SceneParameters:
    """The finder's false lines are full of bars, which these must outweigh."""
    forms = {"1": weighted(rng, {0: 2, 2: 2, 11: 1, 13: 1})}
    hand = replace(parameters.hand, mnist_share=0, pen_share=0, forms=forms, slant=rng.normal(0.02, 0.08))
    return replace(
        parameters, hand=hand, printing="", blemish=weighted(rng, {parameters.blemish: 2, "show-through": 1})
    )


def _written_fast(parameters: SceneParameters, rng: Rng) -> SceneParameters:
    """With small, joined zeros, on a printed form."""
    hand = replace(
        parameters.hand,
        typeface=None,
        sloppiness=rng.uniform(0.7, 1.3),
        gap=rng.uniform(-0.03, 0.2),
        tucks=rng.random() < 0.5,
        unevenness=rng.uniform(0.05, 0.12),
        zero_size=rng.uniform(0.5, 0.95),
        seat=rng.uniform(0.1, 1),
        ligatures=sometimes(rng, 0.7, rng.uniform(0.4, 1)),
    )
    printing, blemish = weighted(rng, {"": 3, "underline": 2, "cell": 1}), weighted(rng, {"": 2, "pattern": 1})
    return replace(parameters, hand=hand, ruling="", printing=printing, blemish=blemish)


def _with_a_bare_one(text: str, parameters: SceneParameters, rng: Rng) -> tuple[str, SceneParameters]:
    """Without these, decoys and the walls of cells teach that a stroke apart from the rest, or by an edge, is no 1."""
    places = [index for index, symbol in enumerate(text) if symbol.isdigit()]
    if places:
        index = rng.choice([places[0], places[-1], rng.choice(places)])
        text = text[:index] + "1" + text[index + 1 :]
    hand = replace(parameters.hand, mnist_share=0, forms={"1": BARE_ONES[rng.integers(len(BARE_ONES))]})
    if len(text) < 6 and rng.random() < 0.6:
        hand = replace(hand, gap=rng.uniform(0.35, 1.4), slant=rng.normal(0, 0.13), ligatures=0)
    parameters = replace(parameters, hand=replace(hand, pen_share=0), printing="")
    if rng.random() < 0.4:  # A crease or a shadow steps the paper's level, as a card's edge does.
        return text, replace(parameters, shadow=rng.uniform(0.1, 0.4), blemish=weighted(rng, {"": 1, "folds": 1}))
    return text, parameters


def mnist_closeup(rng: Rng, corpus: Corpus) -> Scene:
    """MNIST digits in a row, with their own pixels. Well apart, each looks much as it does alone."""
    rows = rng.integers(len(corpus.labels), size=weighted(rng, {1: 4, 4: 2, 8: 4}))
    ink, symbols, x = np.zeros((48, 64 + 40 * len(rows)), np.uint8), [], 32
    gap = rng.uniform(0, 12)
    for row in rows:
        left, top, width, height = cv2.boundingRect(corpus.images[row])
        window = ink[10:38, x : x + width]
        np.maximum(window, corpus.images[row][:, left : left + width], out=window)
        outline = corners(np.array([(x, 10.0 + top), (x + width, 10 + top + height)]))
        symbols.append(TrueSymbol(str(corpus.labels[row]), outline, np.array([x + width / 2, 24.5])))
        end, x = x + width, x + max(round(width + gap + rng.normal()), 8)
    line = Line((32 + end) / 2, 24.5, end - 32, MNIST_DIGIT)
    return Scene(cv2.bitwise_not(ink), [TrueWord(symbols, line)])
