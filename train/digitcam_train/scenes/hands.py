"""How one person writes. Lengths are in digit heights."""

import math
from dataclasses import dataclass, replace

from digitcam_train.scenes import glyphs
from digitcam_train.scenes.alphabet import FORMS
from digitcam_train.scenes.textures import Rng, log_uniform, sometimes, weighted

BARE_ONES = [index for index, form in enumerate(FORMS["1"]) if form.count(",") <= 3 and ";" not in form]


@dataclass(frozen=True)
class Hand:
    """One writer's habits."""

    sloppiness: float = 0.5
    drift: float = 0
    """Of the pen's heading along a stroke, in radians."""
    slant: float = 0.05
    width: float = 1
    gap: float = 0.28
    sign_gap: float = 0.2
    """On each side of a point or a dash."""
    tucks: bool = False
    """Whether a point or a comma gets no room of its own, and goes under the digits."""
    kerning: float = 0
    """How far a character moves into the hollow of the one before it, from 0 to 1."""
    unevenness: float = 0.03
    """Of the digits' sizes, places and gaps."""
    shrinking: float = 0
    """How much smaller a number's last digit is than its first."""
    zero_size: float = 1
    narrowing: float = 0.7
    """A small digit's width is its height to this power."""
    x_height: float = 0.5
    seat: float = 0.8
    """Where a small digit sits, from 0 at the top of the line to 1 on the baseline."""
    tails: float = 0
    """How much further than the other digits 4, 5, 7 and 9 may reach down, and 6 and 8 up."""
    stagger: float = 0
    """How much higher the digits before a fraction's slash are than those after it."""
    ligatures: float = 0
    """How often the pen stays down from one digit to the next."""
    mnist_share: float = 0
    pen_share: float = 0
    """How many digits come from each part of the corpus. The rest are drawn from the alphabet."""
    typeface: str | None = None
    forms: dict[str, int] | None = None
    leading: float = 1.8
    indent: float = 0
    """The most by which a line starts further right."""
    space: float = 1.1
    """Between numbers, beyond the gap."""

    @classmethod
    def random(cls, rng: Rng) -> "Hand":
        layout = cls(leading=rng.uniform(1.3, 2.4), indent=sometimes(rng, 0.3, 2), space=log_uniform(rng, 0.75, 2.2))
        if rng.random() < 0.06:
            typeface, gap = glyphs.TYPEFACES[rng.integers(len(glyphs.TYPEFACES))], rng.uniform(0.06, 0.3)
            return replace(layout, slant=0, width=rng.uniform(0.75, 1.2), gap=gap, unevenness=0, typeface=typeface)
        gap = rng.uniform(*weighted(rng, {(-0.1, 0.05): 17, (0.03, 0.36): 60, (0.3, 0.85): 17, (0.8, 1.4): 6}))
        mnist_share, pen_share = weighted(rng, {(0, 0): 17, (0.42, 0.33): 48, (0.88, 0.08): 24, (0.1, 0.8): 11})
        return replace(
            layout,
            sloppiness=rng.uniform(0.2, 1.3),
            drift=rng.uniform(0.015, 0.085),
            # In much of the world a 1 is a bare stroke, the hardest thing to tell from a handle or a slash.
            forms={"1": BARE_ONES[rng.integers(len(BARE_ONES))]} if rng.random() < 0.35 else None,
            slant=rng.normal(0.06, 0.12) + weighted(rng, {0: 64, 1: 27, -0.8: 9}) * rng.uniform(0.05, 0.45),
            width=math.exp(rng.normal(0.02, 0.23)),
            gap=gap,
            sign_gap=max(gap, 0) * rng.uniform(0.2, 1) + log_uniform(rng, 0.06, 0.6) - 0.1,
            tucks=rng.random() < 0.27,
            kerning=sometimes(rng, 0.65, rng.random()),
            x_height=rng.uniform(0.42, 0.8),
            seat=rng.uniform(0.5, 1.05) if rng.random() < 0.75 else rng.uniform(0, 0.5),
            tails=sometimes(rng, 0.4, rng.uniform(0.05, 0.35)),
            unevenness=rng.uniform(0.03, 0.12),
            shrinking=sometimes(rng, 0.3, rng.uniform(-0.15, 0.35)),
            zero_size=1 - sometimes(rng, 0.55, rng.uniform(0.05, 0.48)),
            stagger=sometimes(rng, 0.35, rng.uniform(0.1, 0.6)),
            narrowing=rng.uniform(0.5, 1.1),
            ligatures=sometimes(rng, 0.4 * (gap < 0.27), rng.uniform(0.2, 1)),
            mnist_share=mnist_share,
            pen_share=pen_share,
        )
