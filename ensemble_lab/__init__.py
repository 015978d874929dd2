"""Ensemble Lab: tree ensembles that you can read, check and run fast."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that the command line starts at once and a script that
# only fits models never loads matplotlib.
HOMES = {
    "AdaBoostClassifier": "adaboost",
    "BaggingClassifier": "bagging",
    "BaggingRegressor": "bagging",
    "BoostingClassifier": "boosting",
    "BoostingRegressor": "boosting",
    "ForestClassifier": "forests",
    "ForestRegressor": "forests",
    "StumpClassifier": "stumps",
    "StumpRegressor": "stumps",
    "TreeClassifier": "trees",
    "TreeRegressor": "trees",
    "contributions": "interpret",
    "oob_permutation_importance": "interpret",
    "plot_tree": "plots",
    "read_model": "reference",
    "sweep": "sweeps",
    "tree_spread": "interpret",
}
__all__ = list(HOMES)


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{HOMES[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
