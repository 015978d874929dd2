"""Stumps and trees against scikit-learn and known values."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ensemble_lab import StumpClassifier, StumpRegressor, TreeClassifier, TreeRegressor
from ensemble_lab.datasets import load_california, make_cubic

from .support import continuous_table, into_classes, new_rows

LIMITS = [{}, {"max_depth": 4}, {"max_leaf_nodes": 12}, {"max_depth": 4, "max_leaf_nodes": 9}]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("limits", LIMITS, ids=str)
@pytest.mark.parametrize("missing", [0, 0.15])
def test_regression_tree_equals_scikit_learns(seed, limits, missing):
    # With ten rows a leaf no two features tie, which scikit-learn would settle at random.
    X, y, _ = continuous_table(seed, missing=missing)
    ours, theirs = (
        model(min_samples_leaf=10, **limits).fit(X, y)
        for model in (TreeRegressor, DecisionTreeRegressor)
    )
    X_new = new_rows(seed, missing=missing)
    assert ours.predict(X_new) == pytest.approx(theirs.predict(X_new), abs=1e-13)
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)
    assert (ours.get_depth(), ours.get_n_leaves()) == (theirs.get_depth(), theirs.get_n_leaves())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("n_classes", [2, 3, 7])
def test_gini_tree_equals_scikit_learns(seed, n_classes):
    X, y, weights = continuous_table(seed)  # random weights break Gini's ties
    ours, theirs = (
        model(min_samples_leaf=10, max_depth=4).fit(X, into_classes(y, n_classes), weights)
        for model in (TreeClassifier, DecisionTreeClassifier)
    )
    X_new = new_rows(seed)
    assert ours.predict_proba(X_new) == pytest.approx(theirs.predict_proba(X_new), abs=1e-13)
    impurity = (theirs.tree_.impurity * theirs.tree_.weighted_n_node_samples)[
        [0, theirs.tree_.children_left[0], theirs.tree_.children_right[0]]
    ]
    assert ours.tree_.gain[0] == pytest.approx(impurity @ [1, -1, -1])


def test_a_full_tree_recalls_its_training_rows():
    X, y = load_california()
    assert TreeRegressor().fit(X, y).predict(X) == pytest.approx(y.to_numpy())


def test_the_breast_cancer_stump():
    X, X_test, y, y_test = train_test_split(
        *load_breast_cancer(return_X_y=True), test_size=0.2, random_state=42
    )
    stump = StumpClassifier().fit(X, y)
    assert (stump.feature_, round(stump.threshold_, 5)) == (7, 0.05128)
    assert (round(stump.score(X, y), 4), round(stump.score(X_test, y_test), 4)) == (0.9209, 0.8947)


def test_two_trees_on_the_cubic_set():
    X, y = make_cubic()
    first = TreeRegressor(max_depth=3).fit(X, y).predict(X)
    second = TreeRegressor(max_depth=5).fit(X, y - first).predict(X)
    assert (round(first[-2], 3), round(second[-2], 3)) == (-0.145, -0.248)


def test_a_row_on_the_threshold_goes_left():
    stump = StumpRegressor().fit([[0], [2]], [10, 20])
    assert stump.predict([[1], [np.nextafter(1, 2)]]).tolist() == [10, 20]


def test_a_stump_with_nothing_to_split_has_no_feature():
    stump = StumpRegressor().fit([[1], [1]], [0, 2])
    assert (stump.feature_, stump.threshold_) == (None, None)


def test_too_many_features_are_refused():
    with pytest.raises(ValueError, match="max_features is 3, but X has only 2"):
        TreeRegressor(max_features=3).fit(np.eye(2), [0, 1])
