"""Handles a list that a method could not fill, by relaxing rules or, if strict, shortening it.

Rules are relaxed in lexicographic order of priority. A rule is kept if a valid list exists with it
and with the higher-priority rules that were kept. Each other rule is allowed the least cost that
still leaves a valid list.
"""

import numpy as np

from unalike.reranking.kernel.draft import EMPTY, Draft, count_empty
from unalike.reranking.rules.ledger import (
    OFF,
    PIN_LEFT_OUT,
    SHORTENED,
    UNPROVEN,
    Ledger,
    copy_into,
    count,
    fits,
    recount,
    start_from_pins,
    take_out,
)
from unalike.reranking.rules.search import (
    FOUND,
    MOST_STEPS,
    OUT_OF_STEPS,
    Search,
    enough_steps,
    find_witness,
    open_search,
)
from unalike.reranking.rules.table import MINIMUM
from unalike.reranking.rules.witness import witness_cost
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper
from unalike.runtime.shared import shared_helper


@shared_helper
def without_capped_pins(ledger: Ledger, draft: Draft) -> Draft:
    """For a strict list, drop each pin that would break a cap together with the pins above it."""
    slots = draft.slots
    n_pins = len(slots) - count_empty(slots)
    n_settled = len(draft.settled) - n_pins
    recount(ledger, slots[:0])
    for rule in range(len(ledger.allowed)):
        ledger.allowed[rule] = 0
    for slot in range(len(slots)):
        if slots[slot] != EMPTY and fits(ledger, slots[slot]):
            count(ledger, slots[slot], 1)
            draft.settled[n_settled] = slots[slot]
            n_settled += 1
        else:
            slots[slot] = EMPTY
    n_left_out = len(draft.settled) - n_settled
    ledger.events[PIN_LEFT_OUT] = n_left_out > 0
    draft = _changed(draft, draft.settled[:n_settled], slots, draft.n_plain + n_left_out)
    start_from_pins(ledger, draft)
    return draft


@shared_helper
def make_feasible(ledger: Ledger, draft: Draft) -> Draft:
    """Empty the draft and find a witness, relaxing rules or shortening the draft if needed."""
    take_out(ledger, draft)
    search = open_search(ledger, draft.taken)
    if try_search(search, draft.slots, MOST_STEPS) == FOUND:
        return draft
    if ledger.strict:
        draft = _longest(search, draft)
    _give_way(search, draft.slots)
    return draft


@helper
def try_search(search: Search, slots: Array, steps: int) -> int:
    return find_witness(search, slots, enough_steps(search, steps))


@helper
def _give_way(search: Search, slots: Array) -> None:
    """Keep each rule that can hold with the earlier ones, and then minimise the others' costs."""
    ledger = search.ledger
    allowed = ledger.allowed
    least = np.empty(len(allowed), np.int64)
    copy_into(least, allowed)
    for rule in range(len(allowed)):
        if ledger.kinds[rule] == MINIMUM or not ledger.strict:
            allowed[rule] = OFF
    if not ledger.strict:
        try_search(search, slots, MOST_STEPS)

    in_doubt = np.zeros(len(allowed), np.bool_)
    for rule in range(len(allowed) - 1):  # Skip the quota, which must not displace a rule.
        if allowed[rule] == OFF and least[rule] == 0:
            allowed[rule] = 0
            if witness_cost(ledger, slots, rule) > 0:
                verdict = try_search(search, slots, MOST_STEPS)
                in_doubt[rule] = verdict == OUT_OF_STEPS
                if verdict != FOUND:
                    allowed[rule] = OFF
                    least[rule] = not in_doubt[rule]
    for rule in range(len(allowed)):
        if allowed[rule] == OFF:
            _allow_least(search, slots, rule, least[rule])
            ledger.events[UNPROVEN] |= in_doubt[rule] and allowed[rule] > 0


@helper
def _allow_least(search: Search, slots: Array, rule: int, low: int) -> None:
    """Find a rule's least feasible cost by bisection, between `low` and the witness's cost."""
    ledger = search.ledger
    high = witness_cost(ledger, slots, rule)
    while low < high:
        ledger.allowed[rule] = (low + high) // 2
        if try_search(search, slots, MOST_STEPS // 4) == FOUND:
            high = witness_cost(ledger, slots, rule)
        else:
            low = ledger.allowed[rule] + 1
    ledger.allowed[rule] = high


@helper
def _longest(search: Search, draft: Draft) -> Draft:
    """Shorten the draft to the greatest length that has a valid list.

    If no length meets the minimums, they are ignored.
    """
    ledger = search.ledger
    n_rules = len(ledger.kinds)
    n_pins = len(draft.slots) - count_empty(draft.slots)
    with_minimums = True
    length = len(draft.slots)
    steps = MOST_STEPS
    while True:
        shorter = _shortened(draft, length)
        start_from_pins(ledger, shorter)
        for rule in range(n_rules - 1 if with_minimums else 0, n_rules):
            if ledger.kinds[rule] == MINIMUM:
                ledger.allowed[rule] = OFF
        verdict = try_search(search, shorter.slots, steps)
        if verdict == FOUND:
            start_from_pins(ledger, shorter)
            ledger.events[SHORTENED] = length < len(draft.slots)
            ledger.events[UNPROVEN] = steps < MOST_STEPS and ledger.events[SHORTENED]
            return shorter
        if verdict == OUT_OF_STEPS:
            steps //= 2
        length -= 1
        if length < n_pins:
            with_minimums = False
            length = len(draft.slots)


@helper
def _shortened(draft: Draft, length: int) -> Draft:
    """A copy of the draft with `length` slots. Pins beyond the end move up to the last slots."""
    slots = np.empty(length, np.int64)
    for slot in range(length):
        slots[slot] = EMPTY
    n_empty = length - len(draft.slots) + count_empty(draft.slots)
    last_place = n_empty  # For the next pin, so that those after it still have room.
    for slot in range(len(draft.slots)):
        if draft.slots[slot] != EMPTY:
            slots[min(slot, last_place)] = draft.slots[slot]
            last_place += 1
    quota = count_empty(draft.slots) - draft.n_plain
    return _changed(draft, draft.settled, slots, max(0, n_empty - quota))


@helper
def _changed(draft: Draft, settled: Array, slots: Array, n_plain: int) -> Draft:
    """`draft._replace(...)`, which numba does not support."""
    number, items, scores, _, taken, _, top, has_quota, _ = draft
    return Draft(number, items, scores, settled, taken, slots, top, has_quota, n_plain)
