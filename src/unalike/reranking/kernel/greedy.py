"""The greedy loop: fill a draft from the top, with the picker's best open candidate at each slot.

A picker has `best(closed)`, which gives the next candidate to take or `NONE`, and `add(candidate)`,
which tells it of an item that is now in the list or was shown before it.
"""

from typing import Any

import numpy as np

from unalike.diversity.metric import add
from unalike.reranking.kernel.caps import Caps, close_capped, count_labels, count_list
from unalike.reranking.kernel.draft import EMPTY, Draft, count_open
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, method

best = method("best")

NONE = -1  # No candidate is open.


@helper
def fill_greedily(picker: Any, draft: Draft, caps: Caps | None) -> None:
    for candidate in draft.settled:
        add(picker, candidate)
    if caps is not None:
        count_list(caps, draft, 1)
    closed = np.empty(len(draft.items), np.bool_)
    n_empty = _count_empty(draft.slots)
    n_picked = 0
    leeway = 0  # How far the caps have given way.
    for slot in range(len(draft.slots)):
        while draft.slots[slot] == EMPTY:
            by_relevance = draft.has_quota and n_picked < draft.n_plain
            _close_taken(draft, draft.has_quota and not by_relevance, closed)
            if caps is not None:
                close_capped(caps, draft.items, leeway, closed)
            candidate = first_open(closed) if by_relevance else best(picker, closed)
            if candidate == NONE:
                leeway += 1
                continue
            draft.slots[slot] = candidate
            draft.taken[candidate] = True
            n_picked += 1
            if caps is not None:
                count_labels(caps, draft.items[candidate], 1)
            if n_picked < n_empty:  # After the last pick, the picker's work would be wasted.
                add(picker, candidate)
    if caps is not None:
        count_list(caps, draft, -1)


@inner_helper
def first_open(closed: Array) -> int:
    for candidate in range(len(closed)):
        if not closed[candidate]:
            return candidate
    return NONE


@inner_helper
def _count_empty(slots: Array) -> int:
    count = 0
    for slot in range(len(slots)):
        count += slots[slot] == EMPTY
    return count


@helper
def _close_taken(draft: Draft, outside_top: bool, closed: Array) -> None:
    """With `outside_top`, close the top k as well, unless nothing else is left."""
    taken = draft.taken
    first = draft.top if outside_top and count_open(taken, draft.top) else 0
    for candidate in range(len(closed)):
        closed[candidate] = taken[candidate] | (candidate < first)
