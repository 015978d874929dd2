"""The parts of a tree, beside the rectangles that it cuts."""

from matplotlib.figure import Figure

from ensemble_lab.plots import BLUE, GREEN, INK, ORANGE, PURPLE, tint
from scripts.diagrams.kit import Diagram

# Each leaf's colour, its place in the tree, and its rectangle as left, right, bottom, top.
LEAVES = {
    "A": (BLUE, (1.75, 2.35), (0, 4, 0, 10)),
    "B": (ORANGE, (2.55, 1.45), (4, 10, 0, 6)),
    "C": (GREEN, (3.4, 0.55), (4, 7, 6, 10)),
    "D": (PURPLE, (4.9, 0.55), (7, 10, 6, 10)),
}


def draw_tree_anatomy() -> Figure:
    diagram = Diagram("Each question cuts a rectangle in two; each leaf is one piece", 9.4, 4.1)
    _sketch_tree(diagram)
    _sketch_rectangles(diagram)
    return diagram.figure


def _sketch_tree(diagram: Diagram) -> None:
    a, b, c, d = (
        diagram.box(at, (0.6, 0.38), name, colour, weight="bold")
        for name, (colour, at, _) in LEAVES.items()
    )
    root = diagram.box((2.55, 3.25), (0.95, 0.38), "x₀ ≤ 4?")
    upper = diagram.box((3.35, 2.35), (0.95, 0.38), "x₁ ≤ 6?")
    lower = diagram.box((4.15, 1.45), (0.95, 0.38), "x₀ ≤ 7?")
    for parent, left, right in (root, a, upper), (upper, b, lower), (lower, c, d):
        diagram.arrow(parent.bottom, left.top, "yes")
        diagram.arrow(parent.bottom, right.top, "no")
    for depth, box in enumerate([root, upper, lower, c]):
        diagram.note((0.2, box.y), f"depth {depth}", ha="left")
    diagram.note((root.right[0] + 0.1, root.y), "root: holds every row", ha="left")
    diagram.note((upper.right[0] + 0.1, upper.y), "node: asks a question", ha="left")
    diagram.note((c.left[0] - 0.1, c.y), "leaf: gives a prediction", ha="right")


def _sketch_rectangles(diagram: Diagram) -> None:
    ax = diagram.inset((7.7, 2), (2.9, 2.9))
    for name, (colour, _, (left, right, bottom, top)) in LEAVES.items():
        ax.fill_between([left, right], bottom, top, color=tint(colour))
        ax.text(
            (left + right) / 2, (bottom + top) / 2, name, ha="center", va="center", weight="bold"
        )
    # The earlier the cut, the thicker its line.
    ax.plot([4, 4], [0, 10], color=INK, lw=3)
    ax.plot([4, 10], [6, 6], color=INK, lw=2)
    ax.plot([7, 7], [6, 10], color=INK, lw=1)
    ax.set(xlim=(0, 10), ylim=(0, 10), xticks=[0, 4, 7, 10], yticks=[0, 6, 10])
    ax.set(xlabel="feature x₀", ylabel="feature x₁")
    ax.grid(False)
