import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform
from sklearn.metrics import r2_score


def shuffled(X, features, order):
    moved = X[features].iloc[order].set_axis(X.index)
    return X.drop(columns=features).join(moved)[X.columns]


def score_drop(model, X, y, features, orders):
    def r2(table):
        return r2_score(y, model.predict(table))

    return sum(r2(X) - r2(shuffled(X, features, order)) for order in orders) / len(orders)


def gain_shares(nodes, n_features):
    total = (nodes.rows * nodes.impurity).to_numpy()
    gains = total - total[nodes.left] - total[nodes.right]
    removed = total[0] - total[nodes.left == -1].sum()
    return [np.sum(gains[nodes.feature == j]) / removed for j in range(n_features)]


def agglomerate(distances, cut):
    labels = fcluster(linkage(squareform(distances), "average"), cut, "distance")
    return [set(distances.columns[labels == label]) for label in set(labels)]
