"""What the plots of a model over its data share: reading X and y, and asking for predictions."""

from typing import Any

import numpy as np
import pandas as pd


def as_table(X: Any, n_columns: int) -> pd.DataFrame:
    """X as a DataFrame of `n_columns`; an array's columns are named x0, x1..."""
    table = pd.DataFrame(X)
    if table.shape[1] != n_columns:
        raise ValueError(
            f"This plot shows {n_columns} feature(s), but X has {table.shape[1]}. "
            "Choose the columns to show, and fit the model on those."
        )
    for name, column in table.items():
        if column.dtype.kind not in "iufM":
            raise ValueError(f"Column {name!r} holds {column.dtype}, which has no scale to draw.")
        if column.isna().all():
            raise ValueError(f"Column {name!r} has no values to draw.")
    is_named = isinstance(X, pd.DataFrame) or getattr(X, "name", None) is not None
    return table if is_named else table.add_prefix("x")


def one_per_row(values: Any, n_rows: int, name: str) -> np.ndarray:
    """`values` as a flat array, which must have a value for each row."""
    flat = np.ravel(values)
    if len(flat) != n_rows:
        raise ValueError(f"{name} has {len(flat)} values for {n_rows} rows.")
    return flat


def evenly_spaced(column: pd.Series, n_points: int, margin: float = 0) -> np.ndarray:
    """Numbers or dates that span a column, and a `margin` (a share of its range) on each side."""
    low, high = column.min(), column.max()
    if column.dtype.kind == "M":
        beyond = margin * (high - low or pd.Timedelta(days=1))
        return pd.date_range(low - beyond, high + beyond, periods=n_points).to_numpy()
    low, high = float(low), float(high)
    beyond = margin * (high - low or abs(high) or 1)
    return np.linspace(low - beyond, high + beyond, n_points)


def predict(model: Any, rows: pd.DataFrame, like: Any) -> np.ndarray:
    """Ask an estimator or a plain function about `rows`, in the form of the caller's X, `like`."""
    is_estimator = hasattr(model, "predict")
    if not is_estimator and not callable(model):
        raise TypeError(f"Expected a fitted model or a function, not {type(model).__name__}.")
    inputs = rows if isinstance(like, pd.DataFrame | pd.Series) else rows.to_numpy()
    if np.ndim(like) == 1 and not is_estimator:
        inputs = inputs.squeeze(axis=1)
    answers = model.predict(inputs) if is_estimator else model(inputs)
    return one_per_row(answers, len(rows), "The prediction")
