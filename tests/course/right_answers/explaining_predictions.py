"""Right answers to 07_explaining_predictions, written differently from the references."""

from itertools import combinations
from math import comb

import numpy as np


def spreads_needed(actual, predicted, spread, share):
    ratios = abs(predicted - actual) / spread
    return min(ratio for ratio in ratios if np.mean(ratios <= ratio) >= share)


def dependence(predict, X, feature, grid):
    return [np.mean(predict(X.assign(**{feature: value}))) for value in grid]


def interpret(tree, row, node=0):
    here, feature = tree["value"][node], tree["feature"][node]
    if feature < 0:
        return here, [0.0] * len(row)
    child = tree["right" if row[feature] > tree["threshold"][node] else "left"][node]
    below, parts = interpret(tree, row, child)
    parts[feature] += below - here
    return here, parts


def shapley(guess, n_features):
    def value(j):
        others = set(range(n_features)) - {j}
        return sum(
            (guess({*known, j}) - guess(set(known))) / comb(len(others), size)
            for size in range(n_features)
            for known in combinations(others, size)
        )

    return [value(j) / n_features for j in range(n_features)]
