"""Boxes, arrows and notes in the course's colours. Positions are inches from the bottom left."""

from dataclasses import dataclass
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from ensemble_lab.plots import GREY, INK, tint

Point = tuple[float, float]


@dataclass(frozen=True)
class Box:
    """A rectangle around (x, y), with the middle of each side for arrows to meet."""

    x: float
    y: float
    width: float
    height: float

    @property
    def top(self) -> Point:
        return self.x, self.y + self.height / 2

    @property
    def bottom(self) -> Point:
        return self.x, self.y - self.height / 2

    @property
    def left(self) -> Point:
        return self.x - self.width / 2, self.y

    @property
    def right(self) -> Point:
        return self.x + self.width / 2, self.y


class Diagram:
    """A titled sheet to draw on. Return its `figure` when done."""

    def __init__(self, title: str, width: float, height: float) -> None:
        self.figure = Figure(figsize=(width, height), dpi=100)
        self.ax = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
        self.ax.set_axis_off()
        self.text((width / 2, height - 0.28), title, size=12, weight="bold")

    def text(self, at: Point, text: str, **style: Any) -> None:
        """Centred text; `style` is matplotlib's."""
        defaults: dict[str, Any] = {"size": 10, "color": INK, "ha": "center", "va": "center"}
        self.ax.text(*at, text, **defaults | style)

    def note(self, at: Point, text: str, **style: Any) -> None:
        """A remark about the picture, rather than a part of it."""
        self.text(at, text, **{"size": 9, "color": GREY, "style": "italic"} | style)

    def box(
        self, at: Point, size: Point, text: str = "", colour: str | None = None, **style: Any
    ) -> Box:
        """A rounded box centred on `at`: white, or a tint of `colour`. `style` is the text's."""
        box = Box(*at, *size)
        corner = box.left[0], box.bottom[1]
        fill, edge = (tint(colour), colour) if colour else ("white", GREY)
        rounded = "round,pad=0,rounding_size=0.07"
        self.ax.add_patch(FancyBboxPatch(corner, *size, rounded, fc=fill, ec=edge, lw=1.3))
        self.text(at, text, **style)
        return box

    def arrow(self, start: Point, end: Point, label: str = "", bend: float = 0) -> None:
        """An arrow with a label on its middle. A positive `bend` bows it to its right."""
        curve = f"arc3,rad={bend}"
        style: dict[str, Any] = {"color": GREY, "lw": 1.3, "mutation_scale": 13}
        self.ax.add_patch(
            FancyArrowPatch(start, end, arrowstyle="-|>", connectionstyle=curve, **style)
        )
        if label:
            (x0, y0), (x1, y1) = start, end
            middle = (x0 + x1 + bend * (y1 - y0)) / 2, (y0 + y1 - bend * (x1 - x0)) / 2
            self.text(middle, label, size=9, bbox={"fc": "white", "ec": "none", "pad": 1.5})

    def inset(self, at: Point, size: Point) -> Axes:
        """Axes centred on `at`, for a plot inside the diagram."""
        box = Box(*at, *size)
        return self.ax.inset_axes((box.left[0], box.bottom[1], *size), transform=self.ax.transData)
