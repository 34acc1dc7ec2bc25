"""Writes a table in the format that its suffix names."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import polars as pl

from unalike.errors import UnalikeError
from unalike.runtime.files import staged

_WRITERS: dict[str, Callable[[pl.DataFrame, Path], object]] = {
    ".csv": pl.DataFrame.write_csv,
    ".tsv": partial(pl.DataFrame.write_csv, separator="\t"),
    ".parquet": pl.DataFrame.write_parquet,
    ".jsonl": pl.DataFrame.write_ndjson,
    ".ndjson": pl.DataFrame.write_ndjson,
}


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse a bad destination before any work is done."""
    if path.suffix.lower() not in _WRITERS:
        raise UnalikeError(f"`out` {path}: end the name in .csv, .tsv, .parquet or .jsonl.")
    if path.exists() and not path.is_file():
        raise UnalikeError(f"`out` {path} exists and is not a regular file.")
    for source in inputs:
        if source.resolve() in (path.resolve(), path.resolve().parent):
            raise UnalikeError(f"`out` {path} would write over or into the input {source}.")


def flattened(frame: pl.DataFrame) -> pl.DataFrame:
    """Convert what CSV cannot hold to text: lists to JSON, and bytes to hexadecimal."""
    texts = []
    for place, (name, kind) in enumerate(frame.schema.items()):
        column = pl.nth(place)
        if kind.is_nested():
            printed = pl.struct(v=column).struct.json_encode()
            text = printed.str.strip_prefix('{"v":').str.strip_suffix("}")
            texts.append(pl.when(column.is_not_null()).then(text).alias(name))
        elif kind == pl.Binary:
            texts.append(column.bin.encode("hex"))
        elif kind == pl.Duration:
            texts.append(column.dt.to_string())
    return frame.with_columns(texts)


def write_table(frame: pl.DataFrame, path: Path) -> None:
    check_output(path)
    with staged(path) as draft:
        try:
            suffix = path.suffix.lower()
            _WRITERS[suffix](flattened(frame) if suffix in (".csv", ".tsv") else frame, draft)
        except pl.exceptions.PolarsError as error:  # Parquet's way to report a full disk.
            raise OSError(str(error)) from error
