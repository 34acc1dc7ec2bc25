"""Counting bounds, which let the search prune a partial list that cannot be completed.

For example, 5 more items cannot be added under a cap of 1 per brand if only 4 unused brands remain.

To extend that to items with several labels under one rule, each item is split evenly among those
labels. A label's *supply* is the sum of its shares over the remaining candidates, and its *room* is
how many more items may have it. A label can contribute at most its supply, and at most its room
times its largest share. If every item has one value, this bound is exact for a cap.
"""

import math
from typing import NamedTuple

import numpy as np

from unalike.reranking.rules.classes import Classes
from unalike.reranking.rules.ledger import OFF, Ledger, count_served, lacking, total_lacking
from unalike.reranking.rules.table import APART, CAP, MINIMUM
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper

_ROUNDING = 1e-6


class Tally(NamedTuple):
    """Scratch arrays for `may_suffice`, allocated once for each search."""

    supply: Array  # For each label. It is 0 between calls.
    largest_share: Array  # For each label.
    wait: Array  # For each label, for how many more slots `apart` excludes it.
    on_offer: Array  # The labels that have a supply.
    amounts: Array  # For each rule.
    least_costs: Array


@helper
def new_tally(ledger: Ledger) -> Tally:
    n_labels = len(ledger.rule_of)
    n_rules = len(ledger.kinds)
    return Tally(
        supply=np.zeros(n_labels),
        largest_share=np.empty(n_labels),
        wait=np.empty(n_labels, np.int64),
        on_offer=np.empty(n_labels, np.uint32),
        amounts=np.empty(n_rules),
        least_costs=np.empty(n_rules, np.int64),
    )


@inner_helper
def may_suffice(
    tally: Tally,
    ledger: Ledger,
    classes: Classes,
    live: Array,
    needed: int,
    slots: Array,
    slot: int,
) -> bool:
    """Return False if the `live` classes certainly cannot supply `needed` more items.

    `slot` is the next slot to fill. Pass −1 to ignore `apart`.
    """
    n_lacking = total_lacking(ledger)
    most_served = 0
    n_items = 0
    n_labels = 0
    for position in range(len(live)):
        member = classes.first_member[live[position]]
        left = classes.left[live[position]]
        n_items += left
        if n_lacking > 0:
            most_served = max(most_served, count_served(ledger, member))
        for entry in range(ledger.starts[member], ledger.starts[member + 1]):
            label = ledger.labels[entry]
            if tally.supply[label] == 0:
                tally.on_offer[n_labels] = label
                tally.largest_share[label] = 0
                tally.wait[label] = 0
                n_labels += 1
            tally.supply[label] += left * classes.shares[entry]
            tally.largest_share[label] = max(tally.largest_share[label], classes.shares[entry])
    for back in range(1, min(ledger.reach, slot) + 1):
        neighbour = slots[slot - back]
        for entry in range(ledger.starts[neighbour], ledger.starts[neighbour + 1]):
            label = ledger.labels[entry]
            tally.wait[label] = max(tally.wait[label], ledger.limits[ledger.rule_of[label]] - back)

    on_offer = tally.on_offer[:n_labels]
    span = len(slots) - slot if slot >= 0 else 0
    suffices = (
        n_items >= needed
        and n_lacking <= needed * most_served
        and _minimums_in_reach(tally, ledger, on_offer, needed)
        and _affordable(tally, ledger, on_offer, n_items - needed, span)
    )
    for position in range(n_labels):
        tally.supply[on_offer[position]] = 0
    return suffices


@inner_helper
def _minimums_in_reach(tally: Tally, ledger: Ledger, on_offer: Array, needed: int) -> bool:
    """Whether enough slots and enough candidates remain for each minimum on its own."""
    offered = tally.amounts
    for rule in range(len(offered)):
        offered[rule] = 0
    for position in range(len(on_offer)):
        offered[ledger.rule_of[on_offer[position]]] += tally.supply[on_offer[position]]
    in_reach = True
    for rule in range(len(offered)):
        in_reach &= lacking(ledger, rule) <= min(needed, offered[rule])
    return in_reach


@inner_helper
def _affordable(tally: Tally, ledger: Ledger, on_offer: Array, n_spare: int, span: int) -> bool:
    """Whether a lower bound on each cap's and each `apart`'s cost is within its allowed cost.

    The bound loosens every limit by 0, 1, 2 and so on. In each round, every slot that still cannot
    be filled adds 1 to the cost. `n_spare` is how many of the live candidates can be left out.
    """
    surplus = tally.amounts
    for rule in range(len(surplus)):
        tally.least_costs[rule] = ledger.costs[rule]
    leeway = 0
    some_are_short = True
    while some_are_short:
        for rule in range(len(surplus)):
            surplus[rule] = 0
        for position in range(len(on_offer)):
            label = on_offer[position]
            room = _room(tally, ledger, label, leeway, span) * tally.largest_share[label]
            surplus[ledger.rule_of[label]] += max(0, tally.supply[label] - room)
        some_are_short = False
        for rule in range(len(surplus)):
            n_short = max(0, math.ceil(surplus[rule] - n_spare - _ROUNDING))
            tally.least_costs[rule] += n_short
            some_are_short |= n_short > 0
            if ledger.kinds[rule] != MINIMUM and tally.least_costs[rule] > ledger.allowed[rule]:
                return False
        leeway += 1
    return True


@inner_helper
def _room(tally: Tally, ledger: Ledger, label: int, leeway: int, span: int) -> int:
    """How many more items with this label the last `span` slots could take."""
    rule = ledger.rule_of[label]
    if ledger.allowed[rule] == OFF:
        return OFF
    if ledger.kinds[rule] == CAP:
        return int(max(0, ledger.limits[rule] + leeway - ledger.counts[label]))
    gap = ledger.limits[rule] - leeway
    if ledger.kinds[rule] == APART and span > 0 and gap > 1:
        return int(max(0, span - max(0, tally.wait[label] - leeway) + gap - 1) // gap)
    return OFF
