"""Run trees so that a row buys each feature only when a split asks for it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from .engine.buying import NEVER_SURE, NOTHING_NEEDED, walk_and_buy
from .engine.threads import in_threads
from .inputs import Schema

Bundles = Sequence[tuple[np.ndarray, ...]]
ROWS_PER_BLOCK = 4096


class Shoppers:
    """Rows on their way through a model: their scores so far, and what they have bought."""

    def __init__(self, X: np.ndarray, start: np.ndarray, confidence: float | None) -> None:
        self.X, self.confidence = X, confidence
        self.scores = np.tile(start, (len(X), 1))
        self.bought = np.zeros(X.shape, bool)

    def visit(self, bundles: Bundles, n_threads: int = 1) -> "Shoppers":
        """Send every row through these trees."""
        everything = np.ones(self.X.shape[1], bool)

        def visit_block(first: int) -> None:
            self.visit_with(everything, bundles, slice(first, first + ROWS_PER_BLOCK))

        starts = range(0, len(self.X), ROWS_PER_BLOCK)
        list(in_threads(visit_block, starts, min(n_threads, len(starts))))
        return self

    def visit_with(self, known: np.ndarray, bundles: Bundles, rows: slice = slice(None)) -> int:
        """Go on until a feature is needed that is not `known`, and return that feature."""
        block = np.require(self.X[rows], np.float64, ["C", "W"])
        state = float(self.confidence or NEVER_SURE), known, self.scores[rows], self.bought[rows]
        for trees in bundles:
            if (needed := walk_and_buy(block, *trees, *state)) != NOTHING_NEEDED:
                return needed
        return NOTHING_NEEDED


def shop_on_demand(
    look_up: Callable[[int], float],
    n_features: int,
    bundles: Bundles,
    start: np.ndarray,
    confidence: float | None,
) -> Shoppers:
    """Take one case through the trees, calling `look_up(feature)` once for each that it needs."""
    row, known = np.zeros((1, n_features)), np.zeros(n_features, bool)
    while True:
        # Starting over with each new value costs microseconds, and keeps the walk in one place.
        case = Shoppers(row, start, confidence)
        if (needed := case.visit_with(known, bundles)) == NOTHING_NEEDED:
            return case
        row[0, needed], known[needed] = look_up(needed), True


def encode_value(schema: Schema, feature: int, value: Any) -> float:
    number = schema.encode_column(feature, pd.Series([value]))[0]
    if np.isinf(number):
        raise ValueError(f"'{schema.names[feature]}' is infinite. Use NaN for a missing value.")
    return float(number)
