"""Moves a finished list's diverse items to the ranks that a placement names (Ge et al. 2012)."""

import numpy as np

from unalike.reranking.kernel.selection import PINNED, Picks
from unalike.reranking.rules.arrangement import keep_apart
from unalike.reranking.rules.table import APART, KIND, RuleTable
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import helper, kernel

_CODES = {"top": 0, "middle": 1, "bottom": 2, "dispersed": 3, "random": 4}
_TOP, _MIDDLE, _BOTTOM, _DISPERSED, _RANDOM = _CODES.values()


def place_diverse(
    picks: Picks, identities: Array, placement: str, seed: int, rules: RuleTable | None
) -> None:
    """Reorder finished lists in place. Pinned items stay where they are, and `apart` holds."""
    pinned = picks.kind == PINNED
    diverse = picks.diverse
    movable = np.flatnonzero(~pinned)
    order = np.arange(len(pinned))
    order[movable] = movable[
        placed_order(identities[movable], picks.lists[movable], diverse[movable], placement, seed)
    ]
    if rules is not None and rules.rules[-1, KIND] == APART:
        keep_apart(rules, picks.lists, picks.items.astype(np.int32), pinned, diverse, order)
    for field in (picks.rows, picks.items, picks.kind):
        field[:] = field[order]


def placed_order(items: Array, lists: Array, diverse: Array, placement: str, seed: int) -> Array:
    """The permutation that applies a placement to lists laid end to end.

    The placement `random` depends only on the seed and on each list's own items.
    """
    order = np.arange(len(items))
    if placement != "none":
        state = np.uint64(int(seed) % 2**64)
        _arrange_all(frozen(items, np.int32), lists, diverse, _CODES[placement], state, order)
    return order


@kernel
def _arrange_all(
    items: Array, lists: Array, diverse: Array, placement: int, seed: np.uint64, order: Array
) -> None:
    first = 0
    for stop in range(1, len(lists) + 1):
        if stop == len(lists) or lists[stop] != lists[first]:
            wanted = _diverse_slots(items[first:stop], diverse[first:stop], placement, seed)
            for kind in (False, True):
                row = first
                for slot in range(len(wanted)):
                    if wanted[slot] == kind:
                        while diverse[row] != kind:
                            row += 1
                        order[first + slot] = row
                        row += 1
            first = stop


@helper
def _diverse_slots(items: Array, diverse: Array, placement: int, seed: np.uint64) -> Array:
    """For each slot of one list, whether a diverse item goes there."""
    size = len(items)
    n_diverse = 0
    state = seed
    for row in range(size):
        n_diverse += diverse[row]
        state = state * np.uint64(0xD1342543DE82EF95) + np.uint64(items[row])
    n_plain = size - n_diverse
    lead = 0 if placement == _TOP else n_plain // 2 if placement == _MIDDLE else n_plain

    wanted = np.zeros(size, np.bool_)
    n_placed = 0
    for slot in range(size):
        if n_placed == n_diverse:
            break
        if placement == _DISPERSED:
            wanted[slot] = slot + 1 == (n_placed + 1) * size // n_diverse
        elif placement == _RANDOM:
            state += np.uint64(0x9E3779B97F4A7C15)
            wanted[slot] = _draw(state) % (size - slot) < n_diverse - n_placed
        else:
            wanted[slot] = slot >= lead
        n_placed += wanted[slot]
    return wanted


@helper
def _draw(state: np.uint64) -> int:
    """32 random bits from SplitMix64. Creating a generator would take longer than the list."""
    mixed = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(mixed >> np.uint64(32))
