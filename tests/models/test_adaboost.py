"""AdaBoost against scikit-learn and its own theory."""

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier

from ensemble_lab import AdaBoostClassifier, StumpClassifier, contributions

from .support import continuous_table, into_classes, new_rows


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("n_classes", "depth", "rate"), [(2, 1, 1), (2, 2, 0.5), (4, 1, 1), (3, 2, 1)]
)
def test_every_round_equals_scikit_learns(seed, n_classes, depth, rate):
    X, y, weights = continuous_table(seed)
    y, X_new = into_classes(y, n_classes), new_rows(seed)
    limits = {"max_depth": depth, "min_samples_leaf": 10}
    ours = AdaBoostClassifier(learning_rate=rate, **limits).fit(X, y, weights)
    theirs = ensemble.AdaBoostClassifier(DecisionTreeClassifier(**limits), learning_rate=rate)
    theirs.fit(X, y, weights)
    assert ours.estimator_weights_ == pytest.approx(theirs.estimator_weights_, rel=1e-9)
    assert ours.estimator_errors_ == pytest.approx(theirs.estimator_errors_, rel=1e-9)
    for method in ("decision_function", "predict_proba", "predict"):
        stages = [list(getattr(model, f"staged_{method}")(X_new)) for model in (ours, theirs)]
        np.testing.assert_allclose(*stages, atol=1e-10)
        np.testing.assert_allclose(getattr(ours, method)(X_new), stages[1][-1], atol=1e-10)


def test_row_weights_are_the_exponential_loss_and_give_each_stump():
    X, y, weights = continuous_table(0)
    weights[:5], sign = 0, np.where(y > 0, 1, -1)
    model = AdaBoostClassifier(n_estimators=8).fit(X, sign, weights)
    score = np.zeros(len(y))
    for tree, vote, row_weights in zip(
        model.trees_, model.estimator_weights_, model.row_weights_, strict=True
    ):
        loss = weights * np.exp(-sign * score)
        assert row_weights == pytest.approx(loss / loss.sum())
        stump = StumpClassifier().fit(X, sign, row_weights)
        assert stump.threshold_ == tree.threshold[0]
        score += vote / 2 * stump.predict(X)
    assert contributions(model, X).sum(axis=1).tolist() == pytest.approx(model.decision_function(X))


def test_a_perfect_stump_ends_the_boosting():
    model = AdaBoostClassifier().fit([[0], [1]], ["a", "b"])
    assert (model.n_estimators_, model.estimator_errors_.tolist()) == (1, [0])
    assert model.predict([[0], [1]]).tolist() == ["a", "b"]


def test_a_useless_stump_ends_the_boosting():
    assert (
        AdaBoostClassifier().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]).n_estimators_ == 1
    )


@pytest.mark.parametrize(("depth", "rate"), [(1, 1), (3, 1), (1, 50)])
def test_two_thousand_rounds_on_noise_stay_finite(depth, rate):
    X, _, noise = continuous_table(0, 100)
    model = AdaBoostClassifier(n_estimators=2000, max_depth=depth, learning_rate=rate)
    model.fit(X, noise > 1.25)
    assert model.row_weights_.sum(axis=1) == pytest.approx(1)
    assert np.isfinite(model.predict_proba(X)).all()
