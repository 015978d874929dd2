"""Line up a node's bins, or its rows, in the order in which the search will cut them."""

import numpy as np

from .compiler import inlined
from .instructions import trailing_zeros
from .workspace import COUNT, Workspace

ONE = np.uint64(1)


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
