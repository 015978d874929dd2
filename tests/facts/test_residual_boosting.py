"""What 09_residual_boosting says about scikit-learn's booster."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor

from ensemble_lab import BoostingRegressor
from ensemble_lab.datasets import make_cubic


@pytest.mark.parametrize("name", ["loss", "learning_rate", "max_depth", "subsample"])
def test_the_race_is_run_on_the_same_defaults(name):
    assert BoostingRegressor().get_params()[name] == GradientBoostingRegressor().get_params()[name]


def test_alpha_is_the_quantile():
    X, y = make_cubic(300)
    model = GradientBoostingRegressor(loss="quantile", alpha=0.2, max_depth=1, n_estimators=30)
    assert np.mean(y < model.fit(X, y).predict(X)) == pytest.approx(0.2, abs=0.05)


def test_n_iter_no_change_makes_n_estimators_a_ceiling():
    model = GradientBoostingRegressor(n_estimators=1000, n_iter_no_change=3, random_state=0)
    assert model.fit(*make_cubic(300)).n_estimators_ < 200


def test_scikit_learn_breaks_a_tie_at_random_and_we_take_the_first_feature():
    X, y = np.array([[0, 0], [1, 1]]), [0, 1]
    models = [GradientBoostingRegressor(n_estimators=1, random_state=seed) for seed in range(20)]
    assert {model.fit(X, y).estimators_[0, 0].tree_.feature[0] for model in models} == {0, 1}
    assert BoostingRegressor(n_estimators=1).fit(X, y).trees_[0].feature[0] == 0
