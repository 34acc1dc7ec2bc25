"""Reads a file that may be larger than memory, in parts that each hold whole users."""

import gzip
import io
import math
import os
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

import narwhals as nw
import polars as pl

from unalike.errors import UnalikeError
from unalike.runtime.progress import task
from unalike.tables import reading
from unalike.tables.delimited import HEADER_SEARCH_ROWS, IsHeader, cells_of, decoded, read_delimited
from unalike.tables.others import Others
from unalike.tables.reading import Grid, TableSource, read_table
from unalike.tables.roles import Columns
from unalike.tables.table import Table
from unalike.tables.unpacking import check_compression_ratio

ROW_NUMBER = "row number"
BATCH_ROWS = 5_000_000
BATCH_CHARACTERS = 48_000_000
_OTHER = "other "  # Before the name of a column that has no role.
_PART_BYTES = 2**28
_LONGEST_LINE = 1_000_000
_MOST_LINES_IN_A_VALUE = 10_000
_GZIP_RATIO = 5  # About how many times smaller gzip makes a table.

Batches = Iterator[tuple[Grid, float]]  # Each with the share of the file that has been read.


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
        batches = _batches(Path(source), columns.header_test(required))
    if batches is None:
        yield read_table(source, what, required, columns=columns, of_lists=True)
        return
    with tempfile.TemporaryDirectory(prefix="unalike-") as scratch:
        n_parts = 0
        rows = 0
        progress = 0
        schemas = []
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
                users = pl.col("user_id").cast(pl.String) if grid.is_text else pl.col("user_id")
                batch = batch.with_columns(
                    pl.int_range(rows, rows + len(batch)).alias(ROW_NUMBER),
                    part=users.hash() % n_parts,
                )
                _write_parts(batch, Path(scratch), number)
                schemas.append(batch.drop("part").clear())
                rows += len(batch)
                advance(round(1000 * share) - progress)
                progress = round(1000 * share)
        empty = pl.concat(schemas, how="diagonal_relaxed")
        name, headers = table.name, table.headers
        are_text = others.are_text
        del grid, table, batch, others
        with task("Working through the users", n_parts) as advance:
            for part in range(n_parts):
                files = sorted(Path(scratch).glob(f"{part}-*"))
                frames = (pl.read_ipc(file.read_bytes()) for file in files)
                frame = pl.concat([empty, *frames], how="diagonal_relaxed", rechunk=True)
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


def _batches(path: Path, is_header: IsHeader) -> Batches | None:
    """None for a file that is best read at once, or that has a fault which reading will name."""
    suffix = reading.format_of(path)
    packed = path.name.lower().endswith(".gz")
    if path.is_dir() or (suffix in reading.PARQUET and not packed):
        files = reading.parquet_parts(path) if path.is_dir() else [path]
        try:
            scan = pl.scan_parquet(files, glob=False, hive_partitioning=path.is_dir())
            rows = scan.select(pl.len()).collect().item()
        except (OSError, pl.exceptions.PolarsError):
            return None
        return _parquet_batches(scan, rows, str(path)) if rows > BATCH_ROWS else None
    large = (
        path.is_file() and path.stat().st_size * (_GZIP_RATIO if packed else 1) > BATCH_CHARACTERS
    )
    if large and suffix in (*reading.DELIMITED, ".jsonl", ".ndjson"):
        return _text_batches(path, packed, is_header if suffix in reading.DELIMITED else None)
    return None


def _parquet_batches(scan: pl.LazyFrame, rows: int, name: str) -> Batches:
    size = BATCH_ROWS // 2
    for start in range(0, rows, size):
        try:
            frame = scan.slice(start, size).collect()
        except (OSError, pl.exceptions.PolarsError) as error:
            raise UnalikeError(f"{name} is not a whole Parquet file.") from error
        yield Grid(name, frame, None, start), (start + len(frame)) / rows


def _text_batches(path: Path, packed: bool, is_header: IsHeader | None) -> Batches:
    name = str(path)
    size = path.stat().st_size
    rows = 0
    try:
        with path.open("rb") as raw:
            binary = gzip.GzipFile(fileobj=raw) if packed else raw
            encoding = decoded(_whole_lines(binary.read(2**20)), name).encoding
            binary.seek(0)
            text = io.TextIOWrapper(
                binary, "utf-8-sig" if encoding in ("utf_8", "ascii") else encoding
            )
            lines = iter(lambda: _line(text, name), "")
            opening = list(islice(lines, HEADER_SEARCH_ROWS))
            head = []
            if is_header:  # Every batch gets the lines down to the header.
                found = (n for n, line in enumerate(opening) if is_header(cells_of(line)))
                head = opening[: next(found, 0) + 1]
            pieces = iter(lambda: text.read(BATCH_CHARACTERS) + _line(text, name), "")
            first = "".join(opening[len(head) :]) + next(pieces, "")
            for piece in chain([first], pieces):
                check_compression_ratio(name, raw.tell(), binary.tell())
                if is_header:
                    whole_rows = "".join([*head, piece, *_rest_of_quoted_value(piece, lines)])
                    frame, header_row = read_delimited(whole_rows, name, is_header, rows)
                    grid = Grid(name, frame, header_row, rows)
                else:
                    grid = Grid(name, reading.read_json(piece, name, rows), None, rows)
                rows += len(grid.cells) - bool(is_header)
                yield grid._replace(is_text=True), raw.tell() / size
    except UnicodeError as error:
        raise UnalikeError(
            f"{name} changes its encoding after row {rows:,}. Save it as UTF-8."
        ) from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise UnalikeError(f"Cannot read {name}: {error}.") from error


def _rest_of_quoted_value(piece: str, lines: Iterator[str]) -> Iterator[str]:
    """The further lines that close a quoted value, where the piece ends within one."""
    quotes = piece.count('"')
    if quotes % 2 == 0:
        return
    for line in islice(lines, _MOST_LINES_IN_A_VALUE):
        yield line
        quotes += line.count('"')
        if quotes % 2 == 0:
            return


def _line(text: io.TextIOBase, name: str) -> str:
    line = text.readline(_LONGEST_LINE)
    if len(line) == _LONGEST_LINE:
        raise UnalikeError(
            f"{name} has a line of {_LONGEST_LINE:,} characters or more, which is the limit."
        )
    return line


def _whole_lines(start: bytes) -> bytes:
    """Not cut within a character. UTF-16, which has zero bytes, was cut at an even place."""
    if b"\0" in start or b"\n" not in start:
        return start
    return start[: start.rfind(b"\n") + 1]
