"""Random tables, and slow but plainly right ways to do what the engine does."""

from itertools import combinations

import numpy as np


def continuous_table(seed, n_rows=400, n_features=5, missing=0.0):
    """X without ties that float32 holds exactly (the libraries cast to it), y and weights."""
    random = np.random.default_rng(seed)
    columns = [random.choice(2**15, n_rows, replace=False) for _ in range(n_features)]
    X = np.column_stack(columns) / 2**13 - 2
    y = np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + random.normal(0, 0.3, n_rows)
    X[random.random(X.shape) < missing] = np.nan
    return X, y, random.uniform(0.5, 2, n_rows)


def new_rows(seed, n_rows=300, n_features=5, missing=0.0):
    """Rows that lie on no midpoint of a `continuous_table`."""
    return continuous_table(seed + 1000, n_rows, n_features, missing)[0] + 2**-15


def into_classes(y, n_classes):
    return np.digitize(y, np.quantile(y, np.arange(1, n_classes) / n_classes))


def textbook_gain(left, residuals, hessians, reg_lambda):
    def quality(rows):
        return (residuals[rows].sum(axis=0) ** 2).sum() / (hessians[rows].sum() + reg_lambda)

    return quality(left) + quality(~left) - quality(left | ~left)


def every_split(column, is_category):
    """Each way to part the rows by this column, as a mask of those that go left."""
    missing = np.isnan(column)
    values = np.unique(column[~missing])
    for size in range(1, len(values) + 1):
        for chosen in combinations(values, size) if is_category else [values[:size]]:
            for left in (np.isin(column, chosen), np.isin(column, chosen) | missing):
                if not left.all():
                    yield left


def rows_at_nodes(tree, X):
    """For each node, a mask of the rows that reach it, by the tree's public arrays alone."""
    reached = {0: np.ones(len(X), bool)}
    for node in np.flatnonzero(tree.left >= 0):
        x, levels = X[:, tree.feature[node]], tree.left_levels(node)
        left = x <= tree.threshold[node] if levels is None else np.isin(x, levels)
        left = np.where(np.isnan(x), tree.missing_left[node], left)
        reached[tree.left[node]] = reached[node] & left
        reached[tree.right[node]] = reached[node] & ~left
    return reached
