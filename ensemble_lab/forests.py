"""Random forests: bagged trees that also draw features at each split. Rows are binned once."""

import threading
from typing import Any

import numpy as np

from .averaging import Averaging, AveragingClassifier, AveragingRegressor, Trainer
from .base import Sample, TreeModel
from .engine import Grower, Tree, TreeSum
from .trees import TreeTarget, count_features


class Forest(Averaging, TreeModel):
    @property
    def _members(self) -> list[Tree]:
        return self.trees_

    @_members.setter
    def _members(self, trees: list[Tree]) -> None:
        self._sum = TreeSum(trees, self._n_outputs, apart=True)
        self.trees_ = trees

    def _nested_parameters(self) -> set[str]:
        # With a limit on leaves, a shallower tree would spend them elsewhere.
        return {"n_estimators"} if self.max_leaf_nodes else {"n_estimators", "max_depth"}

    def _table(self, X: Any, matrix: np.ndarray | None = None) -> np.ndarray:
        # Laid out row by row once, instead of once for each tree that walks it.
        return np.ascontiguousarray(self.schema_.encode(X) if matrix is None else matrix)

    def _trainer(self, sample: Sample, table: Any) -> Trainer:
        n_drawn = count_features(self.max_features, self.n_features_in_)
        bins, rules = self._bin(sample), self._rules(n_drawn=n_drawn, shuffle=True)
        target = TreeTarget(sample, getattr(self, "classes_", None))
        this_thread = threading.local()

        def train(counts: np.ndarray, seed: int) -> Tree:
            if not hasattr(this_thread, "grower"):
                this_thread.grower = Grower(bins, rules, target.n_outputs)
            return target.grow(this_thread.grower, counts * sample.weights, seed)

        return train

    def _output(self, member: Tree, table: np.ndarray) -> np.ndarray:
        return member.predict(table)

    def _total_output(self, members: list[Tree], table: np.ndarray) -> np.ndarray:
        return TreeSum(members, self._n_outputs).predict(table)

    def _mean_output(self, X: Any) -> np.ndarray:
        matrix = self._encode(X)
        return self._sum.predict(matrix, self._n_threads) / len(self.trees_)


class ForestRegressor(AveragingRegressor, Forest):
    """The mean of many deep trees, each grown on a random draw of rows and features.

    The parameters are those of `TreeRegressor` and `BaggingRegressor`. As in scikit-learn,
    `min_samples_leaf` counts distinct rows, and `max_features` defaults to all the features,
    which makes the forest plain bagging.

    Attributes
    ----------
    trees_ : list of Tree
        The fitted trees.
    oob_score_, oob_prediction_
        As in `BaggingRegressor`.
    """

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        max_features: int | float | str | None = 1.0,
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_leaf_nodes: int | None = None,
        max_bins: int | None = 255,
        max_samples: int | float | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep_parameters(locals())


class ForestClassifier(AveragingClassifier, Forest):
    """The mean of many deep trees' class shares. As `ForestRegressor`, but it draws √p features."""

    def __init__(
        self,
        *,
        n_estimators: int = 100,
        max_features: int | float | str | None = "sqrt",
        max_depth: int | None = None,
        min_samples_leaf: int = 1,
        max_leaf_nodes: int | None = None,
        max_bins: int | None = 255,
        max_samples: int | float | None = None,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self._keep_parameters(locals())
