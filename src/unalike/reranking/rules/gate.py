"""Checks a greedy method's picks against the rules, slot by slot from the top.

A pick is *safe* if a valid list can still be completed after it. The gate works in one of two
modes:

- Without a witness, it only closes the candidates that would break a rule at once, or put a minimum
  out of reach. This is cheap, and most lists come out valid.
- With a witness, it looks ahead. It admits a candidate only if it can repair the witness to include
  it, or a search finds a new witness. The method then never reaches a dead end.
"""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import NONE, Draft, count_empty
from unalike.reranking.rules.classes import dominates, first_open_member
from unalike.reranking.rules.ledger import (
    Ledger,
    count_served,
    enter,
    lacking,
    leave,
    price_neighbours,
    total_lacking,
)
from unalike.reranking.rules.search import (
    FOUND,
    IMPOSSIBLE,
    MOST_STEPS,
    Search,
    enough_steps,
    find_witness,
    open_search,
)
from unalike.reranking.rules.table import MINIMUM
from unalike.reranking.rules.witness import has_witness, mend, slot_to_give_up
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, inner_helper
from unalike.runtime.shared import shared_helper, shared_inner_helper


class Gate(NamedTuple):
    search: Search
    slots: Array
    looks_ahead: bool
    holder_starts: Array  # For each label, where its candidates start in `holders`.
    holders: Array  # The candidates that have each label, label by label.
    barred: Array  # For each label, whether one more item with it would exceed the allowed cost.
    n_bars: Array  # For each candidate, how many of its labels are barred.
    opens_at: Array  # For each candidate, the first slot for which it has not been refused.
    steps: Array  # A counter of the search steps that are left for this slot.


@shared_helper
def open_gate(ledger: Ledger, draft: Draft) -> Gate:
    looks_ahead = has_witness(ledger, draft)
    search = open_search(ledger, draft.taken if looks_ahead else draft.taken[:0])
    size = len(draft.items)
    n_labels = len(ledger.rule_of)
    gate = Gate(
        search,
        draft.slots,
        looks_ahead,
        holder_starts=np.zeros(n_labels + 1, np.uint32),
        holders=np.empty(ledger.starts[size], np.uint32),
        barred=np.zeros(n_labels, np.bool_),
        n_bars=np.zeros(size, np.int32),
        opens_at=np.zeros(size, np.int32),
        steps=counter(),
    )
    _list_holders(ledger, gate.holder_starts, gate.holders)
    _renew_steps(gate)
    return gate


@shared_inner_helper
def close_barred(gate: Gate, slot: int, closed: Array) -> None:
    """Mark as `closed` the candidates that the rules exclude from this slot."""
    ledger = gate.search.ledger
    price_neighbours(ledger, gate.slots, slot, 1)
    for label in range(len(gate.barred)):
        if ledger.prices[label] > 0 or gate.barred[label]:
            rule = ledger.rule_of[label]
            barred = ledger.costs[rule] + ledger.prices[label] > ledger.allowed[rule]
            if barred != gate.barred[label]:
                gate.barred[label] = barred
                for entry in range(gate.holder_starts[label], gate.holder_starts[label + 1]):
                    gate.n_bars[gate.holders[entry]] += 1 if barred else -1
    price_neighbours(ledger, gate.slots, slot, -1)
    for candidate in range(len(closed)):
        closed[candidate] |= (gate.n_bars[candidate] > 0) | (gate.opens_at[candidate] > slot)
    _close_for_minimums(ledger, count_empty(gate.slots) - 1, closed)


@shared_inner_helper
def admit(gate: Gate, slot: int, candidate: int) -> bool:
    """Put an open candidate in the slot if that is safe, and return whether it was.

    The next call of `close_barred` closes a candidate that was refused.
    """
    if gate.looks_ahead and not _is_safe(gate, slot, candidate):
        return False
    enter(gate.search.ledger, gate.slots, slot, candidate)
    return True


@inner_helper
def _list_holders(ledger: Ledger, starts: Array, holders: Array) -> None:
    """Index the candidates by label, with a counting sort that fills each range from its end."""
    for entry in range(len(holders)):
        starts[ledger.labels[entry]] += 1
    for label in range(1, len(starts)):
        starts[label] += starts[label - 1]
    for candidate in range(len(ledger.starts) - 1):
        for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
            starts[ledger.labels[entry]] -= 1
            holders[starts[ledger.labels[entry]]] = candidate


@inner_helper
def _close_for_minimums(ledger: Ledger, n_later: int, closed: Array) -> None:
    """Close each candidate after which the `n_later` remaining slots cannot meet the minimums."""
    n_urgent = 0  # The number of minimums that need an item in this slot.
    for rule in range(len(ledger.kinds)):
        n_urgent += max(0, lacking(ledger, rule) - n_later)
    for candidate in range(len(closed) if n_urgent else 0):
        n_served = 0
        for entry in range(ledger.starts[candidate], ledger.starts[candidate + 1]):
            rule = ledger.rule_of[ledger.labels[entry]]
            n_served += ledger.kinds[rule] == MINIMUM and lacking(ledger, rule) > n_later
        closed[candidate] |= n_served < n_urgent

    n_lacking = total_lacking(ledger)
    if n_lacking > n_later > 0:
        most_served = 0
        for candidate in range(len(closed)):
            most_served = max(most_served, count_served(ledger, candidate))
        for candidate in range(len(closed)):
            closed[candidate] |= count_served(ledger, candidate) + n_later * most_served < n_lacking


@inner_helper
def _is_safe(gate: Gate, slot: int, candidate: int) -> bool:
    """Whether a valid list can be completed after this pick. If not, its class is refused."""
    search = gate.search
    ledger = search.ledger
    classes = search.classes
    group = classes.class_of[candidate]
    given_up = slot_to_give_up(ledger, gate.slots, slot, candidate)
    if given_up != NONE:
        mend(ledger, slot, candidate, given_up)
        verdict = FOUND
    elif gate.steps[0] > 0:
        verdict = _search_after(gate, slot, candidate)
    else:
        _refuse_all_unproven(gate, slot)
        _refuse(gate, group, slot + 1)
        return False

    if verdict == FOUND:
        classes.left[group] -= 1
        _renew_steps(gate)
    elif verdict == IMPOSSIBLE and ledger.reach == 0:
        _refuse_for_good(gate, candidate)
    else:
        _refuse(gate, group, slot + 1)
    return verdict == FOUND


@inner_helper
def _search_after(gate: Gate, slot: int, candidate: int) -> int:
    """Search for a witness that has this pick, using at most half of the slot's remaining steps."""
    search = gate.search
    group = search.classes.class_of[candidate]
    enter(search.ledger, gate.slots, slot, candidate)
    search.taken[candidate] = True
    search.classes.left[group] -= 1
    steps = gate.steps[0] // 2 + 1
    verdict = find_witness(search, gate.slots, steps)
    gate.steps[0] -= steps - search.steps[0] + len(gate.slots)
    search.classes.left[group] += 1
    search.taken[candidate] = False
    leave(search.ledger, gate.slots, slot)
    return verdict


@inner_helper
def _renew_steps(gate: Gate) -> None:
    gate.steps[0] = enough_steps(gate.search, MOST_STEPS // max(4, len(gate.slots)))


@inner_helper
def _refuse_all_unproven(gate: Gate, slot: int) -> None:
    """When the steps run out, refuse every class that the witness cannot be repaired to include."""
    search = gate.search
    for group in range(len(search.live)):
        if search.classes.left[group] > 0:
            member = first_open_member(search.classes, group, search.taken)
            is_open = gate.opens_at[member] <= slot
            if is_open and slot_to_give_up(search.ledger, gate.slots, slot, member) == NONE:
                _refuse(gate, group, slot + 1)


@inner_helper
def _refuse_for_good(gate: Gate, candidate: int) -> None:
    """Refuse a candidate, and all that it dominates, for every remaining slot.

    Without `apart` the order does not matter, so a candidate that fails here fails in any slot.
    """
    classes = gate.search.classes
    for group in range(len(classes.first_member)):
        member = classes.first_member[group]
        if classes.left[group] > 0 and dominates(gate.search.ledger, candidate, member):
            classes.left[group] = 0
            _refuse(gate, group, len(gate.slots))


@inner_helper
def _refuse(gate: Gate, group: int, until: int) -> None:
    """Close every member of a class for the slots before `until`."""
    member = gate.search.classes.first_member[group]
    while member != NONE:
        gate.opens_at[member] = until
        member = gate.search.classes.next_member[member]
