"""Numbers the items of one call, when the catalog's positions are not enough.

An item's *key* is its position in the catalog. Items that the catalog lacks get the numbers after
the last position. If the caller's rows bring their own values, one item can differ from list to
list. Each row is then an *entry*, and the kernels treat entries as items.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from unalike.catalog.cells import Cells
from unalike.runtime.arrays import Array, is_positions
from unalike.tables.roles import spelling

_KEY_BITS = 32
_spelling = lru_cache(1024)(spelling)


class OwnColumns:
    """The caller's columns. Each is read when it is first asked for."""

    def __init__(self, names: Iterable[str], read: Callable[[str], Cells]) -> None:
        self.names = list(names)
        self._read = read
        self._cells: dict[str, Cells] = {}

    def find(self, wanted: str) -> Cells | None:
        name = matching(wanted, self.names)
        if name is None:
            return None
        if name not in self._cells:
            self._cells[name] = self._read(name)
        return self._cells[name]


class Entries(NamedTuple):
    keys: Array
    n_known: int  # The size of the catalog.
    ids_of: Callable[[Array], Array]  # Turns keys into item ids.
    # The caller's tables, each with every entry's row in that table, or −1.
    brought: Sequence[tuple[OwnColumns, Array]] = ()

    @property
    def positions(self) -> Array:
        """Each entry's position in the catalog, or −1 if the catalog lacks it."""
        return np.where(self.keys < self.n_known, self.keys, -1)

    def identities(self, entries: Array) -> Array:
        """Return a number for each entry's item that is the same in every call."""
        numbers = self.keys[entries].astype(np.int64)
        is_new = numbers >= self.n_known
        texts = map(str, self.ids_of(numbers[is_new]))
        numbers[is_new] = [crc32(text.encode(errors="replace")) >> 1 for text in texts]
        return numbers

    @property
    def column_names(self) -> list[str]:
        return self.brought[0][0].names if self.brought else []


def matching(wanted: str, names: Sequence[str]) -> str | None:
    """Find the name that equals `wanted`, or else one that differs only in case or punctuation."""
    if wanted in names:
        return wanted
    return next((name for name in names if _spelling(name) == _spelling(wanted)), None)


def gathered(values: Array, places: Array) -> Array:
    """Return `values[places]`, with −1 wherever the place is −1."""
    if is_positions(values):
        return places
    if is_positions(places) and len(places) == len(values):
        return values
    if len(values) == 0:
        return np.full(len(places), -1)
    return np.where(places >= 0, values[places], -1)


def pairs_of(lists: Array, keys: Array) -> Array:
    """Pack each list number and item key into one integer."""
    pairs: Array = (lists.astype(np.int64) << _KEY_BITS) + keys
    return pairs


def pairs_between(offsets: Array, keys: Array) -> Array:
    """Like `pairs_of`, for lists that are given by their offsets into `keys`."""
    if len(offsets) == 2:
        return keys.astype(np.int64)
    return pairs_of(np.repeat(np.arange(len(offsets) - 1), np.diff(offsets)), keys)


def keys_in(pairs: Array) -> Array:
    keys: Array = pairs & (2**_KEY_BITS - 1)
    return keys


def best_rows(pairs: Array, scores: Array) -> Array:
    """For each row, find the highest-scoring row with the same pair. That row's values are used."""
    ordered = np.sort(pairs)
    is_new = ordered[1:] != ordered[:-1]
    if is_new.all():
        return np.arange(len(pairs))
    order = np.lexsort((-scores.astype(np.float64), pairs))
    best: Array = order[np.append(True, is_new)][np.unique(pairs, return_inverse=True)[1]]
    return best


def places_in(pairs: Array, wanted: Array) -> Array:
    """Find the first index of each wanted pair in `pairs`, or −1."""
    if len(pairs) == 0:
        return np.full(len(wanted), -1)
    order = np.argsort(pairs, kind="stable")
    places = order[np.minimum(np.searchsorted(pairs, wanted, sorter=order), len(pairs) - 1)]
    return np.where(pairs[places] == wanted, places, -1)
