"""Cut many rows into shares, which threads can take."""

from .compiler import inlined

MOST_SHARES = 8
ROWS_PER_SHARE = 12_000  # for quick jobs; fewer would be done before a thread had started


@inlined
def count_shares(n_rows: int, rows_per_share: int) -> int:
    """A power of two. It must not depend on the threads, since it decides how sums are rounded."""
    n_shares = 1
    while n_shares < MOST_SHARES and n_rows >= 2 * n_shares**2 * rows_per_share:
        n_shares *= 2
    return n_shares


@inlined
def share_of(n_rows: int, share: int, n_shares: int) -> slice:
    if n_shares == 1:  # as for most nodes, which would notice the divisions
        return slice(0, n_rows)
    return slice(n_rows * share // n_shares, n_rows * (share + 1) // n_shares)
