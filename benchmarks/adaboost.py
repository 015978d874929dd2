"""AdaBoost with 50 stumps, beside scikit-learn's."""

from functools import partial
from typing import Any

from sklearn import ensemble

from ensemble_lab import AdaBoostClassifier

from .forests import numeric
from .timing import print_table, race


def measure(name: str) -> dict[str, Any]:
    data = numeric(name)
    models = {"ours": AdaBoostClassifier(), "theirs": ensemble.AdaBoostClassifier(random_state=0)}
    seconds = race({who: partial(model.fit, data.X, data.y) for who, model in models.items()})
    ours, theirs = (model.predict(data.X_test) for model in models.values())
    return {
        "table": name,
        "Ensemble Lab (ms)": 1000 * seconds["ours"],
        "scikit-learn (ms)": 1000 * seconds["theirs"],
        "speed": seconds["theirs"] / seconds["ours"],
        "same held-out predictions": f"{(ours == theirs).mean():.1%}",
    }


def run() -> None:
    print_table("AdaBoost: fit", map(measure, ["Adult", "spambase", "digits"]))
