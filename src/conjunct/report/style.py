"""One look for every figure: readable at column width and safe for colour-blind readers."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.figure import Figure

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, GREY = "#CC79A7", "#56B4E9", "#7F7F7F"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, GREY)

_STYLE: Any = {
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 10,
    "font.size": 9,
    "image.cmap": "viridis",
    "legend.frameon": False,
    # Users' items are text, even with dollar signs in them.
    "text.parse_math": False,
}


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    """A figure of this size in inches, to draw on inside the block. It needs no display."""
    with mpl.rc_context(_STYLE):
        yield Figure(figsize=(width, height), dpi=150, layout="constrained")


def label(text: str, width: int) -> str:
    """A user's text, fit to draw: on one line, and shortened in the middle if it is too long."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[1 - (width + 1) // 2 :]}"
