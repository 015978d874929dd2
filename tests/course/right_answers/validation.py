from copy import deepcopy

import numpy as np
import pandas as pd


def r_squared(actual, predicted):
    return 1 - np.mean(np.square(predicted - actual)) / np.var(actual)


def follow_the_leader(valid, fresh):
    promised, delivered, leader = [], [], 0
    for candidate, error in enumerate(valid):
        if error < valid[leader]:
            leader = candidate
        promised.append(valid[leader])
        delivered.append(fresh[leader])
    return promised, delivered


def fold_errors(model, X, y, folds):
    def error(train, valid):
        fitted = deepcopy(model).fit(X.take(train), y.take(train))
        return (y.take(valid) - fitted.predict(X.take(valid))).abs().mean()

    return np.array([error(*fold) for fold in folds])


def forward_folds(n_rows, n_folds, size):
    rows, folds = list(range(n_rows)), []
    for _ in range(n_folds):
        rows, block = rows[:-size], rows[-size:]
        folds.insert(0, [rows, block])
    return folds


def recent_mean(counts, window, ahead):
    return pd.Series(counts).shift(ahead).rolling(window).mean()
