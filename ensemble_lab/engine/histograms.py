"""Step 2: add up a node's rows bin by bin, and list the bins that hold any."""

import numpy as np

from .binning import Bins
from .compiler import add_four, inlined, subtract_four, trailing_zeros
from .workspace import COUNT, Workspace

ONE = np.uint64(1)


@inlined
def fill_all_features(
    histogram: np.ndarray, bins: Bins, rows: np.ndarray, row_sums: np.ndarray
) -> None:
    cells, codes, half = histogram.flat, bins.by_row, len(rows) // 2
    for cell in range(histogram.size):
        cells[np.uint64(cell)] = 0.0
    for column in range(0, row_sums.shape[1], 4):
        for i in range(half):  # two rows at a time keep the processor busier than one
            row, other = rows[i], rows[np.uint64(half + i)]
            for feature in range(codes.shape[1]):
                first = bins.first_bin[feature]
                add_four(histogram, first + codes[row, feature], row_sums, row, column)
                add_four(histogram, first + codes[other, feature], row_sums, other, column)
        for row in rows[2 * half :]:
            for feature, code in enumerate(codes[row]):
                add_four(histogram, bins.first_bin[feature] + code, row_sums, row, column)


@inlined
def fill_one_feature(
    histogram: np.ndarray, codes: np.ndarray, rows: np.ndarray, row_sums: np.ndarray
) -> None:
    for column in range(0, row_sums.shape[1], 4):
        for i in range(len(rows)):
            add_four(histogram, codes[rows[i]], row_sums, rows[i], column)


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
    for row in rows:
        touched[codes[row] >> 6] |= ONE << np.uint64(codes[row] & 63)
    if len(rows) ** 2 < len(touched):  # even the bits are too many to look through
        for row in rows:
            word, bit = codes[row] >> 6, ONE << np.uint64(codes[row] & 63)
            work.order[found] = work.keys[found] = codes[row]
            found += np.uint64((touched[word] & bit) != 0)
            touched[word] &= ~bit
        sort_by_keys(work.order[:found], work)
    else:
        for word, bits in enumerate(touched):
            touched[word] = 0
            while bits:
                work.order[found] = 64 * word + np.int64(trailing_zeros(bits))
                found += ONE
                bits &= bits - ONE
    return np.int64(found)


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
