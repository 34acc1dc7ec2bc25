"""Keeps items with the same embedding, which are common in search results, out of one list."""

from typing import Any

from unalike.diversity.metric import are_same
from unalike.reranking.kernel.draft import NONE, Draft, count_open
from unalike.runtime.arrays import Array
from unalike.runtime.jit import inner_helper


@inner_helper
def find_duplicate(scorer: Any, draft: Draft, free_slots: Array) -> int:
    """Find two copies of one item in the list, and return the one to keep, or else `NONE`.

    A shown or pinned copy is kept. Otherwise the more relevant one is.
    """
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
    """Exclude the copies of `original` by marking them as taken, least relevant first.

    Returns False if it has no copies, or if some must stay so that `n_needed` candidates remain.
    """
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


@inner_helper
def reopen_copies(draft: Draft, taken_at_first: Array) -> bool:
    """Undo every `close_copies`, and return whether any candidate had been excluded."""
    any_closed = False
    for candidate in range(len(draft.taken)):
        any_closed |= draft.taken[candidate] != taken_at_first[candidate]
        draft.taken[candidate] = taken_at_first[candidate]
    return any_closed
