"""Plain loops, another way of drawing, and weights in place of repeated rows."""

from copy import deepcopy
from itertools import combinations
from statistics import correlation, fmean, pvariance


def bias_variance(predictions, truth):
    columns = predictions.T.tolist()
    misses = [fmean(column) - true for column, true in zip(columns, truth, strict=True)]
    return [fmean(miss**2 for miss in misses), fmean(map(pvariance, columns))]


def draw_bags(n_rows, n_bags, rng):
    return rng.multinomial(n_rows, [1 / n_rows] * n_rows, size=n_bags).tolist()


def bagging(model, X, y, counts, X_new):
    members = [deepcopy(model).fit(X, y, sample_weight=bag) for bag in counts]
    return sum(member.predict(X_new) for member in members) / len(counts)


def out_of_bag(each, counts):
    votes = [column[drawn == 0] for column, drawn in zip(each.T, counts.T, strict=True)]
    return [fmean(vote) if len(vote) else float("nan") for vote in votes]


def tree_correlation(predictions):
    return fmean(correlation(*pair) for pair in combinations(predictions.T.tolist(), 2))
