"""The rules that a tree grows by, and the arrays that hold it while it grows."""

from typing import NamedTuple

import numpy as np

from .binning import Bins
from .instructions import aligned_empty
from .shares import MOST_SHARES
from .tree import NODE

# The columns of `sums`: what we add up for a row, a bin or a node. A residual is the loss's
# negative gradient, and a model with several outputs has several, from RESIDUAL onwards.
COUNT, WEIGHT, HESSIAN, RESIDUAL = range(4)
UNLIMITED = 2**31 - 1
NO_SLOT = -1
HISTOGRAM_BYTES = 2**28
FEW_ROWS = 16  # up to this many are quicker to sort than to bin


class Rules(NamedTuple):
    max_depth: int = UNLIMITED
    max_leaves: int = UNLIMITED
    min_rows: int = 1  # in each child
    min_hessian: float = 0.0  # in each child
    reg_lambda: float = 0.0
    min_gain: float = -np.inf  # to be exceeded; by default even a gain of zero will do
    n_drawn: int = UNLIMITED  # features tried at each node
    shuffle: bool = False  # try the features in random order


# A node's *bud* is what it needs only while the tree grows. It owns `rows[start:stop]`, and its
# histogram, if it has kept one, is `histograms[slot]`. Its best cut lies between two bins.
BUD = np.dtype(
    [
        *[(name, "i4") for name in ("start", "stop", "depth", "slot")],
        *[(name, "u4") for name in ("feature", "last_left", "first_right")],
        ("seed", "u8"),
        ("constant", "u8"),  # a bit for each of the first 64 features that no longer varies
        ("gain", "f8"),
        ("worth", "f8"),  # the gain, less any bill
        ("priority", "f8"),
    ],
    align=True,
)
STATE = np.dtype(
    [
        *[(name, "i8") for name in ("n_nodes", "depth", "n_searched", "n_open", "n_free")],
        ("min_hessian", "f8"),
    ]
)


class Workspace(NamedTuple):
    n_outputs: int
    rows_worth_a_slot: float  # in smaller nodes, whole histograms cost more than they save
    rows_per_share: int  # the fewest that are worth handing to another thread
    state: np.ndarray
    # By row
    row_sums: np.ndarray
    rows: np.ndarray  # shuffled as the tree grows, so that each node's rows lie together
    spare_rows: np.ndarray
    n_left: np.ndarray  # by share
    # By node
    nodes: np.ndarray
    routes: np.ndarray
    buds: np.ndarray
    sums: np.ndarray
    open_leaves: np.ndarray
    # Histograms of all features, which large nodes hand down to their children
    histograms: np.ndarray
    free_slots: np.ndarray
    partial_histograms: np.ndarray
    # Scratch space for one feature of one node
    scratch: np.ndarray
    touched: np.ndarray
    order: np.ndarray
    codes: np.ndarray
    unsorted: np.ndarray
    keys: np.ndarray
    left_sums: np.ndarray
    features: np.ndarray


def make_workspace(bins: Bins, rules: Rules, n_outputs: int) -> Workspace:
    """Room for the largest tree that the rules allow. Pages never written to cost nothing."""
    n_features, n_rows = bins.by_feature.shape
    n_bins = np.diff(bins.first_bin).astype(np.int64)
    most_bins, all_bins = int(n_bins.max()), int(n_bins.sum())
    width = (RESIDUAL + n_outputs + 3) // 4 * 4
    n_leaves = min(
        max(n_rows // rules.min_rows, 1), rules.max_leaves, 1 << min(rules.max_depth, 31)
    )
    n_nodes = 2 * n_leaves - 1
    n_slots = min(n_leaves, 256, HISTOGRAM_BYTES // (all_bins * width * 8))
    # Without a histogram to inherit, a node reads all its rows for each feature drawn. With
    # one, it reads a third of them for every feature, but has to visit every bin.
    saved_per_row = 2.5 * min(rules.n_drawn, n_features) - n_features / 3
    scratch, row_sums = aligned_empty(most_bins, width), aligned_empty(n_rows, width)
    scratch[:] = row_sums[:, RESIDUAL + n_outputs :] = 0
    rows_per_share = max(16 * all_bins // n_features, 30_000 // n_features)
    longest_line = 2 * (most_bins + FEW_ROWS)
    return Workspace(
        n_outputs=n_outputs,
        rows_worth_a_slot=2 * all_bins / saved_per_row if saved_per_row > 0 else np.inf,
        rows_per_share=rows_per_share,
        state=np.zeros(1, STATE),
        row_sums=row_sums,
        rows=np.empty(n_rows, np.uint32),
        spare_rows=np.empty(n_rows, np.uint32),
        n_left=np.empty(MOST_SHARES, np.int64),
        nodes=np.empty(n_nodes, NODE),
        routes=np.empty((n_nodes, bins.n_levels.max() // 8 + 1), np.uint8),
        buds=np.empty(n_nodes, BUD),
        sums=aligned_empty(n_nodes, width),
        open_leaves=np.empty(n_leaves, np.uint32),
        histograms=aligned_empty(n_slots, all_bins, width),
        free_slots=np.arange(n_slots),
        partial_histograms=aligned_empty(
            min(n_rows // rows_per_share, MOST_SHARES), all_bins, width
        ),
        scratch=scratch,
        touched=np.zeros(most_bins // 64 + 1, np.uint64),
        order=np.empty(longest_line, np.uint32),
        codes=np.empty(longest_line, np.uint32),
        unsorted=np.empty(longest_line, np.int64),
        keys=np.empty(longest_line),
        left_sums=np.empty(width),
        features=np.arange(n_features, dtype=np.uint32),
    )
