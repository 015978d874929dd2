"""The boosting loop: gradient descent in which every step is a tree."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from .base import Sample
from .engine import Grower, Tree
from .losses import Loss, RobustLoss


@dataclass
class Descent:
    """`sample.y` and `scores` have one row for each output. Each thread has a grower."""

    sample: Sample
    scores: np.ndarray
    loss: Loss
    growers: list[Grower]
    learning_rate: float
    subsample: float
    seed: int

    def rounds(self, n_rounds: int) -> Iterator[list[Tree]]:
        """Yield each round's trees, one for each output."""
        random = np.random.default_rng(self.seed)
        with ThreadPoolExecutor(len(self.growers)) as pool:  # it starts no thread until asked
            for _ in range(n_rounds):
                yield self.step(self.draw_weights(random), pool)

    def draw_weights(self, random: np.random.Generator) -> np.ndarray:
        """The rows' weights for one round: zero for those that sit it out."""
        if self.subsample == 1:
            return self.sample.weights
        lots = random.random(len(self.sample.weights))
        return self.sample.weights * (lots <= max(self.subsample, lots.min()))

    def step(self, weights: np.ndarray, pool: Executor) -> list[Tree]:
        residuals, hessians = self.loss.derivatives(self.sample.y, self.scores, self.sample.weights)
        trees: dict[int, Tree] = {}

        def work_through(thread: int) -> None:
            grower = self.growers[thread]
            for output in range(thread, len(residuals), len(self.growers)):
                curvature = None if hessians is None else hessians[output]
                trees[output] = grower.grow(residuals[output], curvature, weights)
                self.add(trees[output], grower, weights, self.scores[output])

        others = [pool.submit(work_through, thread) for thread in range(1, len(self.growers))]
        work_through(0)
        for other in others:
            other.result()
        return [trees[output] for output in range(len(residuals))]

    def add(self, tree: Tree, grower: Grower, weights: np.ndarray, scores: np.ndarray) -> None:
        """Settle a new tree's values, and move the scores by them."""
        if isinstance(self.loss, RobustLoss):
            leaves, rows, ends = grower.rows_by_leaf(tree)
            errors = self.sample.y[0] - scores
            tree.value[leaves, 0] = self.loss.best_constants(errors[rows], weights[rows], ends)
            tree.average_upwards()
        tree.value *= self.learning_rate
        if self.subsample == 1:
            grower.add_leaf_values(tree, scores)
        else:
            scores += tree.predict(self.sample.X)[:, 0]
