"""Orders a given set of items so that `apart` holds, staying close to a preferred order.

It is a backtracking search with a limit on tries. The *members* are the items to place, in the
preferred order, and the *free slots* are the slots that hold no pin.
"""

import numpy as np

from unalike.reranking.kernel.draft import EMPTY, Draft
from unalike.reranking.rules.ledger import Ledger, add_clashes, copy_into, open_ledger
from unalike.reranking.rules.table import APART, RuleTable
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, kernel

_QUICK_TRIES = 400
_PLACEMENT_TRIES = 5_000
_TRIES_PER_SLOT = 20  # Added to both limits above.


@inner_helper
def arrange(ledger: Ledger, slots: Array, free_slots: Array, members: Array) -> bool:
    """Fill the free slots from the top, each with the first member that `apart` allows.

    Returns False if a short search finds no valid order. The free slots' contents are then
    undefined.
    """
    return _arrange(ledger, slots, free_slots, members, members[:0], 0, _QUICK_TRIES)


@kernel
def keep_apart(
    table: RuleTable, lists: Array, items: Array, pinned: Array, diverse: Array, order: Array
) -> None:
    """Correct a placement's `order` wherever it would make a list break `apart` by more.

    The arrays hold a batch's lists end to end, and `order` is changed in place.
    """
    first = 0
    for stop in range(1, len(lists) + 1):
        if stop == len(lists) or lists[stop] != lists[first]:
            rows = slice(first, stop)
            _keep_one_apart(table, items[rows], pinned[rows], diverse[rows], order[rows], first)
            first = stop


@helper
def _keep_one_apart(
    table: RuleTable, items: Array, pinned: Array, diverse: Array, order: Array, first: int
) -> None:
    """Move as few diverse items as possible from the slots that the placement gave them.

    If no such order is found, the list keeps the order that it had before the placement.
    """
    size = len(items)
    slots = np.empty(size, np.int64)
    free_slots = np.empty(size, np.int64)
    members = np.empty(size, np.int64)
    sorts = np.empty(size, np.int64)
    n_free = 0
    n_diverse = 0
    for slot in range(size):
        slots[slot] = slot
        if not pinned[slot]:
            free_slots[n_free] = slot
            members[n_free] = order[slot] - first
            sorts[n_free] = diverse[members[n_free]]
            n_diverse += diverse[slot]
            n_free += 1
        order[slot] = first + slot

    taken = np.zeros(size, np.bool_)
    ledger = open_ledger(table, Draft(0, items, np.empty(0), slots, taken, slots, size, False, 0))
    copy_into(ledger.allowed, ledger.costs)
    free_slots = free_slots[:n_free]
    for most_moved in range(min(n_diverse, n_free - n_diverse) + 1):
        if _arrange(ledger, slots, free_slots, members, sorts, most_moved, _PLACEMENT_TRIES):
            for slot in range(size):
                order[slot] = first + slots[slot]
            return


@inner_helper
def _arrange(
    ledger: Ledger,
    slots: Array,
    free_slots: Array,
    members: Array,
    sorts: Array,
    most_moved: int,
    tries: int,
) -> bool:
    """Search depth first for a valid order, and return whether one was found.

    `sorts` is empty, or has 1 for each diverse member and 0 for each other. In the preferred order
    the n-th member takes the n-th free slot, and at most `most_moved` members of each sort may take
    a slot that was meant for the other sort.
    """
    size = len(free_slots)
    chosen = ledger.scratch[0]  # For each free slot, a position in `members`.
    used = ledger.scratch[1]
    costs = ledger.scratch[2]
    pending = ledger.scratch[3]  # For each label, how many unplaced members have it.
    _prepare(ledger, slots, free_slots, members)
    tries += _TRIES_PER_SLOT * size
    moved_up = moved_down = 0
    depth = 0
    position = 0
    while tries > 0:
        if position < size and used[position]:
            position += 1
            continue
        if position < size:
            times = 1  # Place this member.
            tries -= 1
        elif depth > 0:
            times = -1  # Backtrack: remove the member that was placed last.
            depth -= 1
            position = chosen[depth]
        else:
            break

        slot = free_slots[depth]
        member = members[position]
        slots[slot] = member if times > 0 else EMPTY
        used[position] = times > 0
        add_clashes(ledger, slots, slot, member, times, costs)
        for entry in range(ledger.starts[member], ledger.starts[member + 1]):
            pending[ledger.labels[entry]] -= times
        if len(sorts):
            moved_up += times * (sorts[position] > sorts[depth])
            moved_down += times * (sorts[position] < sorts[depth])

        if times < 0:
            position += 1
        else:
            chosen[depth] = position
            depth += 1
            promising = max(moved_up, moved_down) <= most_moved and _may_fit(
                ledger, members[:size], free_slots[-1] - slot
            )
            if promising and depth == size:
                return True
            position = 0 if promising else size
    return size == 0


@inner_helper
def _prepare(ledger: Ledger, slots: Array, free_slots: Array, members: Array) -> None:
    """Empty the free slots, and reset the scratch arrays to count only the pins."""
    used = ledger.scratch[1]
    costs = ledger.scratch[2]
    pending = ledger.scratch[3]
    for rule in range(len(ledger.kinds)):
        costs[rule] = 0
    for label in range(len(ledger.rule_of)):
        pending[label] = 0
    for position in range(len(free_slots)):
        slots[free_slots[position]] = EMPTY
        used[position] = False
        member = members[position]
        for entry in range(ledger.starts[member], ledger.starts[member + 1]):
            pending[ledger.labels[entry]] += 1
    for slot in range(len(slots)):
        if slots[slot] != EMPTY:
            add_clashes(ledger, slots[:slot], slot, slots[slot], 1, costs)


@inner_helper
def _may_fit(ledger: Ledger, members: Array, span: int) -> bool:
    """Whether `apart` holds so far, and the last `span` slots can space out the other members."""
    used = ledger.scratch[1]
    costs = ledger.scratch[2]
    pending = ledger.scratch[3]
    for rule in range(len(ledger.kinds)):
        if costs[rule] > ledger.allowed[rule]:
            return False
    for position in range(len(members)):
        member = members[position]
        for entry in range(ledger.starts[member], ledger.starts[member + 1]):
            label = ledger.labels[entry]
            rule = ledger.rule_of[label]
            if not used[position] and ledger.kinds[rule] == APART:
                too_tight = (pending[label] - 1) * ledger.limits[rule] + 1 - span
                if costs[rule] + too_tight > ledger.allowed[rule]:
                    return False
    return True
