"""Step 5: a fitted tree, as plain arrays with one entry for each node."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .compiler import kernel
from .threads import in_threads
from .walk import walk

# A node's left child lies `jump` places further on, and its right child just after that.
# A leaf has a jump of 0, a threshold that nothing exceeds and an empty route.
NODE = np.dtype(
    [
        ("threshold", "f8"),
        ("gain", "f8"),
        ("feature", "u4"),
        ("jump", "u4"),
        ("n_rows", "u4"),
        ("weight", "f4"),
    ],
    align=True,
)
CELLS_PER_BLOCK = 2**17  # rows are walked in blocks that fit the processor's cache


@dataclass(eq=False, repr=False)
class Tree:
    """Node 0 is the root. A row goes left if `row[feature] <= threshold`.

    A split on a category has a threshold of NaN and sends `left_levels(node)` left. At a leaf,
    `feature`, `threshold`, `left` and `right` are all -1.
    """

    nodes: np.ndarray
    routes: np.ndarray  # for each node, bits for what goes right: missing, level 0, level 1, ...
    value: np.ndarray  # for each node, one number for each output
    n_levels: np.ndarray  # for each feature; 0 unless it is a category
    depth: int  # the number of questions on the longest path

    def __repr__(self) -> str:
        return f"Tree(depth={self.depth}, n_leaves={self.n_leaves})"

    @property
    def is_leaf(self) -> np.ndarray:
        return self.nodes["jump"] == 0

    @property
    def feature(self) -> np.ndarray:
        return np.where(self.is_leaf, -1, self.nodes["feature"].astype(np.intp))

    @property
    def threshold(self) -> np.ndarray:
        return np.where(self.is_leaf, -1.0, self.nodes["threshold"])

    @property
    def left(self) -> np.ndarray:
        return np.where(self.is_leaf, -1, np.arange(len(self.nodes)) + self.nodes["jump"])

    @property
    def right(self) -> np.ndarray:
        return np.where(self.is_leaf, -1, self.left + 1)

    @property
    def missing_left(self) -> np.ndarray:
        return self.routes[:, 0] & 1 == 0

    @property
    def gain(self) -> np.ndarray:
        return self.nodes["gain"]

    @property
    def n_rows(self) -> np.ndarray:
        return self.nodes["n_rows"].astype(np.intp)

    @property
    def weight(self) -> np.ndarray:
        return self.nodes["weight"]

    @property
    def parent(self) -> np.ndarray:
        """Each node's parent; the root is its own."""
        parent, inner = np.zeros(len(self.nodes), np.intp), np.flatnonzero(~self.is_leaf)
        left = inner + self.nodes["jump"][inner]
        parent[left] = parent[left + 1] = inner
        return parent

    @property
    def depths(self) -> np.ndarray:
        ancestor = self.parent
        depths = np.minimum(np.arange(len(ancestor)), 1)
        while ancestor.any():  # each pass doubles the distance to the ancestor
            depths, ancestor = depths + depths[ancestor], ancestor[ancestor]
        return depths

    @property
    def n_leaves(self) -> int:
        return len(self.nodes) // 2 + 1

    def left_levels(self, node: int) -> np.ndarray | None:
        """The numbers of the levels that go left, or None unless the node splits a category."""
        if not np.isnan(self.nodes["threshold"][node]):
            return None
        goes_right = np.unpackbits(self.routes[node], bitorder="little")[1:]
        return np.flatnonzero(goes_right[: self.n_levels[self.nodes["feature"][node]]] == 0)

    def average_upwards(self) -> None:
        """Give each inner node the mean value of the leaves below it, by weight."""
        average_children(self.nodes, self.value)

    def cut_short(self, depth: int) -> "Tree":
        """This tree without the nodes below `depth`."""
        depths = self.depths
        kept = np.flatnonzero(depths <= depth)
        nodes, routes, cut = self.nodes[kept], self.routes[kept], depths[kept] == depth
        nodes["jump"] = np.searchsorted(kept, kept + nodes["jump"]) - np.arange(len(kept))
        nodes["jump"][cut] = nodes["feature"][cut] = nodes["gain"][cut] = routes[cut] = 0
        nodes["threshold"][cut] = np.inf
        return Tree(nodes, routes, self.value[kept], self.n_levels, min(depth, self.depth))

    def apply(self, X: np.ndarray) -> np.ndarray:
        """The leaf that each row reaches."""
        return TreeSum([self], self.value.shape[1]).walk(X)[0].astype(np.intp)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The value of the leaf that each row reaches: a column for each output."""
        return TreeSum([self], self.value.shape[1]).predict(X)

    def path(self, row: np.ndarray) -> list[int]:
        """The nodes that one row passes, from the root to its leaf."""
        parent, upwards = self.parent, [int(self.apply(np.reshape(row, (1, -1)))[0])]
        while upwards[-1]:
            upwards.append(int(parent[upwards[-1]]))
        return upwards[::-1]


@kernel
def average_children(nodes: np.ndarray, value: np.ndarray) -> None:
    for node in range(len(nodes) - 1, -1, -1):
        left = node + nodes[node].jump
        if left > node:
            # Other libraries' leaves may be empty.
            a, b = nodes[left].weight + 1e-300, nodes[left + 1].weight + 1e-300
            for k in range(value.shape[1]):
                value[node, k] = a / (a + b) * value[left, k] + b / (a + b) * value[left + 1, k]


class TreeSum:
    """Walks many trees and adds up their values.

    Small trees are copied end to end, so that one call walks them all. Large ones should stay
    `apart`: the copy would double their memory and save nothing.
    """

    def __init__(self, trees: Sequence[Tree], n_outputs: int, apart: bool = False) -> None:
        self.trees, self.n_outputs, self.apart = trees, n_outputs, apart
        self.bundles = [bundle([tree]) for tree in trees] if apart else [bundle(trees)]
        self.n_features, self.has_categories = len(trees[0].n_levels), trees[0].n_levels.any()

    def __reduce__(self) -> tuple[type, tuple[Sequence[Tree], int, bool]]:
        return TreeSum, (self.trees, self.n_outputs, self.apart)  # pickle each tree just once

    def predict(self, X: np.ndarray, n_threads: int = 1) -> np.ndarray:
        return self.walk(X, n_threads)[1]

    def walk(self, X: np.ndarray, n_threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """For each row, its leaf in the last tree and the sum of its leaves' values."""
        X = np.asarray(X)
        if X.ndim != 2 or X.shape[1] != self.n_features:
            raise ValueError(f"X must have {self.n_features} columns, but its shape is {X.shape}.")
        leaves, totals = np.empty(len(X), np.uint32), np.zeros((len(X), self.n_outputs))
        step = max(min(CELLS_PER_BLOCK // self.n_features, len(X) // n_threads + 1), 256)

        def walk_block(start: int) -> None:
            rows = slice(start, start + step)
            block = np.require(X[rows], np.float64, ["C", "W"])
            by_route = bool(self.has_categories or np.isnan(block).any())
            for arrays in self.bundles:
                walk(block, *arrays, by_route, leaves[rows], totals[rows])

        starts = range(0, len(X), step)
        list(in_threads(walk_block, starts, min(n_threads, len(starts))))
        return leaves, totals


def bundle(trees: Sequence[Tree]) -> tuple[np.ndarray, ...]:
    """The trees' nodes, routes and values end to end, and their roots and depths."""

    def joined(arrays: list[np.ndarray]) -> np.ndarray:
        # joblib may have mapped a pickle read-only, which would make Numba compile afresh.
        return arrays[0] if len(arrays) == 1 and arrays[0].flags.carray else np.concatenate(arrays)

    return (
        joined([tree.nodes.view(np.uint8) for tree in trees]).view(NODE),
        joined([tree.routes for tree in trees]),
        joined([tree.value for tree in trees]),
        np.cumsum([0, *(len(tree.nodes) for tree in trees[:-1])], dtype=np.uint32),
        np.array([tree.depth for tree in trees]),
    )
