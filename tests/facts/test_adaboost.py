"""What 08_adaboost says about scikit-learn's AdaBoost."""

import numpy as np
import pytest
from sklearn.datasets import make_moons
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

X, y = make_moons(100, noise=0.2, random_state=0)


def test_the_default_is_fifty_stumps_with_full_votes():
    model = AdaBoostClassifier().fit(X, y)
    assert [tree.get_depth() for tree in model.estimators_] == [1] * 50
    errors = model.estimator_errors_
    assert model.estimator_weights_ == pytest.approx(np.log((1 - errors) / errors))


def test_a_perfect_tree_ends_the_boosting():
    assert len(AdaBoostClassifier(DecisionTreeClassifier()).fit(X, y).estimators_) == 1


def test_probabilities_stay_near_a_half_however_often_the_model_is_right():
    model = AdaBoostClassifier().fit(X, y)
    assert model.score(X, y) > 0.95
    assert np.median(model.predict_proba(X).max(axis=1)) < 0.7
