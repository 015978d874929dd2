"""Forests beside scikit-learn's and, if it is installed, scikit-learn-intelex's."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import ensemble_lab

from .tables import Table, as_codes, table
from .timing import geometric_mean, print_table, race

# Fewer trees where scikit-learn would take minutes. Time per tree does not depend on the count,
# except that our binning is shared among fewer.
N_TREES = {
    "California": 30,
    "King County": 20,
    "flights": 12,
    "Adult": 50,
    "spambase": 100,
    "digits": 100,
}
LARGE = {"1,000,000 × 10": 4, "1,000,000 × 50, 2 classes": 4}
PEERS = {"scikit-learn": "sklearn.ensemble", "intelex": "sklearnex.ensemble"}
OURS = "Ensemble Lab"


def numeric(name: str, seed: int = 0) -> Table:
    """The same numbers for every library: intelex takes neither categories nor gaps."""
    return table(name, seed).map(lambda X: as_codes(X).fillna(-1).astype(float))


def make(who: str, name: str, **settings: Any) -> Any:
    kind = "Classifier" if table(name).has_classes else "Regressor"
    home, prefix = (ensemble_lab, "") if who == OURS else (import_module(PEERS[who]), "Random")
    return getattr(home, f"{prefix}Forest{kind}")(
        **{"n_estimators": (N_TREES | LARGE)[name], "random_state": 0} | settings
    )


def measure(name: str, threads: int) -> dict[str, Any]:
    data, entrants = (
        numeric(name),
        [OURS, "scikit-learn", *["intelex"] * bool(find_spec("sklearnex"))],
    )
    models = {who: make(who, name, n_jobs=threads) for who in entrants}
    fit = race({who: partial(model.fit, data.X, data.y) for who, model in models.items()})
    predict = race({who: partial(models[who].predict, data.X_test) for who in entrants[:2]})
    return {
        "table": name,
        "trees": models[OURS].n_estimators,
        "threads": threads,
        "fit (ms)": 1000 * fit[OURS],
        **{f"fit speed against {who}": fit[who] / fit[OURS] for who in entrants[1:]},
        "prediction speed against scikit-learn": predict["scikit-learn"] / predict[OURS],
    }


def run() -> None:
    cases = [(name, threads) for threads in (1, 2) for name in N_TREES]
    rows = print_table("Forests: speed", (measure(*case) for case in cases))
    for kind, has_classes in [("Regression", False), ("Classification", True)]:
        chosen = [row for row in rows if table(row["table"]).has_classes == has_classes]
        means = {
            key: geometric_mean(row[key] for row in chosen) for key in rows[0] if "speed" in key
        }
        print(f"\n{kind}: " + "; ".join(f"{key} {mean:.1f}" for key, mean in means.items()))
    cases = [(name, threads) for threads in (1, 2) for name in LARGE]
    print_table("Forests: a million rows", (measure(*case) for case in cases))
