"""Each kind of scene that the reader must cope with: what is written, how it looks, and what must be read."""

from dataclasses import dataclass, replace

import numpy as np

from digitcam_train.scenes import Hand, SceneParameters, render_card
from digitcam_train.scenes.rooms import render_room

PLAIN = SceneParameters(height=110, stroke=4)


@dataclass(frozen=True)
class Kind:
    written: str
    """Each N stands for a random digit."""
    parameters: SceneParameters = PLAIN
    read: str | None = None
    """Where it differs from what is written."""

    def scene(self, seed):
        """A frame, and the text that must be read in it."""
        digits = np.random.default_rng(seed).integers(10, size=100)
        written, read = (text.replace("N", "{}").format(*digits) for text in (self.written, self.expected))
        return render_card(written, seed, self.parameters), read

    @property
    def expected(self):
        return self.written if self.read is None else self.read


def plain(**changes):
    return replace(PLAIN, **changes)


def form(digit, number):
    return Kind(digit, plain(hand=Hand(forms={digit: number})))


READ = {
    "one digit": Kind("N"),
    "a number": Kind("NNNN"),
    "several lines": Kind("NNN\nNNNN\nNN", plain(height=60)),
    "sixty digits": Kind("\n".join(["NNNNNNNNNN"] * 6), plain(height=34, stroke=2.5, margin=None)),
    "ballpoint": Kind("NN", plain(stroke=1.5, ink=0.65)),
    "pencil": Kind("NN", plain(stroke=2.5, ink=0.3, grain=0.35, patchiness=0.15)),
    "marker": Kind("NN", plain(height=150, stroke=20)),
    "marker filling the frame": Kind("N", plain(height=400, stroke=55, margin=None)),
    "chalk": Kind("NN", plain(stroke=6, chalk=True, paper=55, grain=0.3)),
    "ruled paper": Kind("NNN", plain(stroke=2.5, ruling="lines", tilt=6)),
    "strong rules": Kind("NNN", plain(stroke=2.5, ink=0.6, ruling="lines", print_ink=0.45, tilt=-8)),
    "squared paper": Kind("NNN", plain(stroke=2.5, ruling="squares", ruling_pitch=0.35, tilt=-4)),
    "strong squares": Kind("NNN", plain(stroke=3, ink=0.7, ruling="squares", print_ink=0.4, tilt=10)),
    "a 2 on a line": Kind(
        "2",
        plain(stroke=2.5, ruling="lines", print_ink=0.45, ruling_pitch=1.2, margin=1.2, hand=Hand(0.2, forms={"2": 0})),
    ),
    "hard shadow": Kind("NN", plain(shadow=0.55)),
    "dim and noisy": Kind("NN", plain(exposure=0.22, noise=5)),
    "tilted right": Kind("NNN", plain(tilt=25)),
    "tilted left": Kind("NNN\nNNN", plain(height=70, tilt=-25)),
    "one digit tilted": Kind("N", plain(tilt=-25)),
    "16 pixels high": Kind("NNN", plain(height=16, stroke=1.8, margin=2, blur=0.5)),
    "nearly the whole frame": Kind("N", plain(height=440, stroke=12, margin=None)),
    "300 pixels with a 2-pixel stroke": Kind("N", plain(height=300, stroke=2, margin=0.2)),
    "bare upright 1": Kind("1", plain(hand=Hand(slant=0, forms={"1": 0}))),
    "long-flagged 1": form("1", 7),
    "crossed 7": form("7", 4),
    "open 4": form("4", 3),
    "hooked 9": form("9", 1),
    "5 with a detached top": form("5", 2),
    "digits that just touch": Kind("NN", plain(stroke=6, hand=Hand(gap=-0.05))),
    "printed": Kind("NNNN", plain(height=70, hand=Hand(0, 0, gap=0.15, typeface="DejaVuSans"))),
    "printed with serifs": Kind("NNNN", plain(height=70, hand=Hand(0, 0, gap=0.12, typeface="STIXGeneral"))),
    "a struck-out digit": Kind("N?N"),
    "a digit under a finger": Kind("NNN5", plain(covered=3), read="NNN?"),
    "a point": Kind("N.NN"),
    "a leading point": Kind(".NN"),
    "a lone digit after a number": Kind("NNN N"),
    "a comma": Kind("NN,N"),
    "a minus": Kind("-N.N"),
    "a plus": Kind("+NN"),
    "a date": Kind("NN/NN/NN", plain(height=70)),
    "a time": Kind("NN:NN"),
    "a dash": Kind("NNN-NNNN", plain(height=70)),
    "an amount that is closed": Kind("NNN._", read="NNN"),
    "a percentage": Kind("NN%", read="NN"),
    "small joined zeros": Kind("N000", plain(hand=Hand(gap=0.08, zero_size=0.7, ligatures=1))),
    "boxes": Kind("NNNNN", plain(height=70, printing="boxes", print_ink=0.7, print_width=2.5, hand=Hand(gap=0.5))),
    "a table's cell": Kind("NN.N", plain(height=70, printing="cell", print_ink=0.6, margin=None)),
    "a card with a border": Kind("N", plain(printing="border", print_ink=0.8, print_width=3)),
    "a tight crop": Kind("NNNNN", plain(height=30, stroke=2.5, margin=None, padding=(0.1, 0.1, 0.1, 0.1))),
    "a small blurred cell": Kind("NN.N", plain(height=14, stroke=1.2, margin=None, padding=(0.6, 0.6, 0.6, 0.6))),
    "pencil on fine squares": Kind(
        "N", plain(height=250, stroke=4, ink=0.35, grain=0.3, ruling="squares", ruling_pitch=0.1, print_ink=0.12)
    ),
    "a bare 1 set well apart": Kind("N1N", plain(height=80, hand=Hand(slant=0, gap=1, forms={"1": 0}), shadow=0.25)),
    "a 1 by the card's edge": Kind("NN1", plain(margin=0.3, hand=Hand(slant=0, forms={"1": 0}))),
    "a handle beside the card": Kind("NNN", plain(height=80, margin=0.4, decoy=True)),
    "a wide gap": Kind("NN NN"),
    "a number beside a word": Kind("Room NN", plain(height=70), read="NN"),
}

SILENT = {
    "blank paper": Kind(""),
    "ruled paper": Kind("", plain(ruling="lines", print_ink=0.4, margin=1.5)),
    "squared paper": Kind("", plain(ruling="squares", print_ink=0.4, margin=None)),
    "a dash": Kind("-", read=""),
    "a word": Kind("hello", read=""),
    "capitals": Kind("SOLD", read=""),
    "a printed sign": Kind("STOP", plain(height=50, hand=Hand(0, 0, gap=0.12, typeface="DejaVuSans-Bold")), read=""),
    "a note": Kind("Buy milk\nand eggs\nlove Bob", plain(height=50, stroke=2.5), read=""),
}


NEVER_WRONG = {
    "upside down": Kind("4N7", plain(turn="upside down")),
    "mirrored": Kind("3N7", plain(turn="mirrored")),
    "sideways": Kind("2N5", plain(turn="sideways")),
    "smeared": Kind("NNNN", plain(motion=70)),
}
"""These may be read rightly, with a `?`, or not at all."""


def room(seed):
    """Door frames, handles, blinds, fingers and furniture, with no card."""
    return render_room(np.random.default_rng(seed), (640, 480)).clip(0, 255).astype(np.uint8)
