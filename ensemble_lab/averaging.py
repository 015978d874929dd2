"""What bagging and forests share: drawing rows, averaging members, and out-of-bag scoring."""

import warnings
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import RegressorMixin
from sklearn.metrics import r2_score

from .base import Model, MostProbableMixin, Sample
from .engine.notices import progress
from .engine.threads import in_threads
from .inputs import as_table

# Fits one member, given how often each row was drawn and a seed.
Trainer = Callable[[np.ndarray, int], Any]


class RunningMean:
    """For each row, the mean output of the members that were asked about it."""

    def __init__(self, n_rows: int, n_outputs: int) -> None:
        self.totals, self.votes = np.zeros((n_rows, n_outputs)), np.zeros(n_rows)

    def add(self, outputs: np.ndarray, asked: np.ndarray, n_members: int = 1) -> None:
        """Take in the summed outputs of some members, for the rows that they were asked about."""
        self.totals += outputs * asked[:, np.newaxis]
        self.votes += n_members * asked

    def result(self) -> tuple[np.ndarray, np.ndarray]:
        """The means, NaN for a row that no member was asked about; and which rows have one."""
        with np.errstate(invalid="ignore"):
            return self.totals / self.votes[:, np.newaxis], self.votes > 0


class Averaging(Model, ABC):
    """Members fitted to random draws of the rows, and averaged.

    A member's draw depends only on the seed and on its own number. So threads cannot change
    the model, and a small ensemble is the beginning of a larger one.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the members. Rows are drawn uniformly, and their weights multiply the counts."""
        sample, table = self._prepare(X, y, sample_weight)
        members, out_of_bag = [], RunningMean(len(sample.y), self._n_outputs)
        fitted = self._fit_members(sample, table)
        for member, counts in progress(fitted, "Fitting", self.n_estimators):
            members.append(member)
            if self.oob_score:
                out_of_bag.add(self._output(member, table), counts == 0)
        if self.oob_score:
            self._score_out_of_bag(*out_of_bag.result(), sample)
        self._members = members
        return self

    def predict_each(self, X: Any) -> np.ndarray:
        """Each member's predictions (members × rows) or probabilities (... × classes)."""
        self._require_fitted()
        table = self._table(X)
        outputs = np.array([self._output(member, table) for member in self._members])
        return outputs if hasattr(self, "classes_") else outputs[..., 0]

    @property
    def in_bag_counts_(self) -> np.ndarray:
        """How often each member drew each training row (members × rows). 0 is out of bag."""
        self._require_fitted()
        counts = np.array([self._draw(index)[0] for index in range(len(self._members))])
        return self._for_all_rows(counts.T, 0).T

    @property
    @abstractmethod
    def _members(self) -> list[Any]: ...

    @_members.setter
    @abstractmethod
    def _members(self, members: list[Any]) -> None: ...

    @abstractmethod
    def _table(self, X: Any, matrix: np.ndarray | None = None) -> Any:
        """Check X, unless its `matrix` is given, and put it in the form that the members read."""

    @abstractmethod
    def _trainer(self, sample: Sample, table: Any) -> Trainer: ...

    @abstractmethod
    def _output(self, member: Any, table: Any) -> np.ndarray:
        """A column of predictions, or one of probabilities for each class."""

    @abstractmethod
    def _total_output(self, members: list[Any], table: Any) -> np.ndarray: ...

    @abstractmethod
    def _mean_output(self, X: Any) -> np.ndarray: ...

    def _prepare(self, X: Any, y: Any, sample_weight: Any) -> tuple[Sample, Any]:
        sample = self._begin_fit(X, y, sample_weight)
        n_rows = len(sample.y)
        self._lottery = self._draw_seed(), n_rows, self._bag_size(n_rows), self.bootstrap
        self._checksum = checksum(sample.X, sample.y)
        return sample, self._table(X if self._kept is None else as_table(X)[self._kept], sample.X)

    def _fit_members(self, sample: Sample, table: Any) -> Iterator[tuple[Any, np.ndarray]]:
        """Yield each member, with how often it drew each row."""
        train = self._trainer(sample, table)

        def fit_one(index: int) -> tuple[Any, np.ndarray]:
            counts, seed = self._draw(index)
            return train(counts, seed), counts

        return in_threads(fit_one, range(self.n_estimators), self._n_threads)

    def _draw(self, index: int) -> tuple[np.ndarray, int]:
        """How often this member draws each row, and a seed for its own use."""
        seed, n_rows, size, bootstrap = self._lottery
        random = np.random.default_rng([seed, index])
        own_seed = int(random.integers(2**31))
        rows = random.choice(n_rows, size, replace=bootstrap, shuffle=False)
        return np.bincount(rows, minlength=n_rows), own_seed

    def _bag_size(self, n_rows: int) -> int:
        if isinstance(self.max_samples, Integral):
            return int(self.max_samples)
        return max(1, round((self.max_samples or 1.0) * n_rows))

    def _check_size(self, n_rows: int, n_features: int) -> None:
        super()._check_size(n_rows, n_features)
        size = self._bag_size(n_rows)
        if size > n_rows:
            raise ValueError(f"max_samples is {size}, but X has only {n_rows} rows.")
        if self.oob_score and size == n_rows and not self.bootstrap:
            raise ValueError(
                "No row is out of bag when every member takes them all. "
                "Set bootstrap=True, or lower max_samples."
            )

    @property
    def _n_outputs(self) -> int:
        return len(getattr(self, "classes_", [0]))

    def _score_out_of_bag(self, means: np.ndarray, scored: np.ndarray, sample: Sample) -> None:
        warn_if_never_out_of_bag(scored)
        y, weights, self.oob_score_ = sample.y[scored], sample.weights[scored], np.nan
        if isinstance(self, MostProbableMixin):
            self.oob_decision_function_ = self._for_all_rows(means, np.nan)
            if scored.any():
                right = self._most_probable(means[scored]) == self.classes_[y]
                self.oob_score_ = float(np.average(right, weights=weights))
        else:
            self.oob_prediction_ = self._for_all_rows(means[:, 0], np.nan)
            if scored.any():
                self.oob_score_ = r2_score(y, means[scored, 0], sample_weight=weights)


class AveragingRegressor(RegressorMixin, Averaging):
    def predict(self, X: Any) -> np.ndarray:
        """The mean of the members' predictions."""
        return self._mean_output(X)[:, 0]


class AveragingClassifier(MostProbableMixin, Averaging):
    def predict_proba(self, X: Any) -> np.ndarray:
        """The mean of the members' probabilities."""
        return self._mean_output(X)


def checksum(X: np.ndarray, y: np.ndarray) -> int:
    """Tells the training rows from others, without keeping them."""
    total = 0
    for column in [*X.T, y]:
        # NaN and zero each have more than one pattern of bits.
        total = zlib.crc32(np.where(np.isnan(column), np.inf, column + 0.0).tobytes(), total)
    return total


def warn_if_never_out_of_bag(scored: np.ndarray) -> None:
    if not scored.all():
        warnings.warn(
            f"{(~scored).sum()} of {len(scored)} rows were never out of bag, and are left out of "
            "the out-of-bag score. More estimators would cover them.",
            stacklevel=4,
        )
