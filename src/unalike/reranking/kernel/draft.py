"""A *draft* is one list being made: its candidates, its settled items and the slots to fill.

In kernels, a *candidate* is a position in `Draft.items`, so a lower one is more relevant. A *slot*
is a position in the list, counted from 0. The *quota* is the option `diverse_items`.
"""

from typing import NamedTuple

import numpy as np

from unalike.reranking.kernel.pins import SHOWN, Settled
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper

EMPTY = -1  # A slot that has no candidate yet.
NONE = -1  # No candidate is open.


class ListShape(NamedTuple):
    k: int
    has_quota: bool  # Whether a fixed number of items must come from outside the top k.
    quota: int  # That number.


class Draft(NamedTuple):
    number: int  # The list's index in its batch.
    items: Array  # The candidates by falling score, then settled items that were not among them.
    scores: Array  # For each candidate. The settled items at the end of `items` have no score.
    settled: Array  # The shown items in order, then the pinned, as positions in `items`.
    taken: Array  # For each of `items`: whether it was shown, or is in the list.
    slots: Array  # The list from the top, with the pins in place.
    top: int  # The k most relevant candidates that were not shown lie before this one.
    has_quota: bool
    n_plain: int  # With a quota, how many of the empty slots go to the most relevant.


@helper
def open_draft(
    number: int, ranked: Array, scores: Array, settled: Settled, shape: ListShape
) -> Draft:
    items, positions, ranks = _locate(settled, number, ranked)
    taken = np.zeros(len(items), np.bool_)
    n_shown = 0
    while n_shown < len(ranks) and ranks[n_shown] == SHOWN:
        taken[positions[n_shown]] = True
        n_shown += 1
    top = _end_of_top(taken, len(scores), shape.k)

    n_pins = len(ranks) - n_shown
    slots = np.empty(min(shape.k, len(items) - n_shown), np.int64)
    for slot in range(len(slots)):
        slots[slot] = EMPTY
    for pin in range(n_pins):
        # If too few candidates make the list shorter, later pins move up to its end.
        slot = min(ranks[n_shown + pin] - 1, len(slots) - n_pins + pin)
        slots[slot] = positions[n_shown + pin]
        taken[slots[slot]] = True

    n_empty = len(slots) - n_pins
    n_plain = n_empty - min(shape.quota, count_open(taken, top), n_empty)
    return Draft(number, items, scores, positions, taken, slots, top, shape.has_quota, n_plain)


@helper
def count_open(taken: Array, first: int) -> int:
    """How many candidates from `first` on are not taken."""
    count = 0
    for candidate in range(first, len(taken)):
        count += not taken[candidate]
    return count


@inner_helper
def count_empty(slots: Array) -> int:
    count = 0
    for slot in range(len(slots)):
        count += slots[slot] == EMPTY
    return count


@inner_helper
def first_open(closed: Array) -> int:
    for candidate in range(len(closed)):
        if not closed[candidate]:
            return candidate
    return NONE


@helper
def _end_of_top(shown: Array, candidates: int, k: int) -> int:
    end = 0
    unseen = 0
    while end < candidates and unseen < k:
        unseen += not shown[end]
        end += 1
    return end


@helper
def _locate(settled: Settled, number: int, ranked: Array) -> tuple[Array, Array, Array]:
    """Find one list's settled items among its candidates, and append those that are missing.

    Returns the extended items, and the position and rank of each settled item. Only an item's first
    mention counts, so a pin that was already shown is dropped.
    """
    first = stop = 0
    if len(settled.items):
        first = settled.offsets[number]
        stop = settled.offsets[number + 1]
    items = np.empty(len(ranked) + stop - first, np.int32)
    for candidate in range(len(ranked)):
        items[candidate] = ranked[candidate]
    positions = np.empty(stop - first, np.int64)
    ranks = np.empty(stop - first, np.int64)
    located = np.zeros(len(items), np.bool_)
    n_items = len(ranked)
    n_located = 0
    for entry in range(first, stop):
        items[n_items] = settled.items[entry]  # A sentinel, which ends the search below.
        position = 0
        while items[position] != settled.items[entry]:
            position += 1
        if not located[position]:
            located[position] = True
            positions[n_located] = position
            ranks[n_located] = settled.ranks[entry]
            n_located += 1
            n_items = max(n_items, position + 1)
    return items[:n_items], positions[:n_located], ranks[:n_located]
