"""Boosters that weigh what a split gains against what its feature costs."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np

from .base import NOT_NEGATIVE, PROPER_SHARE, Sample
from .boosting import Booster, BoostingClassifier, BoostingRegressor
from .costs import Tariff, as_tariff, by_feature
from .descent import Descent
from .engine import Grower, Tree
from .engine.ledger import Ledger
from .engine.tree import bundle
from .losses import Loss
from .shopping import Shoppers, encode_value, shop_on_demand

ALLOWED_COSTS = {"tradeoff": [NOT_NEGATIVE], "split_cost": [NOT_NEGATIVE]}


@dataclass
class ChargedDescent(Descent):
    """Boosting with one grower, whose ledger runs through all the trees of all the classes."""

    tariff: Tariff
    shoppers: Shoppers  # the training rows, going through the trees as new rows would

    def step(self, weights: np.ndarray, pool: Executor) -> list[Tree]:
        paid, confidence = self.growers[0].ledger.paid, self.shoppers.confidence
        if confidence:
            # A row that is sure will not buy, so it must not count against a split. That lets
            # the trees afford dear features for the few rows still in doubt.
            paid[self.loss.probabilities(self.scores).max(axis=0) >= confidence] = True
        trees = super().step(weights, pool)
        # The grower took every row that it saw to a leaf. Settle up by what really happens.
        if confidence or self.subsample < 1:
            paid[:] = self.tariff.items(self.shoppers.visit([bundle(trees)]).bought)
        if confidence:
            self.scores[:] = self.shoppers.scores.T
        return trees


class CostPenalized(Booster):
    def predict_on_demand(self, fetch: Callable[[str], Any]) -> Any:
        """Predict one case, calling `fetch(feature_name)` once for each feature that it needs."""
        self._require_fitted()

        def look_up(feature: int) -> float:
            return encode_value(self.schema_, feature, fetch(self.schema_.names[feature]))

        case = shop_on_demand(
            look_up, self.n_features_in_, self._sum.bundles, *self._shopping_terms()
        )
        return self._predictions(case.scores)[0]

    def _make_descent(self, sample: Sample, loss: Loss, seed: int, team: int | None) -> Descent:
        names = self.schema_.names
        tariff = as_tariff(0 if self.costs is None else self.costs, names)
        prices, (grouped, group) = np.append(tariff.prices, tariff.fees), tariff.members.nonzero()
        group_item = np.arange(len(names), dtype=np.int64)
        group_item[grouped] = len(names) + group
        ledger = Ledger(
            tradeoff=float(self.tradeoff),
            feature_weights=by_feature(self.feature_weights, names, "feature_weights", 1),
            first_use=by_feature(self.first_use_costs, names, "first_use_costs", 0),
            split_price=float(self.split_cost),
            prices=prices,
            group_item=group_item,
            paid=np.zeros((len(sample.y), len(prices)), bool),
            unpaid=np.empty(len(prices)),
        )
        plain = super()._make_descent(sample, loss, seed, team)
        plain.growers = [Grower(plain.growers[0].bins, plain.growers[0].rules, 1, ledger, team)]
        shoppers = Shoppers(sample.X, *self._shopping_terms())
        if shoppers.confidence:
            shoppers.X = np.ascontiguousarray(sample.X)  # once, rather than in every round
        return ChargedDescent(**vars(plain), tariff=tariff, shoppers=shoppers)


class CostPenalizedRegressor(CostPenalized, BoostingRegressor):
    """A booster that buys a feature only where it pays.

    Trees grow best-first on

        gain × feature weight − tradeoff × (first-use price + per-row prices + split price)

    and stop where that is not positive. A row pays for a feature, and for its group, just once
    across all the trees.

    Parameters
    ----------
    costs : FeatureCosts, list, dict, table, one number for all, or None
        What one row pays to have each feature read. None is free.
    tradeoff : float
        The gain that one unit of money is worth. For squared error, 0.01 means that a feature
        costing 1 must lower the mean squared error of the rows that buy it by 0.01. For log loss
        the gain is about twice the fall in the loss. The gain is that of the whole step, before
        the learning rate. 0 gives the plain booster.
    first_use_costs : list, dict or None
        Paid once by the model, the first time that it splits on a feature. Unlike the other
        prices it does not grow with the number of rows.
    split_cost : float
        Paid by each row at each split.
    feature_weights : list, dict or None
        Multiply each feature's gains. 0 excludes the feature.

    The other parameters are those of `BoostingRegressor`.
    """

    _parameter_constraints = BoostingRegressor._parameter_constraints | ALLOWED_COSTS

    def __init__(
        self,
        costs: Any = None,
        *,
        tradeoff: float = 1.0,
        first_use_costs: Any = None,
        split_cost: float = 0.0,
        feature_weights: Any = None,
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

    def _shopping_terms(self) -> tuple[np.ndarray, float | None]:
        return self.base_score_, None

    def _predictions(self, scores: np.ndarray) -> np.ndarray:
        return scores[:, 0]


class CostPenalizedClassifier(CostPenalized, BoostingClassifier):
    """A booster for classes that buys a feature only where it pays, and only while in doubt.

    Parameters
    ----------
    confidence : float or None
        While some class has at least this probability, a row buys nothing new: at a split on a
        feature that it lacks, it takes that node's own value. With K classes the same goes for
        the trees of a class whose probability has fallen to (1 − confidence)/(K − 1). The rule
        holds in training too. None always buys.

    The other parameters are those of `CostPenalizedRegressor` and `BoostingClassifier`.
    """

    _parameter_constraints = (
        BoostingClassifier._parameter_constraints
        | ALLOWED_COSTS
        | {"confidence": [PROPER_SHARE, None]}
    )

    def __init__(
        self,
        costs: Any = None,
        *,
        tradeoff: float = 1.0,
        confidence: float | None = None,
        first_use_costs: Any = None,
        split_cost: float = 0.0,
        feature_weights: Any = None,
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

    def _shopping_terms(self) -> tuple[np.ndarray, float | None]:
        return self.base_score_, self.confidence

    def _predictions(self, scores: np.ndarray) -> np.ndarray:
        return self._most_probable(self._probabilities(scores))

    def _scores(self, X: Any) -> np.ndarray:
        if self.confidence is None:
            return super()._scores(X)
        shoppers = Shoppers(self._encode(X), *self._shopping_terms())
        return shoppers.visit(self._sum.bundles, self._n_threads).scores

    def _running_scores(self, X: np.ndarray, rounds: Iterable[list[Tree]]) -> Iterator[np.ndarray]:
        shoppers = Shoppers(np.ascontiguousarray(X), *self._shopping_terms())
        return (shoppers.visit([bundle(trees)]).scores.copy() for trees in rounds)

    def _additive_form(self, position: int) -> tuple[list[Tree], int, float, float]:
        if self.confidence is not None:
            raise ValueError(
                "With `confidence`, rows leave trees early, so their predictions do not add up "
                "along whole paths. `receipt` shows what one case bought."
            )
        return super()._additive_form(position)
