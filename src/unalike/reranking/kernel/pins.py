"""The *settled* items of a list: those shown on earlier pages, and those pinned to a rank."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from unalike.errors import UnalikeError, check_whole
from unalike.runtime.arrays import Array, as_list, frozen

Pinned = Iterable[Any] | Mapping[Any, int]  # Ids for the first ranks, or a rank for each id.

SHOWN = 0  # The rank of an item on an earlier page.
_NOTHING = np.zeros(0, np.int64)


class Pins(NamedTuple):
    ids: list[Any]
    items: Array
    ranks: Array


class Settled(NamedTuple):
    """The settled items of a batch. List i has those from `offsets[i]` to `offsets[i + 1]`.

    Within a list, the shown items come first in the order of showing, and then the pins by rank.
    """

    offsets: Array
    items: Array
    ranks: Array


# It serves any number of lists. Passing None instead would make numba compile every method twice.
NOTHING_SETTLED = Settled(frozen(_NOTHING), frozen(_NOTHING, np.int32), frozen(_NOTHING))


def make_pins(pinned: Pinned, find: Callable[[list[Any]], Array], k: int) -> Pins:
    if hasattr(pinned, "columns"):
        raise UnalikeError(
            "Here `pinned` takes ids. Only a batch takes a table of each user's pins."
        )
    ids = as_list(pinned)
    ranks = list(pinned.values() if isinstance(pinned, Mapping) else range(1, len(ids) + 1))
    for rank in ranks:
        check_whole("A pinned rank", rank, 1)
    if max(ranks, default=0) > k:
        raise UnalikeError(f"An item is pinned at rank {max(ranks)}, but k is {k}.")
    items = find(ids)
    if len(set(ranks)) < len(ranks) or len(set(items)) < len(ids):
        raise UnalikeError("Pin each item once, and each to a rank of its own.")
    return Pins(ids, items, np.array(ranks, np.int64))


def settle(
    n_lists: int,
    lists: Array = _NOTHING,
    items: Array = _NOTHING,
    ranks: Array = _NOTHING,
    pins: Pins | None = None,
) -> Settled:
    """Group rows of list, item and rank by list, and add `pins` to every list.

    The rows may be in any order, except that a list's shown items must be in the order of showing.
    """
    if pins is not None:
        lists = np.append(lists, np.repeat(np.arange(n_lists), len(pins.items)))
        items = np.append(items, np.tile(pins.items, n_lists))
        ranks = np.append(ranks, np.tile(pins.ranks, n_lists))
    order = np.lexsort((ranks, lists))
    offsets = np.searchsorted(lists[order], np.arange(n_lists + 1))
    return Settled(frozen(offsets), frozen(items[order], np.int32), frozen(ranks[order], np.int64))


def settle_one(shown: Array, pins: Pins | None) -> Settled:
    first_list = np.zeros(len(shown), np.int64)
    return settle(1, first_list, shown, np.full(len(shown), SHOWN), pins)
