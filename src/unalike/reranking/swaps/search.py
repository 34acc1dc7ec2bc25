"""Improves a list by iterated local search, where a move swaps one member for one candidate.

A *climb* repeatedly makes the swap that gains the most for each unit of relevance R that it loses,
as in the greedy heuristic for the knapsack problem, until no swap gains. To escape that local
optimum, the search removes each swapped-in member in turn, climbs again, and keeps the best list. A
list's *merit* is the objective that `Goal` defines.

Here a candidate is a position in the shortlist, so a lower one is more relevant. A list is normally
shown in order of relevance. The rule `apart` can force another order, and the R that this loses is
the list's *order cost*.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.metric import current, swap, swapped
from unalike.reranking.kernel.draft import NONE, first_open
from unalike.reranking.rules.ledger import copy_into
from unalike.reranking.swaps.members import (
    Changes,
    change_of,
    fill_changes,
    holds,
    relevance_of,
    replace_in_order,
    room_for_changes,
)
from unalike.reranking.swaps.referee import Referee, order_cost, record
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, helper, inner_helper

_TIE_BREAK = 1e-5  # Under a budget, R breaks ties, with this weight relative to the diversity.
_NOISE = 1e-10  # A gain below this share of the objective is a rounding error.
_NEXT_TO_FREE = 1e-6  # A swap that costs nothing counts as costing this share of R.
_MOST_EFFORT = 1500  # No new climb starts once this many swaps have been evaluated.
_EFFORT_OF_ARRANGING = 30  # One call of `arrange` takes about as long as evaluating so many swaps.
_MOST_SWAPS_PER_SLOT = 8  # The limit for one climb. Real lists need about one for each slot.


class Goal(NamedTuple):
    """Maximise diversity_weight · diversity + relevance_weight · R, while R ≥ floor."""

    diversity_weight: float
    relevance_weight: float
    floor: float


class Search(NamedTuple):
    tracker: Any
    goal: Goal
    worth: Array  # For each candidate that may be swapped in or out.
    discounts: Array  # For each slot that may change.
    members: Array  # The candidates in those slots, in order of relevance.
    order_cost: Array  # The current list's order cost, as an array of one number.
    best: Array  # The best members so far.
    closed: Array  # For each candidate, whether it is in the list or temporarily excluded.
    values: Array  # Scratch space for the diversity that each swap would give.
    changes: Changes
    effort: Array  # A counter of the swaps that have been evaluated.


@helper
def open_search(
    tracker: Any, goal: Goal, worth: Array, discounts: Array, members: Array, relevance: float
) -> Search:
    """Set up a search. `relevance` is the starting list's R, after any order cost."""
    closed = np.zeros(len(worth), np.bool_)
    for member in members:
        closed[member] = True
    cost = np.empty(1)
    cost[0] = relevance_of(members, worth, discounts) - relevance
    return Search(
        tracker,
        goal,
        worth,
        discounts,
        members,
        order_cost=cost,
        best=np.empty(len(members), np.int64),
        closed=closed,
        values=np.empty(len(worth)),
        changes=room_for_changes(len(members), len(worth)),
        effort=counter(),
    )


@inner_helper
def improve(search: Search, referee: Referee | None) -> bool:
    """Leave the best list found in `search.members`, and return whether it beats the start."""
    first_merit = _merit(search)
    _climb(search, referee)
    copy_into(search.best, search.members)
    best_merit = _merit(search)
    best_order_cost = search.order_cost[0]
    slot = len(search.members) - 1
    while slot >= 0 and _effort(search, referee) < _MOST_EFFORT:
        if _climb_without(search, referee, slot):
            if _merit(search) > best_merit + _NOISE * abs(best_merit):
                copy_into(search.best, search.members)
                best_merit = _merit(search)
                best_order_cost = search.order_cost[0]
                slot = len(search.members)
            else:
                _return_to_best(search, referee, best_order_cost)
        slot -= 1
    return bool(best_merit > first_merit)


@inner_helper
def _effort(search: Search, referee: Referee | None) -> int:
    n_arranged = 0 if referee is None else referee.n_arranged[0]
    return int(search.effort[0] + _EFFORT_OF_ARRANGING * n_arranged)


@inner_helper
def _climb(search: Search, referee: Referee | None) -> None:
    for _ in range(_MOST_SWAPS_PER_SLOT * len(search.members)):
        slot, candidate, cost = _best_swap(search, referee)
        if candidate == NONE:
            break
        _swap(search, referee, slot, candidate, cost)


@inner_helper
def _climb_without(search: Search, referee: Referee | None, slot: int) -> bool:
    """Swap a member for a more relevant candidate and climb again, at first excluding that member.

    Returns False, having changed nothing, if no such swap is possible.
    """
    member = search.members[slot]
    for candidate in range(member):
        if search.closed[candidate]:
            continue
        cost = 0.0 if referee is None else order_cost(referee, search.members, slot, candidate)
        if cost <= max(search.order_cost[0], 0):  # Then R cannot fall.
            _swap(search, referee, slot, candidate, cost)
            search.closed[member] = True
            _climb(search, referee)
            search.closed[member] = False
            _climb(search, referee)
            return True
    return False


@inner_helper
def _return_to_best(search: Search, referee: Referee | None, cost: float) -> None:
    """Swap back to the members in `search.best`, whose order cost is `cost`."""
    for candidate in search.best:
        if not search.closed[candidate]:
            slot = 0
            while holds(search.best, search.members[slot]):
                slot += 1
            _swap(search, referee, slot, candidate, cost)
    search.order_cost[0] = cost


@inner_helper
def _swap(search: Search, referee: Referee | None, slot: int, candidate: int, cost: float) -> None:
    member = search.members[slot]
    swap(search.tracker, member, candidate)
    if referee is not None:
        record(referee, member, candidate)
    search.closed[member] = False
    search.closed[candidate] = True
    search.order_cost[0] = cost
    replace_in_order(search.members, slot, candidate)


@inner_helper
def _merit(search: Search) -> float:
    goal = search.goal
    relevance = relevance_of(search.members, search.worth, search.discounts) - search.order_cost[0]
    diversity = current(search.tracker)
    return float(goal.diversity_weight * diversity + _relevance_weight(goal, diversity) * relevance)


@inner_helper
def _relevance_weight(goal: Goal, diversity: float) -> float:
    """The weight of R in the merit. Under a budget it is tiny, and only breaks ties."""
    return goal.relevance_weight if goal.relevance_weight > 0 else _TIE_BREAK * abs(diversity)


@inner_helper
def _best_swap(search: Search, referee: Referee | None) -> tuple[int, int, float]:
    """Find the swap that gains the most merit for each unit of R lost, within the budget.

    Returns its slot, candidate and order cost. The candidate is `NONE` if no swap gains.
    """
    goal = search.goal
    members = search.members
    changes = search.changes
    fill_changes(changes, members, search.worth, search.discounts)
    regained = search.order_cost[0]  # Each swap is first evaluated as if it had no order cost.
    relevance = relevance_of(members, search.worth, search.discounts) - regained
    diversity = current(search.tracker)
    weight = _relevance_weight(goal, diversity)
    least_change = goal.floor - relevance
    least_gain = _NOISE * (abs(diversity) + abs(weight * relevance))
    least_loss = _NEXT_TO_FREE * abs(relevance) + 1e-200

    best_slot = best_candidate = NONE
    best_rate = best_cost = 0.0
    first = first_open(search.closed)
    stop = len(search.closed) if first != NONE else 0
    for slot in range(len(members) - 1, -1, -1):
        # Replacing a higher slot loses more R, so fewer candidates are within the budget.
        member = members[slot]
        while (
            stop > member + 1
            and change_of(changes, slot, member, stop - 1) + regained < least_change
        ):
            stop -= 1
        if stop <= max(first, 0):
            break
        # The tracker may skip any swap whose diversity is too low to beat the best so far.
        best_change = change_of(changes, slot, member, first) + regained
        needed_gain = best_rate * max(-best_change, least_loss) - weight * best_change
        needed_value = diversity + needed_gain / goal.diversity_weight
        swapped(search.tracker, member, first, stop, needed_value, search.values)
        search.effort[0] += stop - first

        for candidate in range(first, stop):
            change = change_of(changes, slot, member, candidate) + regained
            gain = goal.diversity_weight * (search.values[candidate] - diversity) + weight * change
            if (
                not gain > best_rate * max(-change, least_loss) + least_gain
                or search.closed[candidate]
            ):
                continue
            cost = 0.0 if referee is None else order_cost(referee, members, slot, candidate)
            if cost < np.inf and change - cost >= least_change:
                gain -= weight * cost
                rate = gain / max(cost - change, least_loss)
                if rate > best_rate and gain > least_gain:
                    best_slot, best_candidate = slot, candidate
                    best_rate = rate
                    best_cost = cost
    return best_slot, best_candidate, best_cost
