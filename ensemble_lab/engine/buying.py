"""Walk one row at a time, buying each feature when a split first asks for it."""

import numpy as np

from .compiler import inlined, kernel
from .walk import goes_right

NEVER_SURE = 2.0
NOTHING_NEEDED = -1


@kernel
def walk_and_buy(
    X: np.ndarray,
    nodes: np.ndarray,
    routes: np.ndarray,
    value: np.ndarray,
    roots: np.ndarray,
    depths: np.ndarray,
    confidence: float,
    known: np.ndarray,
    scores: np.ndarray,
    bought: np.ndarray,
) -> int:
    """Add the trees' values to `scores`, whose columns they take in turn, and mark `bought`.

    A row whose answer is settled buys nothing: it stops at the split, and takes that
    node's value. The walk breaks off at a feature that is not `known`, and returns it.
    """
    for row in range(len(X)):
        for tree, node in enumerate(roots):
            output = tree % scores.shape[1]
            for _ in range(depths[tree]):
                feature = nodes[node].feature
                if not nodes[node].jump:
                    break
                if not bought[row, feature]:
                    if confidence <= 1 and is_settled(scores[row], output, confidence):
                        break
                    if not known[feature]:
                        return int(feature)
                    bought[row, feature] = True
                right = goes_right(X[row, feature], node, nodes, routes, True)
                node = np.uint32(node + nodes[node].jump + right)
            scores[row, output] += value[node, 0]
    return NOTHING_NEEDED


@inlined
def is_settled(scores: np.ndarray, output: int, confidence: float) -> bool:
    """Is some class likely enough? Or is this tree's class as unlikely as a rival then would be?"""
    if len(scores) == 1:
        return 1 / (1 + np.exp(-abs(scores[0]))) >= confidence
    top, odds = scores[0], 0.0
    for score in scores:
        top = max(top, score)
    for score in scores:
        odds += np.exp(score - top)
    own = np.exp(scores[output] - top) / odds
    return 1 / odds >= confidence or own <= (1 - confidence) / (len(scores) - 1)
