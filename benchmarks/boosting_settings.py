"""Boosting away from the usual settings, on one thread, beside XGBoost and LightGBM."""

from functools import partial
from typing import Any

import numpy as np

from .boosters import OURS, entrants
from .tables import table
from .timing import print_table, race

# What each library calls the setting. Their Huber losses keep δ fixed, which is less work.
SETTINGS: dict[str, dict[str, dict[str, Any]]] = {
    "absolute loss": {
        OURS: {"loss": "absolute_error"},
        "XGBoost": {"objective": "reg:absoluteerror"},
        "LightGBM": {"objective": "l1"},
    },
    "Huber loss": {
        OURS: {"loss": "huber"},
        "XGBoost": {"objective": "reg:pseudohubererror"},
        "LightGBM": {"objective": "huber"},
    },
    "half the rows": {
        OURS: {"subsample": 0.5},
        "XGBoost": {"subsample": 0.5},
        "LightGBM": {"subsample": 0.5, "subsample_freq": 1},
    },
    "31 leaves, best first": {
        OURS: {"max_depth": None, "max_leaf_nodes": 31},
        "XGBoost": {"max_depth": 0, "max_leaves": 31, "grow_policy": "lossguide"},
        "LightGBM": {"max_depth": -1, "num_leaves": 31},
    },
    "row weights": {OURS: {}, "XGBoost": {}, "LightGBM": {}},
}
TABLES = {"500 of California": 3, "California": 6}  # with their depths


def speed(setting: str, name: str) -> float:
    data, field = table(name), entrants(table(name), TABLES[name], threads=1)
    weights = np.linspace(0.1, 2, len(data.y)) if setting == "row weights" else None
    models = {who: field[who][0].set_params(**own) for who, own in SETTINGS[setting].items()}
    fit = race(
        {who: partial(m.fit, data.X, data.y, sample_weight=weights) for who, m in models.items()}
    )
    return min(fit["XGBoost"], fit["LightGBM"]) / fit[OURS]


def run() -> None:
    rows = ({"setting": each} | {name: speed(each, name) for name in TABLES} for each in SETTINGS)
    print_table("Boosting at other settings: fit speed against the faster peer", rows)
