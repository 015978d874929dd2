"""Forests' held-out error and peak memory, beside scikit-learn's."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import root_mean_squared_error, zero_one_loss

from .forests import N_TREES, OURS, make, numeric
from .memory import peak_megabytes
from .tables import Table, table
from .timing import print_table

# Small tables have few mistakes to count, so they need many splits to tell 1% apart.
N_SPLITS = dict.fromkeys(N_TREES, 3) | {"flights": 1, "spambase": 20, "digits": 40}


def mean_error(who: str, name: str, tables: list[Table]) -> float:
    measure = zero_one_loss if tables[0].has_classes else root_mean_squared_error
    models = (
        make(who, name, n_jobs=-1, random_state=i).fit(t.X, t.y) for i, t in enumerate(tables)
    )
    return np.mean(
        [measure(t.y_test, m.predict(t.X_test)) for m, t in zip(models, tables, strict=True)]
    )


def measure(name: str) -> dict[str, Any]:
    seeds = range(N_SPLITS[name])
    tables = [numeric(name, seed) for seed in seeds]
    ours, theirs = (mean_error(who, name, tables) for who in (OURS, "scikit-learn"))
    has_categories = not table(name).X.select_dtypes("category").empty
    as_loaded = has_categories and mean_error(OURS, name, [table(name, seed) for seed in seeds])
    fits = {
        who: partial(make(who, name).fit, tables[0].X, tables[0].y)
        for who in (OURS, "scikit-learn")
    }
    return {
        "table": name,
        "splits": len(tables),
        "scikit-learn's error": theirs,
        "ours": f"{ours / theirs - 1:+.1%}",
        "ours, with categories": f"{as_loaded / theirs - 1:+.1%}" if as_loaded else "",
        **{f"{who} (MB)": peak_megabytes(fit) for who, fit in fits.items()},
    }


def run() -> None:
    print_table("Forests: error (RMSE or error rate) and peak memory", map(measure, N_TREES))
