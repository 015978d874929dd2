"""Bagging: copies of any estimator, each fitted to its own draw of the rows, then averaged."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import has_fit_parameter

from .averaging import Averaging, AveragingClassifier, AveragingRegressor, Trainer
from .base import Sample
from .engine.threads import in_threads
from .inputs import as_table, take_rows
from .trees import TreeClassifier, TreeRegressor

# An estimator, and for a classifier the positions in `classes_` of the classes that it drew.
Member = tuple[Any, np.ndarray | None]


class Bagging(Averaging):
    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 10,
        max_samples: int | float | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep_parameters(locals())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = get_tags(self._template).input_tags.allow_nan
        return tags

    @property
    def _template(self) -> Any:
        if self.estimator is not None:
            return self.estimator
        return TreeClassifier() if isinstance(self, AveragingClassifier) else TreeRegressor()

    @property
    def _members(self) -> list[Member]:
        return list(zip(self.estimators_, self._classes_drawn, strict=True))

    @_members.setter
    def _members(self, members: list[Member]) -> None:
        self._classes_drawn = [classes for _, classes in members]
        self.estimators_ = [estimator for estimator, _ in members]

    def _table(self, X: Any, matrix: np.ndarray | None = None) -> Any:
        if matrix is None:
            self.schema_.encode(X, type(self).__name__)
        return as_table(X)

    def _trainer(self, sample: Sample, table: Any) -> Trainer:
        template = self._template
        if is_classifier(template) != is_classifier(self):
            kind = "classifier" if is_classifier(self) else "regressor"
            raise ValueError(f"{type(self).__name__} needs a {kind}, not {template!r}.")
        takes_weights = has_fit_parameter(template, "sample_weight")
        if not takes_weights and np.ptp(sample.weights):
            raise ValueError(f"sample_weight was given, but {template!r} does not take it.")

        def train(counts: np.ndarray, seed: int) -> Member:
            estimator = clone(template)
            seeds = [name for name in estimator.get_params() if name.endswith("random_state")]
            estimator.set_params(**dict.fromkeys(seeds, seed))
            if takes_weights:
                rows = np.flatnonzero(counts)
                extra = {"sample_weight": (counts * sample.weights)[rows]}
            else:
                rows, extra = np.repeat(np.arange(len(counts)), counts), {}
            y, classes = sample.y[rows], None
            if is_classifier(self):
                # Some classifiers insist on labels 0, 1, ... without gaps, and on two at least.
                classes, y = np.unique(y, return_inverse=True)
                estimator = estimator if len(classes) > 1 else DummyClassifier()
            return estimator.fit(take_rows(table, rows), y, **extra), classes

        return train

    def _output(self, member: Member, table: Any) -> np.ndarray:
        estimator, classes = member
        if classes is None:
            return np.reshape(estimator.predict(table), (-1, 1))
        shares = np.zeros((len(table), len(self.classes_)))
        if hasattr(estimator, "predict_proba"):
            shares[:, classes] = estimator.predict_proba(table)
        else:
            shares[np.arange(len(table)), classes[estimator.predict(table)]] = 1
        return shares

    def _total_output(self, members: list[Member], table: Any) -> np.ndarray:
        outputs = in_threads(lambda member: self._output(member, table), members, self._n_threads)
        return sum(outputs, np.zeros(1))

    def _mean_output(self, X: Any) -> np.ndarray:
        self._require_fitted()
        return self._total_output(self._members, self._table(X)) / len(self.estimators_)


class BaggingRegressor(AveragingRegressor, Bagging):
    """The mean of many copies of a regressor, each fitted to a random draw of the rows.

    Parameters
    ----------
    estimator : any scikit-learn regressor
        What to copy; a fully grown `TreeRegressor` by default. It gets the draw as
        `sample_weight` if it takes that, and as repeated rows if not.
    n_estimators : int
        The number of copies.
    max_samples : int, float or None
        The rows that each draws, as a count or a share. None is as many as there are.
    bootstrap : bool
        Whether rows are drawn with replacement.
    oob_score : bool
        Whether to score each row by the members that did not draw it. It never changes the model.
    n_jobs : int or None
        The number of threads; -1 uses every core. It never changes the model.
    random_state : int or None
        Seeds the draws and the members.

    Attributes
    ----------
    estimators_ : list
        The fitted copies.
    oob_score_ : float
        Out-of-bag R², or accuracy for a classifier.
    oob_prediction_ : array
        Each row's out-of-bag prediction, NaN if it has none. A classifier has probabilities
        instead, in `oob_decision_function_`.
    """


class BaggingClassifier(AveragingClassifier, Bagging):
    """The mean of many copies of a classifier's probabilities, or of its votes if it has none.

    Parameters and attributes as in `BaggingRegressor`. Each copy sees the classes that it drew
    numbered 0, 1, ...
    """
