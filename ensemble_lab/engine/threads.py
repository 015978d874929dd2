"""Run kernels side by side. They release the GIL, so plain threads use every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Lock
from typing import TypeVar

import numba

Item = TypeVar("Item")
Result = TypeVar("Result")
TEAM = Lock()
CELLS_WORTH_THREADS = 300_000  # a smaller table is too little work to share


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], n_threads: int
) -> Iterator[Result]:
    """Like `map`, and in the same order.

    The threads run only a little ahead of the reader, so results do not pile up in memory and
    an interrupt has little to wait for.
    """
    if n_threads <= 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        ahead: deque[Future[Result]] = deque()
        for item in items:
            ahead.append(pool.submit(function, item))
            if len(ahead) > 2 * n_threads:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


@contextmanager
def thread_team(n_threads: int) -> Iterator[int | None]:
    """Lend Numba's own threads to one fit. Yields None if it has to work alone."""
    # Numba's fallback thread pool aborts the process if two callers enter it at once.
    if n_threads <= 1 or not TEAM.acquire(blocking=False):
        yield None
        return
    before = numba.get_num_threads()
    try:
        numba.set_num_threads(min(n_threads, vars(numba.config)["NUMBA_NUM_THREADS"]))
        yield int(n_threads)
    finally:
        numba.set_num_threads(before)
        TEAM.release()
