"""Bagging, on a table of six rows."""

from matplotlib.figure import Figure

from ensemble_lab.plots import BLUE, GREEN, ORANGE
from scripts.diagrams.kit import Diagram

ROWS = "ABCDEF"
BAGS = ["AACDFF", "BCCCEF", "ABDDEE"]


def draw_bagging_steps() -> Figure:
    diagram = Diagram("Bagging: draw the rows afresh for each tree, then average", 9.2, 3.7)
    table = diagram.box((0.95, 1.7), (1.5, 0.8), f"training rows\n{' '.join(ROWS)}")
    mean = diagram.box((8.3, 1.7), (1.4, 0.8), "mean of the\npredictions", GREEN, weight="bold")
    for m, (drawn, y) in enumerate(zip(BAGS, (2.65, 1.7, 0.75), strict=True), start=1):
        bag = diagram.box((3.6, y), (1.7, 0.45), " ".join(drawn), BLUE)
        left_out = " ".join(row for row in ROWS if row not in drawn)
        diagram.note((3.6, y - 0.38), f"out of bag: {left_out}")
        tree = diagram.box((6.0, y), (1.2, 0.45), f"tree $f_{m}$", ORANGE)
        diagram.arrow(table.right, bag.left, "draw")
        diagram.arrow(bag.right, tree.left, "fit")
        diagram.arrow(tree.right, mean.left)
    diagram.note((3.6, 3.05), "bags, drawn with replacement")
    return diagram.figure
