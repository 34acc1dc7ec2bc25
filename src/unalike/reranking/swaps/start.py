"""The list that a search starts from, and which part of it may change."""

import numpy as np

from unalike.reranking.kernel.draft import EMPTY, Draft
from unalike.runtime.arrays import Array
from unalike.runtime.jit import inner_helper, kernel


@kernel
def empty_slots(slots: Array) -> Array:
    found = np.empty(len(slots), np.int64)
    count = 0
    for slot in range(len(slots)):
        found[count] = slot
        count += slots[slot] == EMPTY
    return found[:count]


@kernel
def fill_most_relevant(draft: Draft, free_slots: Array) -> Array:
    """Fill these slots from the top, a quota from outside the top k, and return their members."""
    members = np.empty(len(free_slots), np.int64)
    candidate = 0
    for position in range(len(free_slots)):
        if draft.has_quota and position == draft.n_plain:
            candidate = max(candidate, draft.top)
        while draft.taken[candidate % len(draft.taken)]:  # It wraps if duplicates left too few.
            candidate += 1
        members[position] = candidate % len(draft.taken)
        put(draft, free_slots[position], members[position])
    return members


@inner_helper
def put(draft: Draft, slot: int, candidate: int) -> None:
    draft.slots[slot] = candidate
    draft.taken[candidate] = True


@inner_helper
def vacate(draft: Draft, free_slots: Array) -> None:
    for slot in free_slots:
        if draft.slots[slot] != EMPTY:
            draft.taken[draft.slots[slot]] = False
            draft.slots[slot] = EMPTY
