"""Turns a polars column into `Cells` that hold each distinct value once."""

from typing import Any

import numpy as np
import polars as pl

from unalike.catalog.cells import Cells
from unalike.catalog.labels import printed_list
from unalike.runtime.arrays import Array
from unalike.tables.numerals import points_may_part_thousands


def cells_of_series(column: pl.Series, untyped: bool = False) -> Cells:
    name = column.name
    kind = column.dtype
    if kind == pl.Object:
        return Cells(name, column.to_list())
    if isinstance(kind, pl.List | pl.Array):
        if kind.inner.is_numeric() and (dense := _equally_long(column)) is not None:
            return dense
        if kind.inner.is_nested():
            return Cells(name, column.to_list())
        firsts, rows = _distinct(column.cast(pl.List(pl.String)).list.join("\x1f"))
    else:
        firsts, rows = _distinct(column)
    distinct = column.gather(firsts)
    if untyped and kind == pl.String:
        texts = distinct.str.strip_chars()
        is_ambiguous = points_may_part_thousands(texts)
        return Cells(name, _parsed(texts.to_list()), rows, untyped, may_have_thousands=is_ambiguous)
    return Cells(
        name, distinct.to_list(), rows, untyped, isinstance(kind, pl.Categorical | pl.Enum)
    )


def _distinct(column: pl.Series) -> tuple[Array, Array]:
    """Return the first row of each distinct value, and each row's index among those values."""
    frame = column.to_frame("value").with_row_index("row")
    first = frame.select(pl.col("row").first().over("value")).to_series().to_numpy()
    is_first = first == np.arange(len(first))
    return np.flatnonzero(is_first), (is_first.cumsum() - 1)[first]


def _equally_long(column: pl.Series) -> Cells | None:
    """Read lists of numbers as a matrix. Return None if their lengths differ."""
    lists = column.arr if column.dtype == pl.Array else column.list
    lengths = lists.len().fill_null(0).to_numpy()
    width = int(lengths.max(initial=0))
    filled = lengths > 0
    if width == 0 or (lengths[filled] != width).any():
        return None
    vectors = column if filled.all() else column.filter(filled)
    if column.dtype == pl.List:
        vectors = vectors.list.to_array(width)
    return Cells(column.name, vectors.to_numpy(), np.where(filled, filled.cumsum() - 1, -1))


def _parsed(texts: list[Any]) -> list[Any]:
    """Parse a column in which every text is a list in brackets. Leave other columns unchanged."""
    if not all(text[0] + text[-1] == "[]" for text in texts if text):
        return texts
    insides = [(text or "")[1:-1] for text in texts]
    try:
        return [np.array(inside.replace(",", " ").split(), np.float64) for inside in insides]
    except ValueError:
        return [list(printed_list(f"[{inside}]")) for inside in insides]
