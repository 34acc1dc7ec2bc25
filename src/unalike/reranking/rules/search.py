"""A depth-first search with backtracking for a valid way to fill a list's empty slots.

It branches on classes of candidates (classes.py), tries the most promising class first, and prunes
with counting bounds (bounds.py) and dominance.

The first attempt ignores order. It finds a set of items that satisfies the caps and minimums, and
then tries to arrange that set for `apart`. Only if that fails does a second attempt search slot by
slot (`in_order`). That is much slower, because it meets each set in every order.
"""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import EMPTY, NONE
from unalike.reranking.rules.arrangement import arrange
from unalike.reranking.rules.bounds import Tally, may_suffice, new_tally
from unalike.reranking.rules.classes import Classes, classify, dominates, first_open_member
from unalike.reranking.rules.ledger import (
    OFF,
    Ledger,
    add_clashes,
    copy_into,
    count,
    fits,
    is_valid,
    lacking,
    price_neighbours,
)
from unalike.reranking.rules.table import APART, CAP
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, inner_helper
from unalike.runtime.shared import shared_helper, shared_inner_helper

FOUND, IMPOSSIBLE, OUT_OF_STEPS = range(3)
MOST_STEPS = 400_000  # A step examines one class.
_STRAIGHT_RUNS = 4  # A search gets enough extra steps to fill its list this many times.

# What a label adds to the rank of a class. The lowest rank is tried first.
_PER_LABEL = 2**12
_PER_MINIMUM = -16 * _PER_LABEL
_PER_COST = 256 * _PER_LABEL
_MOST_HOLDERS = 1000


class Search(NamedTuple):
    ledger: Ledger
    taken: Array
    classes: Classes
    tally: Tally
    live: Array  # All classes. At each depth, the first `n_live[depth]` can still be used.
    n_live: Array
    last_rank: Array  # For each depth, the rank of the class that was tried last.
    free_slots: Array
    members: Array  # Scratch space for `arrange`.
    found: Array  # The slots of the list that was found.
    steps: Array  # A counter of the steps that are left.


@shared_helper
def open_search(ledger: Ledger, taken: Array) -> Search:
    classes = classify(ledger, taken)
    live = np.empty(len(classes.first_member), np.int64)
    for group in range(len(live)):
        live[group] = group
    depths = len(ledger.pins) + 1
    return Search(
        ledger,
        taken,
        classes,
        new_tally(ledger),
        live,
        n_live=np.empty(depths, np.int64),
        last_rank=np.empty(depths, np.int64),
        free_slots=np.empty(depths, np.int64),
        members=np.empty(depths, np.int64),
        found=np.empty(depths, np.int64),
        steps=counter(),
    )


@inner_helper
def enough_steps(search: Search, steps: int) -> int:
    """`steps`, plus an allowance that grows with the list's length and the number of classes."""
    return steps + _STRAIGHT_RUNS * len(search.ledger.pins) * (len(search.live) + 1)


@shared_inner_helper
def find_witness(search: Search, slots: Array, steps: int) -> int:
    """Search for a valid completion of `slots`. Returns `FOUND`, `IMPOSSIBLE` or `OUT_OF_STEPS`.

    A list that is found is stored in `ledger.witness`. The slots and counts are left unchanged.
    """
    ledger = search.ledger
    search.steps[0] = steps
    n_free = 0
    for slot in range(len(slots)):
        if slots[slot] == EMPTY:
            search.free_slots[n_free] = slot
            n_free += 1
    free_slots = search.free_slots[:n_free]
    found = search.found[: len(slots)]

    for attempt in range(2):
        in_order = attempt > 0
        verdict = _descend(search, slots, free_slots, in_order)
        if verdict != FOUND:
            return verdict
        if in_order or not _order_matters(ledger):
            break
        for depth in range(n_free):
            search.members[depth] = found[free_slots[depth]]
        if arrange(ledger, found, free_slots, search.members):
            break
    copy_into(ledger.witness, found)
    return FOUND


@inner_helper
def _order_matters(ledger: Ledger) -> bool:
    matters = False
    for rule in range(len(ledger.kinds)):
        matters |= ledger.kinds[rule] == APART and ledger.allowed[rule] != OFF
    return matters


@inner_helper
def _descend(search: Search, slots: Array, free_slots: Array, in_order: bool) -> int:
    """Run one depth-first search, as a loop. Each depth fills one of the free slots."""
    search.n_live[0] = len(search.live)
    search.last_rank[0] = -OFF
    verdict = IMPOSSIBLE
    depth = 0
    while True:
        group = NONE
        if verdict != IMPOSSIBLE:
            pass  # The search is over, and is backtracking to empty the slots again.
        elif depth == len(free_slots):
            if is_valid(search.ledger):
                copy_into(search.found, slots)
                verdict = FOUND
        elif search.steps[0] <= 0:
            verdict = OUT_OF_STEPS
        else:
            group = _next_class(search, slots, free_slots, depth, in_order)

        if group != NONE:
            member = first_open_member(search.classes, group, search.taken)
            _move(search, slots, free_slots[depth], member, 1, in_order)
            depth += 1
            search.n_live[depth] = search.n_live[depth - 1]
            search.last_rank[depth] = -OFF
        elif depth > 0:
            depth -= 1
            member = slots[free_slots[depth]]
            _move(search, slots, free_slots[depth], member, -1, in_order)
            if not in_order and verdict == IMPOSSIBLE:
                _rule_out(search, depth, member)
        else:
            return verdict


@inner_helper
def _move(search: Search, slots: Array, slot: int, member: int, times: int, in_order: bool) -> None:
    """Put a candidate in a slot (`times` = 1), or take it out again (−1)."""
    slots[slot] = member if times > 0 else EMPTY
    search.taken[member] = times > 0
    search.classes.left[search.classes.class_of[member]] -= times
    count(search.ledger, member, times)
    if in_order:
        add_clashes(search.ledger, slots, slot, member, times, search.ledger.costs)


@inner_helper
def _rule_out(search: Search, depth: int, member: int) -> None:
    """After every set with this member has failed, drop its class and those that it dominates."""
    for position in range(search.n_live[depth] - 1, -1, -1):
        if dominates(search.ledger, member, search.classes.first_member[search.live[position]]):
            _drop(search, depth, position)
    search.last_rank[depth] = -OFF


@inner_helper
def _drop(search: Search, depth: int, position: int) -> None:
    """Move a class just past the live ones, so that backtracking makes it live again."""
    live = search.live
    search.n_live[depth] -= 1
    last = search.n_live[depth]
    live[position], live[last] = live[last], live[position]


@inner_helper
def _next_class(search: Search, slots: Array, free_slots: Array, depth: int, in_order: bool) -> int:
    """The class with the lowest rank that has not been tried at this depth, or `NONE`."""
    ledger = search.ledger
    classes = search.classes
    slot = free_slots[depth]
    search.steps[0] -= search.n_live[depth] + 1
    if search.last_rank[depth] == -OFF:
        for position in range(search.n_live[depth] - 1, -1, -1):
            group = search.live[position]
            if classes.left[group] == 0 or not fits(ledger, classes.first_member[group]):
                _drop(search, depth, position)
        live = search.live[: search.n_live[depth]]
        needed = len(free_slots) - depth
        if not may_suffice(
            search.tally, ledger, classes, live, needed, slots, slot if in_order else -1
        ):
            return NONE

    price_neighbours(ledger, slots, slot, int(in_order))
    winner = NONE
    winning_rank = OFF
    for position in range(search.n_live[depth]):
        group = search.live[position]
        member = classes.first_member[group]
        rank = _rank(ledger, member, in_order) * len(search.live) + group
        if search.last_rank[depth] < rank < winning_rank and fits(ledger, member):
            winner = group
            winning_rank = rank
    price_neighbours(ledger, slots, slot, -int(in_order))
    search.last_rank[depth] = winning_rank
    return winner


@inner_helper
def _rank(ledger: Ledger, candidate: int, in_order: bool) -> int:
    """The search's ordering heuristic. A candidate with a lower rank is tried sooner.

    It prefers a low cost, then serving an unmet minimum, then leaving the most room for others.
    """
    rank = 0
    for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
        label = ledger.labels[entry]
        rule = ledger.rule_of[label]
        if ledger.allowed[rule] == OFF:
            continue
        holders = min(ledger.holders[label], _MOST_HOLDERS)
        rank += _PER_COST * ledger.prices[label]
        if ledger.kinds[rule] == CAP:
            rank += _PER_LABEL + holders
        elif ledger.kinds[rule] == APART:
            # Slot by slot, use a common value as early as possible. For a set, prefer variety.
            rank += _PER_LABEL - holders if in_order else _PER_LABEL * ledger.counts[label]
        elif lacking(ledger, rule) > 0:
            rank += _PER_MINIMUM
    return rank
