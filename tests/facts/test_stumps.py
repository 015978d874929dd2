"""What 01_stumps says about scikit-learn's trees and its breast cancer table."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from ensemble_lab import StumpClassifier
from ensemble_lab.exercises import stumps as ex


def stump(x, y):
    return DecisionTreeClassifier(max_depth=1).fit(np.reshape(x, (-1, 1)), y)


@pytest.fixture(scope="module")
def split():
    X, y = load_breast_cancer(return_X_y=True)
    return train_test_split(X, 1 - y, test_size=0.2, random_state=42)


def test_scikit_learn_labels_malignant_as_zero():
    assert list(load_breast_cancer().target_names) == ["malignant", "benign"]


def test_the_default_score_is_gini():
    assert DecisionTreeClassifier().criterion == "gini"


def test_a_threshold_is_a_midpoint_and_a_row_on_it_goes_left():
    model = stump([1, 3], [0, 1])
    assert model.tree_.threshold[0] == 2
    assert list(model.predict([[2], [2.001]])) == [0, 1]


def test_features_are_rounded_to_32_bits():
    threshold = stump([0.1, 0.2], [0, 1]).tree_.threshold[0]
    assert 1e-12 < abs(threshold - 0.15) < 1e-7


def test_a_tied_vote_gives_zero():
    assert stump([1, 1], [1, 0]).predict([[1]])[0] == 0


def test_the_arrays_mark_leaves_and_hold_class_shares():
    tree = stump([1, 1, 1, 1, 2], [0, 0, 0, 1, 1]).tree_
    assert list(tree.children_left) == [1, -1, -1]
    assert list(tree.children_right) == [2, -1, -1]
    assert list(tree.feature[1:]) == list(tree.threshold[1:]) == [-2, -2]
    np.testing.assert_allclose(tree.value[:, 0, 1], [0.4, 0.25, 1])


@pytest.mark.parametrize("model", [StumpClassifier(), DecisionTreeClassifier(max_depth=1)])
def test_the_gini_stump_on_breast_cancer(model, split):
    X_train, X_test, y_train, y_test = split
    model.fit(X_train, y_train)
    assert model.tree_.feature[0] == 7
    assert model.tree_.threshold[0] == pytest.approx(0.05128)
    assert round(model.score(X_train, y_train), 4) == 0.9209
    assert round(model.score(X_test, y_test), 4) == 0.8947


def test_the_exercise_accepts_all_three_tied_splits_and_not_the_runner_up(split):
    X, _, y, _ = split
    expected = ex.best_feature_solution(X, y)
    for tied in [(7, 0.05128), (27, 0.1417), (27, 0.14235)]:
        assert ex._judge_feature(tied, expected, X, y) is True
    assert "another does better" in ex._judge_feature((20, 16.795), expected, X, y)
