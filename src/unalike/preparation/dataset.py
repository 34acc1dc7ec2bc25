"""Items and ratings as they were read, on their way to a catalog."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from unalike.tables import Table

ITEM_COLUMNS: dict[str, Any] = {
    "title": pl.String,
    "year": pl.Int32,
    "genres": pl.List(pl.String),
    "tags": pl.List(pl.String),
    "text": pl.String,
    "image": pl.String,
}


class ItemVectors(NamedTuple):
    ids: pl.Series
    matrix: Any


@dataclass
class Dataset:
    items: pl.DataFrame  # item_id, and whichever other columns are known.
    ratings: Table | None = None
    vectors: dict[str, ItemVectors] = field(default_factory=dict)
    image_files: dict[str, Path] = field(default_factory=dict)
    noun: str = "item"
    credit: str = ""
    report: list[str] = field(default_factory=list)  # What was read and dropped, in sentences.


def plain_ids(ids: pl.Series) -> pl.Series:
    """Ids as a catalog keeps them: 64-bit integers or text."""
    if ids.dtype == pl.UInt64:
        return ids
    return ids.cast(pl.Int64 if ids.dtype.is_integer() and ids.dtype != pl.Int128 else pl.String)


def is_filled(column: pl.Series) -> pl.Series:
    if column.dtype == pl.List:
        return (column.list.len() > 0).fill_null(False)
    return column.is_not_null()
