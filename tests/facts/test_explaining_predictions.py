"""What 07_explaining_predictions says about scikit-learn and XGBoost."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import partial_dependence
from xgboost import DMatrix, XGBRegressor


@pytest.fixture(scope="module")
def table():
    X = np.random.default_rng(0).normal(size=(200, 3))
    return X, 5 + X[:, 0] * X[:, 1]


def test_the_default_grid_leaves_out_five_per_cent_at_each_end(table):
    X, y = table
    forest = RandomForestRegressor(n_estimators=2, random_state=0).fit(X, y)
    grid = partial_dependence(forest, X, [0])["grid_values"][0]
    assert [np.mean(X[:, 0] < end) for end in grid[[0, -1]]] == pytest.approx([0.05, 0.95])


def test_one_round_of_parallel_trees_at_rate_one_is_their_average(table):
    X, y = table
    settings = {"n_estimators": 1, "learning_rate": 1, "reg_lambda": 0, "n_jobs": 1}
    one = XGBRegressor(**settings).fit(X, y)
    five_alike = XGBRegressor(num_parallel_tree=5, **settings).fit(X, y)
    assert len(five_alike.get_booster().get_dump()) == 5
    assert five_alike.predict(X) == pytest.approx(one.predict(X), abs=1e-4)


@pytest.mark.parametrize("by_path", [False, True])
def test_xgboost_puts_the_bias_last(table, by_path):
    X, y = table
    booster = XGBRegressor(n_estimators=2, n_jobs=1).fit(X, y).get_booster()
    parts = booster.predict(DMatrix(X), pred_contribs=True, approx_contribs=by_path)
    assert parts.shape == (200, 4)
    assert parts[:, -1] == pytest.approx(y.mean(), abs=0.05)
