"""Turns a column into a metric. Its values may come from the catalog, the caller, or both."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

from unalike.catalog.cells import Cells, Kind, Labels, labels_of, numbers_of, vectors_of
from unalike.catalog.entries import Entries, gathered
from unalike.diversity.features import (
    Features,
    dense_space,
    is_embedding,
    sparse_matrix,
    sparse_space,
)
from unalike.diversity.ild import Ild
from unalike.diversity.numbers import NumberSpace
from unalike.diversity.spaces import DenseSpace, SparseSpace
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array, frozen, positions

Brought = Sequence[tuple[Cells, Array]]  # The caller's columns, each with each entry's row or −1.
_MOST_IN_A_REQUEST = 10_000


class Values(NamedTuple):
    rows: Array  # Each item's row in `data`, or −1 if it has no value.
    data: Any  # `Labels`, or a space of numbers or vectors.

    @property
    def kind(self) -> Kind:
        if isinstance(self.data, Labels):
            return "labels"
        return "numbers" if isinstance(self.data, NumberSpace) else "vectors"


def values_of(cells: Cells, kind: Kind | None = None, like: Values | None = None) -> Values:
    """Read cells in the same form as `like` if given, or else as `kind`, or else as detected."""
    kind = like.kind if like else kind or cells.kind() or "labels"
    data: Any
    if kind == "vectors":
        rows, data = _vector_features(cells, like)
    elif kind == "numbers":
        numbers = numbers_of(cells)
        rows = _rows_where(~np.isnan(numbers))
        data = NumberSpace(frozen(np.nan_to_num(numbers)))
    else:
        data = labels_of(cells).coded_like(like.data) if like else labels_of(cells)
        rows = _rows_where(data.starts[1:] > data.starts[:-1])
    return Values(rows if cells.rows is None else gathered(rows, cells.rows), data)


def entry_values(
    entries: Entries, brought: Brought, known: Values | None, kind: Kind | None = None
) -> Values:
    """Each entry's value from the first of the columns that has one, or else from the catalog."""
    result = None
    for cells, rows in brought:
        if own_kind := cells.kind():
            values = values_of(cells, kind or own_kind, result or known)
            result = _filled_in(result, Values(gathered(values.rows, rows), values.data))
    if known is not None and (result is None or result.rows.min(initial=0) < 0):
        from_catalog = Values(gathered(known.rows, entries.positions), known.data)
        result = _filled_in(result, from_catalog)
    return result or no_values(len(entries.keys))


def no_values(size: int) -> Values:
    return Values(np.full(size, -1), labels_of(Cells("", [None])))


def column_metric(name: str, values: Values) -> Ild:
    """ILD by the cosine distance of vectors or sets of labels, or by the difference of numbers."""
    if values.kind == "labels":
        return Ild(name, label_features(values))
    features = Features(frozen(values.rows, np.int32), values.data)
    return Ild(name, features, values.kind == "vectors" and is_embedding(values.data))


def label_features(values: Values, n_codes: int | None = None) -> Features:
    """Encode sets of labels as sparse 0/1 vectors.

    There is an axis for each of the first `n_codes` codes, or by default for each label in use.
    """
    starts, codes, _, _ = values.data
    if n_codes is None:
        in_use, codes = np.unique(codes, return_inverse=True)
        n_codes = max(1, len(in_use))
    n_rows = len(starts) - 1
    owners = np.repeat(np.arange(n_rows), np.diff(starts))
    kept = codes < n_codes
    owners, codes = owners[kept], codes[kept]
    sizes = np.bincount(owners, minlength=n_rows)
    if sizes.max(initial=0) > 1:
        codes = codes[np.lexsort((codes, owners))]
    space = SparseSpace(
        frozen(np.append(0, sizes.cumsum()), np.int64),
        frozen(codes, np.int32),
        frozen(np.ones(len(codes), np.float32)),
        frozen(np.maximum(sizes, 1) ** -0.5),
        frozen([n_codes], np.int64),
    )
    return Features(frozen(gathered(_rows_where(sizes > 0), values.rows), np.int32), space)


def _rows_where(has_value: Array) -> Array:
    if np.count_nonzero(has_value) == len(has_value) <= _MOST_IN_A_REQUEST:
        return positions(len(has_value))
    return np.where(has_value, np.arange(len(has_value)), -1)


def _vector_features(cells: Cells, like: Values | None) -> tuple[Array, Any]:
    matrix = vectors_of(cells)
    if like is not None:
        is_sparse = isinstance(like.data, SparseSpace)
        width = int(like.data.width[0]) if is_sparse else like.data.vectors.shape[1]
        if matrix.shape[1] != width:
            raise UnalikeError(
                f"{cells.name}: these vectors have {matrix.shape[1]:,} numbers, and the other "
                f"items' have {width:,}. All must come from the same model."
            )
        if is_sparse != issparse(matrix):
            matrix = csr_array(matrix) if is_sparse else matrix.toarray()
    try:
        rows, space = Features.of_rows(matrix)
    except UnalikeError as error:
        raise UnalikeError(f"{cells.name}:{str(error).partition(':')[2]}") from error
    if isinstance(space, DenseSpace) and len(space.scale) == 0:  # A kernel may look at row 0.
        space = dense_space(np.ones((1, matrix.shape[1]), np.float32))
    return rows, space


def _filled_in(first: Values | None, second: Values) -> Values:
    """`first`, with its missing values taken from `second`."""
    if first is None:
        return second
    gaps = (first.rows < 0) & (second.rows >= 0)
    if not gaps.any():
        return first
    needed, places = np.unique(second.rows[gaps], return_inverse=True)
    data, n_first = _extended(first.data, second.data, needed)
    rows = first.rows.copy()
    rows[gaps] = n_first + places
    return Values(rows, data)


def _extended(data: Any, other: Any, rows: Array) -> tuple[Any, int]:
    """Append these rows of `other` to `data`. Also returns how many rows `data` had before."""
    if isinstance(data, Labels):
        added = other.take(rows)
        starts = np.append(data.starts, data.starts[-1] + added.starts[1:])
        fuller = data if data.n_codes >= other.n_codes else other
        labels = fuller._replace(starts=starts, codes=np.append(data.codes, added.codes))
        return labels, len(data.starts) - 1
    if isinstance(data, SparseSpace):
        matrix = vstack([sparse_matrix(data), sparse_matrix(other)[rows]], format="csr")
        return sparse_space(matrix, 1 / np.append(data.scale, other.scale[rows])), len(data.scale)
    parts = (np.concatenate([own, its[rows]]) for own, its in zip(data, other, strict=True))
    return type(data)(*map(frozen, parts)), len(data[0])
