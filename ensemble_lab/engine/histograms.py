"""Step 2: add up a node's rows bin by bin.

A row's count, weight, hessian and residual lie side by side, and are added in one go:
`add_four(histogram, code, 0, four(row_sums, row, 0))` is `histogram[code] += row_sums[row]`.
Only a tree with several outputs has more `column`s than those four.
"""

import numpy as np

from .binning import Bins
from .compiler import inlined, shared_out
from .instructions import Four, add_four, four, prefetch, subtract_four
from .shares import count_shares, share_of
from .workspace import Workspace


@inlined
def fill_one_feature(
    histogram: np.ndarray, codes: np.ndarray, rows: np.ndarray, row_sums: np.ndarray
) -> None:
    """The whole idea. The rest of this file does it for all the features of a large node."""
    for i in range(len(rows)):
        row, code = rows[i], codes[rows[i]]
        add_four(histogram, code, 0, four(row_sums, row, 0))
        for more in range(1, row_sums.shape[1] >> 2):  # only with several outputs
            add_four(histogram, code, 4 * more, four(row_sums, row, 4 * more))


@inlined
def clear(histogram: np.ndarray, occupied: np.ndarray) -> None:
    for column in range(0, histogram.shape[1], 4):
        for i in range(len(occupied)):
            subtract_four(histogram, occupied[i], column, four(histogram, occupied[i], column))


@inlined
def fill_all_features(
    slot: int, rows: np.ndarray, bins: Bins, work: Workspace, team: int | None
) -> None:
    """Fill `work.histograms[slot]`. Each further share of the rows fills a partial histogram."""
    histogram, n_shares = work.histograms[slot], count_shares(len(rows), work.rows_per_share)
    partial, layout = work.partial_histograms, bins.by_row
    table = layout.dense_codes, layout.dense_first_bin, layout.unusual_bins, layout.unusual_starts
    fill_share(team, n_shares, histogram, partial, rows, work.row_sums, *table)
    for share in range(1, n_shares):
        combine(histogram, partial[share - 1], 1.0)


@shared_out
def fill_share(
    share: int,
    n_shares: int,
    whole: np.ndarray,
    partial: np.ndarray,
    all_rows: np.ndarray,
    row_sums: np.ndarray,
    codes: np.ndarray,
    first_bin: np.ndarray,
    unusual_bins: np.ndarray,
    starts: np.ndarray,
) -> None:
    histogram = partial[share - 1] if share else whole
    rows = all_rows[share_of(len(all_rows), share, n_shares)]
    cells = histogram.flat
    for cell in range(histogram.size):
        cells[np.uint64(cell)] = 0.0
    for column in range(0, row_sums.shape[1], 4):
        add_dense(histogram, column, rows, row_sums, codes, first_bin)
        if starts[-1] > 0:
            for row in rows:
                sums = four(row_sums, row, column)
                for at in range(starts[row], starts[row + np.uint64(1)]):
                    add_four(histogram, unusual_bins[at], column, sums)


@inlined
def add_dense(
    histogram: np.ndarray,
    column: int,
    rows: np.ndarray,
    row_sums: np.ndarray,
    codes: np.ndarray,
    first_bin: np.ndarray,
) -> None:
    quarter = len(rows) // 4
    for i in range(quarter):  # four rows at a time keep the processor busier than one
        # A node's rows are scattered, so memory is too slow unless it is asked in advance.
        for later in one_from_each_quarter(rows, min(i + 6, quarter - 1)):
            prefetch(row_sums, later, column)
            prefetch(codes, later, 0)
            prefetch(codes, later, codes.shape[1] - 1)
        a, b, c, d = one_from_each_quarter(rows, i)
        a_sums, b_sums = four(row_sums, a, column), four(row_sums, b, column)
        c_sums, d_sums = four(row_sums, c, column), four(row_sums, d, column)
        for feature in range(codes.shape[1]):
            first = first_bin[feature]
            add_four(histogram, first + codes[a, feature], column, a_sums)
            add_four(histogram, first + codes[b, feature], column, b_sums)
            add_four(histogram, first + codes[c, feature], column, c_sums)
            add_four(histogram, first + codes[d, feature], column, d_sums)
    for row in rows[4 * quarter :]:
        for feature, code in enumerate(codes[row]):
            add_four(histogram, first_bin[feature] + code, column, four(row_sums, row, column))


@inlined
def one_from_each_quarter(rows: np.ndarray, i: int) -> tuple[int, int, int, int]:
    """Neighbours often share a bin, and would have to wait for each other."""
    at, step = np.uint64(i), np.uint64(len(rows) // 4)
    return rows[at], rows[at + step], rows[at + step + step], rows[at + step + step + step]


@inlined
def fill_usual_bins(node: int, bins: Bins, work: Workspace) -> None:
    """A sparse feature's usual bin holds all of the node that its other bins do not."""
    histogram, layout = work.histograms[work.buds[node].slot], bins.by_row
    for index, feature in enumerate(layout.sparse_features):
        first, stop = bins.first_bin[feature], bins.first_bin[feature + 1]
        for column in range(0, histogram.shape[1], 4):
            left_over = four(work.sums, node, column)
            for other in range(first, stop):
                left_over = difference(left_over, four(histogram, other, column))
            add_four(histogram, first + layout.usual_codes[index], column, left_over)


@inlined
def difference(a: Four, b: Four) -> Four:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]


@inlined
def combine(histogram: np.ndarray, other: np.ndarray, sign: float) -> None:
    """histogram += sign × other"""
    cells, other_cells = histogram.flat, other.flat
    for cell in range(histogram.size):
        cells[np.uint64(cell)] += sign * other_cells[np.uint64(cell)]
