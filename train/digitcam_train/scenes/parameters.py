"""Everything about a scene but its text: pen, paper, pose, light and camera."""

import math
from dataclasses import dataclass, field, replace

from digitcam_train.scenes.hands import Hand
from digitcam_train.scenes.textures import Rng, Size, log_uniform, sometimes, weighted

PRINTING = {"": 76, "boxes": 5, "comb": 1.5, "cell": 10, "underline": 5, "table": 4, "border": 4, "circle": 0.7}


@dataclass(frozen=True)
class SceneParameters:
    """The defaults are an easy card. Lengths are in pixels, shares from 0 to 1."""

    size: Size = (640, 480)
    padding: tuple[float, float, float, float] | None = None
    """In place of `size`: the digit heights of frame left of, above, right of and below the text."""
    hand: Hand = field(default_factory=Hand)
    height: float = 130
    """Of a digit; less if the text would not fit."""
    stroke: float = 5
    ink: float = 0.8
    """The share of the light that the ink takes."""
    patchiness: float = 0.08
    lightness: float = 0
    """How much less the pen presses when it is not moving down."""
    grain: float = 0
    """Of pencil and chalk, which skip over the surface."""
    passes: int = 1
    """How many times the pen goes over each stroke."""
    chalk: bool = False
    paper: float = 205
    ruling: str = ""
    """Empty, `lines` or `squares`."""
    ruling_pitch: float = 0.5
    """In digit heights."""
    printing: str = ""
    """What a form has around the writing: a key of PRINTING."""
    print_ink: float = 0.25
    print_width: float = 1.5
    """Of the ruling and the printing."""
    blemish: str = ""
    """Empty, `smudges`, `specks`, `folds`, `pattern` or `show-through`."""
    blemish_ink: float = 0.1
    margin: float | None = 0.6
    """Card around the text, in digit heights; None where the paper fills the frame."""
    decoy: bool = False
    """Whether something like a stroke stands just beyond the card, level with the writing."""
    tilt: float = 0
    """Degrees clockwise."""
    turn: str = ""
    """Empty, `upside down`, `mirrored` or `sideways`."""
    perspective: float = 0.02
    wander: float = 0.3
    """How far from the middle the text may be; past 1 the frame cuts it."""
    covered: int | None = None
    """Which symbol a finger lies on."""
    shading: float = 0.05
    shadow: float = 0
    exposure: float = 1
    blur: float = 0.7
    motion: float = 0
    noise: float = 2
    jpeg_quality: int | None = None

    @property
    def spread(self) -> float:
        """All the blur between the pen and a strip, as a Gaussian's deviation."""
        return math.hypot(self.blur, 0.35, self.height / 55, self.motion / 4)


def random_parameters(rng: Rng, height: float, softness: float = 0) -> SceneParameters:
    """For digits so many pixels high, blurred by so many digit heights more than any lens does."""
    stroke = height * log_uniform(rng, *weighted(rng, {(0.035, 0.13): 72, (0.008, 0.035): 17, (0.12, 0.21): 11}))
    stroke = min(max(stroke, rng.uniform(0.25, 0.6)), height * (0.21 - 1.6 * softness))
    ink = rng.uniform(0.45, 0.95) if rng.random() < 0.7 else rng.uniform(0.15, 0.5)
    chalk, exposure = rng.random() < 0.045, 1 - sometimes(rng, 0.2, rng.uniform(0.3, 0.75))
    blur = max(rng.uniform(0.25, 0.65), softness * height)
    # What is left of a thin stroke's ink once it is blurred. Nothing else on the paper may drown that.
    seen = min(stroke / (0.6 + 2 * blur), 1)
    ink = max(ink, min(0.1 / seen / exposure, 0.95))
    print_width = max(min(height * log_uniform(rng, 0.012, 0.07), 3.5), 0.4)
    printing = weighted(rng, PRINTING)
    print_ink = ink * min(log_uniform(rng, 0.3 if printing else 0.1, 1.2), 1.2 * stroke / print_width)
    is_soft = blur > 0.05 * height
    ruling = weighted(rng, {"": 95 + 400 * (bool(printing) or is_soft), "lines": 15, "squares": 11})
    # Each of these leaves writing legible, but several at once do not, and nothing is learned from guessing.
    is_hard = is_soft or bool(ruling or printing)
    hand = Hand.random(rng)
    if is_soft or stroke > 0.12 * height:
        hand = replace(hand, gap=max(hand.gap, -0.03), width=max(hand.width, 0.8), sloppiness=0.9 * hand.sloppiness)
    if ruling or printing in ("boxes", "comb"):
        hand = replace(hand, sloppiness=min(hand.sloppiness, 0.9), gap=abs(hand.gap))
    return SceneParameters(
        hand=hand,
        height=height,
        stroke=stroke,
        ink=ink,
        patchiness=rng.uniform(0, 0.14) + sometimes(rng, 0.25, rng.uniform(0, 0.2)),
        lightness=sometimes(rng, 0.35, rng.uniform(0.1, 0.5)),
        grain=sometimes(rng, 0.6 if chalk else 0.15, rng.uniform(0.1, 0.45)),
        passes=int(rng.integers(2, 9)) if stroke > 1.5 and height > 24 and rng.random() < 0.13 else 1,
        chalk=chalk,
        paper=rng.uniform(25, 100) if chalk else rng.uniform(110, 262),
        ruling=ruling,
        ruling_pitch=max(log_uniform(rng, 0.1 if height > 34 else 0.25, 2), 5 * print_width / height),
        printing=printing,
        print_ink=min(print_ink * (0.6 if ruling == "squares" or is_soft else 0.9), 0.95),
        print_width=print_width,
        blemish=weighted(rng, {"": 60, "smudges": 8, "specks": 3, "folds": 6, "pattern": 10, "show-through": 9}),
        blemish_ink=ink * seen * rng.uniform(0.05, 0.2 if is_hard else 0.28),
        margin=None,
        decoy=rng.random() < 0.2,
        tilt=rng.uniform(-38, 38) if rng.random() < 0.15 else rng.normal(0, 5),
        perspective=rng.uniform(0, 0.08),
        wander=1,
        shading=sometimes(rng, 0.85, rng.uniform(0, 0.22)),
        shadow=sometimes(rng, 0.06 if is_hard else 0.15, rng.uniform(0.15, 0.55)),
        exposure=exposure,
        blur=blur,
        motion=sometimes(rng, 0.06 * (not is_hard), rng.uniform(0, 0.14) * height),
        noise=min(log_uniform(rng, 0.2, 4.5), (6 if is_hard else 9) * ink * seen * exposure),
        jpeg_quality=int(rng.integers(45, 95)) if ink * seen * exposure > 0.17 and rng.random() < 0.2 else None,
    )


def in_exercise_book(parameters: SceneParameters, stroke: float, rng: Rng) -> SceneParameters:
    """In a ballpoint that is no darker than the ruled lines."""
    return replace(
        parameters,
        stroke=stroke,
        passes=1,
        ruling="lines",
        ruling_pitch=max(rng.uniform(0.15, 0.6), 6 / parameters.height),
        printing="",
        print_width=stroke * rng.uniform(1, 2),
        print_ink=parameters.ink * rng.uniform(0.2, 0.7),
    )
