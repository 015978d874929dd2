import numpy as np
from scipy.special import softmax


def leaf_value(g, h, reg_lambda):
    parabola = np.polynomial.Polynomial([0, sum(g), (sum(h) + reg_lambda) / 2])
    return parabola.deriv().roots()[0]


def split_gain(g, h, goes_left, reg_lambda):
    G, H, G_left, H_left = sum(g), sum(h), g @ goes_left, h @ goes_left
    children = G_left**2 / (H_left + reg_lambda) + (G - G_left) ** 2 / (H - H_left + reg_lambda)
    return children - G**2 / (H + reg_lambda)


def best_threshold(x, g, h, params):
    values, bins = np.unique(x, return_inverse=True)
    G, H = np.bincount(bins, g).cumsum()[:-1], np.bincount(bins, h).cumsum()[:-1]
    allowed = np.minimum(H, h.sum() - H) >= params["min_child_weight"]
    if not allowed.any():
        return [-np.inf, np.nan]
    sides = [(G, H), (g.sum() - G, h.sum() - H), (g.sum(), h.sum())]
    left, right, both = (G**2 / (H + params["lambda"]) for G, H in sides)
    gains = np.where(allowed, left + right - both, -np.inf)
    return [gains.max(), values[gains.argmax() :][:2].mean()]


def grow(X, g, h, max_depth, params):
    node = {"gain": params["gamma"]}
    for feature in range(X.shape[1]):
        gain, threshold = best_threshold(X[:, feature], g, h, params)
        if gain > node["gain"]:
            node = {"gain": gain, "threshold": threshold, "feature": feature}
    if max_depth == 0 or "feature" not in node:
        return {"leaf": leaf_value(g, h, params["lambda"]) * params["eta"]}
    goes_right = X[:, node["feature"]] > node["threshold"]
    for side, rows in {"right": goes_right, "left": ~goes_right}.items():
        node[side] = grow(X[rows], g[rows], h[rows], max_depth - 1, params)
    return node


def class_probabilities(steps, n_classes):
    return list(softmax([sum(steps[k::n_classes]) for k in range(n_classes)]))
