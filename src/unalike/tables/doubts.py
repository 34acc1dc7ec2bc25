"""Refuses a column whose role was guessed from a vague header, if the cells suggest otherwise."""

import polars as pl

from unalike.errors import UnalikeError
from unalike.tables.roles import Columns, spelling
from unalike.tables.table import Table

_SAMPLE = 1000


def check_guesses(table: Table, columns: Columns) -> None:
    def is_numeric(header: str) -> bool:
        if header in table.others.names:
            return _holds_numbers(table.others.column(header, _SAMPLE))
        return _holds_numbers(table.frame[header].head(_SAMPLE))

    further = table.others.names or [key for key, name in table.headers.items() if key == name]
    further = [name for name in further if name not in ("user_id", "item_id", "score")]
    if "score" in table:
        columns.check_score(table.headers["score"], further, is_numeric, table.name)
    item_header = table.headers.get("item_id")
    is_guess = spelling(item_header) == "id" and not columns.is_named("item_id", "id")
    if is_guess and "user_id" in table and set(further) - {"rating"} and _is_row_number(table):
        raise UnalikeError(
            f"{table.name}: {item_header!r} counts the rows, so it may not be the "
            "item. Name the column of item ids with `columns={'item_id': HEADER}`."
        )


def _holds_numbers(cells: pl.Series) -> bool:
    if cells.dtype != pl.String:
        return cells.dtype.is_numeric()
    numbers = cells.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
    return 2 * numbers.count() > cells.replace("", None).count()


def _is_row_number(table: Table) -> bool:
    """Whether item_id counts up from 0 or 1 across several users, as a row number does."""
    ids = table.frame["item_id"].head(100 * _SAMPLE)
    users = table.frame["user_id"].head(len(ids))
    if ids.dtype.is_nested() or ids.dtype == pl.Object or users.n_unique() < 2:
        return False
    numbers = ids.cast(pl.String).cast(pl.Int64, strict=False)
    return numbers[0] in (0, 1) and not numbers.has_nulls() and (numbers.diff() == 1).all()
