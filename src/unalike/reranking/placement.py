"""Where the diverse items go in a list (Ge et al. 2012)."""

from collections.abc import Iterable
from numbers import Real
from typing import TypeVar

import numpy as np

from unalike.errors import UnalikeError, check_choice, check_whole
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import kernel

Item = TypeVar("Item")

PLACEMENTS = ("none", "top", "middle", "bottom", "dispersed", "random")
_NONE, _TOP, _MIDDLE, _BOTTOM, _DISPERSED, _RANDOM = range(len(PLACEMENTS))


def place(
    items: Iterable[Item], diverse_mask: Iterable[object], placement: str, seed: int = 0
) -> list[Item]:
    """Reorder a list, keeping the order among its diverse items and among the others.

    Of n items, the m diverse ones go to the `top`, the `bottom`, the `middle` (after
    ⌊(n − m)/2⌋ others), `dispersed` (to the ranks ⌊j·n/m⌋) or to `random` ranks.
    """
    check_choice("placement", placement, PLACEMENTS)
    check_whole("seed", seed, 0)
    listed, flags = list(items), list(diverse_mask)
    if len(listed) != len(flags):
        raise UnalikeError(f"There are {len(listed)} items but {len(flags)} values in the mask.")
    if any(not isinstance(flag, Real | np.bool_) or flag not in (0, 1) for flag in flags):
        raise UnalikeError("The mask must hold True or False for each item.")
    ranks = np.arange(1, len(listed) + 1)
    order = placed_order(ranks, 0 * ranks, np.array(flags, bool), placement, seed)
    return [listed[position] for position in order]


def placed_order(items: Array, lists: Array, diverse: Array, placement: str, seed: int) -> Array:
    """The new order of lists laid end to end. `random` depends on the seed and a list's items."""
    order = np.arange(len(items))
    if placement != "none":
        kind, state = PLACEMENTS.index(placement), np.uint64(int(seed) % 2**64)
        _arrange(frozen(items, np.int32), lists, diverse, kind, state, order)
    return order


@kernel
def _arrange(
    items: Array, lists: Array, diverse: Array, kind: int, seed: np.uint64, order: Array
) -> None:
    first = 0
    for stop in range(1, len(lists) + 1):
        if stop < len(lists) and lists[stop] == lists[first]:
            continue
        size, count, state = stop - first, 0, seed
        for row in range(first, stop):
            count += diverse[row]
            state = state * np.uint64(0xD1342543DE82EF95) + np.uint64(items[row])
        others = size - count
        lead = 0 if kind == _TOP else others // 2 if kind == _MIDDLE else others
        placed, next_diverse, next_other = 0, first, first
        for slot in range(size):
            if placed == count:
                wanted = False
            elif kind == _DISPERSED:
                wanted = slot + 1 == (placed + 1) * size // count
            elif kind == _RANDOM:
                # SplitMix64, since a generator for each list would cost more than the list.
                state += np.uint64(0x9E3779B97F4A7C15)
                draw = (state ^ state >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
                draw = (draw ^ draw >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
                wanted = int(draw >> np.uint64(32)) % (size - slot) < count - placed
            else:
                wanted = slot >= lead
            row = next_diverse if wanted else next_other
            while diverse[row] != wanted:
                row += 1
            order[first + slot] = row
            if wanted:
                next_diverse, placed = row + 1, placed + 1
            else:
                next_other = row + 1
        first = stop
