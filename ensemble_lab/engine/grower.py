"""The door into the engine: give it residuals and hessians, and it returns a tree."""

from functools import partial

import numpy as np

from .binning import Bins
from .compiler import kernel, shared_out
from .growth import grow_for_a_while
from .ledger import FREE, Ledger
from .notices import progress
from .shares import ROWS_PER_SHARE, count_shares, share_of
from .threads import CELLS_WORTH_THREADS
from .tree import NODE, Tree
from .workspace import COUNT, HESSIAN, RESIDUAL, WEIGHT, Rules, make_workspace


class Grower:
    """Grows one tree after another on the same binned table. Each thread needs its own."""

    def __init__(
        self,
        bins: Bins,
        rules: Rules,
        n_outputs: int = 1,
        ledger: Ledger = FREE,
        team: int | None = None,
    ) -> None:
        # Another type of number would make Numba compile the engine afresh.
        plain = (type(default)(value) for default, value in zip(Rules(), rules, strict=True))
        self.bins, self.rules, self.ledger = bins, Rules._make(plain), ledger
        self.work = make_workspace(bins, self.rules, n_outputs)
        # Small tables are not worth the threads, nor the wait while their code is compiled.
        has_shares = len(self.work.rows) >= 2 * self.work.rows_per_share
        self.team = team if has_shares and bins.by_feature.size > CELLS_WORTH_THREADS else None
        self.ones = np.ones(len(self.work.rows))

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
        work, team = self.work, self.team
        residuals = np.ascontiguousarray(residuals).reshape(len(weights), work.n_outputs)
        hessians = self.ones if hessians is None else hessians
        into = work.row_sums, work.rows, work.buds, work.state
        plant(residuals, hessians, weights, seed, *into, team)
        grow = partial(grow_for_a_while, self.bins, self.rules, self.ledger, work, team)
        if not grow():  # a large tree takes several calls
            for _ in progress(iter(grow, True), "Growing"):
                pass
        n_nodes, depth = work.state.item()[:2]
        nodes = work.nodes[:n_nodes].view(np.uint8).copy().view(NODE)  # quicker as plain bytes
        value = work.sums[:n_nodes, RESIDUAL : RESIDUAL + work.n_outputs].copy()
        return Tree(nodes, work.routes[:n_nodes].copy(), value, self.bins.n_levels, depth)

    def rows_by_leaf(self, tree: Tree) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The latest tree's leaves, their training rows end to end, and where each one's stop."""
        leaves = np.flatnonzero(tree.is_leaf)
        ends = self.work.buds["stop"][leaves]
        order = ends.argsort()
        return leaves[order], self.work.rows[: ends[order[-1]]].astype(np.intp), ends[order]

    def add_leaf_values(self, tree: Tree, scores: np.ndarray) -> None:
        """Add the latest tree's prediction to the scores of the rows that it grew on."""
        add_by_leaf(tree.nodes, tree.value, self.work.buds, self.work.rows, scores, self.team)


@kernel
def plant(
    residuals: np.ndarray,
    hessians: np.ndarray,
    weights: np.ndarray,
    seed: int,
    row_sums: np.ndarray,
    rows: np.ndarray,
    buds: np.ndarray,
    state: np.ndarray,
    team: int | None,
) -> None:
    """Give the root all the rows that have any weight."""
    n_shares = count_shares(len(rows), ROWS_PER_SHARE)
    load_rows(team, n_shares, residuals, hessians, weights, row_sums)
    n_rows = np.uint64(0)
    for row in range(len(weights)):
        rows[n_rows] = row
        n_rows += np.uint64(weights[row] > 0)
    buds[0].stop, buds[0].seed, state[0].n_nodes = n_rows, seed, 0


@shared_out
def load_rows(
    share: int,
    n_shares: int,
    residuals: np.ndarray,
    hessians: np.ndarray,
    weights: np.ndarray,
    row_sums: np.ndarray,
) -> None:
    mine = share_of(len(weights), share, n_shares)
    rows = range(np.uint64(mine.start), np.uint64(mine.stop))
    for row in rows:
        weight = weights[row]
        row_sums[row, COUNT], row_sums[row, WEIGHT] = 1.0, weight
        row_sums[row, HESSIAN] = weight * hessians[row]
        row_sums[row, RESIDUAL] = weight * residuals[row, 0]
    for output in range(1, residuals.shape[1]):
        for row in rows:
            row_sums[row, RESIDUAL + output] = weights[row] * residuals[row, output]


@kernel
def add_by_leaf(
    nodes: np.ndarray,
    value: np.ndarray,
    buds: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
    team: int | None,
) -> None:
    add_share(team, count_shares(len(rows), ROWS_PER_SHARE), nodes, value, buds, rows, scores)


@shared_out
def add_share(
    share: int,
    n_shares: int,
    nodes: np.ndarray,
    value: np.ndarray,
    buds: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
) -> None:
    for node in range(len(nodes)):
        if nodes[node].jump == 0:
            step, own = value[node, 0], rows[buds[node].start : buds[node].stop]
            for row in own[share_of(len(own), share, n_shares)]:
                scores[row] += step
