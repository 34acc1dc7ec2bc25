"""Checks the search's swaps against the rules. Its arguments are positions in the shortlist."""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import Draft
from unalike.reranking.rules.arrangement import arrange
from unalike.reranking.rules.ledger import Ledger, allows_swap, copy_into, record_swap
from unalike.reranking.swaps.members import replace_in_order
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, helper, inner_helper, unless_none


class Referee(NamedTuple):
    ledger: Ledger
    candidates: Array  # For each position in the shortlist, its candidate in the draft.
    worth: Array  # For each candidate in the draft.
    free_slots: Array
    discounts: Array
    trial_members: Array  # Scratch space for the members of a list that is being checked.
    trial_slots: Array  # Scratch space for that list's order.
    n_arranged: Array  # A counter of the calls of `arrange`, which count as search effort.


@helper
def _open_referee(
    ledger: Ledger, draft: Draft, candidates: Array, worth: Array, slots: Array, discounts: Array
) -> Referee:
    trial_slots = np.empty(len(draft.slots), np.int64)
    copy_into(trial_slots, draft.slots)
    trial_members = np.empty(len(slots), np.int64)
    return Referee(
        ledger, candidates, worth, slots, discounts, trial_members, trial_slots, counter()
    )


open_referee = unless_none(_open_referee)


@inner_helper
def order_cost(referee: Referee, members: Array, slot: int, candidate: int) -> float:
    """The R that reordering for `apart` would lose after this swap. It is infinite if forbidden."""
    ledger = referee.ledger
    entering = referee.candidates[candidate]
    if not allows_swap(ledger, referee.candidates[members[slot]], entering):
        return np.inf
    if ledger.reach == 0:
        return 0.0
    referee.n_arranged[0] += 1
    trial = referee.trial_members
    for position in range(len(members)):
        trial[position] = referee.candidates[members[position]]
    replace_in_order(trial, slot, entering)
    if not arrange(ledger, referee.trial_slots, referee.free_slots, trial):
        return np.inf
    cost = 0.0
    for position in range(len(trial)):
        shown = referee.trial_slots[referee.free_slots[position]]
        lost_worth = referee.worth[trial[position]] - referee.worth[shown]
        cost += lost_worth * referee.discounts[position]
    return cost


@inner_helper
def record(referee: Referee, member: int, candidate: int) -> None:
    record_swap(referee.ledger, referee.candidates[member], referee.candidates[candidate])
