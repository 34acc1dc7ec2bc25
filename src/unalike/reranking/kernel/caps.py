"""At most so many items of one genre, author or other label in a list."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from unalike.errors import UnalikeError
from unalike.reranking.kernel.draft import EMPTY, Draft
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import helper

if TYPE_CHECKING:
    import polars as pl


class Caps(NamedTuple):
    """Each item's labels lie between two `starts`. `room` is how many more each label may have."""

    starts: Array
    labels: Array
    room: Array

    def fresh(self) -> Caps:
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


def caps_of(columns: list[tuple[pl.Series, int]]) -> Caps:
    """From a label, or a list of them, for each item. An item with none is not capped."""
    import polars as pl

    parts = []
    room: list[Array] = []
    for column, limit in columns:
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
def count_list(caps: Caps, draft: Draft, times: int) -> None:
    for candidate in draft.slots:
        if candidate != EMPTY:
            count_labels(caps, draft.items[candidate], times)


@helper
def close_capped(caps: Caps, items: Array, leeway: int, closed: Array) -> None:
    starts, labels, room = caps
    for candidate in range(len(items)):
        if not closed[candidate]:
            item = np.uint32(items[candidate])
            for entry in range(np.uint64(starts[item]), np.uint64(starts[item + 1])):
                closed[candidate] |= room[np.uint32(labels[entry])] + leeway <= 0
