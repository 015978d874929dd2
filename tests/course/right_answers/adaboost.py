import numpy as np

from ensemble_lab import TreeClassifier


def reweight(w, wrong):
    error = w @ wrong
    return w / np.where(wrong, 2 * error, 2 * (1 - error))


def running_scores(answers, alphas):
    return [alphas[:m] @ answers[:m] / 2 for m in range(1, len(alphas) + 1)]


def adaboost(X, y, X_new, n_rounds, max_depth):
    score, trees, alphas = np.zeros(len(y)), [], []
    while len(trees) < n_rounds:
        loss = np.exp(-y * score)
        trees.append(TreeClassifier(max_depth=max_depth).fit(X, y, sample_weight=loss))
        accuracy = trees[-1].score(X, y, sample_weight=loss)
        alphas.append(np.log(accuracy) - np.log1p(-accuracy))
        score += alphas[-1] / 2 * trees[-1].predict(X)
    return [tree.predict(X_new) for tree in trees], alphas


def margins(answers, alphas, y):
    return 2 * np.average(answers == y, axis=0, weights=alphas) - 1


def samme(X, y, X_new, n_rounds):
    classes, w, tally = np.unique(y), np.ones(len(y)), 0
    for _ in range(n_rounds):
        stump = TreeClassifier(max_depth=1).fit(X, y, sample_weight=w)
        right = stump.predict(X) == y
        factor = (len(classes) - 1) * w[right].sum() / w[~right].sum()
        tally = tally + np.log(factor) * (stump.predict(X_new)[:, None] == classes)
        w[~right] *= factor
    return tally
