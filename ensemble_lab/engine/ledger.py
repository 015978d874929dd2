"""What features cost and who has paid, for growers that charge for them.

A split is then worth gain × the feature's weight − tradeoff × its bill, which must exceed 0.
"""

from typing import NamedTuple

import numpy as np

from .compiler import inlined
from .workspace import WEIGHT


class Ledger(NamedTuple):
    """An *item* is a feature or, numbered after those, a group's shared fee."""

    tradeoff: float  # the gain that one unit of money is worth
    feature_weights: np.ndarray
    first_use: np.ndarray  # by feature; falls to 0 once the model has paid it
    split_price: float  # for each row that meets a split
    prices: np.ndarray  # by item, for each row that needs it
    group_item: np.ndarray  # by feature; its own item if it is in no group
    paid: np.ndarray  # by row and item, across all of a model's trees
    unpaid: np.ndarray  # scratch: by item, the weight of a node's rows that have yet to pay


NONE = np.empty(0)
FREE = Ledger(0.0, NONE, NONE, 0.0, NONE, np.empty(0, np.int64), np.empty((0, 0), bool), NONE)


@inlined
def count_unpaid(rows: np.ndarray, row_sums: np.ndarray, ledger: Ledger) -> None:
    unpaid = ledger.unpaid
    for item in range(len(unpaid)):
        unpaid[item] = 0.0
    for row in rows:
        weight = row_sums[row, WEIGHT]
        for item in range(len(unpaid)):
            unpaid[item] += weight * (not ledger.paid[row, item])


@inlined
def bill(feature: int, node_weight: float, ledger: Ledger) -> float:
    """What this feature costs, in units of gain, for the node whose rows were just counted."""
    group = ledger.group_item[feature]
    per_row = ledger.prices[feature] * ledger.unpaid[feature]
    fee = ledger.prices[group] * ledger.unpaid[group] if group != feature else 0.0
    money = ledger.first_use[feature] + ledger.split_price * node_weight + per_row + fee
    return ledger.tradeoff * money


@inlined
def pay(feature: int, rows: np.ndarray, ledger: Ledger) -> bool:
    """Settle a split's bill. Say whether that made the feature cheaper for other leaves too."""
    for row in rows:
        ledger.paid[row, feature] = ledger.paid[row, ledger.group_item[feature]] = True
    was_first_use = ledger.first_use[feature] > 0
    ledger.first_use[feature] = 0.0
    return was_first_use
