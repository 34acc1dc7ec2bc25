"""Builds the list that the search starts from, and finds which of its items may be swapped."""

import numpy as np

from unalike.reranking.kernel.draft import EMPTY, Draft
from unalike.reranking.rules.ledger import Ledger, take_out
from unalike.reranking.rules.most_relevant import fill_most_relevant
from unalike.reranking.swaps.members import replace_in_order
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper


@helper
def empty_slots(slots: Array) -> Array:
    found = np.empty(len(slots), np.int64)
    count = 0
    for slot in range(len(slots)):
        found[count] = slot
        count += slots[slot] == EMPTY
    return found[:count]


@helper
def fill_start(draft: Draft, ledger: Ledger | None, free_slots: Array, worth: Array) -> bool:
    """Fill the draft with the most relevant valid list. Returns False if none was found."""
    if ledger is not None:
        return fill_most_relevant(ledger, draft, worth)
    candidate = 0
    for position in range(len(free_slots)):
        if draft.has_quota and position == draft.n_plain:
            candidate = max(candidate, draft.top)
        while draft.taken[candidate % len(draft.taken)]:  # Wraps if too few are outside the top.
            candidate += 1
        put(draft, free_slots[position], candidate % len(draft.taken))
    return True


@helper
def undo_start(draft: Draft, ledger: Ledger | None, free_slots: Array) -> None:
    vacate(draft, free_slots)
    if ledger is not None:
        take_out(ledger, draft)


@helper
def movable_then_fixed(draft: Draft, free_slots: Array, n_kept: int) -> Array:
    """List the movable members in order of relevance, followed by the fixed items.

    The fixed items are those in the first `n_kept` free slots, and the shown and pinned ones.
    """
    listed = np.empty(len(free_slots) + len(draft.settled), np.int64)
    n_movable = len(free_slots) - n_kept
    for position in range(n_movable):  # An insertion sort.
        candidate = draft.slots[free_slots[n_kept + position]]
        replace_in_order(listed[: position + 1], position, candidate)
    for position in range(n_kept):
        listed[n_movable + position] = draft.slots[free_slots[position]]
    for position in range(len(draft.settled)):
        listed[len(free_slots) + position] = draft.settled[position]
    return listed


@inner_helper
def put(draft: Draft, slot: int, candidate: int) -> None:
    draft.slots[slot] = candidate
    draft.taken[candidate] = True


@inner_helper
def vacate(draft: Draft, free_slots: Array) -> None:
    for slot in free_slots:
        draft.taken[draft.slots[slot]] = False
        draft.slots[slot] = EMPTY
