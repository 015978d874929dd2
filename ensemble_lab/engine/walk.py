"""Send rows down trees.

One row at a time, each step would wait for the one before and the processor would guess half
its branches wrong. So a batch of rows steps down together, without branches, and a row that
has reached its leaf steps on the spot.
"""

import numpy as np

from .compiler import inlined, kernel

BATCH = 64


@inlined
def goes_right(
    x: float, node: int, nodes: np.ndarray, routes: np.ndarray, by_route: bool
) -> np.uint32:
    right = np.uint32(x > nodes[node].threshold)
    if by_route:
        code = np.uint32(x == x) * np.uint32(min(8.0 * routes.shape[1] - 1, max(1.0, x + 1)))
        right |= (routes[node, code >> 3] >> (code & 7)) & 1
    return np.uint32(right)


@inlined
def descend(
    X: np.ndarray, nodes: np.ndarray, routes: np.ndarray, by_route: bool, at: np.ndarray
) -> None:
    """Move each row from the node that it is `at` to its leaf."""
    jumps = True
    while jumps:
        jumps = False
        for row in range(len(at)):
            node = at[row]
            right = goes_right(X[row, nodes[node].feature], node, nodes, routes, by_route)
            at[row] += nodes[node].jump + right
            jumps |= nodes[at[row]].jump > 0


@kernel
def walk(
    X: np.ndarray,
    nodes: np.ndarray,
    routes: np.ndarray,
    value: np.ndarray,
    roots: np.ndarray,
    by_route: bool,
    leaves: np.ndarray,
    totals: np.ndarray,
) -> None:
    """Add the trees' values to `totals`, and leave the last tree's nodes in `leaves`.

    Trees with fewer outputs than `totals` has columns take the columns in turn. `by_route` is
    needed only where there are categories or missing values.
    """
    width = value.shape[1]
    for start in range(0, len(X), BATCH):
        at, batch_totals = leaves[start : start + BATCH], totals[start : start + BATCH]
        for tree, root in enumerate(roots):
            for row in range(len(at)):
                at[row] = root
            descend(X[start : start + BATCH], nodes, routes, by_route, at)
            for output in range(width):
                column = np.uint64((tree * width + output) % totals.shape[1])
                for row in range(len(at)):
                    batch_totals[row, column] += value[at[row], output]
