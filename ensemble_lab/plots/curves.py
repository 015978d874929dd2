"""Learning curves and validation curves: a few scores against one setting."""

from collections.abc import Iterable, Mapping
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from ensemble_lab.plots.labels import add_legend, label_axes
from ensemble_lab.plots.style import GREY, nth_colour

_MOST_MARKED_POINTS = 25


def plot_curves(
    x: Iterable[Any],
    curves: Mapping[Any, Any],
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    mark: Any = None,
    log_x: bool = False,
    log_y: bool = False,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw one labelled line for each entry of `curves`, a dict or a DataFrame.

    Parameters
    ----------
    x : the settings. Unless all are numbers, as in `[2, 4, None]`, they are spaced evenly.
    curves : maps each label to its values, one for each setting.
    xlabel : replaces the name of x.
    mark : a setting to mark with an upright line, or a dict from labels to such settings.
    log_x, log_y : use a logarithmic axis.
    """
    settings = list(x)
    values = np.asarray(settings)
    are_numbers = values.ndim == 1 and values.dtype.kind in "iuf"
    positions = values if are_numbers else np.arange(len(settings))
    if log_x and not are_numbers:
        raise ValueError(f"log_x=True needs numbers, but x is {settings}.")
    if ax is None:
        _, ax = plt.subplots()

    handles = []
    markers = cycle("os^Dv" if len(settings) <= _MOST_MARKED_POINTS else [""])
    for n, (label, scores) in enumerate(curves.items()):
        if len(scores) != len(settings):
            raise ValueError(f"Curve {label!r} has {len(scores)} values, x has {len(settings)}.")
        handles += ax.plot(positions, scores, color=nth_colour(n), marker=next(markers), ms=5)
        handles[-1].set_label(str(label))

    xlabel = xlabel or getattr(x, "name", None)
    if not isinstance(mark, Mapping):
        mark = {} if mark is None else {f"{xlabel or 'x'} = {_short(mark)}": mark}
    for (label, setting), dashes in zip(mark.items(), cycle(["--", ":", "-."])):
        if not are_numbers and setting not in settings:
            raise ValueError(f"Cannot mark {setting!r}: x is {settings}.")
        position = setting if are_numbers else settings.index(setting)
        handles.append(ax.axvline(position, color=GREY, ls=dashes, lw=1.2, label=str(label)))

    if not are_numbers:
        ax.set_xticks(positions, [_short(setting) for setting in settings], parse_math=False)
    elif log_x:
        ax.set_xscale("log")
        if values.min() >= 1:  # counts read better as 100 than as a power of ten
            ax.xaxis.set_major_formatter("{x:,g}")
    elif values.dtype.kind != "f":
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    if log_y:
        ax.set_yscale("log")
    add_legend(ax, handles)
    label_axes(ax, xlabel, ylabel, title)
    return ax


def _short(setting: Any) -> str:
    return f"{setting:g}" if isinstance(setting, float | np.floating) else str(setting)
