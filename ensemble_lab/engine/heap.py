"""The open leaves, as a binary heap that hands out the one of highest priority."""

import numpy as np

from .compiler import inlined
from .workspace import Workspace


@inlined
def comes_before(node: int, other: int, buds: np.ndarray) -> bool:
    first, second = buds[node].priority, buds[other].priority
    return first > second or (first == second and node < other)


@inlined
def push(node: int, work: Workspace) -> None:
    heap, place = work.open_leaves, work.state[0].n_open
    work.state[0].n_open += 1
    while place > 0 and comes_before(node, heap[(place - 1) // 2], work.buds):
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = node


@inlined
def pop(work: Workspace) -> np.int64:
    work.state[0].n_open -= 1
    heap, size = work.open_leaves, work.state[0].n_open
    top, moved, place = heap[0], heap[size], 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and comes_before(heap[child + 1], heap[child], work.buds):
            child += 1
        if comes_before(moved, heap[child], work.buds):
            break
        heap[place], place = heap[child], child
    heap[place] = moved
    return np.int64(top)
