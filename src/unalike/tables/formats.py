"""Reads a file, or a folder of parts, into grids. The content decides the format."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path, PurePath
from typing import IO
from urllib.parse import unquote

import polars as pl

from unalike.errors import UnalikeError, a_few
from unalike.tables.decoding import decode, text_pieces
from unalike.tables.delimited import read_delimited
from unalike.tables.grid import Grid, Header, clashing, stacked
from unalike.tables.json_tables import is_json, is_json_lines, read_json, read_json_lines
from unalike.tables.unpacking import File, may_be_a_table, opened
from unalike.tables.workbooks import WORKBOOK_STARTS, read_workbook

Batches = Iterator[tuple[Grid, float]]  # Each grid, with the share of the file read so far.

_PARQUET = b"PAR1\x15"
_COLUMNAR: dict[bytes, tuple[str, Callable[[bytes], pl.DataFrame]]] = {
    b"PAR1": ("Parquet", pl.read_parquet),
    b"ARROW1": ("Feather", pl.read_ipc),
    b"\xff\xff\xff\xff": ("Arrow", pl.read_ipc_stream),
}
COLUMNAR_DAMAGE = (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException)
_PIECE = 4_000_000  # Characters parsed at once. Longer strings are slow to copy.
_START_BYTES = 2**16
_NOT_ASCII = bytes([0, *range(128, 256)])
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"
_SUFFIXES = (
    "csv tsv txt tab dat data inter item json jsonl ndjson parquet pq feather arrow xlsx xlsm xls "
    "ods gz zip bz2 xz zst"
)


def is_named_as_a_table(name: str) -> bool:
    """Whether a string, which may be a file name or an id, has a table's suffix."""
    return PurePath(name.lower()).suffix[1:] in _SUFFIXES.split()


def read_whole(file: File, header: Header) -> Grid:
    if isinstance(file, Path) and file.is_dir() and (scan := scan_parquet(file)) is not None:
        try:
            return Grid(str(file), scan.collect())
        except COLUMNAR_DAMAGE:
            pass  # Read part by part below, which allows differing types and names a damaged part.
    first, *rest = (grid for grid, _ in read_batches(file, header))
    if not rest:
        return first._replace(name=str(file))
    frames = [grid.cells for grid in (first, *rest)]
    return first._replace(name=str(file), cells=stacked(frames, clashing(frames)))


def scan_parquet(path: Path) -> pl.LazyFrame | None:
    """Scan a Parquet file or a folder of them. Return None for any other format."""
    files = parts_of(path)
    if not files[0].is_file():
        return None
    with opened(files[0]) as content:
        if content.is_packed or content.stream.read(len(_PARQUET)) != _PARQUET:
            return None
    return pl.scan_parquet(files, glob=False, hive_partitioning=path.is_dir())


def parts_of(path: Path) -> list[Path]:
    """List a folder's data files, without Spark's empty parts, markers and checksums.

    For a file, the list holds just that file.
    """
    if not path.is_dir():
        return [path]
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.is_file() and file.stat().st_size and may_be_a_table(file.relative_to(path).parts)
    ]
    parts = [file for file in files if file.suffix == ".parquet"]
    parts = parts or [file for file in files if file.name.startswith("part")] or files
    if not parts:
        raise UnalikeError(f"{path} is a folder with no parts of a table in it.")
    return parts


def read_batches(file: File, header: Header, size: int = -1) -> Batches:
    """Text comes about `size` characters at a time, and other formats a file at a time."""
    if not isinstance(file, Path) or not file.is_dir():
        stored = file.stat().st_size if isinstance(file, Path) and file.is_file() else 0
        for grid, bytes_read in _read_file(file, header, size):
            yield grid, min(1, bytes_read / max(stored, 1))
        return
    parts = {part: part.stat().st_size for part in parts_of(file)}
    total = sum(parts.values())
    done = 0
    first = None
    for part, stored in parts.items():
        with opened(part) as content:
            is_empty = not content.stream.read(1)
        for grid, bytes_read in () if is_empty else _read_file(part, header, size):
            grid = _with_folder_columns(grid, part.relative_to(file))
            first = first or grid._replace(cells=grid.cells.clear())
            if grid.headers != first.headers:
                raise UnalikeError(
                    f"{first.name} and {part} are not parts of one table: their headers are "
                    f"{a_few(first.headers or first.cells.columns)}, and "
                    f"{a_few(grid.headers or grid.cells.columns)}. Name one file."
                )
            yield grid._replace(is_batch=True), (done + bytes_read) / total
        done += stored
    if first is None:
        raise UnalikeError(f"{file} is empty.")


def _with_folder_columns(grid: Grid, part: Path) -> Grid:
    """Spark's `partitionBy` moves columns into the names of folders, such as day=3."""
    for folder in part.parent.parts:
        name, equals, value = map(unquote, folder.partition("="))
        if equals and name not in (grid.headers or grid.cells.columns):
            column = pl.lit(None if value == _HIVE_NULL else value, pl.String)
            cells = grid.cells.with_columns(column.alias(f"={name}" if grid.headers else name))
            grid = grid._replace(cells=cells, headers=grid.headers and [*grid.headers, name])
    return grid


def _read_file(file: File, header: Header, size: int) -> Iterator[tuple[Grid, int]]:
    """Yield each grid with the number of stored bytes read so far."""
    name = str(file)
    with opened(file) as content:
        stream = content.stream
        start = stream.read(_START_BYTES)
        stream.seek(0)
        if start.startswith(WORKBOOK_STARTS):
            yield read_workbook(stream.read(), name, header), content.bytes_read()
        elif start.startswith(tuple(_COLUMNAR)) and b"\0" in start:
            yield _read_columnar(stream.read(), name), content.bytes_read()
        else:
            for grid in _read_text(file, stream, start, header, size):
                yield grid, content.bytes_read()


def _read_columnar(raw: bytes, name: str) -> Grid:
    kind, read = next(reader for start, reader in _COLUMNAR.items() if raw.startswith(start))
    try:
        return Grid(name, read(raw))
    except COLUMNAR_DAMAGE as error:
        raise UnalikeError(f"{name} is not a whole {kind} file.") from error


def _read_text(
    file: File, stream: IO[bytes], start: bytes, header: Header, size: int
) -> Iterator[Grid]:
    @contextmanager
    def reopen() -> Iterator[IO[bytes]]:
        if isinstance(stream, io.BytesIO):  # A pipe cannot be read again.
            yield io.BytesIO(stream.getvalue())
        else:
            with opened(file) as again:
                yield again.stream

    name = str(file)
    opening = decode(start.translate(None, _NOT_ASCII), name)  # Enough to recognise JSON.
    is_document = is_json(opening) and not is_json_lines(opening)
    if is_document:
        size = -1  # One document may be one line.
    if size > 0 or is_document:
        pieces = text_pieces(stream, reopen, name, size)
    else:  # Read everything before parsing, so that the limit on unpacking is checked first.
        pieces = iter(list(text_pieces(stream, reopen, name, _PIECE)))
    first = next(pieces, "")
    pieces = chain([first], pieces)
    if not is_json(first):
        grids = read_delimited(pieces, name, header)
    elif not is_document or is_json_lines(first):
        grids = read_json_lines(pieces, name)
    else:
        grids = iter([read_json(first, name, header)])
    for grid in grids:
        yield grid._replace(is_batch=size > 0)
