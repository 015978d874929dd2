"""What 05_random_forests says about scikit-learn's forests."""

import numpy as np
import pytest
from sklearn.ensemble import BaggingRegressor, RandomForestClassifier, RandomForestRegressor

X = np.random.default_rng(0).normal(size=(200, 16))
y = X.sum(axis=1)


def first_tree(**settings):
    return RandomForestRegressor(1, random_state=0, **settings).fit(X, y).estimators_[0]


@pytest.mark.parametrize("forest", [RandomForestRegressor(), RandomForestClassifier()])
def test_the_defaults_are_a_hundred_full_trees_on_full_bootstraps(forest):
    assert (forest.n_estimators, forest.min_samples_leaf, forest.max_depth) == (100, 1, None)
    assert (forest.bootstrap, forest.max_samples) == (True, None)


@pytest.mark.parametrize(
    ("setting", "drawn"), [(None, 16), (1.0, 16), (0.5, 8), ("sqrt", 4), (1, 1)]
)
def test_max_features_is_a_share_or_a_count(setting, drawn):
    assert first_tree(max_features=setting).max_features_ == drawn


def test_a_forest_draws_features_at_each_split():
    features = first_tree(max_features=2).tree_.feature
    assert len(set(features[features >= 0])) > 2


def test_bagging_draws_features_once_for_each_tree():
    bag = BaggingRegressor(n_estimators=3, max_features=2, random_state=0).fit(X, y)
    assert [tree.n_features_in_ for tree in bag.estimators_] == [2, 2, 2]


def test_leaf_size_counts_distinct_rows():
    tree = first_tree(min_samples_leaf=5).tree_
    assert tree.n_node_samples.min() >= 5
    assert tree.n_node_samples[0] < tree.weighted_n_node_samples[0] == len(X)
