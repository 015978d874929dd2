"""Step 4: grow a tree. Search each new leaf for its best split, split an open leaf, repeat."""

from typing import Any

import numpy as np

from .binning import Bins
from .compiler import add_four, inlined, kernel
from .heap import pop, push
from .histograms import fill_all_features, subtract
from .ledger import Ledger, pay
from .splits import find_split, next_random
from .workspace import HESSIAN, NO_SLOT, UNLIMITED, WEIGHT, Rules, Workspace

CELLS_PER_CALL = 20_000_000  # then Python gets a turn, to notice Ctrl-C
Question = tuple[bool, np.ndarray, np.uint64, int]


@kernel
def grow_for_a_while(
    bins: Bins, rules: Rules, ledger: Ledger, work: Workspace, team: int | None
) -> bool:
    """Carry on growing from the root that `Grower` planted. Say whether the tree is done."""
    state, root, cells = work.state[0], np.int64(0), 0
    charging = len(ledger.paid) > 0
    if state.n_nodes == 1:
        if work.buds[0].stop >= work.rows_worth_a_slot:
            build_histogram(root, bins, work, team)
        start_leaf(root, root, bins, work)
        # A lighter child than this would be lost in the rounding of its ancestors' sums.
        state.min_hessian = max(rules.min_hessian * (1 - 1e-12), 1e-12 * work.sums[0, HESSIAN])

    while cells < CELLS_PER_CALL:
        for node in range(state.n_searched, state.n_nodes):
            bud = work.buds[node]
            if work.nodes[node].jump:
                continue
            cells += (bud.stop - bud.start) * min(rules.n_drawn, len(work.features))
            if find_split(node, bins, rules, ledger, work):
                # The best leaf goes first. But where order can make no difference, the newest
                # does, because its rows are still in the processor's cache.
                bud.priority = bud.worth if charging or rules.max_leaves < UNLIMITED else node
                push(node, work)
            else:
                release_histogram(node, work)
        state.n_searched = state.n_nodes
        if state.n_open == 0 or state.n_nodes // 2 + 1 >= rules.max_leaves:
            for node in range(state.n_nodes):
                if work.nodes[node].jump == 0:
                    for byte in range(work.routes.shape[1]):
                        work.routes[node, byte] = 0
            return True
        chosen = pop(work)
        split(chosen, bins, rules, work, team)
        bud = work.buds[chosen]
        if charging and pay(bud.feature, work.rows[bud.start : bud.stop], ledger):
            state.n_searched = state.n_open = 0  # every leaf gets to reconsider
    return False


@inlined
def split(node: int, bins: Bins, rules: Rules, work: Workspace, team: int | None) -> None:
    bud, record, left = work.buds[node], work.nodes[node], work.state[0].n_nodes
    work.state[0].n_nodes += 2
    work.state[0].depth = max(work.state[0].depth, bud.depth + 1)
    record.feature, record.jump, record.gain = bud.feature, left - node, max(bud.gain, 0.0)
    record.threshold = threshold_of(bud, bins)

    middle = bud.start + partition(node, bins, work)
    for side in range(2):
        child = work.buds[left + side]
        child.start, child.stop = (middle, bud.stop) if side else (bud.start, middle)
        child.depth, child.slot, child.constant = bud.depth + 1, NO_SLOT, bud.constant
        # A node's draws depend on its path alone, so a shallow tree is a deep one cut short.
        child.seed = next_random(bud.seed ^ np.uint64(side + 1))
        start_leaf(left + side, node, bins, work)

    small, large = (left, left + 1) if middle - bud.start < bud.stop - middle else (left + 1, left)
    if (
        bud.slot != NO_SLOT
        and bud.depth + 1 < rules.max_depth
        and work.nodes[large].n_rows >= work.rows_worth_a_slot
        and build_histogram(small, bins, work, team)
    ):
        subtract(work.histograms[bud.slot], work.histograms[work.buds[small].slot])
        work.buds[large].slot, bud.slot = bud.slot, NO_SLOT
    release_histogram(node, work)


@inlined
def threshold_of(bud: Any, bins: Bins) -> float:
    """Midway between the node's own values on either side of the cut."""
    if bins.n_levels[bud.feature]:
        return np.nan
    first = bins.first_bin[bud.feature]
    below, above = bins.highest[first + bud.last_left], bins.lowest[first + bud.first_right]
    middle = below / 2 + above / 2  # halved first, because the sum may overflow
    return float(below if middle == above < np.inf else middle)


@inlined
def question_of(node: int, bins: Bins, work: Workspace) -> Question:
    bud, route = work.buds[node], work.routes[node]
    return bins.n_levels[bud.feature] > 0, route, np.uint64(route[0] & 1), bud.last_left


@inlined
def goes_right(code: int, question: Question) -> np.uint64:
    is_category, route, missing_right, last_left = question
    if is_category:
        return np.uint64((route[code >> 3] >> (code & 7)) & 1)
    # Unsigned numbers wrap around, so subtracting 1 makes the missing code, 0, the largest.
    return np.uint64(np.uint64(code) - missing_right > last_left - missing_right)


@inlined
def partition(node: int, bins: Bins, work: Workspace) -> np.int64:
    """Move the rows that go left to the front, keeping their order. Return their number."""
    bud, question = work.buds[node], question_of(node, bins, work)
    rows, codes = work.rows[bud.start : bud.stop], bins.by_feature[bud.feature]
    n_right = np.uint64(0)
    for i in range(len(rows)):
        # Writing to both sides and advancing only one leaves the processor no branch to guess.
        row = rows[i]
        rows[np.uint64(i) - n_right] = work.spare_rows[n_right] = row
        n_right += goes_right(codes[row], question)
    n_left = np.uint64(len(rows)) - n_right
    for i in range(n_right):
        rows[n_left + i] = work.spare_rows[i]
    return np.int64(n_left)


@inlined
def start_leaf(node: int, parent: int, bins: Bins, work: Workspace) -> None:
    """Add up a new node's rows: from its parent's bins if it has them, which are fewer."""
    bud, record = work.buds[node], work.nodes[node]
    for column in range(work.sums.shape[1]):
        work.sums[node, column] = 0.0
    for column in range(0, work.sums.shape[1], 4):
        if node == 0 or work.buds[parent].slot == NO_SLOT:
            for row in work.rows[bud.start : bud.stop]:
                add_four(work.sums, node, work.row_sums, row, column)
        else:
            cut, question = work.buds[parent], question_of(parent, bins, work)
            first, stop = bins.first_bin[cut.feature], bins.first_bin[cut.feature + 1]
            for code in range(stop - first):
                if goes_right(code, question) != np.uint64(node % 2):  # left children are odd
                    add_four(work.sums, node, work.histograms[cut.slot], first + code, column)
    record.feature, record.jump, record.threshold, record.gain = 0, 0, np.inf, 0.0
    record.n_rows, record.weight = bud.stop - bud.start, work.sums[node, WEIGHT]


@inlined
def build_histogram(node: int, bins: Bins, work: Workspace, team: int | None) -> bool:
    """Give the node a histogram of all features, if there is room for one more."""
    state, bud = work.state[0], work.buds[node]
    if state.n_free == 0:
        return False
    state.n_free -= 1
    bud.slot = work.free_slots[state.n_free]
    fill_all_features(bud.slot, work.rows[bud.start : bud.stop], bins, work, team)
    return True


@inlined
def release_histogram(node: int, work: Workspace) -> None:
    state, bud = work.state[0], work.buds[node]
    if bud.slot != NO_SLOT:
        work.free_slots[state.n_free], bud.slot = bud.slot, NO_SLOT
        state.n_free += 1
