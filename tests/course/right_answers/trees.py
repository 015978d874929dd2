from itertools import product

from ensemble_lab.exercises.trees import best_split, majority


def gini(labels):
    return sum(a != b for a, b in product(labels, repeat=2)) / len(labels) ** 2


def gain(y, goes_left, impurity):
    children = [y[goes_left == side] for side in (True, False)]
    return sum(len(child) * (impurity(y) - impurity(child)) for child in children) / len(y)


def predict_row(tree, row):
    if isinstance(tree, str):
        return tree
    return predict_row(tree["right" if row[tree["feature"]] > tree["threshold"] else "left"], row)


def grow(X, y, max_depth):
    split = best_split(X, y) if max_depth > 0 and (y != y[0]).any() else None
    if not split:
        return majority(y)
    node = {"threshold": split[1], "feature": split[0]}
    above = X[:, split[0]] > split[1]
    for side, rows in [("right", above), ("left", ~above)]:
        node[side] = grow(X[rows], y[rows], max_depth - 1)
    return node
