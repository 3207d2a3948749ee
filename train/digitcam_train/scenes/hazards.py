"""Ways in which a card can be shown that must not give a wrong number."""

from dataclasses import replace

from digitcam_train.scenes.parameters import SceneParameters
from digitcam_train.scenes.texts import digits
from digitcam_train.scenes.textures import Rng, weighted
from digitcam_train.scenes.truth import SMEARED

HAZARDS = {"upside down": 22, "mirrored": 18, "sideways": 16, "covered": 18, "smeared": 10, "cut": 32}
# Turned over, the other digits are still digits.
_TELLING = {"upside down": "347", "mirrored": "34679", "sideways": "234579"}


def with_hazard(text: str, parameters: SceneParameters, rng: Rng) -> tuple[str, SceneParameters]:
    hazard = weighted(rng, HAZARDS)
    if hazard in _TELLING:
        text = digits(rng, weighted(rng, {1: 1, 2: 3, 3: 6, 4: 4, 5: 1}))
        index, telling = int(rng.integers(len(text))), _TELLING[hazard] if len(text) > 1 else "34"
        if hazard == "sideways":  # Each digit is read by itself, and a 0 on its side is just a wide 0.
            text = text.replace("0", "3")
        text = text[:index] + telling[rng.integers(len(telling))] + text[index + 1 :]
        hand = replace(
            parameters.hand, sloppiness=0.6 * parameters.hand.sloppiness, gap=min(abs(parameters.hand.gap), 0.6)
        )
        if hazard == "mirrored":  # Or else leaning back would be taken as the sign of a mirror.
            hand = replace(hand, slant=hand.slant * weighted(rng, {1: 1, -1: 2}))
        return text, replace(parameters, hand=hand, turn=hazard, tilt=rng.normal(0, 5))
    if hazard == "covered":
        symbols = "".join(text.split())
        places = [index for index, symbol in enumerate(symbols) if symbol.isdigit()]
        return text, replace(parameters, covered=places[rng.integers(len(places))] if len(places) > 1 else None)
    if hazard == "smeared":
        motion = parameters.height * rng.uniform(SMEARED + 0.02, 1)
        return text, replace(parameters, motion=motion, noise=parameters.noise / 3)
    if not parameters.padding:
        return text, replace(parameters, wander=2)
    padding = list(parameters.padding)
    padding[weighted(rng, {0: 3, 1: 1, 2: 3, 3: 2})] = -rng.uniform(0.2, 0.6)
    return text, replace(parameters, padding=(padding[0], padding[1], padding[2], padding[3]))
