"""Finds the most relevant valid list, which has the largest sum of worth / log2(slot + 2).

A greedy pass takes the most relevant safe candidate at each slot. That is not always optimal,
because one item may exclude two others that are together worth more. Branch and bound then looks
for a better list, within a limit on steps.
"""

import math

import numpy as np

from unalike.reranking.kernel.draft import EMPTY, NONE, Draft, count_empty, first_open
from unalike.reranking.rules.gate import admit, close_barred, open_gate
from unalike.reranking.rules.giving_way import try_search
from unalike.reranking.rules.ledger import (
    Ledger,
    copy_into,
    enter,
    fits,
    is_valid,
    lacking,
    leave,
    price_neighbours,
    take_out,
)
from unalike.reranking.rules.search import FOUND, MOST_STEPS, open_search
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, kernel

_FEW_CANDIDATES = 24  # With at most this many candidates, the search may take `MOST_STEPS`.
_QUICK_STEPS = 1_000  # The limit with more candidates. A step examines one candidate.
_TOLERANCE = 1e-12


@kernel
def fill_most_relevant(ledger: Ledger, draft: Draft, worth: Array) -> bool:
    """Fill the empty slots, and mark their candidates as taken. `worth` must be non-increasing.

    Returns False, and leaves the draft unchanged, if no valid list was found among the candidates
    that are not taken. In `select`'s second call of `fill`, that happens only if the method has
    excluded some candidates itself.
    """
    while not _fill_in_order(ledger, draft):
        take_out(ledger, draft)
        if try_search(open_search(ledger, draft.taken), draft.slots, MOST_STEPS) != FOUND:
            return False
    if not _greedy_is_best(ledger):
        _improve(ledger, draft, worth)
    return True


@helper
def _fill_in_order(ledger: Ledger, draft: Draft) -> bool:
    """Give each slot the most relevant candidate that the gate admits. False means a dead end."""
    gate = open_gate(ledger, draft)
    closed = np.empty(len(draft.items), np.bool_)
    for slot in range(len(draft.slots)):
        while draft.slots[slot] == EMPTY:
            copy_into(closed, draft.taken)
            close_barred(gate, slot, closed)
            candidate = first_open(closed)
            if candidate == NONE:
                return False
            draft.taken[candidate] = admit(gate, slot, candidate)
    return True


@inner_helper
def _greedy_is_best(ledger: Ledger) -> bool:
    """Whether the greedy list is certain to be optimal.

    With at most one label for each candidate and no `apart`, the valid lists form a matroid.
    """
    most_labels = 0
    for candidate in range(len(ledger.starts) - 1):
        most_labels = max(most_labels, ledger.starts[candidate + 1] - ledger.starts[candidate])
    return most_labels <= 1 and ledger.reach == 0


@helper
def _improve(ledger: Ledger, draft: Draft, worth: Array) -> None:
    """Replace the valid list in the draft by the best one that branch and bound finds."""
    slots = draft.slots
    best_slots = np.empty(len(slots), np.int64)
    copy_into(best_slots, slots)
    take_out(ledger, draft)
    n_free = count_empty(slots)
    free_slots = np.empty(n_free, np.int64)
    discounts = np.empty(n_free)
    best_total = 0.0
    depth = 0
    for slot in range(len(slots)):
        if slots[slot] == EMPTY:
            free_slots[depth] = slot
            discounts[depth] = 1 / math.log2(slot + 2)
            best_total += worth[best_slots[slot]] * discounts[depth]
            depth += 1

    totals = np.zeros(n_free + 1)
    _branch_and_bound(ledger, draft, worth, free_slots, discounts, totals, best_slots, best_total)
    take_out(ledger, draft)
    for depth in range(n_free):
        enter(ledger, slots, free_slots[depth], best_slots[free_slots[depth]])
        draft.taken[slots[free_slots[depth]]] = True


@inner_helper
def _branch_and_bound(
    ledger: Ledger,
    draft: Draft,
    worth: Array,
    free_slots: Array,
    discounts: Array,
    totals: Array,
    best_slots: Array,
    best_total: float,
) -> None:
    """Write any valid list that beats `best_total` into `best_slots`.

    Without `apart`, a set of items is best shown in order of relevance, so no other order is tried.
    """
    slots = draft.slots
    steps = MOST_STEPS if len(worth) <= _FEW_CANDIDATES else _QUICK_STEPS
    depth = 0
    start = 0  # The first candidate that has not been tried at this depth.
    while steps > 0:
        candidate = NONE
        to_beat = best_total + _TOLERANCE * abs(best_total)
        if depth == len(free_slots):
            if is_valid(ledger) and totals[depth] > to_beat:
                best_total = totals[depth]
                copy_into(best_slots, slots)
        elif _minimums_in_reach(ledger, len(free_slots) - depth):
            price_neighbours(ledger, slots, free_slots[depth], 1)
            candidate = _next_fitting(ledger, draft.taken, start)
            price_neighbours(ledger, slots, free_slots[depth], -1)

        if candidate != NONE:
            totals[depth + 1] = totals[depth] + worth[candidate] * discounts[depth]
            rest, n_looks = _most_after(ledger, draft, worth, candidate, discounts[depth + 1 :])
            steps -= candidate - start + n_looks
            if totals[depth + 1] + rest <= to_beat:  # Later candidates have no higher bound.
                candidate = NONE
        steps -= 1

        if candidate != NONE:
            enter(ledger, slots, free_slots[depth], candidate)
            draft.taken[candidate] = True
            depth += 1
            start = 0 if ledger.reach else candidate + 1
        elif depth > 0:
            depth -= 1
            start = slots[free_slots[depth]] + 1
            draft.taken[start - 1] = False
            leave(ledger, slots, free_slots[depth])
        else:
            return


@inner_helper
def _most_after(
    ledger: Ledger, draft: Draft, worth: Array, candidate: int, discounts: Array
) -> tuple[float, int]:
    """An upper bound on what the later slots can add, and the number of candidates examined.

    The bound ignores conflicts among the items that would fill those slots.
    """
    first = 0 if ledger.reach else candidate + 1
    other = first - 1
    total = 0.0
    for depth in range(len(discounts)):
        other = _next_fitting(ledger, draft.taken, other + 1)
        if other == candidate:
            other = _next_fitting(ledger, draft.taken, other + 1)
        if other == NONE:
            return -np.inf, len(worth) - first
        total += worth[other] * discounts[depth]
    return total, other + 1 - first


@inner_helper
def _next_fitting(ledger: Ledger, taken: Array, start: int) -> int:
    for candidate in range(start, len(taken)):
        if not taken[candidate] and fits(ledger, candidate):
            return candidate
    return NONE


@inner_helper
def _minimums_in_reach(ledger: Ledger, n_empty: int) -> bool:
    in_reach = True
    for rule in range(len(ledger.kinds)):
        in_reach &= lacking(ledger, rule) <= n_empty
    return in_reach
