"""A search over whole lists, which are shown in order of relevance.

Under a budget, it maximises diversity while R = Σ worth / log₂(rank + 1) stays at 1 − max_loss of
the plain list's or above. With alpha, it maximises (1 − alpha)·R + alpha·diversity, where R is then
the mean of the raw scores with the same discounts.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from unalike.diversity.metric import add_all, gains, track, track_swaps
from unalike.reranking.kernel.draft import NONE, Draft
from unalike.reranking.methods.relevance import finite
from unalike.reranking.swaps.duplicates import close_copies, find_duplicate
from unalike.reranking.swaps.search import (
    Goal,
    improve,
    open_search,
    relevance_of,
    replace_in_order,
)
from unalike.reranking.swaps.shortlist import shortlist_of
from unalike.reranking.swaps.start import empty_slots, fill_most_relevant, put, vacate
from unalike.reranking.swaps.worth import worth_of
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, kernel

if TYPE_CHECKING:
    from unalike.reranking.plan import Plan

_ROUNDING = 1e-12  # So that a swap between equal scores costs nothing.


class Swap(NamedTuple):
    scorer: Any
    has_price: bool
    alpha: float
    max_loss: float
    drops_duplicates: bool

    @classmethod
    def of(cls, scorer: Any, plan: Plan) -> Self:
        alpha = plan.options["alpha"]
        max_loss = plan.options["max_loss"]
        if alpha == 1:  # Relevance then only breaks ties, whatever the units of the scores.
            alpha, max_loss = None, np.inf
        may_spend = bool(max_loss if alpha is None else alpha)
        drops_duplicates = may_spend and not plan.options["keep_duplicates"]
        return cls(
            scorer,
            alpha is not None,
            float(alpha or 0),
            float(max_loss or 0),
            drops_duplicates and plan.metric.finds_duplicates,
        )

    def fill(self, draft: Draft, caps: Any) -> None:
        free_slots = empty_slots(draft.slots)
        if len(free_slots) == 0:
            return
        drops_duplicates = self.drops_duplicates
        while True:
            if self.has_price:
                worth = finite(draft.scores, False)
            else:
                worth = worth_of(draft.scores, draft.taken, len(free_slots))
            members = fill_most_relevant(draft, free_slots)
            # Duplicates go before the budget is counted, and the search may bring in others.
            original = find_duplicate(self.scorer, draft, members) if drops_duplicates else NONE
            if original == NONE:
                _search(self, draft, free_slots, members, worth)
                original = find_duplicate(self.scorer, draft, members) if drops_duplicates else NONE
            if original == NONE:
                return
            vacate(draft, free_slots)
            drops_duplicates = close_copies(self.scorer, draft, original, len(free_slots))


@helper
def _search(method: Swap, draft: Draft, free_slots: Array, members: Array, worth: Array) -> None:
    """Improve the members in place, and in the draft."""
    n_kept = draft.n_plain if draft.has_quota else 0
    slots = free_slots[n_kept:]
    if len(slots) == 0 or (method.alpha == 0 and method.has_price):
        return
    listed = _movable_then_fixed(members, n_kept, draft.settled)
    tracker = track(method.scorer, draft.number, draft.items)
    add_all(tracker, listed)
    first_gains = np.empty(len(draft.items))
    gains(tracker, first_gains)
    shortlist = shortlist_of(draft, listed, len(slots), worth, first_gains)

    goal, discounts = _goal(method.has_price, method.alpha, method.max_loss, slots, listed, worth)
    swap_tracker = track_swaps(method.scorer, draft.number, shortlist.items, shortlist.members)
    movable = shortlist.members[: len(slots)]
    improve(open_search(swap_tracker, goal, shortlist.worth, discounts, movable))

    vacate(draft, slots)
    for position in range(len(slots)):
        members[n_kept + position] = shortlist.candidates[movable[position]]
        put(draft, slots[position], members[n_kept + position])


@kernel
def _goal(
    has_price: bool, alpha: float, max_loss: float, slots: Array, members: Array, worth: Array
) -> tuple[Goal, Array]:
    """The discounts are scaled so that R is a mean under a price, and starts at 1 otherwise."""
    discounts = np.empty(len(slots))
    total = 0.0
    for position in range(len(slots)):
        discounts[position] = 1 / math.log2(slots[position] + 2)
        total += discounts[position]
    relevance = relevance_of(members[: len(slots)], worth, discounts)
    if has_price:
        goal = Goal(alpha, 1 - alpha, -np.inf)
    else:
        total = abs(relevance) or 1.0  # Rules can force a list whose worth is negative.
        goal = Goal(1.0, 0.0, relevance / total - max_loss - _ROUNDING)
    for position in range(len(slots)):
        discounts[position] /= total
    return goal, discounts


@kernel
def _movable_then_fixed(members: Array, n_kept: int, settled: Array) -> Array:
    listed = np.empty(len(members) + len(settled), np.int64)
    n_movable = len(members) - n_kept
    for position in range(n_movable):  # An insertion sort.
        replace_in_order(listed[: position + 1], position, members[n_kept + position])
    for position in range(n_kept):
        listed[n_movable + position] = members[position]
    for position in range(len(settled)):
        listed[len(members) + position] = settled[position]
    return listed
