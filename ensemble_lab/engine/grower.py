"""The door into the engine: give it residuals and hessians, and it returns a tree."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from .binning import Bins
from .compiler import kernel
from .growth import grow_for_a_while
from .ledger import FREE, Ledger
from .notices import progress
from .threads import thread_team
from .tree import Tree
from .workspace import COUNT, HESSIAN, NO_SLOT, RESIDUAL, WEIGHT, Rules, make_workspace


class Grower:
    """Grows one tree after another on the same binned table. Each thread needs its own."""

    def __init__(
        self,
        bins: Bins,
        rules: Rules,
        n_outputs: int = 1,
        ledger: Ledger = FREE,
        n_threads: int = 1,
    ) -> None:
        # Another type of number would make Numba compile the engine afresh.
        plain = (type(default)(value) for default, value in zip(Rules(), rules, strict=True))
        self.bins, self.rules, self.ledger = bins, Rules._make(plain), ledger
        self.work = make_workspace(bins, self.rules, n_outputs)
        # Small tables are not worth the threads, nor the wait while their code is compiled.
        self.n_threads = n_threads if len(bins.by_row) >= 2 * self.work.rows_per_share else 1
        self.ones = np.ones(len(bins.by_row))

    def grow(
        self,
        residuals: np.ndarray,
        hessians: np.ndarray | None,
        weights: np.ndarray,
        seed: int = 0,
    ) -> Tree:
        """Grow a tree whose nodes hold G/(H+λ).

        `residuals` are negative gradients, one column for each output; `hessians=None` means 1.
        Both get multiplied by `weights`, and rows of weight 0 take no part.
        """
        work, n_slots = self.work, len(self.work.free_slots)
        residuals = np.ascontiguousarray(residuals).reshape(len(weights), work.n_outputs)
        hessians = self.ones if hessians is None else hessians
        n_rows = load_rows(residuals, hessians, weights, work.row_sums, work.rows)
        work.buds[0] = (0, n_rows, 0, NO_SLOT, 0, 0, 0, seed, 0, 0.0, 0.0, 0.0)
        work.state[0] = (1, 0, 0, n_slots, 0, 0.0)
        work.free_slots[:] = np.arange(n_slots)
        with thread_team(self.n_threads) as team:
            grow = partial(grow_for_a_while, self.bins, self.rules, self.ledger, work, team)
            for _ in progress(iter(grow, True), "Growing"):
                pass

        n_nodes, depth = work.state[0]["n_nodes"], int(work.state[0]["depth"])
        sums = work.sums[:n_nodes]
        value = sums[:, RESIDUAL : RESIDUAL + work.n_outputs] / (
            sums[:, HESSIAN, np.newaxis] + self.rules.reg_lambda
        )
        nodes = work.nodes[:n_nodes].view(np.uint8).copy().view(work.nodes.dtype)
        return Tree(nodes, work.routes[:n_nodes].copy(), value, self.bins.n_levels, depth)

    def rows_by_node(self, nodes: np.ndarray) -> Iterator[np.ndarray]:
        """The training rows that reached each of these nodes of the latest tree."""
        for start, stop in self.work.buds[["start", "stop"]][nodes].tolist():
            yield self.work.rows[start:stop]

    def add_leaf_values(self, tree: Tree, scores: np.ndarray) -> None:
        """Add the latest tree's prediction to the scores of the rows that it grew on."""
        add_by_leaf(tree.nodes, tree.value, self.work.buds, self.work.rows, scores)


@kernel
def load_rows(
    residuals: np.ndarray,
    hessians: np.ndarray,
    weights: np.ndarray,
    row_sums: np.ndarray,
    rows: np.ndarray,
) -> np.int64:
    n_rows = np.uint64(0)
    for row in range(len(weights)):
        weight = weights[row]
        rows[n_rows] = row
        n_rows += np.uint64(weight > 0)
        row_sums[row, COUNT], row_sums[row, WEIGHT] = 1.0, weight
        row_sums[row, HESSIAN] = weight * hessians[row]
        row_sums[row, RESIDUAL] = weight * residuals[row, 0]
    for output in range(1, residuals.shape[1]):
        for row in range(len(weights)):
            row_sums[row, RESIDUAL + output] = weights[row] * residuals[row, output]
    return np.int64(n_rows)


@kernel
def add_by_leaf(
    nodes: np.ndarray, value: np.ndarray, buds: np.ndarray, rows: np.ndarray, scores: np.ndarray
) -> None:
    for node in range(len(nodes)):
        if nodes[node].jump == 0:
            step = value[node, 0]
            for row in rows[buds[node].start : buds[node].stop]:
                scores[row] += step
