"""Gathers a table's rows by user."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from unalike.catalog.cells import Cells
from unalike.catalog.entries import OwnColumns
from unalike.catalog.roster import Roster
from unalike.catalog.series import cells_of_series
from unalike.runtime.arrays import Array
from unalike.tables import Table


@dataclass(frozen=True)
class UserRows:
    """Users in order of first appearance, each with their rows in the table's order."""

    ids: pl.DataFrame  # user_id and item_id, as the table has them.
    users: pl.Series
    offsets: Array
    keys: Array
    table_rows: Array | None  # None where the table was grouped already.

    def arranged(self, column: Array) -> Array:
        return column if self.table_rows is None else column[self.table_rows]

    def rows(self) -> Array:
        return self.arranged(np.arange(len(self.keys)))


def group_by_user(table: Table, roster: Roster) -> UserRows:
    item_ids = table.ids("item_id")
    keys = roster.keys(item_ids)
    users = table.ids("user_id")
    ids = pl.DataFrame([users, item_ids])
    starts = users.ne_missing(users.shift()).arg_true()
    # Rows in no order have a run each, which a sample shows sooner than the whole.
    if all(users[part].is_unique().all() for part in (starts.head(10_000), starts)):
        return UserRows(ids, users[starts], np.append(starts.to_numpy(), len(users)), keys, None)
    groups = users.to_frame().with_row_index().group_by("user_id", maintain_order=True).all()
    rows = groups["index"].explode().to_numpy()
    offsets = np.append(0, groups["index"].list.len().cum_sum())
    return UserRows(ids, groups["user_id"], offsets, keys[rows], rows)


def own_columns(table: Table, n_rows: int | None = None) -> OwnColumns:
    """The columns that have no role, or only their first rows."""
    others = table.others

    def read(name: str) -> Cells:
        return cells_of_series(others.column(name, n_rows), others.are_text)

    return OwnColumns(others.names, read)


def vector_column(table: Table) -> str | None:
    """The one column of vectors, if the table has just one."""
    sample = own_columns(table, 1000)
    found = [name for name in sample.names if (c := sample.find(name)) and c.kind() == "vectors"]
    return found[0] if len(found) == 1 else None
