"""Gives each item of a batch its key, whether or not the catalog has it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog.catalog import Catalog
from unalike.catalog.entries import Entries
from unalike.catalog.ids import PADDING, Ids, lost_zeros
from unalike.errors import UnalikeError, a_few, counted
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices

_is_trusted = ContextVar("is_trusted", default=False)


@contextmanager
def trusting_the_catalog(is_trusted: bool) -> Iterator[None]:
    """Skip `refuse_mismatch` in this thread, for a few rows of a table that passed it whole."""
    token = _is_trusted.set(is_trusted)
    try:
        yield
    finally:
        _is_trusted.reset(token)


class Roster:
    """The catalog's items, followed by the unknown items in the order that they were met."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._new = pl.Series("item_id", [], pl.String)  # The ids that the catalog lacks, as text.
        self._as_given: list[Any] = []  # The same ids in the caller's own type.

    def __len__(self) -> int:
        return len(self.catalog) + len(self._new)

    def keys(self, ids: pl.Series) -> Array:
        keys = self.catalog.item_ids.find_column(ids)
        if keys.min(initial=0) >= 0:
            return keys
        unknown = keys < 0
        ids = ids if unknown.all() else ids.filter(unknown)
        distinct = ids.unique(maintain_order=True)
        fresh = distinct.filter(Ids(self._new).find_column(distinct) < 0)
        self._new = pl.concat([self._new, fresh.cast(pl.String)])
        self._as_given += fresh.to_list()
        keys = keys.astype(np.int32)
        keys[unknown] = len(self.catalog) + Ids(self._new).find_column(ids)
        return keys

    def masked(self, keys: Array, scores: Array) -> Array:
        """Return the scores, with −inf for the rows that are only padding."""
        padding = self._padding_key()
        return scores if padding is None else np.where(keys == padding, -np.inf, scores)

    def ids_of(self, keys: Array) -> Array:
        known = self.catalog.item_ids.values.astype(object)
        ids: Array = np.append(known, np.array(self._as_given, object))[keys]
        return ids

    def texts_of(self, keys: Array) -> pl.Series:
        if not len(self.catalog):
            return self._new.gather(keys)
        return pl.concat([self.catalog.item_ids.series.cast(pl.String), self._new]).gather(keys)

    def entries(self) -> Entries | None:
        """Return an entry for each key, or None if the catalog has every item."""
        if self._new.is_empty() and len(self.catalog):
            return None
        return Entries(np.arange(len(self)), len(self.catalog), self.ids_of)

    def refuse_mismatch(self, keys: Array, table: str) -> None:
        """Raise an error if most items are unknown, which suggests the wrong ids or catalog."""
        n_known = len(self.catalog)
        if not n_known or self._new.is_empty() or _is_trusted.get():
            return
        counts = np.bincount(keys, minlength=len(self))
        if (padding := self._padding_key()) is not None:
            counts[padding] = 0
        known, new = counts[:n_known], counts[n_known:]
        if new.sum() > known.sum() and np.count_nonzero(new) > np.count_nonzero(known):
            unknown = self._new.filter(new > 0)
            ours = self.catalog.item_ids.series
            hint = lost_zeros(unknown, ours) or (
                f"Its own ids start {a_few(ours.head(3))}. Is it the right catalog, and the right "
                "column of ids?"
            )
            raise UnalikeError(
                f"{table}: the catalog lacks most of the items, {len(unknown):,} of "
                f"{np.count_nonzero(counts):,}: {a_few(unknown)}. {hint}"
            )

    def report(self) -> None:
        unknown = self._new.filter(self._new != str(PADDING))
        if len(unknown) and len(self.catalog):
            hint = lost_zeros(unknown, self.catalog.item_ids.series)
            notices.warning(f"{lacks(self.catalog, unknown.to_list())} {hint}".rstrip())

    def _padding_key(self) -> int | None:
        place = self._new.index_of(str(PADDING))
        return None if place is None else len(self.catalog) + place


def lacks(catalog: Catalog, ids: list[Any]) -> str:
    return (
        f"{catalog.label} lacks {counted(len(ids), 'item')}: {a_few(ids)}. Such items count like "
        "any other, with only the data that comes with them."
    )
