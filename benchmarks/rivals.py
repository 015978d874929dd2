"""Notebook 09's booster against its forest, with scikit-learn on all the rows too."""

from typing import Any

from sklearn.ensemble import GradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import cross_validate

from ensemble_lab import BoostingRegressor, ForestRegressor
from ensemble_lab.datasets import load_california

from .timing import print_table

KINDS = [BoostingRegressor, GradientBoostingRegressor, ForestRegressor, RandomForestRegressor]


def measure(kind: Any) -> dict[str, Any]:
    model, scoring = kind(n_estimators=200, random_state=0), "neg_mean_absolute_error"
    folds = cross_validate(model, *load_california(), scoring=scoring, n_jobs=2)
    errors = -100 * folds["test_score"]
    return {
        "model": f"{kind.__module__.partition('.')[0]}.{kind.__name__}",
        "MAE (k$)": f"{errors.mean():.1f} ± {errors.std():.1f}",
        "fit (s)": min(folds["fit_time"]),
        "predict (ms)": 1000 * min(folds["score_time"]),
    }


def run() -> None:
    print_table("200 trees on California, five unshuffled folds", map(measure, KINDS))
