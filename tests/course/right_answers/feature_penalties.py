import numpy as np


def bill(paths, prices):
    return prices @ [any(j in path for path in paths) for j in range(len(prices))]


def mean_bill(order, prices):
    heard = [order[: order.index(k) + 1] if k in order else order for k in range(len(prices))]
    return np.mean([prices[questions].sum() for questions in heard])


def penalized_gain(gain, feature, rows, paid, terms):
    charges = [terms["prices"][feature] for row in rows if not paid[row, feature]]
    charges.append(0 if True in paid[:, feature] else terms["first_use"][feature])
    return gain * terms["weights"][feature] - sum(charges) * terms["tradeoff"]


def best_buy(gains, leaves, paid, terms):
    unpaid = np.array([(~paid[rows]).sum(axis=0) for rows in leaves])
    money = unpaid * terms["prices"] + ~paid.any(axis=0) * terms["first_use"]
    worth = gains * terms["weights"] - terms["tradeoff"] * money
    return [worth.max(), *np.unravel_index(worth.argmax(), worth.shape)]


def grow(X, residuals, paid, terms, max_leaves):
    def means(labels):
        return np.array([residuals[labels == label].mean() for label in labels])

    leaf_of = np.zeros(len(X), int)
    for new in range(1, max_leaves):
        leaves = [np.flatnonzero(leaf_of == leaf) for leaf in range(new)]
        moves = [(means(2 * leaf_of + x) - means(leaf_of)) ** 2 for x in X.T]
        gains = np.array([[move[rows].sum() for move in moves] for rows in leaves])
        worth, leaf, feature = best_buy(gains, leaves, paid, terms)
        if not worth > 0:
            break
        paid = paid | np.outer(leaf_of == leaf, np.arange(X.shape[1]) == feature)
        leaf_of[(leaf_of == leaf) & X[:, feature]] = new
    return [means(leaf_of), paid]
