"""Keeps a list from holding the same thing twice, as search results often would."""

from typing import Any

from unalike.diversity.metric import are_same
from unalike.reranking.kernel.draft import NONE, Draft, count_open
from unalike.runtime.arrays import Array
from unalike.runtime.jit import inner_helper


@inner_helper
def find_duplicate(scorer: Any, draft: Draft, free_slots: Array) -> int:
    """A settled or listed candidate that the one in a free slot repeats, or else `NONE`."""
    items = draft.items
    for position in range(len(free_slots)):
        candidate = draft.slots[free_slots[position]]
        for other in draft.settled:
            if are_same(scorer, items[other], items[candidate]):
                return int(other)
        for earlier in range(position):
            other = draft.slots[free_slots[earlier]]
            if are_same(scorer, items[other], items[candidate]):
                return int(min(other, candidate))
    return NONE


@inner_helper
def close_copies(scorer: Any, draft: Draft, original: int, n_needed: int) -> bool:
    """Close the original's copies. False if there are none, or a full list needs some of them."""
    n_spare = count_open(draft.taken, 0) - n_needed
    n_closed = 0
    item = draft.items[original]
    for candidate in range(len(draft.scores) - 1, -1, -1):
        is_open = candidate != original and not draft.taken[candidate]
        if is_open and are_same(scorer, item, draft.items[candidate]):
            if n_closed >= n_spare:
                return False
            draft.taken[candidate] = True
            n_closed += 1
    return n_closed > 0
