"""Part a node's rows between its two children, keeping their order."""

import numpy as np

from .binning import Bins
from .compiler import inlined, shared_out
from .shares import ROWS_PER_SHARE, count_shares, share_of
from .workspace import Workspace

Question = tuple[bool, np.ndarray, np.uint64, int]


@inlined
def question_of(node: int, bins: Bins, work: Workspace) -> Question:
    bud, route = work.buds[node], work.routes[node]
    return bins.n_levels[bud.feature] > 0, route, np.uint64(route[0] & 1), bud.last_left


@inlined
def code_goes_right(code: int, question: Question) -> np.uint64:
    is_category, route, missing_right, last_left = question
    if is_category:
        return np.uint64((route[code >> 3] >> (code & 7)) & 1)
    # Unsigned numbers wrap around, so subtracting 1 makes the missing code, 0, the largest.
    return np.uint64(np.uint64(code) - missing_right > last_left - missing_right)


@inlined
def partition(node: int, bins: Bins, work: Workspace, team: int | None) -> int:
    """Move the rows that go left to the front, and return their number."""
    bud, question = work.buds[node], question_of(node, bins, work)
    rows, codes = work.rows[bud.start : bud.stop], bins.by_feature[bud.feature]
    spare, n_shares = work.spare_rows[: len(rows)], count_shares(len(rows), ROWS_PER_SHARE)
    deal(team, n_shares, rows, spare, work.n_left, codes, *question)
    gather(team, n_shares, rows, spare, work.n_left)
    return total_before(n_shares, work.n_left)


@shared_out
def deal(
    share: int,
    n_shares: int,
    all_rows: np.ndarray,
    spare: np.ndarray,
    n_left: np.ndarray,
    codes: np.ndarray,
    *question: object,
) -> None:
    """Deal rows onto the two ends of the spare space."""
    mine = share_of(len(all_rows), share, n_shares)
    rows, dealt = all_rows[mine], spare[mine]
    front, back = np.uint64(0), np.uint64(len(rows) - 1)
    for i in range(len(rows)):
        # Writing to both ends and advancing only one leaves the processor no branch to guess.
        dealt[front] = dealt[back] = row = rows[i]
        right = code_goes_right(codes[row], question)
        front, back = front + (right ^ np.uint64(1)), back - right
    n_left[share] = front


@shared_out
def gather(
    share: int, n_shares: int, rows: np.ndarray, spare: np.ndarray, n_left: np.ndarray
) -> None:
    """Copy a share's rows back: each side goes behind that side of the earlier shares."""
    mine, lefts_before = share_of(len(rows), share, n_shares), total_before(share, n_left)
    dealt, rights_before = spare[mine], mine.start - lefts_before
    lefts, rights = rows[lefts_before:], rows[total_before(n_shares, n_left) + rights_before :]
    for i in range(n_left[share]):
        lefts[i] = dealt[i]
    for i in range(len(dealt) - n_left[share]):
        rights[i] = dealt[np.uint64(len(dealt) - 1 - i)]


@inlined
def total_before(share: int, counts: np.ndarray) -> int:
    total = 0
    for earlier in range(share):
        total += counts[earlier]
    return total
