"""What 12_stacking says about scikit-learn's voting and stacking."""

import numpy as np
import pytest
from sklearn.ensemble import StackingClassifier, StackingRegressor, VotingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeCV
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ensemble_lab.datasets import make_wave

X, y = (part.to_numpy() for part in make_wave(60))
REGRESSORS = [("line", LinearRegression()), ("tree", DecisionTreeRegressor(random_state=0))]
CLASSIFIERS = [("line", LogisticRegression()), ("tree", DecisionTreeClassifier(max_depth=2))]


def test_voting_is_hard_by_default_and_then_gives_no_probabilities():
    model = VotingClassifier(CLASSIFIERS).fit(X, y > 0)
    assert model.voting == "hard"
    assert not hasattr(model, "predict_proba")


def test_the_default_is_a_ridge_on_five_unshuffled_folds():
    default = StackingRegressor(REGRESSORS).fit(X, y)
    spelt_out = StackingRegressor(REGRESSORS, RidgeCV(), cv=KFold(5)).fit(X, y)
    np.testing.assert_allclose(default.predict(X), spelt_out.predict(X))


def test_two_classes_give_a_logistic_combiner_one_probability_a_member():
    model = StackingClassifier(CLASSIFIERS).fit(X, y > 0)
    assert isinstance(model.final_estimator_, LogisticRegression)
    probabilities = [member.predict_proba(X)[:, 1] for member in model.estimators_]
    np.testing.assert_allclose(model.transform(X), np.column_stack(probabilities))


def test_prefit_members_give_the_leaky_stack():
    fitted = [("tree", DecisionTreeRegressor().fit(X, y)), ("line", LinearRegression().fit(X, y))]
    model = StackingRegressor(fitted, LinearRegression(), cv="prefit").fit(X, y)
    np.testing.assert_allclose(model.final_estimator_.coef_, [1, 0], atol=1e-8)


def test_forward_folds_are_refused():
    with pytest.raises(ValueError, match="partitions"):
        StackingRegressor(REGRESSORS, cv=TimeSeriesSplit(3)).fit(X, y)
