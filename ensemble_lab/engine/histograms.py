"""Step 2: add up a node's rows bin by bin, and list the bins that hold any."""

import numpy as np
from numba import prange

from .binning import Bins
from .compiler import add_four, inlined, prefetch, shared_out, subtract_four, trailing_zeros
from .workspace import COUNT, MOST_SHARES, Workspace

ONE = np.uint64(1)


@inlined
def fill_all_features(
    slot: int, rows: np.ndarray, bins: Bins, work: Workspace, team: int | None
) -> None:
    """Fill `work.histograms[slot]`. A large node's rows go in shares, which threads can take."""
    histogram, n_shares = work.histograms[slot], count_shares(len(rows), work.rows_per_share)
    table = bins.by_row, bins.first_bin, work.row_sums
    if n_shares == 1:
        fill_from_rows(histogram, rows, *table)
        return
    fill_shares(team, histogram, work.partial_histograms[: n_shares - 1], rows, *table)
    for share in range(n_shares - 1):
        for column in range(0, histogram.shape[1], 4):
            for code in range(len(histogram)):
                add_four(histogram, code, work.partial_histograms[share], code, column)


@inlined
def count_shares(n_rows: int, rows_per_share: int) -> int:
    """A power of two. It must not depend on the threads, since it decides how sums are rounded."""
    n_shares = 1
    while n_shares < MOST_SHARES and n_rows >= 2 * n_shares * rows_per_share:
        n_shares *= 2
    return n_shares


@shared_out
def fill_shares(
    histogram: np.ndarray,
    partial: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    first_bin: np.ndarray,
    row_sums: np.ndarray,
) -> None:
    size = len(rows) // (len(partial) + 1) + 1
    for index in prange(len(partial) + 1):
        share = np.int64(index)
        into = partial[share - 1] if share else histogram
        fill_from_rows(into, rows[share * size : (share + 1) * size], codes, first_bin, row_sums)


@inlined
def fill_from_rows(
    histogram: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    first_bin: np.ndarray,
    row_sums: np.ndarray,
) -> None:
    cells, half = histogram.flat, len(rows) // 2
    for cell in range(histogram.size):
        cells[np.uint64(cell)] = 0.0
    for column in range(0, row_sums.shape[1], 4):
        for i in range(half):  # two rows at a time keep the processor busier than one
            row, other, ahead = rows[i], rows[np.uint64(half + i)], min(i + 8, half - 1)
            # A node's rows are scattered, so memory is too slow unless it is asked in advance.
            for later in (rows[np.uint64(ahead)], rows[np.uint64(half + ahead)]):
                prefetch(row_sums, later, column)
                prefetch(codes, later, 0)
                prefetch(codes, later, codes.shape[1] - 1)
            for feature in range(codes.shape[1]):
                first = first_bin[feature]
                add_four(histogram, first + codes[row, feature], row_sums, row, column)
                add_four(histogram, first + codes[other, feature], row_sums, other, column)
        for row in rows[2 * half :]:
            for feature, code in enumerate(codes[row]):
                add_four(histogram, first_bin[feature] + code, row_sums, row, column)


@inlined
def fill_one_feature(
    histogram: np.ndarray, codes: np.ndarray, rows: np.ndarray, row_sums: np.ndarray
) -> None:
    for i in range(len(rows)):
        row, code = rows[i], codes[rows[i]]
        add_four(histogram, code, row_sums, row, 0)
        for four in range(1, row_sums.shape[1] >> 2):  # only with several outputs
            add_four(histogram, code, row_sums, row, 4 * four)


@inlined
def clear(histogram: np.ndarray, occupied: np.ndarray) -> None:
    for column in range(0, histogram.shape[1], 4):
        for i in range(len(occupied)):
            subtract_four(histogram, occupied[i], histogram, occupied[i], column)


@inlined
def subtract(parent: np.ndarray, child: np.ndarray) -> None:
    """Turn a parent's histogram into its other child's, without reading a single row."""
    for column in range(0, parent.shape[1], 4):
        for code in range(len(parent)):
            subtract_four(parent, code, child, code, column)


@inlined
def list_occupied(
    histogram: np.ndarray, codes: np.ndarray, rows: np.ndarray, work: Workspace
) -> np.int64:
    """Put the bins that hold rows into `work.order`, lowest first, and say how many there are.

    Most nodes are tiny, so this must cost no more than the node's rows, however many bins.
    """
    found = np.uint64(0)
    if 4 * len(rows) >= len(histogram):
        for code in range(len(histogram)):
            work.order[found] = code
            found += np.uint64(histogram[code, COUNT] > 0)
        return np.int64(found)

    touched = work.touched[: len(histogram) // 64 + 1]  # one bit for each bin
    for i in range(len(rows)):
        touched[codes[rows[i]] >> 6] |= ONE << np.uint64(codes[rows[i]] & 63)
    for word in range(len(touched)):
        bits, touched[word] = touched[word], 0
        while bits:
            work.order[found] = 64 * word + np.int64(trailing_zeros(bits))
            found += ONE
            bits &= bits - ONE
    return np.int64(found)


@inlined
def sort_rows(codes: np.ndarray, rows: np.ndarray, work: Workspace) -> None:
    """Put a few rows into `work.order` by their codes, and those codes into `work.codes`."""
    for i in range(len(rows)):
        work.unsorted[i] = np.int64(codes[rows[i]]) << 32 | i  # the position breaks ties
    for i in range(len(rows)):
        key, place = work.unsorted[i], np.uint64(0)
        for j in range(len(rows)):
            place += np.uint64(work.unsorted[j] < key)
        work.order[place], work.codes[place] = rows[i], key >> 32


@inlined
def sort_by_keys(codes: np.ndarray, work: Workspace) -> None:
    """Sort a short list by `work.keys`. An item's place is the number of items before it."""
    for i in range(len(codes)):
        work.unsorted[i] = codes[i]
    for i in range(len(codes)):
        place = 0
        for j in range(len(codes)):
            place += (work.keys[j] < work.keys[i]) | ((work.keys[j] == work.keys[i]) & (j < i))
        codes[place] = work.unsorted[i]
