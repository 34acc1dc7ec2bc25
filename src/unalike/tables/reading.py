"""Opens a user's table, whatever its format, and finds its columns."""

import os
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from unalike.errors import UnalikeError, a_few
from unalike.runtime.forks import require_polars
from unalike.runtime.progress import task
from unalike.tables.doubts import check_guesses
from unalike.tables.formats import read_whole
from unalike.tables.frames import as_frame, to_coded, to_polars
from unalike.tables.grid import Grid, Header, has_number
from unalike.tables.others import Others, to_polars_or_text
from unalike.tables.roles import ROLES, Columns, spelling
from unalike.tables.table import Table

TableSource = Any  # A path, a member of a zip, or a frame.

_INDEX_SPELLINGS = ("", "unnamed0", "index", "level0", "indexlevel0")  # As pandas saves an index.


def read_table(
    source: TableSource,
    what: str,
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Columns | None = None,
    *,
    keep_others: bool = False,
    of_lists: bool = False,
) -> Table:
    """Read a table, and name its columns by role.

    `what` names the table in messages if it is a frame. With `keep_others`, the columns that have
    no role stay in `Table.frame`. With `of_lists`, they go unconverted into `Table.others`, a
    query_id column is looked for, and text ids may come as an Enum.
    """
    columns = columns or Columns()
    header = columns.header(required)
    is_file = isinstance(source, str | os.PathLike | Grid)
    optional = [*optional, "query_id"] if of_lists else optional

    def choose(headers: list[str], name: str) -> dict[str, int]:
        if required and is_file and not header.test(headers) and not header.by_position:
            _refuse_headerless(headers, required, columns, name)
        places = columns.assign_all(headers, required, optional, name)
        for place, other in enumerate(headers if keep_others else ()):
            if place not in places.values() and spelling(other) not in _INDEX_SPELLINGS:
                places.setdefault(other, place)
        return places

    table = open_table(source, what, header, choose, of_lists)
    table.decimal = columns.decimal
    table.warned_about = columns.warned_about
    check_guesses(table, columns)
    return table


def open_table(
    source: TableSource,
    what: str,
    header: Header,
    choose: Callable[[list[str], str], dict[str, int]],
    of_lists: bool = False,
) -> Table:
    """Open a file or frame, and keep the columns that `choose` picks.

    `choose` takes the headers and the table's name. It returns each kept column's new name and its
    index.
    """
    require_polars()
    original = None
    if isinstance(source, str | os.PathLike | zipfile.Path):
        file = source if isinstance(source, zipfile.Path) else Path(source)
        with task(f"Reading {file.name}"):
            source = read_whole(file, header)
    if isinstance(source, Grid):
        name, grid = source.name, source.cells
        headers = source.headers or grid.columns
    else:
        name = what
        original = as_frame(source, what)
        headers = list(map(str, original.columns))

    places = choose(headers, name)
    named = {role: headers[place] for role, place in places.items()}
    if original is not None:
        taken = {role: original.get_column(original.columns[n]) for role, n in places.items()}
        frame = pl.DataFrame(
            {role: _converted(column, role, of_lists) for role, column in taken.items()}
        )
        types = {role: getattr(column.to_native(), "dtype", None) for role, column in taken.items()}
        table = Table(name, frame, named, first_row=0, original=original, native_types=types)
    else:
        frame = pl.DataFrame({role: grid.to_series(place) for role, place in places.items()})
        if source.headers is None:
            table = Table(name, frame, named, source.first_row)
        else:
            table = Table.of_text(name, _sequences_as_labels(frame, named), named, source.first_row)
    if of_lists:
        whole = original
        if whole is None:
            whole = nw.from_native(grid if table.kept_rows is None else grid[table.kept_rows])
        table.others = Others.of(whole, headers, places.values(), table.is_text)
    return table


def _refuse_headerless(
    headers: list[str], required: Sequence[str], columns: Columns, name: str
) -> None:
    if has_number(" ".join(headers).split()) and not columns.assign(headers, ROLES, name):
        entries = ", ".join(f"{role!r}: '{n}'" for n, role in enumerate(required, 1))
        raise UnalikeError(
            f"{name} seems to have no header: it starts with {a_few(headers)}. Name its columns "
            f"by position, from 1, as in `columns={{{entries}}}`."
        )


def _converted(column: nw.Series[Any], role: str, of_lists: bool) -> pl.Series:
    if role not in ROLES:
        return to_polars_or_text(column)
    return to_coded(column) if of_lists else to_polars(column)


def _sequences_as_labels(frame: pl.DataFrame, headers: dict[str, str]) -> pl.DataFrame:
    """RecBole joins labels by spaces, under a header such as genres:token_seq."""
    for role in ("genres", "tags"):
        is_sequence = headers.get(role, "").endswith(":token_seq")
        if is_sequence and not frame[role].str.contains("[|;,]").any():
            frame = frame.with_columns(pl.col(role).str.replace_all(" +", "|"))
    return frame
