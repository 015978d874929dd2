"""Titles, axis labels and legends that show a name exactly as it was typed.

Left alone, matplotlib reads `cost_$_in_$` as mathematics and drops `_x` from legends.
"""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes


def label_axes(
    ax: Axes, xlabel: object = None, ylabel: object = None, title: object = None
) -> None:
    """Set the labels that are given, and leave the others as they are."""
    for write, text in (ax.set_xlabel, xlabel), (ax.set_ylabel, ylabel), (ax.set_title, title):
        if text is not None:
            write(str(text), parse_math=False)


def add_legend(ax: Axes, handles: Sequence[Artist], title: object = None) -> None:
    """List `handles` under their labels."""
    labels = [str(handle.get_label()) for handle in handles]
    legend = ax.legend(handles, labels, title=None if title is None else str(title))
    for text in [*legend.get_texts(), legend.get_title()]:
        text.set_parse_math(False)
