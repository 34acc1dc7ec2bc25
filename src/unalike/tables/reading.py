"""Opens a user's table, whatever its format, and finds its columns."""

import json
import os
import zipfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any, NamedTuple

import narwhals as nw
import polars as pl

from unalike.errors import UnalikeError
from unalike.runtime.forks import require_polars
from unalike.runtime.progress import task
from unalike.tables.delimited import IsHeader, decode, read_delimited
from unalike.tables.doubts import check_guesses
from unalike.tables.frames import as_frame, to_coded, to_polars
from unalike.tables.others import Others
from unalike.tables.roles import Columns, spelling
from unalike.tables.table import Table
from unalike.tables.unpacking import File, read_bytes
from unalike.tables.workbooks import read_workbook

TableSource = Any  # A path, a member of a zip, or a frame.

DELIMITED = (".csv", ".tsv", ".txt", ".tab", "")
_JSON = (".jsonl", ".ndjson", ".json")
PARQUET = (".parquet", ".pq")


class Grid(NamedTuple):
    """A file's cells, or some of them."""

    name: str
    cells: pl.DataFrame
    header_row: int | None  # Given where they are all text, and start with the header.
    rows_before: int = 0
    is_text: bool = False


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
    """A table whose columns are named by role. `what` names it in messages if it is no file.

    `keep_others` puts the columns with no role in its frame. A table `of_lists` has them apart
    and untouched, as `others`, and may have its text ids as an Enum.
    """
    columns = columns or Columns()
    optional = [*optional, "query_id"] if of_lists else optional

    def choose(headers: list[str], name: str) -> dict[str, int]:
        places = columns.assign_all(headers, required, optional, name)
        for place, header in enumerate(headers if keep_others else ()):
            is_index = spelling(header) in ("", "unnamed0", "index", "level0", "indexlevel0")
            if place not in places.values() and not is_index:
                places.setdefault(header, place)
        return places

    table = open_table(source, what, columns.header_test(required), choose, of_lists)
    table.decimal = columns.decimal
    check_guesses(table, columns)
    return table


def open_table(
    source: TableSource,
    what: str,
    is_header: IsHeader,
    choose: Callable[[list[str], str], dict[str, int]],
    of_lists: bool = False,
) -> Table:
    """`choose` takes the headers and the table's name, and names the columns to keep."""
    require_polars()
    original = None
    if isinstance(source, str | os.PathLike | zipfile.Path):
        file = source if isinstance(source, zipfile.Path) else Path(source)
        with task(f"Reading {file.name}"):
            source = Grid(str(file), *_read_file(file, is_header))
    if isinstance(source, Grid):
        name, grid, header_row, rows_before, _ = source
        headers = grid.columns
        if header_row is not None:
            headers = [(cell or "").strip() for cell in grid.row(0)]
            grid = grid[1:]
    else:
        name = what
        original = as_frame(source, what)
        headers = [str(header) for header in original.columns]

    places = choose(headers, name)
    named = {role: headers[place] for role, place in places.items()}
    if original is not None:
        taken = {role: original.get_column(original.columns[n]) for role, n in places.items()}
        convert = to_coded if of_lists else to_polars
        frame = pl.DataFrame({role: convert(column) for role, column in taken.items()})
        types = {role: getattr(column.to_native(), "dtype", None) for role, column in taken.items()}
        table = Table(name, frame, named, first_row=0, original=original, native_types=types)
    else:
        frame = pl.DataFrame({role: grid.to_series(place) for role, place in places.items()})
        if header_row is None:
            table = Table(name, frame, named, first_row=rows_before + 1)
        else:
            table = Table.of_text(name, frame, named, first_row=rows_before + header_row + 1)
    if of_lists:
        whole = original
        if whole is None:
            whole = nw.from_native(grid if table.kept_rows is None else grid[table.kept_rows])
        table.others = Others.of(whole, headers, places.values(), table.is_text)
    return table


def format_of(file: File) -> str:
    return PurePath(file.name.lower().removesuffix(".gz")).suffix


def parquet_parts(folder: Path) -> list[Path]:
    return sorted(folder.rglob("[!._]*.parquet"))


def _read_file(file: File, is_header: IsHeader) -> tuple[pl.DataFrame, int | None]:
    """The file's cells. Where they are all text, they start with the header, at the row given."""
    if isinstance(file, Path) and file.is_dir():
        return _read_parquet(parquet_parts(file), file), None
    suffix = format_of(file)
    if suffix not in (*DELIMITED, *_JSON, *PARQUET, ".xlsx"):
        raise UnalikeError(
            f"{file}: cannot read {suffix} files. Use .csv, .tsv, .parquet, .jsonl or .xlsx."
        )
    if suffix in DELIMITED:
        return read_delimited(decode(read_bytes(file), str(file)), str(file), is_header)
    if suffix in _JSON:
        return read_json(decode(read_bytes(file), str(file)), str(file)), None
    if suffix == ".xlsx":
        return read_workbook(read_bytes(file), str(file), is_header)
    return _read_parquet(read_bytes(file), file), None


def _read_parquet(content: bytes | list[Path], file: File) -> pl.DataFrame:
    """From one file, or from a folder of parts such as Spark writes."""
    if content == []:
        raise UnalikeError(f"{file} is a folder with no .parquet files in it.")
    try:
        return pl.read_parquet(content, glob=False, hive_partitioning=isinstance(content, list))
    except (OSError, pl.exceptions.PolarsError) as error:
        raise UnalikeError(f"{file} is not a whole Parquet file.") from error


def read_json(text: str, name: str, rows_before: int = 0) -> pl.DataFrame:
    text = text.strip()
    if not text:
        raise UnalikeError(f"{name} is empty.")
    try:
        if text.startswith("["):
            return pl.read_json(text.encode(), infer_schema_length=None)
        return _read_json_lines(text.encode())
    except pl.exceptions.PolarsError as error:
        lines = [] if text.startswith("[") else text.split("\n")
        for number, line in enumerate(lines, start=rows_before + 1):
            try:
                json.loads(line.strip() or "{}", parse_constant=int)
            except ValueError:
                raise UnalikeError(f"{name}, line {number}: {line[:60]!r} is not JSON.") from error
        reason = str(error).splitlines()[0]
        raise UnalikeError(f"{name} is not a table in JSON Lines: {reason}") from error


def _read_json_lines(raw: bytes) -> pl.DataFrame:
    """Taking the columns from the first rows is six times quicker, where that is safe."""
    with suppress(pl.exceptions.PolarsError):
        frame = pl.read_ndjson(raw)
        # A later key would be left out silently, and a later type within a list misread.
        flat_cells = sum(column.count() for column in frame if not column.dtype.is_nested())
        if flat_cells == raw.count(b":"):
            return frame
    return pl.read_ndjson(raw, infer_schema_length=None)
