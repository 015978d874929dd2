"""Every other public feature, through the call that users make, on a small table and a large."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

import ensemble_lab as lab
from ensemble_lab import datasets, plots

from .timing import print_table, race


def drawn(plot: Callable[..., Any], *arguments: Any) -> None:
    plot(*arguments).figure.canvas.draw()
    plt.close("all")


def calls(n_rows: int, folder: Path) -> dict[str, Callable[[], Any]]:
    X, y = datasets.load_california()
    X = X.sample(n_rows, random_state=0)
    y, row, half = y[X.index], X.iloc[0], n_rows // 2
    X.assign(value=y).to_csv(folder / "table.csv", index=False)
    forest = lab.ForestRegressor(n_estimators=30, random_state=0).fit(X, y)
    thrifty = lab.CostPenalizedClassifier(1, tradeoff=0.003, confidence=0.9).fit(X, y > 2)
    grid = {"n_estimators": [25, 50, 100], "max_depth": [2, 4]}
    return {
        "stump: fit": partial(lab.StumpRegressor().fit, X, y),
        "full tree: fit": partial(lab.TreeRegressor().fit, X, y),
        "bagging of 10 trees: fit": partial(lab.BaggingRegressor().fit, X, y),
        "forest of 30: predict one row": partial(forest.predict, X[:1]),
        "booster with Huber loss: fit": partial(lab.BoostingRegressor(loss="huber").fit, X, y),
        "booster with subsampling: fit": partial(lab.BoostingRegressor(subsample=0.5).fit, X, y),
        "booster: sweep of 6 settings, 3 folds": partial(
            lab.sweep, lab.BoostingRegressor(), X, y, grid, cv=3
        ),
        "`tree_spread`": partial(lab.tree_spread, forest, X),
        "`contributions`": partial(lab.contributions, forest, X),
        "`oob_permutation_importance`": partial(lab.oob_permutation_importance, forest, X, y),
        "predict with `confidence`": partial(thrifty.predict, X),
        "`prediction_cost`": partial(lab.prediction_cost, thrifty, X),
        "`predict_on_demand`": partial(thrifty.predict_on_demand, row.get),
        "`receipt`": partial(lab.receipt, thrifty, row),
        "`cost_frontier`, 32 fits": partial(
            lab.cost_frontier, thrifty, X[:half], y[:half] > 2, X[half:], y[half:] > 2
        ),
        "`plot_tree` to depth 4": partial(drawn, lab.plot_tree, forest),
        "`plot_dendrogram`": partial(drawn, plots.plot_dendrogram, X),
        "`load_table`": partial(lab.load_table, folder / "table.csv", "value"),
    }


def start_up() -> Iterator[dict[str, Any]]:
    lines = [
        "import ensemble_lab",
        "from ensemble_lab import BoostingRegressor",
        "import sklearn.ensemble",
    ]
    entrants: dict[str, Callable[[], Any]] = {
        f"new process: `{line}`": partial(subprocess.check_call, [sys.executable, "-c", line])
        for line in lines
    }
    entrants |= {"`load_adult`": datasets.load_adult, "`load_flights`": datasets.load_flights}
    for name, seconds in race(entrants).items():
        yield {"call": name, "ms": 1000 * seconds}


def run() -> None:
    plt.switch_backend("agg")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (race(calls(n_rows, Path(folder))) for n_rows in (500, 20_640))
    rows = (
        {"call": name, "500 rows (ms)": 1000 * small[name], "20,640 rows (ms)": 1000 * large[name]}
        for name in small
    )
    print_table("Other features, on California", rows)
    print_table("Starting and loading", start_up())
