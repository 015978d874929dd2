"""Five boosters at settings as equal as they allow."""

from typing import Any

import catboost
import lightgbm
import pandas as pd
import xgboost
from sklearn import ensemble

import ensemble_lab

from .tables import Table, as_codes

OURS = "Ensemble Lab"


def entrants(
    table: Table, depth: int, threads: int, n_trees: int = 100
) -> dict[str, tuple[Any, Table]]:
    """Each library's model, with the table in the form that it needs.

    All get a rate of 0.1, λ = 1, about 255 bins, no sampling and no limit on a leaf's rows.
    Those that have the setting get XGBoost's default of a hessian of at least 1 in each leaf.
    HistGradientBoosting takes its thread count from `threadpoolctl`.
    """
    kind = "Classifier" if table.has_classes else "Regressor"
    shared = {"max_depth": depth, "learning_rate": 0.1}
    usual = shared | {
        "n_estimators": n_trees,
        "reg_lambda": 1,
        "min_child_weight": 1,
        "n_jobs": threads,
    }
    categories = list(table.X.select_dtypes("category"))
    return {
        OURS: (getattr(ensemble_lab, f"Boosting{kind}")(**usual), table),
        "XGBoost": (getattr(xgboost, f"XGB{kind}")(**usual, enable_categorical=True), table),
        "LightGBM": (
            getattr(lightgbm, f"LGBM{kind}")(
                **usual, num_leaves=2**depth, min_child_samples=1, verbose=-1
            ),
            table,
        ),
        "CatBoost": (
            getattr(catboost, f"CatBoost{kind}")(
                **shared,
                n_estimators=n_trees,
                reg_lambda=1,
                thread_count=threads,
                bootstrap_type="No",
                cat_features=categories,
                one_hot_max_size=255,  # its quickest way with categories
                allow_writing_files=False,
                verbose=False,
            ),
            table.map(as_codes),  # it refuses a missing category
        ),
        "HistGradientBoosting": (
            getattr(ensemble, f"HistGradientBoosting{kind}")(
                **shared,
                max_iter=n_trees,
                l2_regularization=1,
                max_leaf_nodes=None,
                min_samples_leaf=1,
                early_stopping=False,
            ),
            table.map(wide_categories_as_codes),
        ),
    }


def wide_categories_as_codes(X: pd.DataFrame) -> pd.DataFrame:
    """HistGradientBoosting refuses a category with more than 255 levels."""
    wide = [name for name in X.select_dtypes("category") if len(X[name].cat.categories) > 255]
    return X.assign(**as_codes(X[wide]))
