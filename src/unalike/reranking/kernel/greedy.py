"""The greedy loop, which fills a draft from the top with the best open candidate for each slot.

A candidate is *closed* if it is taken or the rules exclude it, and *open* otherwise. Each greedy
method supplies a *picker* with two functions:

- `best(closed)` returns the best open candidate, or `NONE`.
- `add(candidate)` records an item that was picked, pinned, or shown on an earlier page.

Under rules, `best` may be called several times for one slot, and a closed candidate may open again.
"""

from typing import Any

import numpy as np

from unalike.diversity.metric import add
from unalike.reranking.kernel.draft import EMPTY, NONE, Draft, count_empty, count_open, first_open
from unalike.reranking.rules.gate import admit, close_barred, open_gate
from unalike.reranking.rules.ledger import Ledger
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, method

best = method("best")


@helper
def fill_greedily(picker: Any, draft: Draft, ledger: Ledger | None) -> None:
    """Fill the draft's empty slots. It returns early if the rules leave no candidate for a slot."""
    for candidate in draft.settled:
        add(picker, candidate)
    if ledger is not None:
        gate = open_gate(ledger, draft)
    closed = np.empty(len(draft.items), np.bool_)
    n_empty = count_empty(draft.slots)
    n_picked = 0
    for slot in range(len(draft.slots)):
        by_relevance = draft.has_quota and n_picked < draft.n_plain
        outside_top = draft.has_quota and not by_relevance
        while draft.slots[slot] == EMPTY:
            _close_taken(draft, outside_top, closed)
            if ledger is not None:
                close_barred(gate, slot, closed)
            candidate = first_open(closed) if by_relevance else best(picker, closed)
            if candidate == NONE:
                if not outside_top:
                    return
                outside_top = False
                continue
            if ledger is not None:  # noqa: SIM102 (numba drops the branch only in this form)
                if not admit(gate, slot, candidate):
                    continue
            draft.slots[slot] = candidate
            draft.taken[candidate] = True
            n_picked += 1
            if n_picked < n_empty:  # After the last pick, the picker's work would be wasted.
                add(picker, candidate)


@helper
def _close_taken(draft: Draft, outside_top: bool, closed: Array) -> None:
    """Close the taken candidates. With `outside_top`, close the top k too, if any others remain."""
    taken = draft.taken
    first = draft.top if outside_top and count_open(taken, draft.top) else 0
    for candidate in range(len(closed)):
        closed[candidate] = taken[candidate] | (candidate < first)
