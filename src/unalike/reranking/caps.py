"""At most so many items of one genre, author or other label in a list."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.errors import UnalikeError, check_choice, check_whole
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import helper
from unalike.tables.roles import ROLES, spelling


class Caps(NamedTuple):
    """Each item's labels lie between two `starts`. `room` is how many more each label may have."""

    starts: Array
    labels: Array
    room: Array

    def fresh(self) -> "Caps":
        """A copy for one thread to count in."""
        return self._replace(room=self.room.copy())

    def count_broken(self, lists: Array, items: Array) -> int:
        """How many lists hold more of some label than its cap."""
        sizes = self.starts[items + 1] - self.starts[items]
        entries = np.repeat(self.starts[items] - sizes.cumsum() + sizes, sizes) + np.arange(
            sizes.sum()
        )
        keys = np.repeat(lists, sizes) * len(self.room) + self.labels[entries]
        pairs, counts = np.unique(keys, return_counts=True)
        owners, labels = np.divmod(pairs, len(self.room))
        return len(np.unique(owners[counts > self.room[labels]]))


def catalog_caps(catalog: Catalog, limits: Mapping[str, int]) -> Caps:
    if not isinstance(limits, Mapping):
        raise UnalikeError('max_per names a limit for each column, such as {"genres": 2}.')
    items = catalog.items
    columns = {spelling(name): name for name in items.columns}
    for role in columns.keys() & ROLES.keys():
        columns = {alias: role for group in ROLES[role] for alias in group} | columns
    if "authors" in columns:
        columns.setdefault("author", columns["authors"])
    capped = []
    for name, limit in limits.items():
        if spelling(name) not in columns:
            check_choice("item column", name, items.columns)
        column = items[columns[spelling(name)]]
        if spelling(column.name) == "authors" and column.dtype == pl.String:
            column = column.str.extract_all(r"[^,;|\s](?:[^,;|]*[^,;|\s])?")  # Each one counts.
        capped.append((column, limit))
    return caps_of(capped)


def caps_of(columns: list[tuple[pl.Series, int]]) -> Caps:
    """From a label, or a list of them, for each item. An item with none is not capped."""
    parts, room = [], list[Array]()
    for column, limit in columns:
        check_whole("A cap", limit, 1)
        pairs = column.to_frame("label").with_row_index("item")
        pairs = (pairs.explode("label") if column.dtype == pl.List else pairs).drop_nulls().unique()
        if pairs.is_empty() and len(column):
            raise UnalikeError(f"No item has a value of {column.name or 'groups'} to cap.")
        numbers = pairs["label"].rank("dense").cast(pl.Int64) - 1
        parts.append(pairs.with_columns(label=numbers + sum(map(len, room))))
        room.append(np.full(numbers.n_unique(), min(limit, 2**30), np.int32))
    every = pl.concat(parts).sort("item")
    starts = np.searchsorted(every["item"].to_numpy(), np.arange(len(columns[0][0]) + 1))
    return Caps(frozen(starts), frozen(every["label"], np.int32), np.concatenate(room))


@helper
def count_labels(caps: Caps, item: int, times: int) -> None:
    for entry in range(caps.starts[item], caps.starts[item + 1]):
        caps.room[caps.labels[entry]] -= times


@helper
def close_capped(caps: Caps, items: Array, slack: int, closed: Array) -> None:
    starts, labels, room = caps
    for place in range(len(items)):
        if not closed[place]:
            item = np.uint32(items[place])
            for entry in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
                closed[place] |= room[np.uint32(labels[entry])] + slack <= 0
