"""Step 3: find a node's best split.

With G the sum of residuals and H the sum of hessians, a split's gain is

    GL²/(HL+λ) + GR²/(HR+λ) − G²/(H+λ), summed over the outputs.

Those are large numbers with a small difference, which rounding would eat. With a = HL+λ,
b = HR+λ and a + b = H+2λ, the same gain is

    (a+b) (GL − a G/(a+b))² / (ab)  −  λG² / ((H+λ)(a+b)),

which is the cut's *score* less the node's *shrinkage*. Only the score depends on the cut. A
split's *worth* is its gain, less any bill if the grower is `charging` for features.
"""

from typing import NamedTuple

import numpy as np

from .binning import MISSING, Bins
from .compiler import inlined, pasted
from .draws import draw_feature, next_random
from .histograms import clear, fill_one_feature
from .instructions import pick
from .ledger import Ledger, bill, count_unpaid
from .lines import list_occupied, sort_by_keys, sort_rows
from .workspace import COUNT, FEW_ROWS, HESSIAN, NO_SLOT, RESIDUAL, WEIGHT, Rules, Workspace

TIE = 1e-10  # scores this close, as a share of their size, are equal: the first one found wins
ROUNDING = 1e-13  # a difference this small, as a share of the numbers added up, is noise


class Terms(NamedTuple):
    """What is the same for every cut of a node."""

    both: float  # a + b
    per_both: float  # 1/(a+b), because multiplying is far quicker than dividing
    least: float  # the smallest a or b allowed
    noise: float  # a score that rounding alone could explain


@inlined
def may_split(node: int, rules: Rules, work: Workspace) -> bool:
    bud = work.buds[node]
    return (
        bud.depth < rules.max_depth
        and bud.stop - bud.start >= 2 * rules.min_rows
        and work.sums[node, HESSIAN] >= 2 * work.state[0].min_hessian
    )


@pasted
def find_split(node: int, bins: Bins, rules: Rules, ledger: Ledger, work: Workspace) -> bool:
    """Note the node's best split in its bud, and say whether it is worth making."""
    bud, total = work.buds[node], work.sums[node]
    rows = work.rows[bud.start : bud.stop]
    if not may_split(node, rules, work) or is_pure(rows, work):
        return False

    squares = size = 0.0
    for column in range(RESIDUAL, RESIDUAL + work.n_outputs):
        squares += total[column] ** 2
        size += abs(total[column]) + len(rows) * abs(work.row_sums[rows[0], column])
    damped, both = total[HESSIAN] + rules.reg_lambda, total[HESSIAN] + 2 * rules.reg_lambda
    shrinkage = rules.reg_lambda * squares / (damped * both)
    least = work.state[0].min_hessian + rules.reg_lambda
    terms = Terms(both, 1 / both, least, (ROUNDING * size) ** 2 / damped)

    charging = len(ledger.paid) > 0
    if charging:
        count_unpaid(rows, work.row_sums, ledger)
    bud.worth, seed, found = 0.0 if charging else -np.inf, bud.seed, False
    ceiling = np.inf if charging else best_conceivable(rows, total, terms, rules, work)
    for index in range(len(work.features)):
        work.features[index] = index
    for n_tried in range(len(work.features)):
        if found and (n_tried >= rules.n_drawn or (bud.gain + shrinkage) * (1 + TIE) >= ceiling):
            break
        if rules.shuffle:
            seed = next_random(seed)
            draw_feature(work.features, n_tried, seed)
        feature, weight, price, needed = work.features[n_tried], 1.0, 0.0, bud.worth
        if charging:
            weight, price = ledger.feature_weights[feature], bill(feature, total[WEIGHT], ledger)
            needed = (bud.worth + price) / weight
        if weight > 0 and not bud.constant & bit_of(feature):
            to_beat = max(rules.min_gain, needed) + shrinkage
            score = try_feature(node, feature, to_beat, terms, bins, rules, work)
            if score > to_beat:
                bud.gain, found = score - shrinkage, True
                bud.worth = bud.gain * weight - price
    return found


@inlined
def best_conceivable(
    rows: np.ndarray, total: np.ndarray, terms: Terms, rules: Rules, work: Workspace
) -> float:
    """A score that no feature can beat. Among a few rows, one of the first often reaches it."""
    if len(rows) == 2:
        return -np.inf  # they can be parted in one way only, so any cut will do
    is_few = len(rows) <= min(rules.n_drawn, len(work.features), 12)
    if not (is_few and work.n_outputs == rules.min_rows == 1 and rules.reg_lambda == 0):
        return np.inf
    # The ideal feature would be a category with a level for each row.
    order, unbound = work.order[: len(rows)], Terms(terms.both, terms.per_both, 0.0, terms.noise)
    for i in range(len(rows)):
        order[i] = rows[i]
    order_levels(order, work.row_sums, total, rules, work)
    return best_cut(1, work.row_sums, order, order, False, total, 0.0, unbound, rules, work)[1]


@pasted
def try_feature(
    node: int, feature: int, to_beat: float, terms: Terms, bins: Bins, rules: Rules, work: Workspace
) -> float:
    """If the feature has a cut that beats `to_beat`, note it. Return the better score."""
    bud, codes = work.buds[node], bins.by_feature[feature]
    rows = work.rows[bud.start : bud.stop]
    first, stop = bins.first_bin[feature], bins.first_bin[feature + 1]
    is_category = bins.n_levels[feature] > 0
    # Line up the node's bins; or, if it has only a few rows, the rows themselves.
    by_row = not is_category and len(rows) ** 2 <= max(FEW_ROWS**2, (stop - first) // 64)
    if by_row:
        sums, line_codes, length = work.row_sums, work.codes, len(rows)
        sort_rows(codes, rows, work)
    else:
        if bud.slot == NO_SLOT:
            sums = work.scratch[: stop - first]
            fill_one_feature(sums, codes, rows, work.row_sums)
        else:
            sums = work.histograms[bud.slot][first:stop]
        line_codes, length = work.order, list_occupied(sums, codes, rows, work)

    if line_codes[0] == line_codes[length - 1]:
        bud.constant |= bit_of(feature)
    else:
        line = sums, line_codes, length, by_row
        to_beat = try_line(node, feature, is_category, line, to_beat, terms, rules, work)
    if bud.slot == NO_SLOT and not by_row:
        clear(sums, work.order[:length])
    return to_beat


@inlined
def try_line(
    node: int,
    feature: int,
    is_category: bool,
    lined_up: tuple[np.ndarray, np.ndarray, int, bool],
    to_beat: float,
    terms: Terms,
    rules: Rules,
    work: Workspace,
) -> float:
    """Try each cut of a line: `sums[work.order]`, with their codes and their number."""
    bud, total = work.buds[node], work.sums[node]
    sums, line_codes, length, are_rows = lined_up
    # Missing values try both sides: they lead the line, and a copy of them ends it.
    n_missing = 0
    while n_missing < length and line_codes[n_missing] == MISSING:
        work.order[length + n_missing] = work.order[n_missing]
        line_codes[length + n_missing] = MISSING
        n_missing += 1
    if is_category:
        order_levels(work.order[n_missing:length], sums, total, rules, work)
    # First with the missing on the right, then on the left. If there are none, just once.
    for shift in range(n_missing, -1, -max(n_missing, 1)):
        order, line = work.order[shift : shift + length], line_codes[shift : shift + length]
        search = sums, order, line, are_rows, total, to_beat, terms, rules, work
        # Spelling out the 1 gets us a leaner loop for the usual case.
        n_left, score, left_is_larger = (
            best_cut(1, *search) if work.n_outputs == 1 else best_cut(work.n_outputs, *search)
        )
        if n_left and line[n_left - 1] != MISSING:  # the first try covered missing rows alone
            to_beat = score
            bud.feature, bud.last_left, bud.first_right = feature, line[n_left - 1], line[n_left]
            missing_left = shift == 0 if n_missing else left_is_larger
            note_route(work.routes[node], line, n_left, missing_left, is_category)
    return to_beat


@inlined
def best_cut(
    n_outputs: int,
    sums: np.ndarray,
    order: np.ndarray,
    line: np.ndarray,
    are_rows: bool,
    total: np.ndarray,
    to_beat: float,
    terms: Terms,
    rules: Rules,
    work: Workspace,
) -> tuple[int, float, bool]:
    """Move `sums[order]`, whose codes are `line`, to the left one at a time.

    A cut's score is (a+b) × excess/(ab), where excess = (GL − a G/(a+b))². It wins if
    excess/(ab) clears the `bar`, which is the score to beat over (a+b), plus a hair.

    Return how many go left (0 if no cut wins), the score, and whether the left is heavier.
    """
    both, per_both, least, noise = terms
    mean_step = total[RESIDUAL] * per_both
    bar = (to_beat + TIE * abs(to_beat) + noise if to_beat > -np.inf else -1.0) * per_both
    more_outputs = range(np.uint64(RESIDUAL + 1), np.uint64(RESIDUAL + n_outputs))
    for column in more_outputs:
        work.left_sums[column] = 0.0
    n_left, left_weight, best = 0, 0.0, 0.0
    count = weight = hessian = residual = 0.0
    for position in range(len(order) - 1):
        item = order[position]
        count += sums[item, COUNT]
        weight += sums[item, WEIGHT]
        hessian += sums[item, HESSIAN]
        residual += sums[item, RESIDUAL]
        a = hessian + rules.reg_lambda
        b = both - a
        excess = (residual - a * mean_step) ** 2
        for column in more_outputs:
            work.left_sums[column] += sums[item, column]
            excess += (work.left_sums[column] - a * per_both * total[column]) ** 2
        if are_rows:  # unlike bins, they may share a code, and no cut can part those
            excess = pick(line[position] != line[position + 1], excess, -np.inf)
        if (
            excess > bar * (a * b)  # multiplying the bar spares us a slow division at every bin
            and min(a, b) >= least
            and min(count, total[COUNT] - count) >= rules.min_rows
        ):
            best = excess / (a * b)
            bar = best * (1 + TIE) + noise * per_both
            n_left, left_weight = position + 1, weight
    return n_left, both * best, 2 * left_weight > total[WEIGHT] * (1 + TIE)


@inlined
def order_levels(
    levels: np.ndarray, histogram: np.ndarray, total: np.ndarray, rules: Rules, work: Workspace
) -> None:
    """Line up levels by G/(H+λ). With λ = 0 and one output, the best subset is a cut."""
    commonest = RESIDUAL
    for column in range(RESIDUAL + 1, RESIDUAL + work.n_outputs):
        if total[column] > total[commonest] * (1 + TIE):
            commonest = column
    for i, code in enumerate(levels):
        damped = histogram[code, HESSIAN] + rules.reg_lambda
        # Subtracting histograms can round a very light level away, and NaN has no place in a line.
        work.keys[i] = histogram[code, commonest] / damped if damped > 0 else 0.0
    sort_by_keys(levels, work)


@inlined
def note_route(
    route: np.ndarray, order: np.ndarray, n_left: int, missing_left: bool, is_category: bool
) -> None:
    """Set bit k if code k goes right. Levels that the node never saw count as missing.

    A number is settled by the threshold, so it needs only bit 0, for a missing value.
    """
    for byte in range(len(route)):
        route[byte] = 255 if is_category and not missing_left else 0
    route[0] |= not missing_left
    if is_category:
        for code in order[n_left:] if missing_left else order[:n_left]:
            route[code >> 3] ^= 1 << (code & 7)


@inlined
def bit_of(feature: int) -> np.uint64:
    return np.uint64(feature < 64) << np.uint64(feature & 63)


@inlined
def is_pure(rows: np.ndarray, work: Workspace) -> bool:
    """Do all the rows ask for the same value, up to the rounding that their weights bring?"""
    first = work.row_sums[rows[0]]
    for row in rows[1:]:
        for column in range(RESIDUAL, RESIDUAL + work.n_outputs):
            wanted = first[column] * work.row_sums[row, HESSIAN]
            if abs(work.row_sums[row, column] * first[HESSIAN] - wanted) > 1e-15 * abs(wanted):
                return False
    return True
