"""Gathers a table's rows by user, or by user and query."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from unalike.catalog.cells import Cells
from unalike.catalog.entries import OwnColumns
from unalike.catalog.ids import Ids
from unalike.catalog.roster import Roster
from unalike.catalog.series import cells_of_series
from unalike.runtime.arrays import Array
from unalike.tables import Table


@dataclass(frozen=True)
class UserRows:
    """A table's rows grouped into lists. Lists and rows keep their order of first appearance."""

    ids: pl.DataFrame  # user_id, item_id and any query_id, as the table has them.
    users: pl.Series  # Each list's user. A user repeats only if there are `queries`.
    offsets: Array
    keys: Array
    table_rows: Array | None  # None where the table was grouped already.
    queries: pl.Series | None = None

    def arranged(self, column: Array) -> Array:
        return column if self.table_rows is None else column[self.table_rows]

    def rows(self) -> Array:
        return self.arranged(np.arange(len(self.keys)))


def group_by_user(table: Table, roster: Roster) -> UserRows:
    item_ids = table.ids("item_id")
    keys = roster.keys(item_ids)
    users = table.ids("user_id")
    queries = table.queries()
    owners = pl.DataFrame([users] if queries is None else [users, queries])
    ids = owners.with_columns(item_ids)
    changes = pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))
    starts = owners.select(changes).to_series().arg_true()
    rows = None
    # The rows are already grouped if no list starts twice. A sample rejects shuffled rows quickly.
    if all(owners[part].n_unique() == len(part) for part in (starts.head(10_000), starts)):
        lists = owners[starts]
        offsets = np.append(starts.to_numpy(), len(users))
    else:
        lists = owners.with_row_index().group_by(owners.columns, maintain_order=True).all()
        rows = lists["index"].explode().to_numpy()
        offsets = np.append(0, lists["index"].list.len().cum_sum())
        keys = keys[rows]
    queries = lists.get_column("query_id", default=None)
    return UserRows(ids, lists["user_id"], offsets, keys, rows, queries)


def owners_of(table: Table) -> pl.DataFrame:
    """Return each row's user and query for `match_lists`. The query is text, or null."""
    users, queries = table.ids("user_id"), table.queries()
    users = users.cast(pl.String) if users.dtype == pl.Enum else users
    return users.to_frame("user").with_columns(query=pl.lit(queries).cast(pl.String))


def match_lists(
    users: pl.Series, queries: pl.Series | None, rows: pl.DataFrame
) -> tuple[Array, Array]:
    """Pair lists with the rows that apply to them, as two arrays of indices.

    A row with no query applies to all of its user's lists.
    """
    if queries is None:
        found = Ids(users).find_column(rows["user"])
        return found[found >= 0], np.flatnonzero(found >= 0)
    lists = pl.DataFrame({"user": users, "query": queries}).cast(pl.String).with_row_index("list")
    rows = rows.select(pl.col("user", "query").cast(pl.String)).with_row_index("row")
    general = rows.filter(pl.col("query").is_null()).join(lists, "user")
    specific = rows.join(lists, ["user", "query"])
    pairs = pl.concat([each.select("list", "row") for each in (general, specific)])
    pairs = pairs.sort("row", "list").cast(pl.Int64)
    return pairs["list"].to_numpy(), pairs["row"].to_numpy()


def own_columns(table: Table, n_rows: int | None = None) -> OwnColumns:
    """Return the columns that have no role, or only their first `n_rows` rows."""
    others = table.others

    def read(name: str) -> Cells:
        return cells_of_series(others.column(name, n_rows), others.are_text)

    return OwnColumns(others.names, read)


def vector_column(table: Table) -> str | None:
    """The one column of vectors, if the table has just one."""
    sample = own_columns(table, 1000)
    columns = {name: sample.find(name) for name in sample.names}
    found = [name for name, cells in columns.items() if cells and cells.kind() == "vectors"]
    return found[0] if len(found) == 1 else None
