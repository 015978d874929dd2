"""The parts of a stump, on real penguins."""

from matplotlib.figure import Figure

from ensemble_lab.datasets import load_penguins
from ensemble_lab.plots import BLUE, GREY, INK, ORANGE, tint
from scripts.diagrams.kit import Diagram

THRESHOLD = 206.5


def draw_stump_anatomy() -> Figure:
    diagram = Diagram("A stump asks one question and gives one of two answers", 9.2, 3.5)
    root = diagram.box((2.2, 2.2), (2.6, 0.5), f"flipper length ≤ {THRESHOLD} mm?")
    diagram.note((1.55, 2.87), "feature")
    diagram.arrow((1.55, 2.8), (1.55, 2.3))
    diagram.note((2.7, 2.87), "threshold")
    diagram.arrow((2.7, 2.8), (2.7, 2.3))
    for x, answer, side, label, colour in [
        (1.1, "yes", "left", "other species", BLUE),
        (3.3, "no", "right", "Gentoo", ORANGE),
    ]:
        leaf = diagram.box((x, 0.95), (1.5, 0.5), label, colour, weight="bold")
        diagram.arrow(root.bottom, leaf.top, answer)
        diagram.note((x, 0.42), f"{side} leaf: the commonest\nlabel among its rows")

    X, y = load_penguins()
    flipper, is_gentoo = X["flipper_length_mm"], y == "Gentoo"
    ax = diagram.inset((7.1, 1.65), (3.8, 2.1))
    ax.axvspan(168, THRESHOLD, color=tint(BLUE), zorder=0)
    ax.axvspan(THRESHOLD, 235, color=tint(ORANGE), zorder=0)
    groups = [flipper[~is_gentoo].dropna(), flipper[is_gentoo].dropna()]
    edges = [THRESHOLD + 3 * step for step in range(-12, 10)]
    ax.hist(groups, edges, stacked=True, color=[BLUE, ORANGE], edgecolor="white")
    ax.axvline(THRESHOLD, color=INK, lw=1.5)
    ax.set(xlim=(168, 235), ylim=(0, 56), xlabel="flipper length (mm)", ylabel="penguins")
    ax.grid(False)
    for x, label in (187, "other species"), (221, "Gentoo"):
        ax.text(x, 50, label, ha="center", weight="bold")
    ax.text(THRESHOLD, 58, "threshold", ha="center", size=9, style="italic", color=GREY)
    return diagram.figure
