"""Cost per row at equal error: models chosen on validation rows, and reported on test rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.model_selection import train_test_split

from ensemble_lab import FeatureCosts, datasets

from .cost_methods import Point, Split, every_method
from .tables import LOADERS, as_codes
from .timing import geometric_mean, print_table

N_SPLITS = {"spambase": 5, "Adult": 3, "digits": 5, "thyroid": 5, "heart": 20}
MEDICAL = {
    "thyroid": (datasets.load_thyroid, datasets.load_thyroid_costs),
    "heart": (datasets.load_heart, datasets.load_heart_costs),
}
PEERS = ["LightGBM", "CatBoost", "dropping"]
MOST_TRAINING_ROWS = 12_000


def make_split(name: str, seed: int) -> Split:
    if name in MEDICAL:
        (X, y), costs = MEDICAL[name][0](), FeatureCosts(MEDICAL[name][1]())
    else:
        X, y = LOADERS[name]()
        X.columns = [f"x{i}" for i in range(X.shape[1])]  # LightGBM refuses spambase's names
        costs = FeatureCosts(dict.fromkeys(X, 1))
    X, y = as_codes(X).astype(float), pd.factorize(y, sort=True)[0]
    size = min(len(y) // 2, MOST_TRAINING_ROWS)
    X, X_rest, y, y_rest = train_test_split(X, y, train_size=size, stratify=y, random_state=seed)
    halves = train_test_split(X_rest, y_rest, test_size=0.5, stratify=y_rest, random_state=seed)
    return Split((X, y), (halves[0], halves[2]), (halves[1], halves[3]), costs)


def cost_at(error: float, splits: list[list[Point]]) -> float:
    """The lowest mean test cost of a budget whose models' mean test error is at most `error`.

    On each split, a budget gets the setting of lowest validation error that it can pay for.
    """
    tables = [pd.DataFrame(points).sort_values(["error", "cost"]) for points in splits]
    budgets = np.unique(np.concatenate([table["cost"] for table in tables]))
    budgets = budgets[budgets >= max(table["cost"].min() for table in tables)]
    chosen = [
        table[["test_cost", "test_error"]].to_numpy()[
            (table["cost"].to_numpy() <= budgets[:, None]).argmax(axis=1)
        ]
        for table in tables
    ]
    costs, errors = np.mean(chosen, axis=0).T
    return float(costs[errors <= error].min(initial=np.inf))


def compare(name: str) -> Iterator[dict[str, Any]]:
    splits = [make_split(name, seed) for seed in range(N_SPLITS[name])]
    runs = Parallel(n_jobs=-1)(delayed(every_method)(split) for split in splits)
    unpenalized = pd.DataFrame(run["Ensemble Lab"][0] for run in runs).mean()
    for points in (0.5, 1):
        allowed = unpenalized["test_error"] + points / 100
        costs = {method: cost_at(allowed, [run[method] for run in runs]) for method in runs[0]}
        yield {
            "table": name,
            "unpenalized": f"{unpenalized['test_error']:.1%} at {unpenalized['test_cost']:.1f}",
            "points above": points,
            **costs,
            "ours / best peer": costs["Ensemble Lab"] / min(costs[peer] for peer in PEERS),
        }


def run() -> None:
    rows = print_table(
        "Cost per row at equal error", (r for name in N_SPLITS for r in compare(name))
    )
    for points in (0.5, 1):
        unit = [
            row for row in rows if row["table"] not in MEDICAL and row["points above"] == points
        ]
        ratio = geometric_mean(row["ours / best peer"] for row in unit)
        print(f"\nUnit prices, {points} points above: {ratio:.2f} of the best peer's cost.")
