"""Tracks, item by item, how far one list is from satisfying the rules.

Each rule has a *cost*, a penalty that is 0 while the rule holds:

- Under a cap, a value's first item over the limit costs 1, its second 2, and so on. Minimising that
  cost spreads the excess over several values.
- Under `apart`, each pair costs the number of slots by which it is too close.
- A minimum costs the number of items that it still lacks.

A list is *valid* if no rule costs more than it is *allowed*. The allowed cost is normally 0, and is
raised when a rule cannot be kept. A label's *price* is what one more item with that label would add
to its rule's cost.
"""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import EMPTY, Draft, count_empty
from unalike.reranking.rules.labels import label_candidates
from unalike.reranking.rules.table import APART, CAP, KIND, LIMIT, MINIMUM, RuleTable
from unalike.runtime.arrays import Array
from unalike.runtime.jit import inner_helper
from unalike.runtime.shared import shared_helper

OFF = 2**60  # The allowed cost of a rule that is switched off.

# A list's outcome is a row of flags: one for each rule, set if it is broken, and then these events.
N_EVENTS = 3
SHORTENED, PIN_LEFT_OUT, UNPROVEN = range(-N_EVENTS, 0)


class Ledger(NamedTuple):
    starts: Array  # These four are as in `Labels`.
    labels: Array
    rule_of: Array
    holders: Array
    counts: Array  # For each label, how many items of the list have it.
    prices: Array  # For each label, its price. For `apart`, see `price_neighbours`.
    kinds: Array  # These four have an entry for each rule. The last rule is the draft's quota.
    limits: Array
    costs: Array
    allowed: Array
    reach: int  # How many slots away an item can break `apart`; 0 if there is no such rule.
    strict: bool
    pins: Array  # A copy of the draft's slots that holds only the pins.
    witness: Array  # The slots of a valid list. They are `EMPTY` until a search finds one.
    events: Array  # The flags `SHORTENED`, `PIN_LEFT_OUT` and `UNPROVEN`.
    scratch: Array  # For `arrange`.


@shared_helper
def open_ledger(table: RuleTable, draft: Draft) -> Ledger:
    n_slots = len(draft.slots)
    n_rules = len(table.rules) + 1
    kinds = np.empty(n_rules, np.int64)
    limits = np.empty(n_rules, np.int64)
    reach = 0
    for rule in range(n_rules - 1):
        kinds[rule] = table.rules[rule, KIND]
        limits[rule] = table.rules[rule, LIMIT]
        if kinds[rule] == APART:
            limits[rule] = min(limits[rule], n_slots)
            reach = max(reach, limits[rule] - 1)
    kinds[-1] = MINIMUM
    witness = np.empty(n_slots, np.int64)
    for slot in range(n_slots):
        witness[slot] = EMPTY

    starts, labels, rule_of, holders = label_candidates(table, draft)
    ledger = Ledger(
        starts,
        labels,
        rule_of,
        holders,
        counts=np.empty(len(rule_of), np.int64),
        prices=np.empty(len(rule_of), np.int64),
        kinds=kinds,
        limits=limits,
        costs=np.empty(n_rules, np.int64),
        allowed=np.empty(n_rules, np.int64),
        reach=reach,
        strict=table.strict,
        pins=np.empty(n_slots, np.int64),
        witness=witness,
        events=np.zeros(N_EVENTS, np.bool_),
        scratch=np.empty((4, max(n_slots, n_rules, len(rule_of))), np.int64),
    )
    start_from_pins(ledger, draft)
    return ledger


@inner_helper
def start_from_pins(ledger: Ledger, draft: Draft) -> None:
    """Reset the ledger for a draft that holds only its pins.

    Each rule is allowed only its unavoidable cost: what the pins cost among themselves, or for a
    minimum, the items for which there are no candidates.
    """
    copy_into(ledger.pins, draft.slots)
    ledger.limits[-1] = count_empty(draft.slots) - draft.n_plain
    recount(ledger, draft.slots)
    copy_into(ledger.allowed, ledger.costs)
    for label in range(len(ledger.rule_of)):
        rule = ledger.rule_of[label]
        if ledger.kinds[rule] == MINIMUM:
            ledger.allowed[rule] = max(0, ledger.costs[rule] - ledger.holders[label])


@inner_helper
def take_out(ledger: Ledger, draft: Draft) -> None:
    """Empty every slot but the pins', and open the candidates that were in them."""
    for slot in range(len(draft.slots)):
        if draft.slots[slot] != ledger.pins[slot]:
            draft.taken[draft.slots[slot]] = False
            draft.slots[slot] = EMPTY
    recount(ledger, draft.slots)


@inner_helper
def recount(ledger: Ledger, slots: Array) -> None:
    """Compute the counts, prices and costs from scratch for these slots."""
    for rule in range(len(ledger.kinds)):
        ledger.costs[rule] = ledger.limits[rule] if ledger.kinds[rule] == MINIMUM else 0
    for label in range(len(ledger.rule_of)):
        rule = ledger.rule_of[label]
        ledger.counts[label] = 0
        ledger.prices[label] = (ledger.kinds[rule] == CAP) & (ledger.limits[rule] == 0)
    for slot in range(len(slots)):
        if slots[slot] != EMPTY:
            count(ledger, slots[slot], 1)
            add_clashes(ledger, slots[:slot], slot, slots[slot], 1, ledger.costs)


@inner_helper
def count(ledger: Ledger, candidate: int, times: int) -> None:
    """Update the caps and minimums for a candidate that is added (`times` = 1) or removed (−1)."""
    for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
        label = ledger.labels[entry]
        rule = ledger.rule_of[label]
        excess = ledger.counts[label] + max(times, 0) - ledger.limits[rule]  # With it in the list.
        ledger.counts[label] += times
        if ledger.kinds[rule] == CAP:
            ledger.costs[rule] += times * max(0, excess)
            ledger.prices[label] = max(0, ledger.counts[label] + 1 - ledger.limits[rule])
        elif ledger.kinds[rule] == MINIMUM and excess <= 0:
            ledger.costs[rule] -= times


@inner_helper
def add_clashes(
    ledger: Ledger, slots: Array, slot: int, candidate: int, times: int, costs: Array
) -> None:
    """Add `times` × the cost under `apart` of a candidate in this slot to `costs`."""
    for other in range(max(0, slot - ledger.reach), min(len(slots), slot + ledger.reach + 1)):
        if other == slot or slots[other] == EMPTY:
            continue
        for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
            label = ledger.labels[entry]
            rule = ledger.rule_of[label]
            if ledger.kinds[rule] == APART and holds(ledger, slots[other], label):
                costs[rule] += times * max(0, ledger.limits[rule] - abs(other - slot))


@inner_helper
def enter(ledger: Ledger, slots: Array, slot: int, candidate: int) -> None:
    slots[slot] = candidate
    count(ledger, candidate, 1)
    add_clashes(ledger, slots, slot, candidate, 1, ledger.costs)


@inner_helper
def leave(ledger: Ledger, slots: Array, slot: int) -> None:
    count(ledger, slots[slot], -1)
    add_clashes(ledger, slots, slot, slots[slot], -1, ledger.costs)
    slots[slot] = EMPTY


@inner_helper
def price_neighbours(ledger: Ledger, slots: Array, slot: int, times: int) -> None:
    """Add (`times` = 1) or remove (−1) the prices that nearby items impose on a slot by `apart`."""
    for other in range(max(0, slot - ledger.reach), min(len(slots), slot + ledger.reach + 1)):
        neighbour = slots[other]
        if other == slot or neighbour == EMPTY:
            continue
        for entry in range(ledger.starts[neighbour], ledger.starts[neighbour + 1]):
            label = ledger.labels[entry]
            rule = ledger.rule_of[label]
            if ledger.kinds[rule] == APART:
                ledger.prices[label] += times * max(0, ledger.limits[rule] - abs(other - slot))


@inner_helper
def fits(ledger: Ledger, candidate: int) -> bool:
    """Whether adding a candidate at the current prices keeps each rule within its allowed cost."""
    stop = ledger.starts[candidate + 1]
    for entry in range(ledger.starts[candidate], stop):
        if ledger.prices[ledger.labels[entry]] > 0:
            rule = ledger.rule_of[ledger.labels[entry]]
            cost = ledger.costs[rule]
            for other in range(entry, stop):
                if ledger.rule_of[ledger.labels[other]] == rule:
                    cost += ledger.prices[ledger.labels[other]]
                if cost > ledger.allowed[rule]:
                    return False
    return True


@inner_helper
def allows_swap(ledger: Ledger, leaving: int, entering: int) -> bool:
    """Whether a full list would still satisfy the caps, minimums and quota after a swap."""
    record_swap(ledger, leaving, entering)
    valid = is_valid(ledger)
    record_swap(ledger, entering, leaving)
    return valid


@inner_helper
def record_swap(ledger: Ledger, leaving: int, entering: int) -> None:
    """Update the ledger for a swap. The caller updates the draft."""
    count(ledger, leaving, -1)
    count(ledger, entering, 1)


@inner_helper
def is_valid(ledger: Ledger) -> bool:
    valid = True
    for rule in range(len(ledger.kinds)):
        valid &= ledger.costs[rule] <= ledger.allowed[rule]
    return valid


@inner_helper
def lacking(ledger: Ledger, rule: int) -> int:
    """How many more items a minimum needs. For any other kind of rule, it is 0."""
    is_minimum = ledger.kinds[rule] == MINIMUM
    return int(max(0, ledger.costs[rule] - ledger.allowed[rule])) if is_minimum else 0


@inner_helper
def total_lacking(ledger: Ledger) -> int:
    """How many more items the minimums need in total.

    This and `count_served` ignore the quota, since an item can serve it along with any minimum.
    """
    total = 0
    for rule in range(len(ledger.kinds) - 1):
        total += lacking(ledger, rule)
    return total


@inner_helper
def count_served(ledger: Ledger, candidate: int) -> int:
    """How many of the unmet minimums a candidate would count towards."""
    served = 0
    for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
        rule = ledger.rule_of[ledger.labels[entry]]
        served += rule < len(ledger.kinds) - 1 and lacking(ledger, rule) > 0
    return served


@inner_helper
def write_outcome(ledger: Ledger, draft: Draft, outcome: Array) -> None:
    """Write a finished list's flags, which `breach_of` reads."""
    recount(ledger, draft.slots)
    for rule in range(len(ledger.kinds) - 1):
        outcome[rule] = ledger.costs[rule] > 0
    for event in range(-N_EVENTS, 0):
        outcome[event] = ledger.events[event]


@inner_helper
def copy_into(target: Array, source: Array) -> None:
    """`target[:len(source)] = source`, as a loop, which numba compiles much faster."""
    for position in range(len(source)):
        target[position] = source[position]


@inner_helper
def holds(ledger: Ledger, candidate: int, label: int) -> bool:
    held = False
    for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
        held |= ledger.labels[entry] == label
    return held
