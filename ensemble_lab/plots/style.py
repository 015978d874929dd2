"""One look for every figure: the colour-blind-safe palette of Okabe and Ito, on a light grid."""

import matplotlib as mpl
from matplotlib.colors import to_hex, to_rgb
from matplotlib.rcsetup import cycler

BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
YELLOW = "#F0E442"
BLACK = "#000000"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, YELLOW, BLACK)

# Neutrals, for whatever carries no data.
INK = "#222222"
GREY = "#666666"
LIGHT_GREY = "#E6E6E6"


def use_style() -> None:
    """Give every later matplotlib figure the course's look."""
    mpl.rcParams.update(
        {
            "figure.figsize": (7, 4),
            "figure.dpi": 90,
            "figure.titleweight": "bold",
            # Fixed margins and title height: automatic ones measure every label on each redraw.
            "figure.subplot.left": 0.11,
            "figure.subplot.right": 0.97,
            "figure.subplot.bottom": 0.13,
            "figure.subplot.top": 0.9,
            "figure.subplot.wspace": 0.28,
            "figure.subplot.hspace": 0.45,
            "axes.titley": 1.0,
            "axes.titlepad": 9,
            "axes.titlesize": 11,
            "axes.titleweight": "bold",
            "axes.titlelocation": "center",
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.edgecolor": GREY,
            "axes.labelcolor": INK,
            "axes.grid": True,
            "axes.axisbelow": True,
            "grid.color": LIGHT_GREY,
            "text.color": INK,
            "text.hinting": "no_hinting",  # spaces small letters evenly, and draws sooner
            "xtick.color": GREY,
            "ytick.color": GREY,
            "lines.linewidth": 2,
            "legend.fontsize": 9,
            "legend.framealpha": 0.9,
            "legend.edgecolor": LIGHT_GREY,
            "image.cmap": "cividis",
        }
    )


def nth_colour(n: int) -> str:
    """The colour of the n-th class or curve. The palette repeats after eight."""
    return PALETTE[n % len(PALETTE)]


def tint(colour: str, strength: float = 0.2) -> str:
    """Mix a colour with white: strength 0 is white, and 1 is the colour itself."""
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(colour))
    return to_hex((red, green, blue))
