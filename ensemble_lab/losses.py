"""The losses that a booster can descend.

Targets and scores have one row for each output, and one column for each row of the data.
A *residual* is the negative gradient of the loss: the way that a score should move.
"""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import logsumexp

from .minimizers import minimizers

Derivatives = tuple[np.ndarray, np.ndarray | None]  # residuals, and hessians unless they are 1
SMALLEST_HESSIAN = 1e-16


class Loss(ABC):
    @abstractmethod
    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The scores, the same for all rows, with the lowest loss."""

    @abstractmethod
    def derivatives(self, y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Derivatives:
        """Each row's residual and hessian."""

    @abstractmethod
    def __call__(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """Each row's loss."""

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """A row for each class."""
        raise TypeError(f"{type(self).__name__} is not a loss for classes.")


class SquaredError(Loss):
    """The derivatives are those of half the squared error, so the residual is y − score."""

    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.average(y, axis=1, weights=weights)

    def derivatives(self, y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Derivatives:
        return y - scores, None

    def __call__(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return (y[0] - scores[0]) ** 2


class RobustLoss(Loss):
    """A loss for which a Newton step is no use, so that each leaf takes its best constant."""

    @abstractmethod
    def best_constants(self, y: np.ndarray, weights: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """One for each group of rows. The groups lie end to end, and stop at `ends`."""

    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.best_constants(y[0], weights, np.array([len(weights)]))


class Quantile(RobustLoss):
    """The pinball loss: guessing too low costs `alpha` a unit, and too high 1 − `alpha`."""

    def __init__(self, alpha: float, scale: float = 1.0) -> None:
        self.too_low, self.too_high, self.alpha = scale * alpha, scale * (1 - alpha), alpha

    def best_constants(self, y: np.ndarray, weights: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return minimizers(y, weights, ends, self.alpha)

    def derivatives(self, y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Derivatives:
        return self.too_low * (y > scores) - self.too_high * (y < scores), None

    def __call__(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        error = y[0] - scores[0]
        return np.maximum(self.too_low * error, -self.too_high * error)


class Huber(RobustLoss):
    """Squared for errors up to δ and linear beyond. δ is the `alpha` quantile of their sizes.

    δ shrinks with the errors, round by round. Losses are reported at the first round's δ, so
    that they can be compared.
    """

    def __init__(self, alpha: float) -> None:
        self.alpha, self.delta, self.first_delta = alpha, 0.0, 0.0

    def best_constants(self, y: np.ndarray, weights: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return minimizers(y, weights, ends, 0.5, self.delta)  # medians, before any δ is known

    def derivatives(self, y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Derivatives:
        errors = y - scores
        sizes = np.abs(errors[0])
        # Exact hits are left out, or a target that is mostly zero would make δ zero.
        if sizes.max() > 0:
            everyone = np.array([len(sizes)])
            (self.delta,) = minimizers(sizes, weights * (sizes > 0), everyone, self.alpha)
        self.first_delta = self.first_delta or self.delta
        return errors.clip(-self.delta, self.delta), None

    def __call__(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        size = np.abs(y[0] - scores[0])
        within = np.minimum(size, self.first_delta)
        return within * (size - within / 2)


class Logistic(Loss):
    """Log loss for two classes. The one score is the log-odds of the second."""

    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return np.log((y * weights).sum(axis=1) / ((1 - y) * weights).sum(axis=1))

    def derivatives(self, y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Derivatives:
        return newton_terms(y, sigmoid(scores))

    def __call__(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return np.logaddexp(0, scores[0]) - y[0] * scores[0]

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return sigmoid(np.vstack([-scores, scores]))


class Softmax(Loss):
    """Log loss for any number of classes, with one score for each."""

    def best_constant(self, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
        log_priors = np.log((y * weights).sum(axis=1))
        return log_priors - log_priors.mean()

    def derivatives(self, y: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> Derivatives:
        # Doubled, as in XGBoost: all the classes step at once, so each takes half a step.
        return newton_terms(y, self.probabilities(scores), factor=2)

    def __call__(self, y: np.ndarray, scores: np.ndarray) -> np.ndarray:
        return logsumexp(scores, axis=0) - (y * scores).sum(axis=0)

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        odds = scores - scores.max(axis=0)
        np.exp(odds, out=odds)
        return np.divide(odds, odds.sum(axis=0), out=odds)


# These work in place: on many rows, a new array costs more than the arithmetic that fills it.


def newton_terms(y: np.ndarray, p: np.ndarray, factor: float = 1) -> Derivatives:
    """The log loss's residual, y − p, and its hessian, factor × p(1 − p). Uses up `p`."""
    hessians = 1 - p
    hessians *= p
    if factor != 1:
        hessians *= factor
    return np.subtract(y, p, out=p), hessians.clip(SMALLEST_HESSIAN, 1, out=hessians)


def sigmoid(scores: np.ndarray) -> np.ndarray:
    """1 / (1 + exp(−scores)), several times as fast as SciPy's `expit`."""
    p = -scores
    with np.errstate(over="ignore"):
        np.exp(p, out=p)
    p += 1
    return np.divide(1, p, out=p)
