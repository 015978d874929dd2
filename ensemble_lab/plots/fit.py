"""A regressor's curve through data with one feature."""

from collections.abc import Mapping
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from ensemble_lab.plots.labels import add_legend, label_axes
from ensemble_lab.plots.model_inputs import as_table, evenly_spaced, one_per_row, predict
from ensemble_lab.plots.style import GREY, INK, RED, nth_colour

_CURVE_POINTS = 1000  # more than a figure has pixels across, so that a tree's steps are upright


def plot_fit(
    X: Any,
    y: Any,
    prediction: Any = None,
    *,
    residuals: bool = False,
    truth: Any = None,
    highlight: int | None = None,
    ylabel: str | None = None,
    legend: bool = True,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows as points and a prediction as a curve.

    Parameters
    ----------
    X, y : one column of numbers or dates, and the target.
    prediction : a fitted model, a function of X, one number, or a prediction for each row (drawn
        as steps). To compare several, pass a dict from each one's label to it.
    residuals : join each point to the prediction for it; to the last one, if there are several.
    truth : the curve that made the data, in any form that `prediction` takes. It is dashed.
    highlight : the position of a row to ring, so as to follow it from plot to plot.
    ylabel : replaces the name of y.
    """
    table = as_table(X, n_columns=1)
    x, target = table.iloc[:, 0].to_numpy(), one_per_row(y, len(table), "y")
    if not isinstance(prediction, Mapping):
        prediction = {} if prediction is None else {"prediction": prediction}
    if residuals and not prediction:
        raise ValueError("residuals=True needs a prediction to measure them from.")
    if ax is None:
        _, ax = plt.subplots()

    handles: list[Artist] = [ax.scatter(x, target, 18, GREY, linewidths=0, label="data", zorder=3)]
    if truth is not None:
        handles.append(_draw_curve(ax, truth, table, X, color=INK, ls="--", lw=1.2, label="truth"))
    for n, (label, source) in enumerate(prediction.items()):
        handles.append(_draw_curve(ax, source, table, X, color=nth_colour(n), label=str(label)))
    if residuals:
        fitted = _at_rows(list(prediction.values())[-1], table, X)
        handles.append(ax.vlines(x, fitted, target, RED, lw=1, label="residuals", zorder=1))
    if highlight is not None:
        point = x[highlight], target[highlight]
        handles += ax.plot(*point, "o", ms=12, mfc="none", mec=INK, mew=1.5, zorder=4)
        handles[-1].set_label(f"row {highlight}")
    if legend and len(handles) > 1:
        add_legend(ax, handles)
    label_axes(ax, table.columns[0], ylabel or getattr(y, "name", None) or "y", title)
    return ax


def _is_model(source: Any) -> bool:
    return hasattr(source, "predict") or callable(source)


def _at_rows(source: Any, table: pd.DataFrame, X: Any) -> np.ndarray:
    if _is_model(source):
        return predict(source, table, like=X)
    if np.ndim(source) == 0:
        return np.full(len(table), source)
    return one_per_row(source, len(table), "The prediction")


def _draw_curve(ax: Axes, source: Any, table: pd.DataFrame, X: Any, **style: Any) -> Artist:
    column = table.iloc[:, 0]
    if _is_model(source):
        grid = evenly_spaced(column, _CURVE_POINTS)
        heights = predict(source, pd.DataFrame(grid, columns=table.columns), like=X)
        return ax.plot(grid, heights, **style)[0]
    x = column.to_numpy()
    order = np.argsort(x)
    # Steps change midway between rows, which is where a tree puts its thresholds.
    return ax.plot(x[order], _at_rows(source, table, X)[order], drawstyle="steps-mid", **style)[0]
