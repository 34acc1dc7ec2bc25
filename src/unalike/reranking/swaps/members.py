"""Keeps a list's members in order of relevance, and computes how a swap changes its relevance R.

R = Σ worth · discount, where the most relevant member has the first discount.
"""

from typing import NamedTuple

import numpy as np

from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper


class Changes(NamedTuple):
    """Prefix sums that give the change in R for any swap in constant time.

    The change is one term for the member that leaves, plus one for the candidate that enters. If
    the candidate ranks below that member, the members between them each move up a slot, and the
    `below` terms apply. Otherwise those members move down, and the `above` terms apply.
    """

    leaving_for_below: Array
    leaving_for_above: Array
    entering_below: Array
    entering_above: Array


@helper
def room_for_changes(n_members: int, n_candidates: int) -> Changes:
    return Changes(
        np.empty(n_members), np.empty(n_members), np.empty(n_candidates), np.empty(n_candidates)
    )


@inner_helper
def fill_changes(changes: Changes, members: Array, worth: Array, discounts: Array) -> None:
    """Compute the terms for the current members, in one pass over the candidates."""
    last = len(members) - 1
    moved_up = 0.0  # The change in R if each member so far, except the first, moves up a slot.
    moved_down = 0.0  # The change in R if each member so far moves down a slot.
    slot = 0  # How many members are more relevant than the candidate.
    for candidate in range(len(worth)):
        value = worth[candidate]
        if slot <= last and members[slot] == candidate:
            held = discounts[slot] * value
            changes.leaving_for_above[slot] = moved_down - held
            moved_up += discounts[max(slot - 1, 0)] * value - held
            moved_down += discounts[min(slot + 1, last)] * value - held
            changes.leaving_for_below[slot] = -moved_up - held
            slot += 1
        changes.entering_below[candidate] = discounts[max(slot - 1, 0)] * value + moved_up
        changes.entering_above[candidate] = discounts[min(slot, last)] * value - moved_down


@inner_helper
def change_of(changes: Changes, slot: int, member: int, candidate: int) -> float:
    """The change in R if `candidate` replaces `member`, which is in `slot`."""
    if candidate > member:
        return float(changes.leaving_for_below[slot] + changes.entering_below[candidate])
    return float(changes.leaving_for_above[slot] + changes.entering_above[candidate])


@inner_helper
def relevance_of(members: Array, worth: Array, discounts: Array) -> float:
    total = 0.0
    for slot in range(len(members)):
        total += worth[members[slot]] * discounts[slot]
    return total


@inner_helper
def replace_in_order(members: Array, slot: int, candidate: int) -> None:
    """Replace the member in `slot` by `candidate`, and shift the others to keep them sorted."""
    while slot > 0 and members[slot - 1] > candidate:
        members[slot] = members[slot - 1]
        slot -= 1
    while slot + 1 < len(members) and members[slot + 1] < candidate:
        members[slot] = members[slot + 1]
        slot += 1
    members[slot] = candidate


@inner_helper
def holds(members: Array, candidate: int) -> bool:
    found = False
    for slot in range(len(members)):
        found |= members[slot] == candidate
    return found
