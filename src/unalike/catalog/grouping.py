"""Gathers a table's rows by user, as positions in a catalog."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import polars as pl

from unalike.catalog.catalog import Catalog
from unalike.errors import UnalikeError, a_few, counted
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices
from unalike.tables import Table


@dataclass(frozen=True)
class UserRows:
    """Users in order of first appearance, each with their rows in the table's order."""

    catalog: Catalog
    ids: pl.DataFrame  # user_id and item_id, as the table has them.
    users: pl.Series
    offsets: Array
    items: Array
    table_rows: Array | None  # None where the table was grouped already.

    def arranged(self, column: Array) -> Array:
        return column if self.table_rows is None else column[self.table_rows]

    def histories(self, start: int, stop: int) -> Any:
        return self.catalog.histories(self._known_users[start:stop])

    @cached_property
    def _known_users(self) -> Array:
        known = self.catalog.user_ids.find_column(self.users)
        if strangers := np.count_nonzero(known < 0):
            notices.warning(
                f"{strangers:,} of {len(known):,} users have no history in the catalog, so nothing "
                "is personal for them."
            )
        return known

    def chunk_size(self, rows: int) -> int:
        """How many users have about this many rows."""
        return max(1, rows * len(self.users) // max(1, len(self.items)))


def group_by_user(table: Table, catalog: Catalog) -> UserRows:
    item_ids = table.ids("item_id")
    items = catalog.item_ids.find_column(item_ids)
    if items.min(initial=0) < 0:
        first = int(np.argmax(items < 0))
        refuse_unknown(item_ids.filter(items < 0).unique(maintain_order=True), table.where(first))
    users = table.ids("user_id")
    ids = pl.DataFrame([users, item_ids])
    starts = users.ne_missing(users.shift()).arg_true()
    # Rows in no order have a run each, which a sample shows sooner than the whole.
    if all(users[part].is_unique().all() for part in (starts.head(10_000), starts)):
        return UserRows(
            catalog, ids, users[starts], np.append(starts.to_numpy(), len(users)), items, None
        )
    groups = users.to_frame().with_row_index().group_by("user_id", maintain_order=True).all()
    rows = groups["index"].explode().to_numpy()
    offsets = np.append(0, groups["index"].list.len().cum_sum())
    return UserRows(catalog, ids, groups["user_id"], offsets, items[rows], rows)


def refuse_unknown(ids: Iterable[Any], where: str) -> NoReturn:
    unknown = list(ids)
    raise UnalikeError(
        f"{where}: the catalog lacks {counted(len(unknown), 'item')}: {a_few(unknown)}. Prepare it "
        "with them, or leave them out."
    )
