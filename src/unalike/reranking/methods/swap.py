"""The method `swap`: a local search over whole lists, which are shown in order of relevance.

With `max_loss`, the *budget*, it maximises diversity while R = Σ worth / log₂(rank + 1) stays at or
above (1 − max_loss) times the plain list's R. With `alpha`, the *price*, it maximises (1 − alpha)·R
+ alpha·diversity, where R is the mean of the raw scores with the same discounts. The steps are in
reranking/swaps/.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from unalike.diversity.metric import add_all, gains, track, track_swaps
from unalike.reranking.kernel.draft import NONE, Draft
from unalike.reranking.methods.relevance import finite
from unalike.reranking.rules.arrangement import arrange
from unalike.reranking.rules.ledger import Ledger, copy_into
from unalike.reranking.swaps.duplicates import close_copies, find_duplicate, reopen_copies
from unalike.reranking.swaps.referee import open_referee
from unalike.reranking.swaps.search import Goal, improve, open_search
from unalike.reranking.swaps.shortlist import shortlist_of
from unalike.reranking.swaps.start import (
    empty_slots,
    fill_start,
    movable_then_fixed,
    put,
    undo_start,
    vacate,
)
from unalike.reranking.swaps.worth import worth_of
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper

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

    def fill(self, draft: Draft, ledger: Ledger | None) -> None:
        """Build a starting list and improve it. On a duplicate, exclude copies and restart."""
        free_slots = empty_slots(draft.slots)
        if len(free_slots) == 0:
            return
        taken_at_first = np.empty(len(draft.taken), np.bool_)
        copy_into(taken_at_first, draft.taken)
        drops_duplicates = self.drops_duplicates
        while True:
            if self.has_price:
                worth = finite(draft.scores, False)
            else:
                worth = worth_of(draft.scores, draft.taken, len(free_slots))
            if not fill_start(draft, ledger, free_slots, worth):
                if not reopen_copies(draft, taken_at_first):
                    return
                drops_duplicates = False  # The rules take priority, and may need the copies.
                continue
            # Check before the search, so that copies do not count towards the budget.
            original = find_duplicate(self.scorer, draft, free_slots) if drops_duplicates else NONE
            if original == NONE:
                has_changed = _search(self, draft, ledger, free_slots, worth)
                if has_changed and drops_duplicates:
                    original = find_duplicate(self.scorer, draft, free_slots)
            if original == NONE:
                return
            undo_start(draft, ledger, free_slots)
            drops_duplicates = close_copies(self.scorer, draft, original, len(free_slots))


@helper
def _search(
    method: Swap, draft: Draft, ledger: Ledger | None, free_slots: Array, worth: Array
) -> bool:
    """Improve the list in the draft, and say whether it changed."""
    n_kept = draft.n_plain if draft.has_quota else 0
    slots = free_slots[n_kept:]
    if len(slots) == 0 or (method.has_price and method.alpha == 0):
        return False
    listed = movable_then_fixed(draft, free_slots, n_kept)
    tracker = track(method.scorer, draft.number, draft.items)
    add_all(tracker, listed)
    first_gains = np.empty(len(draft.items))
    gains(tracker, first_gains)
    shortlist = shortlist_of(draft, ledger, listed, len(slots), worth, first_gains)

    goal, discounts, relevance = _goal(
        method.has_price, method.alpha, method.max_loss, draft, slots, worth
    )
    swap_tracker = track_swaps(method.scorer, draft.number, shortlist.items, shortlist.members)
    members = shortlist.members[: len(slots)]
    search = open_search(swap_tracker, goal, shortlist.worth, discounts, members, relevance)
    if not improve(
        search, open_referee(ledger, draft, shortlist.candidates, worth, slots, discounts)
    ):
        return False

    vacate(draft, slots)
    for position in range(len(slots)):
        listed[position] = shortlist.candidates[members[position]]
        put(draft, slots[position], listed[position])
    if ledger is not None:  # noqa: SIM102 (numba drops the branch only in this form)
        if ledger.reach:
            arrange(ledger, draft.slots, slots, listed[: len(slots)])
    return True


@helper
def _goal(
    has_price: bool, alpha: float, max_loss: float, draft: Draft, slots: Array, worth: Array
) -> tuple[Goal, Array, float]:
    """The search's goal, the slots' discounts, and the starting list's R.

    The discounts are scaled so that R is a weighted mean under a price, and starts at ±1 under a
    budget.
    """
    discounts = np.empty(len(slots))
    scale = 0.0
    relevance = 0.0
    for position in range(len(slots)):
        discounts[position] = 1 / math.log2(slots[position] + 2)
        scale += discounts[position]
        relevance += discounts[position] * worth[draft.slots[slots[position]]]
    if has_price:
        goal = Goal(alpha, 1 - alpha, -np.inf)
    else:
        scale = abs(relevance) or 1.0  # Rules can force a list whose worth is negative.
        goal = Goal(1.0, 0.0, relevance / scale - max_loss - _ROUNDING)
    for position in range(len(slots)):
        discounts[position] /= scale
    return goal, discounts, relevance / scale
