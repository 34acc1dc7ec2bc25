"""Reads a file that may be larger than memory, in parts that each hold whole users."""

import math
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from pathlib import Path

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
_OTHER = "other "  # Before the name of a column that has no role.
_PART_BYTES = 2**28
_USUAL_RATIO = 5  # About how many times smaller compression makes a table.


def read_by_user(
    source: TableSource,
    what: str,
    required: Sequence[str],
    columns: Columns,
    checked: Callable[[Table], dict[str, pl.Series]],
) -> Iterator[Table]:
    """The table itself if it is small. Else parts, which also have each row's `ROW_NUMBER`.

    `checked` gives a batch's columns besides user_id, while errors can still name their rows.
    """
    batches = None
    if isinstance(source, str | os.PathLike):
        batches = _batches(Path(source), columns.header(required))
    if batches is not None:
        batches = (batch for batch in batches if len(batch[0].cells))
        first = next(batches, None)
        if first and first[0].is_batch:
            batches = chain([first], batches)
        else:
            source, batches = first[0] if first else source, None
        del first
    if batches is None:
        yield read_table(source, what, required, columns=columns, of_lists=True)
        return
    with tempfile.TemporaryDirectory(prefix="unalike-") as scratch:
        n_parts = 0
        rows = 0
        progress = 0
        schemas = []
        is_typed = scan_parquet(Path(source)) is not None
        with task(f"Sorting {Path(source).name} by user", 1000) as advance:
            for number, (grid, share) in enumerate(batches):
                table = read_table(grid, what, required, columns=columns, of_lists=True)
                batch = pl.DataFrame({"user_id": table.ids("user_id"), **checked(table)})
                others = table.others
                batch = batch.with_columns(
                    others.column(name).alias(_OTHER + name) for name in others.names
                )
                if number == 0:
                    expected_rows = len(batch) / share
                    by_size = batch.estimated_size() / share / _PART_BYTES
                    n_parts = max(1, math.ceil(max(expected_rows / (BATCH_ROWS / 2), by_size)))
                # Text is hashed, since one batch may have as an integer what another has as text.
                users = pl.col("user_id") if is_typed else pl.col("user_id").cast(pl.String)
                batch = batch.with_columns(
                    pl.int_range(rows, rows + len(batch)).alias(ROW_NUMBER),
                    part=users.hash() % n_parts,
                )
                _write_parts(batch, Path(scratch), number)
                schemas.append(batch.drop("part").clear())
                rows += len(batch)
                advance(round(1000 * share) - progress)
                progress = round(1000 * share)
        texts = clashing(schemas)
        empty = stacked(schemas, texts)
        name, headers = str(source), table.headers
        are_text = others.are_text
        del grid, table, batch, others
        with task("Working through the users", n_parts) as advance:
            for part in range(n_parts):
                files = sorted(Path(scratch).glob(f"{part}-*"))
                frames = (pl.read_ipc(file.read_bytes()) for file in files)
                frame = stacked([empty, *frames], texts).rechunk()
                yield _part(name, frame, headers, are_text)
                advance(1)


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
    """None for a file that is best read at once, or that has a fault which reading will name."""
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
