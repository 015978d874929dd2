"""What 10_xgboost says about XGBoost, and about its playground, beyond what its claims check."""

import json

import numpy as np
import pytest
import xgboost as xgb
from scipy.special import expit

from ensemble_lab import BoostingRegressor
from ensemble_lab.datasets import make_wave

X, y = (part.to_numpy() for part in make_wave())


def first_tree(X, y, **params):
    matrix = xgb.DMatrix(np.array(X, float), label=y)
    return xgb.train(params | {"nthread": 1}, matrix, 1).trees_to_dataframe()


def test_the_defaults():
    model = xgb.XGBRegressor(n_jobs=1).fit(X, y).get_booster()
    config = json.loads(model.save_config())["learner"]["gradient_booster"]
    stated = {"eta": 0.3, "lambda": 1, "gamma": 0, "min_child_weight": 1, "max_depth": 6}
    stated |= {"max_bin": 256, "subsample": 1}
    assert {name: float(config["tree_train_param"][name]) for name in stated} == pytest.approx(
        stated
    )
    assert model.num_boosted_rounds() == 100
    assert first_tree(X, y).equals(first_tree(X, y, tree_method="hist"))


def test_the_two_interfaces_train_the_same_model():
    native = xgb.train({"eta": 0.2, "lambda": 7, "nthread": 1}, xgb.DMatrix(X, label=y), 5)
    wrapped = xgb.XGBRegressor(learning_rate=0.2, reg_lambda=7, n_estimators=5, n_jobs=1)
    assert wrapped.fit(X, y).get_booster().get_dump() == native.get_dump()


def test_hist_stops_at_gamma_and_exact_prunes_from_the_leaves():
    # Nearly XOR: the first split gains little, and those below it a lot.
    corners, target = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 10, 11, 0]
    params = {"gamma": 5, "lambda": 0}
    assert len(first_tree(corners, target, tree_method="hist", **params)) == 1
    assert len(first_tree(corners, target, tree_method="exact", **params)) == 7


def test_a_tie_takes_the_first_feature_and_the_highest_threshold():
    twins = [[1, 1], [2, 2], [3, 3]]
    root = first_tree(twins, [0, 3, 0], tree_method="exact").iloc[0]
    assert (root["Feature"], root["Split"]) == ("f0", 2.5)


def test_hist_puts_thresholds_on_values_from_the_data():
    assert first_tree([[1], [2], [4]], [0, 0, 9], tree_method="hist")["Split"][0] == 4


def test_early_stopping_watches_the_last_pair():
    model = xgb.XGBRegressor(early_stopping_rounds=5, n_jobs=1)
    model.fit(X[:100], y[:100], eval_set=[(X[:100], y[:100]), (X[100:], y[100:])], verbose=False)
    losses = model.evals_result()["validation_1"]["rmse"]
    assert model.best_iteration == np.argmin(losses) == len(losses) - 6


def test_a_loss_of_ones_own_needs_only_its_derivatives():
    def derivatives(scores, matrix):
        probability = expit(scores)
        return probability - matrix.get_label(), probability * (1 - probability)

    matrix = xgb.DMatrix(X, label=y > 0, base_margin=np.zeros(len(y)))
    params = {"max_depth": 2, "nthread": 1}
    own = xgb.train(params, matrix, 3, obj=derivatives)
    built_in = xgb.train(params | {"objective": "binary:logistic"}, matrix, 3)
    margins = [model.predict(matrix, output_margin=True) for model in (own, built_in)]
    np.testing.assert_allclose(*margins, atol=1e-5)


def runaway(**brakes):
    model = BoostingRegressor(n_estimators=100, max_depth=6, learning_rate=1, **brakes)
    return model.fit(X[:100], y[:100], X_val=X[100:], y_val=y[100:])


def test_gamma_tames_the_runaway_and_lambda_alone_does_not():
    tamed = runaway(gamma=1, reg_lambda=0)
    assert tamed.validation_loss_[-1] < 1
    assert tamed.trees_[-1].n_leaves == 1
    assert all(runaway(reg_lambda=each).validation_loss_[-1] > 1 for each in [0, 1, 3, 10, 30])
