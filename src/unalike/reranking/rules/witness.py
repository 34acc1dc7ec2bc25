"""Maintains the *witness*: a valid full list that starts with the picks made so far.

Its existence proves that those picks are safe. When the method wants a candidate other than the
witness's next one, a single exchange often repairs the witness, which avoids a new search.
"""

from unalike.reranking.kernel.draft import EMPTY, NONE, Draft
from unalike.reranking.rules.ledger import Ledger, enter, is_valid, leave
from unalike.runtime.arrays import Array
from unalike.runtime.jit import inner_helper


@inner_helper
def has_witness(ledger: Ledger, draft: Draft) -> bool:
    """Whether the witness has a candidate that is still available for every empty slot."""
    usable = True
    for slot in range(len(draft.slots)):
        if draft.slots[slot] == EMPTY:
            usable &= ledger.witness[slot] != EMPTY and not draft.taken[ledger.witness[slot]]
    return usable


@inner_helper
def witness_cost(ledger: Ledger, slots: Array, rule: int) -> int:
    """What one rule costs in the witness. `slots` must hold only the pins."""
    _enter_witness(ledger, slots, 0)
    cost = ledger.costs[rule]
    _leave_witness(ledger, slots, 0)
    return int(cost)


@inner_helper
def slot_to_give_up(ledger: Ledger, slots: Array, slot: int, candidate: int) -> int:
    """Find a repair that keeps the witness valid with `candidate` in `slot`, or return `NONE`.

    The result is the slot whose item leaves the witness, or the slot where the candidate already
    is. Pass it to `mend`.
    """
    witness = ledger.witness
    own = NONE
    for later in range(slot, len(slots)):
        if witness[later] == candidate:
            own = later
    if own == slot or (own != NONE and ledger.reach == 0):
        return own

    _enter_witness(ledger, slots, slot)
    if own != NONE:
        _replace(ledger, slots, own, witness[slot])
    found = NONE
    for later in range(slot, slot + 1 if ledger.reach else len(slots)):
        if found == NONE and ledger.pins[later] == EMPTY:
            _replace(ledger, slots, later, candidate)
            if is_valid(ledger):
                found = max(own, later)
            _replace(ledger, slots, later, witness[later])
    _leave_witness(ledger, slots, slot)
    return found


@inner_helper
def mend(ledger: Ledger, slot: int, candidate: int, given_up: int) -> None:
    """Put the candidate in the witness at `slot`, and move the item from there to `given_up`."""
    ledger.witness[given_up] = ledger.witness[slot]
    ledger.witness[slot] = candidate


@inner_helper
def _replace(ledger: Ledger, slots: Array, slot: int, candidate: int) -> None:
    leave(ledger, slots, slot)
    enter(ledger, slots, slot, candidate)


@inner_helper
def _enter_witness(ledger: Ledger, slots: Array, first: int) -> None:
    for slot in range(first, len(slots)):
        if ledger.pins[slot] == EMPTY:
            enter(ledger, slots, slot, ledger.witness[slot])


@inner_helper
def _leave_witness(ledger: Ledger, slots: Array, first: int) -> None:
    for slot in range(first, len(slots)):
        if ledger.pins[slot] == EMPTY:
            leave(ledger, slots, slot)
