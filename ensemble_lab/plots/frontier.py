"""Curves of cost against error."""

from collections.abc import Mapping

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes

from ensemble_lab.plots.labels import add_legend, label_axes
from ensemble_lab.plots.style import GREY, nth_colour


def plot_frontier(
    frontiers: pd.DataFrame | Mapping[str, pd.DataFrame],
    *,
    budget: float | None = None,
    xlabel: str = "Mean cost of a prediction",
    ylabel: str = "Validation error",
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the error that each budget buys, as steps.

    `frontiers` is the result of `cost_frontier`, or any table of `cost` and `error`, or a dict
    from labels to such tables. An upright line marks the `budget`.
    """
    if ax is None:
        _, ax = plt.subplots()
    labelled = {"": frontiers} if isinstance(frontiers, pd.DataFrame) else frontiers
    handles = []
    for n, (label, points) in enumerate(labelled.items()):
        points = points.sort_values("cost")
        lines = ax.step(points["cost"], points["error"], where="post", color=nth_colour(n))
        lines[0].set(marker="os^Dv"[n % 5], markersize=4, label=str(label))
        handles += lines if label else []
    if budget is not None:
        handles.append(ax.axvline(budget, color=GREY, ls="--", lw=1.2, label=f"budget {budget:g}"))
    if handles:
        add_legend(ax, handles)
    label_axes(ax, xlabel, ylabel, title)
    return ax
