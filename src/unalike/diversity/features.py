"""Turns item vectors into a space, and finds a catalog's spaces again."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from unalike.diversity.products import dot
from unalike.diversity.spaces import (
    KINDS,
    DenseSpace,
    PartlyStoredSpace,
    Space,
    SparseSpace,
    StoredSpace,
)
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array, as_csr, frozen, is_sparse, positions
from unalike.runtime.jit import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from unalike.catalog import Catalog

_BLOCK = 8192
_SAMPLE = 8


class Features(NamedTuple):
    """A space, and each item's row in it: −1 for an item with no data."""

    rows: Array
    space: Space

    @classmethod
    def load(cls, catalog: Catalog, name: str, *, stored: bool = True) -> Self:
        from unalike.catalog.folder import POPULAR_DISTANCES  # Here, so that `rerank` starts fast.

        arrays = catalog.arrays_of(name)
        if stored and "distances" in arrays:
            return cls(arrays["rows"], StoredSpace(arrays["distances"]))
        kind = KINDS[catalog.info.spaces[name]]
        space = kind(*(arrays[field] for field in kind._fields))
        if stored and POPULAR_DISTANCES in arrays:
            space = PartlyStoredSpace(arrays[POPULAR_DISTANCES], space)
        return cls(arrays["rows"], space)

    @classmethod
    def of_rows(cls, vectors: Any) -> Self:
        """Check and wrap a vector for each item. A contiguous float32 array is not copied."""
        if type(vectors) is np.ndarray and vectors.ndim == 2 and vectors.dtype.char in "fd":
            single = frozen(vectors if vectors.itemsize == 4 else _as_float32(vectors), np.float32)
            scale = np.empty(len(vectors))
            all_usable = _fill_scale(single, scale)
            scale.setflags(write=False)
            if all_usable:
                return cls(positions(len(vectors)), DenseSpace(single, scale))
            if not vectors[scale == 0].any():
                rows = np.where(scale == 0, -1, positions(len(vectors)))
                return cls(frozen(rows, np.int32), DenseSpace(single, scale))
        matrix = checked_matrix(vectors, "vectors")
        return cls.of_vectors(matrix, np.arange(matrix.shape[0]), matrix.shape[0])

    @classmethod
    def of_vectors(cls, vectors: Any, items: Array, n_items: int) -> Self:
        """Wrap checked vectors, one for each of `items`. A zero vector means no data."""
        if is_sparse(vectors):
            matrix = as_csr(vectors, dtype=np.float32, copy=True)
            matrix.sum_duplicates()
            matrix.eliminate_zeros()
            lengths = np.sqrt(matrix.astype(np.float64).power(2).sum(axis=1))
            kept = np.flatnonzero(lengths)
            return cls(rows_for(items[kept], n_items), sparse_space(matrix[kept], lengths[kept]))
        kept = np.flatnonzero(vectors.any(axis=1))
        units = np.empty((len(kept), vectors.shape[1]), np.float32)
        for start in range(0, len(kept), _BLOCK):
            # Scaled in float64, so that very large or small numbers fit float32.
            block = vectors[kept[start : start + _BLOCK]].astype(np.float64)
            units[start : start + _BLOCK] = block / np.abs(block).max(axis=1, keepdims=True)
        return cls(rows_for(items[kept], n_items), dense_space(units))


@np.errstate(over="ignore")
def _as_float32(vectors: Array) -> Array:
    """Every dense space is float32, so that a method is compiled only once for all of them."""
    return vectors.astype(np.float32)


@kernel
def _fill_scale(vectors: Array, scale: Array) -> bool:
    """Write 1 / length for each vector, and return whether all the vectors are usable.

    A vector that is zero, not finite, or too long or short for float32 gets 0.
    """
    all_usable = True
    for row in range(len(vectors)):
        square = dot(vectors, row, row)
        usable = 1e-30 < square < 1e30
        scale[row] = 1 / np.sqrt(np.float64(square)) if usable else 0.0
        all_usable &= usable
    return all_usable


def is_embedding(space: Space) -> bool:
    """Guess whether the vectors are embeddings, for which equal vectors mean duplicate items.

    Vectors that only encode labels, such as genres, hold at most two distinct numbers each. Only
    the first few vectors are examined.
    """
    if isinstance(space, DenseSpace):
        vectors = space.vectors
        if len(vectors) and len(set(vectors[0, :3].tolist())) == 3:  # The usual case, checked fast.
            return True
        return any(len(set(vector)) > 2 for vector in vectors[:_SAMPLE].tolist())
    if isinstance(space, SparseSpace):
        stretches = pairwise(space.starts[: _SAMPLE + 1])
        return any(len(set(space.values[first:stop])) > 1 for first, stop in stretches)
    return False


def rows_for(items: Array, n_items: int) -> Array:
    """For each item of the catalog, its place in `items`, or −1."""
    rows = np.full(n_items, -1, np.int32)
    rows[items] = np.arange(len(items))
    return frozen(rows)


def dense_space(vectors: Array) -> DenseSpace:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=np.float64))
    return DenseSpace(frozen(vectors), frozen(1 / lengths))


def sparse_space(matrix: csr_array, lengths: Array) -> SparseSpace:
    return SparseSpace(
        frozen(matrix.indptr, np.int64),
        frozen(matrix.indices, np.int32),
        frozen(matrix.data, np.float32),
        frozen(1 / lengths, np.float64),
        frozen([matrix.shape[1]], np.int64),
    )


def sparse_matrix(space: SparseSpace) -> csr_array:
    shape = (len(space.scale), int(space.width[0]))
    return as_csr((space.values, space.axes, space.starts), shape=shape)


def checked_matrix(values: Any, what: str, ids: Sequence[Any] | Array | None = None) -> Any:
    """`values` as a dense or sparse matrix of finite numbers, or an error that names the row."""
    try:
        matrix = as_csr(values) if is_sparse(values) else np.asarray(values)
        if matrix.dtype.kind not in "fiub":
            matrix = matrix.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise UnalikeError(f"{what}: expected equally long rows of numbers.") from error
    if matrix.ndim != 2:
        raise UnalikeError(f"{what}: expected a row for each item, not the shape {matrix.shape}.")
    if isinstance(matrix, np.ndarray):
        faulty = np.flatnonzero(~np.isfinite(matrix).all(axis=1))
    else:
        faulty = matrix.tocoo().row[~np.isfinite(matrix.data)]
    if ids is not None and len(ids) != matrix.shape[0]:
        raise UnalikeError(f"{what}: {matrix.shape[0]:,} rows for {len(ids):,} items.")
    if len(faulty):
        row = int(faulty[0])
        item = "" if ids is None else f" (item {str(ids[row])!r})"
        raise UnalikeError(f"{what}: row {row}{item} holds a NaN or infinite value.")
    return matrix
