"""Lay the codes out row by row, so that one visit to a row adds it to every histogram.

A *sparse* feature has one usual bin for most rows, as a one-hot column does. Only its other
rows are listed: the usual bin gets whatever they leave of the node's sums.
"""

from typing import NamedTuple

import numpy as np

from .compiler import kernel

WORTH_A_LIST = 12  # skipped features a row; a list of uneven length costs about that many


class RowLayout(NamedTuple):
    dense_codes: np.ndarray  # by row and dense feature
    dense_first_bin: np.ndarray
    sparse_features: np.ndarray
    usual_codes: np.ndarray  # by sparse feature
    unusual_bins: np.ndarray  # each row's, end to end
    unusual_starts: np.ndarray  # where each row's begin, and where the last row's end


def lay_out(codes: np.ndarray, first_bin: np.ndarray) -> RowLayout:
    """`codes` has a row for each feature."""
    sample = codes[:, :: codes.shape[1] // 500 + 1]
    usual = np.sort(sample, axis=1)[:, sample.shape[1] // 2]  # a majority covers the middle
    usual_fraction = (sample == usual[:, np.newaxis]).mean(axis=1)
    is_sparse = usual_fraction > 0.4
    is_sparse[0] = False  # one complete histogram gives the root its sums
    is_sparse &= usual_fraction[is_sparse].sum() >= WORTH_A_LIST
    sparse, dense = np.flatnonzero(is_sparse), np.flatnonzero(~is_sparse)

    size = sum(np.count_nonzero(codes[feature] != usual[feature]) for feature in sparse)
    layout = RowLayout(
        dense_codes=np.ascontiguousarray((codes[dense] if len(sparse) else codes).T),
        dense_first_bin=first_bin[dense],
        sparse_features=sparse,
        usual_codes=usual[sparse],
        unusual_bins=np.empty(size + 1, np.uint32),
        unusual_starts=np.zeros(codes.shape[1] + 1, np.uint64),
    )
    if len(sparse):
        list_unusual(codes, first_bin, layout)
    return layout


@kernel
def list_unusual(codes: np.ndarray, first_bin: np.ndarray, layout: RowLayout) -> None:
    size = np.uint64(0)
    for row in range(codes.shape[1]):
        for index, feature in enumerate(layout.sparse_features):
            layout.unusual_bins[size] = first_bin[feature] + codes[feature, row]
            size += np.uint64(codes[feature, row] != layout.usual_codes[index])
        layout.unusual_starts[row + 1] = size
