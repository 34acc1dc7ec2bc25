"""Reads a file that may be larger than memory, in parts that each hold whole users."""

import math
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import narwhals as nw
import polars as pl

from unalike.errors import UnalikeError
from unalike.runtime.progress import task
from unalike.tables.formats import COLUMNAR_DAMAGE, Batches, parts_of, read_batches, scan_parquet
from unalike.tables.grid import Grid, Header, clashing, stacked
from unalike.tables.others import Others
from unalike.tables.reading import TableSource, read_table
from unalike.tables.roles import Columns
from unalike.tables.table import Table
from unalike.tables.unpacking import opened

ROW_NUMBER = "row number"
BATCH_ROWS = 5_000_000
BATCH_CHARACTERS = 48_000_000
_OTHER = "other "  # The prefix of a column that has no role.
_PART_BYTES = 2**28
_USUAL_RATIO = 5  # About how many times smaller compression makes a table.


def read_by_user(
    source: TableSource,
    what: str,
    required: Sequence[str],
    columns: Columns,
    checked: Callable[[Table], dict[str, pl.Series]],
) -> Iterator[Table]:
    """Yield a small table whole, or a large one in parts that each hold whole users.

    `checked` validates a batch and returns its columns other than user_id. It runs before the rows
    are shuffled into parts, so that its errors can name a row of the file. Each part also has a
    `ROW_NUMBER` column.
    """
    batches = None
    if isinstance(source, str | os.PathLike):
        batches = _batches(Path(source), columns.header(required))
    if batches is not None:
        batches = ((grid, share) for grid, share in batches if len(grid.cells))
        first = next(batches, None)
        if first and first[0].is_batch:
            batches = chain([first], batches)
        else:  # The file is empty, or in a format that was read whole.
            source, batches = first[0] if first else source, None
        del first

    def read(table: TableSource) -> Table:
        return read_table(table, what, required, columns=columns, of_lists=True)

    if batches is None:
        yield read(source)
        return
    with tempfile.TemporaryDirectory(prefix="unalike-") as scratch:
        spill = _spill(Path(source), batches, read, checked, Path(scratch))
        texts = clashing(spill.schemas)
        empty = stacked(spill.schemas, texts)
        with task("Working through the users", spill.n_parts) as advance:
            for part in range(spill.n_parts):
                files = sorted(Path(scratch).glob(f"{part}-*"))
                frames = (pl.read_ipc(file.read_bytes()) for file in files)
                frame = stacked([empty, *frames], texts).rechunk()
                yield _part(str(source), frame, spill.headers, spill.are_text)
                advance(1)


class _Spill(NamedTuple):
    """What is needed to read the temporary files back."""

    n_parts: int
    schemas: list[pl.DataFrame]  # An empty frame for each batch.
    headers: dict[str, str]
    are_text: bool


def _spill(
    source: Path,
    batches: Batches,
    read: Callable[[Grid], Table],
    checked: Callable[[Table], dict[str, pl.Series]],
    folder: Path,
) -> _Spill:
    """Write each batch's rows to temporary files, partitioned by a hash of the user id."""
    n_parts = rows = progress = 0
    schemas = []
    # One batch of a text file may have as an integer an id that another batch has as text.
    is_typed = scan_parquet(source) is not None
    users = pl.col("user_id") if is_typed else pl.col("user_id").cast(pl.String)
    with task(f"Sorting {source.name} by user", 1000) as advance:
        for number, (grid, share) in enumerate(batches):
            table = read(grid)
            batch = pl.DataFrame({"user_id": table.ids("user_id"), **checked(table)})
            batch = batch.with_columns(
                table.others.column(name).alias(_OTHER + name) for name in table.others.names
            )
            n_parts = n_parts or _count_parts(batch, share)
            batch = batch.with_columns(
                pl.int_range(rows, rows + len(batch)).alias(ROW_NUMBER),
                part=users.hash() % n_parts,
            )
            _write_parts(batch, folder, number)
            schemas.append(batch.drop("part").clear())
            rows += len(batch)
            advance(round(1000 * share) - progress)
            progress = round(1000 * share)
    return _Spill(n_parts, schemas, table.headers, table.others.are_text)


def _count_parts(first_batch: pl.DataFrame, share_of_file: float) -> int:
    """Estimate how many parts keep each within the limits on rows and on bytes."""
    by_rows = len(first_batch) / share_of_file / (BATCH_ROWS / 2)
    by_size = first_batch.estimated_size() / share_of_file / _PART_BYTES
    return max(1, math.ceil(max(by_rows, by_size)))


def _part(name: str, frame: pl.DataFrame, headers: dict[str, str], are_text: bool) -> Table:
    others = {
        column.name.removeprefix(_OTHER): nw.from_native(column, series_only=True)
        for column in frame
        if column.name.startswith(_OTHER)
    }
    roles = frame.drop(_OTHER + header for header in others)
    return Table(name, roles, headers, others=Others(others, are_text))


def _write_parts(batch: pl.DataFrame, folder: Path, batch_number: int) -> None:
    for (part,), rows in batch.partition_by("part", as_dict=True, include_key=False).items():
        rows.write_ipc(folder / f"{part}-{batch_number:09}", compression="lz4")


def _batches(path: Path, header: Header) -> Batches | None:
    """Return None if the file is small, or has a fault that `read_table` will report."""
    parts = parts_of(path)
    if not parts[0].is_file():
        return None
    if (scan := scan_parquet(path)) is not None:
        try:
            rows = scan.select(pl.len()).collect().item()
        except COLUMNAR_DAMAGE:
            return None
        return _parquet_batches(scan, rows, str(path)) if rows > BATCH_ROWS else None
    with opened(parts[0]) as content:
        size = sum(part.stat().st_size for part in parts)
        size *= _USUAL_RATIO if content.is_packed else 1
    return read_batches(path, header, BATCH_CHARACTERS) if size > BATCH_CHARACTERS else None


def _parquet_batches(scan: pl.LazyFrame, rows: int, name: str) -> Batches:
    size = BATCH_ROWS // 2
    for start in range(0, rows, size):
        try:
            frame = scan.slice(start, size).collect()
        except COLUMNAR_DAMAGE as error:
            raise UnalikeError(f"{name} is not a whole Parquet file.") from error
        yield Grid(name, frame, None, start + 1, is_batch=True), (start + len(frame)) / rows
