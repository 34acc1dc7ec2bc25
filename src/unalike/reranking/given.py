"""Items that are settled before a list is made: those already shown, and those pinned to a rank."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from unalike.errors import UnalikeError, check_whole
from unalike.runtime.arrays import Array, as_list, frozen
from unalike.runtime.jit import kernel

Pinned = Iterable[Any] | Mapping[Any, int]  # Ids for the first ranks, or a rank for each id.


class Given(NamedTuple):
    """Each list's lie between two offsets: the shown with rank 0, then the pinned by rank."""

    offsets: Array
    items: Array
    ranks: Array


class Pins(NamedTuple):
    ids: list[Any]
    items: Array
    ranks: Array


def make_pins(pinned: Pinned | None, find: Callable[[list[Any]], Array], k: int) -> Pins:
    ids = as_list(pinned)
    ranks = list(pinned.values() if isinstance(pinned, Mapping) else range(1, len(ids) + 1))
    for rank in ranks:
        check_whole("A pinned rank", rank, 1)
    if max(ranks, default=0) > k:
        raise UnalikeError(f"An item is pinned at rank {max(ranks)}, but k is {k}.")
    if len(set(ranks)) < len(ranks) or len(set(items := find(ids))) < len(ids):
        raise UnalikeError("Pin each item once, and each to a rank of its own.")
    return Pins(ids, items, np.array(ranks, np.int64))


def given_for(n_lists: int, lists: Array, items: Array, ranks: Array, pins: Pins | None) -> Given:
    """From rows in any order, shown items in the order of showing, and `pins` for every list."""
    if pins is not None:
        lists = np.append(lists, np.repeat(np.arange(n_lists), len(pins.items)))
        items = np.append(items, np.tile(pins.items, n_lists))
        ranks = np.append(ranks, np.tile(pins.ranks, n_lists))
    order = np.lexsort((ranks, lists))
    offsets = np.searchsorted(lists[order], np.arange(n_lists + 1))
    return Given(frozen(offsets), frozen(items[order], np.int32), frozen(ranks[order], np.int64))


def given_for_one(shown: Array, pins: Pins | None) -> Given:
    zeros = np.zeros(len(shown), np.int64)
    return given_for(1, zeros, shown, zeros, pins)


@kernel
def locate_given(given: Given, index: int, ranked: Array) -> tuple[Array, Array, Array]:
    """The candidates with the other given items after them, and each given one's place and rank.

    An item counts once, so one that was shown is not pinned again.
    """
    first, stop = given.offsets[index], given.offsets[index + 1]
    items, size = np.empty(len(ranked) + stop - first, np.int32), len(ranked)
    for place in range(size):
        items[place] = ranked[place]
    places, ranks = np.empty(stop - first, np.int64), np.empty(stop - first, np.int64)
    used, count = np.zeros(len(items), np.bool_), 0
    for entry in range(first, stop):
        items[size], place = given.items[entry], 0
        while items[place] != items[size]:
            place += 1
        if not used[place]:
            used[place], places[count], ranks[count] = True, place, given.ranks[entry]
            size, count = max(size, place + 1), count + 1
    return items[:size], places[:count], ranks[:count]
