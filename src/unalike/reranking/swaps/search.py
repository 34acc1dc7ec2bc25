"""Improves a list by swapping one item at a time.

The list is a set, shown in order of relevance, so R = Σ worth · discount follows from its members.
Here a candidate is a position in a shortlist, which is in order of relevance too.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.metric import current, swap, swapped
from unalike.reranking.kernel.draft import NONE
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, helper, inner_helper

_TIE_BREAK = 1e-5  # Under a budget, all of R is worth this share of the diversity.
_NOISE = 1e-10  # A gain below this share of the objective is a rounding error.
_MOST_EFFORT = 1500  # No further climb begins once so many swaps have been weighed.
_MOST_SWAPS_PER_SLOT = 8  # In one climb. Real lists need about one.


class Goal(NamedTuple):
    """Maximise diversity_weight · diversity + relevance_weight · R, while R ≥ floor."""

    diversity_weight: float
    relevance_weight: float
    floor: float


class Search(NamedTuple):
    tracker: Any
    goal: Goal
    worth: Array  # Of each candidate that may be swapped in or out.
    discounts: Array  # Of each slot that may change.
    members: Array  # In those slots, in order.
    best: Array  # The best members so far.
    closed: Array  # For each candidate: whether it is in the list, or barred from it for now.
    values: Array  # Room for what the tracker says of each swap.
    changes: "Changes"
    effort: Array  # A counter of the swaps that have been weighed.


class Changes(NamedTuple):
    """A swap changes R by one term for the member that leaves and one for the one that enters.

    The members between them move by a slot, up if the newcomer goes below and else down.
    """

    leaving_for_below: Array
    leaving_for_above: Array
    entering_below: Array
    entering_above: Array


@helper
def open_search(tracker: Any, goal: Goal, worth: Array, discounts: Array, members: Array) -> Search:
    size = len(worth)
    closed = np.zeros(size, np.bool_)
    for member in members:
        closed[member] = True
    changes = Changes(
        np.empty(len(members)), np.empty(len(members)), np.empty(size), np.empty(size)
    )
    return Search(
        tracker,
        goal,
        worth,
        discounts,
        members,
        np.empty(len(members), np.int64),
        closed,
        np.empty(size),
        changes,
        counter(),
    )


@inner_helper
def improve(search: Search) -> None:
    """Climb, and then look for a better summit by undoing each swap and climbing again."""
    members = search.members
    _climb(search)
    best_merit = _note_as_best(search)
    slot = len(members) - 1
    while slot >= 0 and search.effort[0] < _MOST_EFFORT:
        if _undo(search, slot):
            if _merit(search) > best_merit + _NOISE * abs(best_merit):
                best_merit = _note_as_best(search)
                slot = len(members)
            else:
                _go_to(search, search.best)
        slot -= 1


@inner_helper
def _note_as_best(search: Search) -> float:
    for slot in range(len(search.members)):
        search.best[slot] = search.members[slot]
    return _merit(search)


@inner_helper
def _climb(search: Search) -> None:
    for _ in range(_MOST_SWAPS_PER_SLOT * len(search.members)):
        slot, candidate = _best_swap(search)
        if candidate == NONE:
            break
        _swap(search, slot, candidate)


@inner_helper
def _undo(search: Search, slot: int) -> bool:
    """Trade a member for the most relevant that is left out, and climb: first without it."""
    member = search.members[slot]
    replacement = 0
    while replacement < member and search.closed[replacement]:
        replacement += 1
    if replacement == member:
        return False
    _swap(search, slot, replacement)
    search.closed[member] = True
    _climb(search)
    search.closed[member] = False
    _climb(search)
    return True


@inner_helper
def _go_to(search: Search, wanted: Array) -> None:
    for candidate in wanted:
        if not search.closed[candidate]:
            slot = 0
            while _holds(wanted, search.members[slot]):
                slot += 1
            _swap(search, slot, candidate)


@inner_helper
def _swap(search: Search, slot: int, candidate: int) -> None:
    members = search.members
    swap(search.tracker, members[slot], candidate)
    search.closed[members[slot]] = False
    search.closed[candidate] = True
    replace_in_order(members, slot, candidate)


@inner_helper
def replace_in_order(members: Array, slot: int, candidate: int) -> None:
    while slot > 0 and members[slot - 1] > candidate:
        members[slot] = members[slot - 1]
        slot -= 1
    while slot + 1 < len(members) and members[slot + 1] < candidate:
        members[slot] = members[slot + 1]
        slot += 1
    members[slot] = candidate


@inner_helper
def _holds(members: Array, candidate: int) -> bool:
    found = False
    for slot in range(len(members)):
        found |= members[slot] == candidate
    return found


@inner_helper
def relevance_of(members: Array, worth: Array, discounts: Array) -> float:
    total = 0.0
    for slot in range(len(members)):
        total += worth[members[slot]] * discounts[slot]
    return total


@inner_helper
def _merit(search: Search) -> float:
    goal = search.goal
    relevance = relevance_of(search.members, search.worth, search.discounts)
    diversity: float = current(search.tracker)
    return goal.diversity_weight * diversity + _relevance_weight(goal, diversity) * relevance


@inner_helper
def _relevance_weight(goal: Goal, diversity: float) -> float:
    """Of two lists that are equally diverse, the more relevant is better."""
    return goal.relevance_weight + _TIE_BREAK * abs(diversity) * (goal.relevance_weight == 0)


@inner_helper
def _best_swap(search: Search) -> tuple[int, int]:
    """The slot and the candidate that gain the most for each unit of R that they cost."""
    goal, members, values, closed = search.goal, search.members, search.values, search.closed
    leaving_for_below, leaving_for_above, entering_below, entering_above = search.changes
    _fill_changes(search.changes, members, search.worth, search.discounts)
    diversity = current(search.tracker)
    relevance = relevance_of(members, search.worth, search.discounts)
    relevance_weight = _relevance_weight(goal, diversity)
    least_change = goal.floor - relevance
    least_gain = _NOISE * (abs(diversity) + abs(relevance_weight * relevance))
    least_cost = 1e-6 * abs(relevance) + 1e-300

    best_slot = best_candidate = NONE
    best_rate = 0.0
    first = 0
    while first < len(closed) and closed[first]:
        first += 1
    stop = len(closed)
    for slot in range(len(members) - 1, -1, -1):
        member = members[slot]
        while (
            stop > member + 1 and leaving_for_below[slot] + entering_below[stop - 1] < least_change
        ):
            stop -= 1
        if stop <= first:
            break
        # No swap at this slot costs less than the one for the most relevant candidate.
        if first > member:
            best_change = leaving_for_below[slot] + entering_below[first]
        else:
            best_change = leaving_for_above[slot] + entering_above[first]
        needed = best_rate * max(-best_change, least_cost) - relevance_weight * best_change
        swapped(
            search.tracker, member, first, stop, diversity + needed / goal.diversity_weight, values
        )
        search.effort[0] += stop - first
        for candidate in range(np.uint64(first), np.uint64(stop)):
            if candidate > member:
                change = leaving_for_below[slot] + entering_below[candidate]
            else:
                change = leaving_for_above[slot] + entering_above[candidate]
            gain = (
                goal.diversity_weight * (values[candidate] - diversity) + relevance_weight * change
            )
            cost = max(-change, least_cost)
            if gain > best_rate * cost + least_gain and not closed[candidate]:
                best_slot = slot
                best_candidate = np.int64(candidate)  # type: ignore[assignment]
                best_rate = gain / cost
    return best_slot, best_candidate


@inner_helper
def _fill_changes(changes: Changes, members: Array, worth: Array, discounts: Array) -> None:
    last = len(members) - 1
    moved_up = 0.0  # What R gains if the members so far, but the first, each move up a slot,
    moved_down = 0.0  # and if they each move down.
    slot = 0  # How many members are more relevant than the candidate.
    for candidate in range(len(worth)):
        if slot <= last and members[slot] == candidate:
            held = discounts[slot] * worth[candidate]
            changes.leaving_for_above[slot] = moved_down - held
            moved_up += discounts[max(slot - 1, 0)] * worth[candidate] - held
            moved_down += discounts[min(slot + 1, last)] * worth[candidate] - held
            changes.leaving_for_below[slot] = -moved_up - held
            slot += 1
        changes.entering_below[candidate] = (
            moved_up + discounts[max(slot - 1, 0)] * worth[candidate]
        )
        changes.entering_above[candidate] = (
            discounts[min(slot, last)] * worth[candidate] - moved_down
        )
