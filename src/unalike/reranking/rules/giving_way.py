"""What happens when a list cannot be filled: rules give way or, if strict, the list is shorter."""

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
    """For a strict list: leave out each pin that the pins above it leave no room for."""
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
    """Empty the draft, and leave the ledger with limits that can be met, and with a witness."""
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
    """Keep each rule that can be kept with those before it. Then make the others cost least."""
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
    for rule in range(len(allowed) - 1):  # The quota must not push a rule aside.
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
    """By bisection, between `low` and what the witness costs."""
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
    """The longest valid draft or, if no length meets the minimums, the longest without them."""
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
    """As where candidates run out, the pins move up to the end of a shorter list."""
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
    number, items, scores, _, taken, _, top, has_quota, _ = draft
    return Draft(number, items, scores, settled, taken, slots, top, has_quota, n_plain)
