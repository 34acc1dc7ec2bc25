"""Gathers a table's rows by user, as positions in a catalog."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
import polars as pl

from unalike.catalog.catalog import Catalog
from unalike.catalog.ids import lost_zeros
from unalike.errors import UnalikeError, a_few, counted
from unalike.runtime.arrays import Array
from unalike.tables import Table

PADDING = -1  # The id and the position of no item, with which implicit fills up short rows.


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


def group_by_user(table: Table, catalog: Catalog, padded: bool = False) -> UserRows:
    item_ids = table.ids("item_id")
    items = item_positions(table, catalog, padded, item_ids)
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


def item_positions(
    table: Table, catalog: Catalog, padded: bool = False, ids: pl.Series | None = None
) -> Array:
    """If `padded`, an id of −1 that the catalog lacks is at `PADDING`, and no error."""
    ids = table.ids("item_id") if ids is None else ids
    items = catalog.item_ids.find_column(ids)
    if items.min(initial=0) < 0:
        unknown = (items < 0) & ~((ids.cast(pl.String) == str(PADDING)).to_numpy() & padded)
        if unknown.any():
            where = table.where(int(unknown.argmax()))
            lacking = ids.filter(unknown).unique(maintain_order=True)
            _refuse_unknown(lacking, where, lost_zeros(lacking, catalog.item_ids.series))
    return items


def find_items(
    catalog: Catalog, ids: list[Any] | Array, argument: str, padded: bool = False
) -> Array:
    """As `item_positions`, for one request."""
    try:
        items = catalog.item_ids.find(ids)
    except TypeError as error:
        raise UnalikeError(f"{argument} must be a flat list of ids.") from error
    if len(items) and items[items.argmin()] < 0:
        lacking = dict.fromkeys(ids[row] for row in np.flatnonzero(items < 0))
        if unknown := [
            each for each in lacking if not (padded and each in (PADDING, str(PADDING)))
        ]:
            _refuse_unknown(unknown, argument)
    return items


def masked_padding(items: Array, scores: Array) -> tuple[Array, Array]:
    """Padding becomes the first item with a score of −inf, which is never picked."""
    if len(items) == 0 or items[items.argmin()] != PADDING:
        return items, scores
    padding = items == PADDING
    return np.where(padding, 0, items), np.where(padding, -np.inf, scores)


def _refuse_unknown(ids: Iterable[Any], where: str, hint: str = "") -> NoReturn:
    unknown = list(ids)
    raise UnalikeError(
        f"{where}: the catalog lacks {counted(len(unknown), 'item')}: {a_few(unknown)}. "
        + (hint or "Prepare it with them, or leave them out.")
    )
