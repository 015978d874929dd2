"""Gradient boosting: start from a constant, then add small trees that fit what is left."""

from collections.abc import Iterable, Iterator
from itertools import tee
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin
from sklearn.utils._param_validation import StrOptions

from .base import ALLOWED, MostProbableMixin, Sample, TreeModel
from .descent import Descent
from .engine import Grower, Tree, TreeSum
from .engine.notices import progress
from .engine.threads import thread_team
from .inputs import as_numbers, as_target, as_weights, listed
from .losses import Huber, Logistic, Loss, Quantile, Softmax, SquaredError
from .trees import class_columns


class Booster(TreeModel):
    """The fitting and staging that the regressor and the classifier share."""

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, X_val: Any = None, y_val: Any = None
    ) -> Self:
        """Boost. With `X_val` and `y_val`, record each round's loss on them."""
        sample = self._begin_fit(X, y, sample_weight)
        is_random = self.subsample < 1 or self.n_iter_no_change
        seed = self._draw_seed() if is_random else 0
        sample, validation = self._hold_out(sample, X_val, y_val, seed)

        loss = self._make_loss()
        self.base_score_ = loss.best_constant(self._outputs(sample.y), sample.weights)
        # Threads take a class each if there are several, and share the one tree's rows if not.
        with thread_team(self._n_threads if len(self.base_score_) == 1 else 1) as team:
            descent = self._make_descent(sample, loss, seed, team)
            rounds = progress(descent.rounds(self.n_estimators), "Boosting", self.n_estimators)
            kept = list(rounds) if validation is None else self._watch(rounds, validation, loss)

        trees = [tree for round_of_trees in kept for tree in round_of_trees]
        self._sum = TreeSum(trees, len(self.base_score_))
        self.n_estimators_, self.trees_ = len(kept), trees
        return self

    def _nested_parameters(self) -> set[str]:
        return set() if self.n_iter_no_change else {"n_estimators"}

    def _additive_form(self, position: int) -> tuple[list[Tree], int, float, float]:
        if (n_outputs := len(self.base_score_)) > 1:
            return self.trees_[position::n_outputs], 0, self.base_score_[position], 1.0
        is_first_of_two = position == 0 and len(getattr(self, "classes_", ())) == 2
        return self.trees_, 0, self.base_score_[0], -1.0 if is_first_of_two else 1.0

    def _make_descent(self, sample: Sample, loss: Loss, seed: int, team: int | None) -> Descent:
        rules = self._rules(
            reg_lambda=self.reg_lambda, min_gain=self.gamma, min_hessian=self.min_child_weight
        )
        bins = self._bin(sample)
        growers = [Grower(bins, rules, team=team) for _ in self.base_score_[: self._n_threads]]
        training, scores = self._start(sample)
        return Descent(training, scores, loss, growers, self.learning_rate, self.subsample, seed)

    def _hold_out(
        self, sample: Sample, X_val: Any, y_val: Any, seed: int
    ) -> tuple[Sample, Sample | None]:
        """The rows to train on, and those to validate on if any."""
        if (X_val is None) != (y_val is None):
            raise ValueError("Pass both X_val and y_val, or neither.")
        if X_val is not None:
            X_val = self.schema_.encode(X_val)
            y_val = self._like_training(as_target(y_val, len(X_val)))
            return sample, Sample(X_val, y_val, as_weights(None, len(X_val)))
        if self.n_iter_no_change is None:
            return sample, None
        # Each class gives up its share, rounded down, so that a rare one keeps rows to learn from.
        order = np.random.default_rng([seed, 1]).permutation(len(sample.y))
        strata = sample.y if hasattr(self, "classes_") else np.zeros(len(order))
        rank = pd.Series(order).groupby(strata).rank(pct=True).to_numpy()
        held = rank <= self.validation_fraction
        if not held.any():
            raise ValueError(
                f"validation_fraction={self.validation_fraction} of n_samples={len(held)} leaves "
                "no row to validate on. Raise it, or pass X_val and y_val."
            )
        return sample.take(~held), sample.take(held)

    def _watch(
        self, rounds: Iterator[list[Tree]], validation: Sample, loss: Loss
    ) -> list[list[Tree]]:
        """Run the rounds and record the validation loss. If asked, stop and keep the best."""
        (to_score, to_keep), y = tee(rounds), self._outputs(validation.y)
        grown, losses, best = [], [], 0
        for latest, scores in enumerate(self._running_scores(validation.X, to_score)):
            grown.append(next(to_keep))
            losses.append(np.average(loss(y, scores.T), weights=validation.weights))
            if losses[latest] < losses[best]:
                best = latest
            if latest - best == self.n_iter_no_change:
                break
        self.validation_loss_ = np.array(losses)
        return grown[: best + 1] if self.n_iter_no_change else grown

    def _scores(self, X: Any) -> np.ndarray:
        matrix = self._encode(X)
        return self._sum.predict(matrix, self._n_threads) + self.base_score_

    def _staged_scores(self, X: Any) -> Iterator[np.ndarray]:
        matrix, size = self._encode(X), len(self.base_score_)
        rounds = (self.trees_[first : first + size] for first in range(0, len(self.trees_), size))
        return self._running_scores(matrix, rounds)

    def _running_scores(self, X: np.ndarray, rounds: Iterable[list[Tree]]) -> Iterator[np.ndarray]:
        X, total = np.ascontiguousarray(X), np.zeros((len(X), len(self.base_score_)))
        for trees in rounds:
            total += TreeSum(trees, len(trees)).predict(X)
            yield total + self.base_score_


class BoostingRegressor(RegressorMixin, Booster):
    """Gradient-boosted trees for a quantity. The defaults are plain residual boosting.

    Parameters
    ----------
    loss : "squared_error", "absolute_error", "huber" or "quantile"
        What to minimize.
    alpha : float
        The quantile to predict; or, for Huber's loss, the share of errors that count as small.
    n_estimators : int
        The most rounds.
    learning_rate : float
        The share of each tree's step that is taken.
    max_depth, max_leaf_nodes, min_samples_leaf, max_bins
        As in `TreeRegressor`.
    subsample : float
        Each row's chance of taking part in a round.
    reg_lambda : float
        λ, which shrinks a leaf's value to G/(H+λ).
    gamma : float
        γ, the gain that a split must exceed. As in XGBoost, the gain has no factor ½.
    min_child_weight : float
        The least sum of hessians in a leaf.
    n_iter_no_change : int or None
        Stop after this many rounds without a lower validation loss, and keep the best round.
    validation_fraction : float
        The share of rows held out for that, unless `fit` is given `X_val` and `y_val`.
    n_jobs : int or None
        The number of threads; -1 uses every core. It never changes the model.
    random_state : int or None
        Seeds the subsampling and the choice of validation rows.

    Attributes
    ----------
    base_score_ : array
        The starting constant, for each output.
    trees_ : list of Tree
        Round by round, one for each output. Their values include the learning rate.
    n_estimators_ : int
        The number of rounds kept.
    validation_loss_ : array
        The mean validation loss after each round that was run, if there were validation rows.
    """

    _parameter_constraints = ALLOWED | {
        "loss": [StrOptions({"squared_error", "absolute_error", "huber", "quantile"})]
    }

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        alpha: float = 0.9,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = 3,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: int = 1,
        subsample: float = 1.0,
        reg_lambda: float = 0.0,
        gamma: float = 0.0,
        min_child_weight: float = 0.0,
        max_bins: int | None = 255,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep_parameters(locals())

    def predict(self, X: Any) -> np.ndarray:
        """The starting constant plus every tree's step."""
        return self._scores(X)[:, 0]

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """Yield the prediction after each round."""
        return (scores[:, 0] for scores in self._staged_scores(X))

    def _make_loss(self) -> Loss:
        return {
            "squared_error": SquaredError(),
            "absolute_error": Quantile(0.5, scale=2),
            "huber": Huber(self.alpha),
            "quantile": Quantile(self.alpha),
        }[self.loss]

    def _outputs(self, y: np.ndarray) -> np.ndarray:
        return y[np.newaxis]

    def _start(self, sample: Sample) -> tuple[Sample, np.ndarray]:
        # The constant comes off the target, so that small steps on a large one are not lost.
        centred = self._outputs(sample.y) - self.base_score_
        return sample._replace(y=centred), np.zeros_like(centred)

    def _like_training(self, y: np.ndarray) -> np.ndarray:
        return as_numbers(y)


class BoostingClassifier(MostProbableMixin, Booster):
    """Gradient-boosted trees for classes, by Newton steps on the log loss.

    Two classes take one tree a round, and more classes one tree each. The parameters and
    attributes are those of `BoostingRegressor`, but λ defaults to 1: hessians vanish as the
    model grows sure, and without λ the steps would explode.
    """

    _parameter_constraints = ALLOWED | {"loss": [StrOptions({"log_loss"})]}

    def __init__(
        self,
        *,
        loss: str = "log_loss",
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        max_depth: int | None = 3,
        max_leaf_nodes: int | None = None,
        min_samples_leaf: int = 1,
        subsample: float = 1.0,
        reg_lambda: float = 1.0,
        gamma: float = 0.0,
        min_child_weight: float = 0.0,
        max_bins: int | None = 255,
        n_iter_no_change: int | None = None,
        validation_fraction: float = 0.1,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep_parameters(locals())

    def decision_function(self, X: Any) -> np.ndarray:
        """The log-odds of the second class; with more classes, a score for each."""
        scores = self._scores(X)
        return scores[:, 0] if len(self.classes_) == 2 else scores

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability."""
        return self._probabilities(self._scores(X))

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """Yield the probabilities after each round."""
        return map(self._probabilities, self._staged_scores(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """Yield the most probable classes after each round."""
        return map(self._most_probable, self.staged_predict_proba(X))

    def _probabilities(self, scores: np.ndarray) -> np.ndarray:
        return self._make_loss().probabilities(np.ascontiguousarray(scores.T)).T

    def _make_loss(self) -> Logistic | Softmax:
        return Logistic() if len(self.classes_) == 2 else Softmax()

    def _outputs(self, y: np.ndarray) -> np.ndarray:
        return class_columns(y, len(self.classes_)).T.copy()

    def _start(self, sample: Sample) -> tuple[Sample, np.ndarray]:
        scores = np.repeat(self.base_score_[:, np.newaxis], len(sample.y), axis=1)
        return sample._replace(y=self._outputs(sample.y)), scores

    def _like_training(self, y: np.ndarray) -> np.ndarray:
        positions = pd.Index(self.classes_).get_indexer(y)
        if (positions < 0).any():
            raise ValueError(f"y_val has labels that y lacks: {listed(set(y[positions < 0]))}.")
        return positions
