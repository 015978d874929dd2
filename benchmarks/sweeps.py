"""A forest sweep beside GridSearchCV on scikit-learn's forest, each on two cores."""

from collections.abc import Iterator
from typing import Any

from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GridSearchCV, KFold

from ensemble_lab import ForestRegressor, sweep
from ensemble_lab.datasets import load_california

from .timing import print_table, race, time_once

GRID = {
    "n_estimators": [25, 50, 100, 200],
    "min_samples_leaf": [1, 3, 5, 10, 25, 100],
    "max_features": [1.0, 0.5, "sqrt"],
}
FOLDS = KFold(3, shuffle=True, random_state=0)
N_ROWS = 4000  # on all of California, GridSearchCV would take a quarter of an hour


def measure() -> Iterator[dict[str, Any]]:
    X, y = load_california()
    rows, forest = X.sample(N_ROWS, random_state=0).index, ForestRegressor(random_state=0)
    sample = X.loc[rows], y[rows]
    sweep(forest, *sample, {"n_estimators": [2]}, cv=FOLDS)  # loads the compiled code
    for name, grid in [("3 folds", GRID), ("with 3 depths", GRID | {"max_depth": [6, 12, None]})]:
        search = GridSearchCV(
            RandomForestRegressor(random_state=0), grid, cv=FOLDS, n_jobs=2, refit=False
        )
        ours, results = time_once(sweep, forest, *sample, grid, cv=FOLDS, n_jobs=2)
        theirs, _ = time_once(search.fit, *sample)
        yield {
            "grid": name,
            "settings": len(results),
            "sweep (s)": ours,
            "GridSearchCV (s)": theirs,
            "speed": theirs / ours,
            "best R²": results.validation_score.max(),
            "GridSearchCV's": search.best_score_,
        }


def run() -> None:
    print_table(f"Sweeps, on {N_ROWS:,} rows of California", measure())
    X, y = load_california()
    seconds = race({"": lambda: sweep(ForestRegressor(), X, y, GRID, cv="oob", n_jobs=2)})[""]
    print(f"\nThe first grid out of bag, on all of California: {seconds:.1f} s.")
