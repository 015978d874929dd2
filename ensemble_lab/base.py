"""What all the estimators share: checking their settings and input, and reading their trees."""

from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state
from sklearn.utils._param_validation import HasMethods, Interval, StrOptions

from .engine import Bins, Rules, Tree, make_bins
from .engine.workspace import UNLIMITED
from .inputs import Schema, as_classes, as_numbers, as_table, as_target, as_weights


def at_least(least: int) -> Interval:
    return Interval(Integral, least, None, closed="left")


SHARE = Interval(Real, 0, 1, closed="right")
PROPER_SHARE = Interval(Real, 0, 1, closed="neither")
NOT_NEGATIVE = Interval(Real, 0, None, closed="left")

# A parameter means the same in every estimator, so one table serves them all.
ALLOWED: dict[str, list[Any]] = {
    "alpha": [PROPER_SHARE],
    "bootstrap": ["boolean"],
    "estimator": [HasMethods(["fit", "predict"]), None],
    "gamma": [NOT_NEGATIVE],
    "learning_rate": [Interval(Real, 0, None, closed="neither")],
    "max_bins": [at_least(2), None],
    "max_depth": [at_least(1), None],
    "max_features": [at_least(1), SHARE, StrOptions({"sqrt", "log2"}), None],
    "max_leaf_nodes": [at_least(2), None],
    "max_samples": [at_least(1), SHARE, None],
    "min_child_weight": [NOT_NEGATIVE],
    "min_samples_leaf": [at_least(1)],
    "n_estimators": [at_least(1)],
    "n_iter_no_change": [at_least(1), None],
    "n_jobs": [at_least(1), Interval(Integral, None, -1, closed="right"), None],
    "oob_score": ["boolean"],
    "random_state": ["random_state"],
    "reg_lambda": [NOT_NEGATIVE],
    "subsample": [SHARE],
    "validation_fraction": [PROPER_SHARE],
}


class Sample(NamedTuple):
    """Checked rows. `y` holds numbers, or for a classifier positions in `classes_`."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray

    def take(self, rows: np.ndarray) -> "Sample":
        return Sample(self.X[rows], self.y[rows], self.weights[rows])


class Model(BaseEstimator):
    """An estimator that takes tables as they come, and remembers their columns in `schema_`."""

    _parameter_constraints: dict[str, list[Any]] = ALLOWED

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return "trees_" in vars(self) or "estimators_" in vars(self)

    def _keep_parameters(self, arguments: dict[str, Any]) -> None:
        """Store each argument of `__init__` under its own name, as scikit-learn expects."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")

    def _begin_fit(self, X: Any, y: Any, sample_weight: Any) -> Sample:
        """Check everything, learn the columns and classes, and drop the rows of zero weight."""
        self._validate_params()
        # A fit that is cut short must not leave old trees beside new columns.
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        X = as_table(X)
        y, weights = as_target(y, len(X)), as_weights(sample_weight, len(X))
        self._kept = None if weights.all() else weights > 0
        if self._kept is not None:
            X, y, weights = X[self._kept], y[self._kept], weights[self._kept]
        self._check_size(*X.shape)
        if isinstance(self, ClassifierMixin):
            self.classes_, y = as_classes(y)
        else:
            y = as_numbers(y)
        self.schema_ = Schema.learn(X, weights)
        self.n_features_in_ = X.shape[1]
        if isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns):
            self.feature_names_in_ = np.array(self.schema_.names, dtype=object)
        return Sample(self.schema_.encode(X), y, weights)

    def _for_all_rows(self, values: np.ndarray, filler: float) -> np.ndarray:
        """Put back the rows of zero weight, which the fit never saw."""
        if self._kept is None:
            return values
        filled = np.full((len(self._kept), *values.shape[1:]), filler)
        filled[self._kept] = values
        return filled

    def _check_size(self, n_rows: int, n_features: int) -> None:
        """Refuse the settings that a table of this size rules out."""
        wanted = getattr(self, "max_features", None)
        if isinstance(wanted, Integral) and int(wanted) > n_features:
            raise ValueError(f"max_features is {wanted}, but X has only {n_features} columns.")

    def _nested_parameters(self) -> set[str]:
        """Those for which a smaller value gives exactly a part of the model of a larger one."""
        return {"n_estimators"} & set(vars(self))

    def _encode(self, X: Any) -> np.ndarray:
        self._require_fitted()
        return self.schema_.encode(X, type(self).__name__)

    def _draw_seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**32, dtype=np.int64))

    @property
    def _n_threads(self) -> int:
        n_jobs = getattr(self, "n_jobs", None) or 1
        return n_jobs if n_jobs > 0 else effective_n_jobs(n_jobs)


class TreeModel(Model):
    """An estimator made of `trees_`, which read columns as `schema_` numbers them."""

    trees_: list[Tree]

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each feature's share of the gain of all the splits."""
        self._require_fitted()
        gains = np.zeros(self.n_features_in_)
        for tree in self.trees_:
            gains += np.bincount(tree.nodes["feature"], tree.gain, len(gains))
        return gains / (gains.sum() or 1)

    def _additive_form(self, position: int) -> tuple[list[Tree], int, float, float]:
        """(trees, column, start, scale): one output is scale × (start + Σ trees' column)."""
        return self.trees_, position, 0.0, 1 / len(self.trees_)

    def _bin(self, sample: Sample) -> Bins:
        n_levels = self.schema_.n_levels
        return make_bins(sample.X, sample.weights, n_levels, self.max_bins, self._n_threads)

    def _rules(self, **more: Any) -> Rules:
        return Rules(
            max_depth=min(self.max_depth or UNLIMITED, UNLIMITED),
            max_leaves=min(self.max_leaf_nodes or UNLIMITED, UNLIMITED),
            min_rows=min(self.min_samples_leaf, UNLIMITED),
            **more,
        )


class MostProbableMixin(ClassifierMixin):
    """A classifier that predicts the class to which `predict_proba` gives most."""

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        return self._most_probable(self.predict_proba(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the rows whose class is predicted rightly."""
        return super().score(X, as_target(y, np.asarray(y).size), sample_weight)

    def _most_probable(self, probabilities: np.ndarray) -> np.ndarray:
        # Rounded, so that a tie goes to the first class however the sums were ordered.
        return self.classes_[probabilities.round(12).argmax(axis=1)]
