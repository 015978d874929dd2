"""How a booster's time and memory grow with the rows."""

from functools import partial
from typing import Any

import pandas as pd

import ensemble_lab as lab

from .memory import peak_megabytes
from .tables import made_up
from .timing import print_table, race


def measure(kind: Any, n_classes: int) -> dict[str, Any]:
    X, y = made_up(800_000, 20, n_classes)  # with the share usually held out, a million
    X = pd.concat([X[name].copy() for name in X], axis=1)  # column by column, as a CSV loads
    model = kind(max_depth=6, n_estimators=30)
    seconds = race({str(n): partial(model.fit, X[:n], y[:n]) for n in (10**4, 10**5, 10**6)})
    return {
        "model": kind.__name__,
        "10,000 rows (ms)": 1000 * seconds["10000"],
        "100,000, times as long": seconds["100000"] / seconds["10000"],
        "1,000,000, times as long again": seconds["1000000"] / seconds["100000"],
        "peak memory / input": peak_megabytes(partial(model.fit, X, y)) / (8e-6 * X.size),
    }


def run() -> None:
    cases = [(lab.BoostingRegressor, 0), (lab.BoostingClassifier, 2)]
    print_table("Scaling: 20 columns, 30 trees of depth 6", (measure(*case) for case in cases))
