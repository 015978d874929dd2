"""Step 4: grow a tree. Search each new leaf for its best split, split an open leaf, repeat."""

from typing import Any

import numpy as np

from .binning import Bins
from .compiler import inlined, kernel, pasted
from .draws import next_random
from .heap import pop, push
from .histograms import combine, fill_all_features, fill_usual_bins
from .instructions import add_four, four
from .ledger import Ledger, pay
from .partition import code_goes_right, partition, question_of
from .splits import find_split, may_split
from .workspace import HESSIAN, NO_SLOT, RESIDUAL, UNLIMITED, WEIGHT, Rules, Workspace

CELLS_PER_CALL = 20_000_000  # then Python gets a turn, to notice Ctrl-C


@kernel
def grow_for_a_while(
    bins: Bins, rules: Rules, ledger: Ledger, work: Workspace, team: int | None
) -> bool:
    """Carry on growing from the root that `Grower` planted. Say whether the tree is done."""
    state, charging, cells = work.state[0], len(ledger.paid) > 0, 0
    if state.n_nodes == 0:
        start_tree(bins, rules, work, team)
    while cells < CELLS_PER_CALL:
        for node in range(state.n_searched, state.n_nodes):
            bud = work.buds[node]
            if work.nodes[node].jump:  # already split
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
            finish_tree(rules, work)
            return True
        chosen = pop(work)
        split(chosen, bins, rules, work, team)
        bud = work.buds[chosen]
        if charging and pay(bud.feature, work.rows[bud.start : bud.stop], ledger):
            state.n_searched = state.n_open = 0  # every leaf gets to reconsider
    return False


@pasted
def start_tree(bins: Bins, rules: Rules, work: Workspace, team: int | None) -> None:
    state, root, bud = work.state[0], np.int64(0), work.buds[0]
    state.n_nodes, state.n_free = 1, len(work.free_slots)
    state.depth = state.n_searched = state.n_open = 0
    for slot in range(state.n_free):
        work.free_slots[slot] = slot
    bud.slot = NO_SLOT
    bud.start = bud.depth = bud.feature = bud.constant = 0
    if bud.stop >= work.rows_worth_a_slot:
        build_histogram(root, bins, work, team)
    start_leaf(root, root, bins, work)
    if bud.slot != NO_SLOT:
        fill_usual_bins(root, bins, work)
    # A lighter child than this would be lost in the rounding of its ancestors' sums.
    state.min_hessian = max(rules.min_hessian * (1 - 1e-12), 1e-12 * work.sums[0, HESSIAN])


@inlined
def finish_tree(rules: Rules, work: Workspace) -> None:
    """Turn each node's G into its value, G/(H+λ), and wipe the cuts that were never made."""
    for node in range(work.state[0].n_nodes):
        for column in range(RESIDUAL, RESIDUAL + work.n_outputs):
            work.sums[node, column] /= work.sums[node, HESSIAN] + rules.reg_lambda
        for byte in range(work.routes.shape[1]):
            work.routes[node, byte] *= work.nodes[node].jump > 0


@pasted
def split(node: int, bins: Bins, rules: Rules, work: Workspace, team: int | None) -> None:
    bud, record, left = work.buds[node], work.nodes[node], work.state[0].n_nodes
    work.state[0].n_nodes += 2
    work.state[0].depth = max(work.state[0].depth, bud.depth + 1)
    record.feature, record.jump, record.gain = bud.feature, left - node, max(bud.gain, 0.0)
    record.threshold = threshold_of(bud, bins)

    middle = bud.start + partition(node, bins, work, team)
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
        and may_split(large, rules, work)
        and work.nodes[large].n_rows >= work.rows_worth_a_slot
        and build_histogram(small, bins, work, team)
    ):
        fill_usual_bins(small, bins, work)
        # The parent's histogram less one child's is the other's, without reading a single row.
        combine(work.histograms[bud.slot], work.histograms[work.buds[small].slot], -1.0)
        work.buds[large].slot, bud.slot = bud.slot, NO_SLOT
    release_histogram(node, work)


@inlined
def threshold_of(bud: Any, bins: Bins) -> float:
    """Midway between the node's own bins on either side of the cut."""
    if bins.n_levels[bud.feature]:
        return np.nan
    first = bins.first_bin[bud.feature]
    below, above = bins.highest[first + bud.last_left], bins.lowest[first + bud.first_right]
    middle = below / 2 + above / 2  # halved first, because the sum may overflow
    return float(below if middle == above < np.inf else middle)


@inlined
def start_leaf(node: int, parent: int, bins: Bins, work: Workspace) -> None:
    """Add up a new node's rows: from its parent's bins if it has them, which are fewer."""
    bud, record = work.buds[node], work.nodes[node]
    for column in range(work.sums.shape[1]):
        work.sums[node, column] = 0.0
    cut, question = work.buds[parent], question_of(parent, bins, work)
    for column in range(0, work.sums.shape[1], 4):
        if cut.slot == NO_SLOT:
            for row in work.rows[bud.start : bud.stop]:
                add_four(work.sums, node, column, four(work.row_sums, row, column))
        else:
            first, stop = bins.first_bin[cut.feature], bins.first_bin[cut.feature + 1]
            for code in range(stop - first):
                # Left children have odd numbers.
                if node == 0 or code_goes_right(code, question) != np.uint64(node % 2):
                    bin_sums = four(work.histograms[cut.slot], first + code, column)
                    add_four(work.sums, node, column, bin_sums)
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
