"""Explanations against XGBoost, brute force and known values."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

import ensemble_lab as lab
from ensemble_lab.datasets import load_penguins

from .models.support import continuous_table

PENGUINS, SPECIES = load_penguins()


@pytest.mark.parametrize(
    "model", [lab.TreeRegressor(), lab.ForestRegressor(), lab.BoostingRegressor(loss="huber")]
)
def test_contributions_sum_to_the_prediction(model):
    X, y = PENGUINS.drop(columns="year")[::-1], PENGUINS.year[::-1]
    parts = lab.contributions(model.fit(X, y), X)
    assert parts.sum(axis=1).to_numpy() == pytest.approx(model.predict(X), rel=1e-12)
    assert parts.index.equals(X.index) and list(parts) == ["(bias)", *X]


@pytest.mark.parametrize("y", [SPECIES, SPECIES == "Adelie"], ids=["three", "two"])
def test_a_classifiers_contributions_sum_to_its_probability_or_score(y):
    forest, booster = (
        m.fit(PENGUINS, y) for m in (lab.ForestClassifier(), lab.BoostingClassifier())
    )
    scores = booster.decision_function(PENGUINS)
    scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
    for model, wanted in [(forest, forest.predict_proba(PENGUINS)), (booster, scores)]:
        sums = [lab.contributions(model, PENGUINS, label).sum(axis=1) for label in model.classes_]
        np.testing.assert_allclose(np.transpose(sums), wanted, atol=1e-12)


def test_contributions_equal_xgboosts_path_method():
    X, y, _ = continuous_table(0)
    shared = {"n_estimators": 5, "max_depth": 3, "learning_rate": 0.3, "reg_lambda": 0}
    ours = lab.BoostingRegressor(max_bins=None, min_child_weight=10, **shared).fit(X, y)
    theirs = xgboost.XGBRegressor(tree_method="exact", min_child_weight=10, **shared).fit(X, y)
    wanted = theirs.get_booster().predict(
        xgboost.DMatrix(X), pred_contribs=True, approx_contribs=True
    )
    np.testing.assert_allclose(lab.contributions(ours, X), np.roll(wanted, 1, axis=1), atol=1e-5)


def test_the_spread_is_the_members_standard_deviation():
    X, y, _ = continuous_table(0)
    bagging = lab.BaggingRegressor().fit(X, y + 1e6)
    assert lab.tree_spread(bagging, X).tolist() == pytest.approx(bagging.predict_each(X).std(0))
    forest = lab.ForestClassifier().fit(PENGUINS, SPECIES)
    chosen = forest.predict(PENGUINS)[:, None] == forest.classes_
    wanted = forest.predict_each(PENGUINS).std(axis=0)[chosen]
    assert lab.tree_spread(forest, PENGUINS).tolist() == pytest.approx(wanted)


def test_shuffling_a_linear_term_adds_twice_its_variance():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 3)), columns=list("abc"))
    y, untouched = 3 * X.b + X.c, X.copy()
    model = lab.BaggingRegressor(LinearRegression(), n_estimators=30, random_state=0).fit(X, y)
    found = lab.oob_permutation_importance(model, X, y, n_repeats=np.int64(2), random_state=0)
    wanted = {"b": 18 * X.b.var(), "c": 2 * X.c.var(), "a": 0}
    assert found.importance.to_dict() == pytest.approx(wanted, rel=0.03, abs=1e-9)
    assert list(found.index) == list("bca") and X.equals(untouched)


@pytest.mark.parametrize("model", [lab.ForestClassifier(), lab.BaggingClassifier()], ids=repr)
def test_noise_that_the_trees_memorized_has_no_importance(model):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"side": random.choice(["l", "r"], 1500), "noise": random.random(1500)})
    y, weights = (X.side == "l") ^ (random.random(1500) < 0.2), random.integers(3, size=1500)
    model = clone(model).set_params(random_state=0).fit(X, y, weights)
    found = lab.oob_permutation_importance(model, X, y, weights, random_state=0)
    assert found.importance.noise == pytest.approx(0, abs=0.03)
    assert found.importance.side == pytest.approx(0.18, abs=0.05)  # from 2·0.2·0.8 to a half
    assert 0 < found.standard_error.side < 0.02


def test_misuse_is_named():
    forest = lab.ForestClassifier(n_estimators=3).fit(PENGUINS, SPECIES)
    for X, y in [(PENGUINS[::-1], SPECIES), (PENGUINS, SPECIES[::-1]), (PENGUINS[1:], SPECIES[1:])]:
        with pytest.raises(ValueError, match="fitted on, in the same order"):
            lab.oob_permutation_importance(forest, X, y)
    with pytest.raises(ValueError, match="label must be one of the classes, 'Adelie'"):
        lab.contributions(forest, PENGUINS)
    with pytest.raises(ValueError, match="needs a forest or bagging"):
        lab.tree_spread(lab.BoostingRegressor(), PENGUINS)
    forest.set_params(bootstrap=False).fit(PENGUINS, SPECIES)
    with pytest.raises(ValueError, match="No row is out of bag"):
        lab.oob_permutation_importance(forest, PENGUINS, SPECIES)
