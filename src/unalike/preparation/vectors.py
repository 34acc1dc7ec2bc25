"""Reads precomputed item vectors."""

import os
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog.ids import Ids
from unalike.diversity.custom import Vectors, ids_in_index
from unalike.diversity.features import checked_matrix
from unalike.errors import UnalikeError, a_few, counted
from unalike.preparation.dataset import ITEM_COLUMNS, Dataset, ItemVectors, plain_ids
from unalike.preparation.items import refuse_unmatched
from unalike.tables import Columns, Table, read_table

_RESERVED = ("ratings", "latent", "genres", "binomial", "history", "ease", "popularity", "user_id")


def add_vectors(dataset: Dataset, name: str, source: Any, columns: Columns, in_order: bool) -> None:
    """`in_order` says that the items came from a table, whose order a bare array can follow."""
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", str(name)) or name in _RESERVED:
        raise UnalikeError(
            f"Vectors cannot be called {name!r}. Use text, tags, or a new name of lower-case "
            "letters, digits and _."
        )
    label = str(source) if isinstance(source, str | os.PathLike) else f"{name} vectors"
    ids, values = _read(source, label, columns)
    if ids is None and not in_order:
        raise UnalikeError(f"{label} has no ids, so it needs `items` with the rows in its order.")
    ids = dataset.items["item_id"] if ids is None else plain_ids(ids)
    matrix = checked_matrix(values, label, ids.to_numpy())
    if (repeated := ids.is_duplicated()).any():
        raise UnalikeError(
            f"{label} has more than one vector for {a_few(ids.filter(repeated).unique())}."
        )
    matched = np.count_nonzero(Ids(ids).find_column(dataset.items["item_id"]) >= 0)
    if not matched:
        refuse_unmatched(label, ids, dataset.items["item_id"])
    dataset.vectors[name] = ItemVectors(ids, matrix)
    dataset.report.append(
        f"Read {name} vectors of {matrix.shape[1]:,} numbers for {counted(matched, dataset.noun)}."
    )


def _read(source: Any, label: str, columns: Columns) -> tuple[pl.Series | None, Any]:
    if isinstance(source, Vectors):
        ids, values = _indexed(source.values)
        return ids if source.ids is None else _id_column(source.ids), values
    if isinstance(source, str | os.PathLike):
        if Path(source).suffix.lower() in (".npy", ".npz"):
            return _read_numpy(Path(source))
    elif not hasattr(source, "columns"):
        return _indexed(source)
    table = read_table(source, label, ["item_id"], ["title", "year"], columns, keep_others=True)
    return table.ids("item_id"), _matrix_of(table.with_rows())


def _indexed(values: Any) -> tuple[pl.Series | None, Any]:
    """Split a pandas object into ids and values. An index that only counts rows gives no ids."""
    if not hasattr(type(values), "iloc"):
        return None, values
    index = ids_in_index(values)
    ids = None if index is None else _id_column(index)
    return ids, values.to_list() if values.ndim == 1 else values


def _id_column(ids: Any) -> pl.Series:
    """Convert ids through Python values, since polars rejects big-endian arrays."""
    listed = ids.tolist() if hasattr(ids, "tolist") else list(ids)
    if any(isinstance(each, tuple) or each is None or each != each for each in listed):
        raise UnalikeError("Each of the `vectors` needs one id: an integer or a text.")
    column = pl.Series(listed, strict=False)
    is_whole = column.dtype.is_float() and (column == column.floor()).all()
    return column.cast(pl.Int64) if is_whole else column


def _read_numpy(path: Path) -> tuple[pl.Series | None, Any]:
    try:
        loaded = np.load(path, mmap_mode="r", allow_pickle=False)
        if isinstance(loaded, np.ndarray):
            return None, loaded
        with loaded:
            return _id_column(loaded["ids"]), loaded["vectors"]
    except OSError as error:
        raise UnalikeError(f"Cannot read {path}: {error.strerror or error}.") from error
    except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise UnalikeError(
            f"{path} must be a .npy matrix of numbers, or a .npz with the arrays 'ids' and "
            "'vectors', saved without pickled objects."
        ) from error


def _matrix_of(table: Table) -> Any:
    """Read the vectors from one column of lists, or from a column for each axis."""
    cells = table.frame.drop("item_id", *ITEM_COLUMNS, strict=False)
    lists = [column for column in cells if isinstance(column.dtype, pl.List | pl.Array)]
    if not lists:  # CSV holds a list as text in brackets.
        for column in cells:
            if column.dtype == pl.String and column.str.starts_with("[").any():
                lists.append(column.str.extract_all(r"[^\[\],\s]+"))
    if len(lists) > 1 or cells.width == 0:
        raise UnalikeError(f"{table.name} needs one column of lists, or a column for each number.")
    if not lists:
        return np.column_stack([table.numbers(name).to_numpy() for name in cells.columns])
    numbers = lists[0].cast(pl.List(pl.Float64), strict=False)
    lengths = numbers.list.len().fill_null(0)
    width = int(lengths.to_numpy().max(initial=1))
    if (short := (lengths > 0) & (lengths < width)).any():
        table.refuse(numbers.name, short, f"does not have {width} numbers, as others do")
    matrix = np.zeros((len(table), width))
    matrix[lengths.to_numpy() > 0] = numbers.filter(lengths > 0).list.to_array(width).to_numpy()
    return matrix
