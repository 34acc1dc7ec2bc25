"""Converts the vectors passed to `rerank` into a metric, and scores them against a query."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from unalike.diversity.features import Features, checked_matrix, is_embedding
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.diversity.spaces import DenseSpace, SparseSpace
from unalike.errors import UnalikeError
from unalike.reranking.methods import METHODS
from unalike.reranking.options import ListOptions
from unalike.runtime.arrays import Array, as_csr, is_sparse
from unalike.runtime.progress import notices

_BY_GENRES = {name for name, entry in METHODS.items() if entry.needs == "genres"}


def as_vectors(vectors: Any) -> Any:
    """Convert to a sparse matrix, a 2-D array, or for a batch of queries a 3-D array."""
    if is_sparse(vectors):
        return vectors
    try:
        array = np.asarray(vectors)
    except ValueError:  # The rows differ in length, or some are None.
        array = np.fromiter(vectors, object)
    if array.shape == (0,):
        return np.zeros((0, 0), np.float32)
    if array.dtype == object and array.ndim and array.size == len(array):
        return _stacked(array.ravel().tolist())
    if array.ndim not in (2, 3) or array.dtype.kind not in "fiub":
        return checked_matrix(array, "vectors")
    is_polars_array = type(getattr(vectors, "dtype", None)).__name__ == "Array"
    if is_polars_array and array.ndim == 2 and vectors.null_count():
        return without_nan_rows(array)
    return array


def _stacked(column: Sequence[Any]) -> Array:
    """Stack a column of vectors into a matrix. A null becomes a row of zeros, meaning no data."""
    present = [row for row, cell in enumerate(column) if not _is_null(cell)]
    if not present:
        notices.warning("None of the items has a vector, so they stay in order of relevance.")
        return np.zeros((len(column), 0), np.float32)
    try:
        matrix = np.array([column[row] for row in present])
    except ValueError:
        matrix = None
    if matrix is None or matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise UnalikeError(
            "vectors: expected equally long rows of numbers. In a batch, pad each query's "
            "vectors to the same number of rows."
        )
    if len(present) == len(column):
        return matrix
    whole = np.zeros((len(column), matrix.shape[1]), matrix.dtype)
    whole[present] = matrix
    return whole


def _is_null(cell: Any) -> bool:
    return cell is None or type(cell).__name__ == "NAType" or (type(cell) is float and cell != cell)


def without_nan_rows(matrix: Any) -> Any:
    """Replace each row that is entirely NaN by zeros, copying the matrix only if needed."""
    if is_sparse(matrix) or not np.count_nonzero(np.isnan(matrix[:, :1])):
        return matrix
    suspects = np.flatnonzero(np.isnan(matrix[:, 0]))
    cleared = matrix.copy()
    cleared[suspects[np.isnan(matrix[suspects]).all(axis=1)]] = 0
    return cleared


def features_for(options: ListOptions, matrix: Any) -> Features:
    if options["method"] not in _BY_GENRES:
        return Features.of_rows(matrix)
    checked = checked_matrix(matrix, "vectors")
    # SciPy takes neither big-endian nor half-precision numbers.
    sets = as_csr(checked.astype(np.promote_types(checked.dtype, np.float32), copy=False))
    if sets.data.min(initial=0) < 0:
        raise UnalikeError(
            "This method needs a 0 or 1 for each genre, and some vectors are negative."
        )
    return Features.of_rows(sets)


def metric_for(options: ListOptions, features: Features, history: Any) -> Metric:
    if options["method"] not in _BY_GENRES:
        finds_duplicates = options["method"] == "swap" and is_embedding(features.space)
        return Ild("vectors", features, finds_duplicates)
    from unalike.diversity.calibration import Taste

    if history is None:
        return Taste("genres", features)
    dense = history.toarray() if is_sparse(history) else history
    rows = np.atleast_2d(np.asarray(dense, np.float64))
    n_genres = int(features.space.width[0])  # type: ignore[union-attr]
    if rows.ndim > 2 or rows.shape[1] != n_genres or not (np.isfinite(rows) & (rows >= 0)).all():
        raise UnalikeError(f"`history` must have {n_genres} numbers of 0 or more in each row.")
    shares = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-300)
    return Taste("genres", features, shares.sum(axis=0))


def unit_queries(query: Any, n_queries: int, width: int) -> Array:
    """Check the queries, and return them as a matrix of unit vectors."""
    try:
        given = np.asarray(query.toarray() if is_sparse(query) else query, np.float64)
    except (TypeError, ValueError) as error:
        raise UnalikeError("`query` must be a vector of numbers: the query's embedding.") from error
    rows = given[np.newaxis] if given.ndim == 1 else given
    if rows.shape != (n_queries, width):
        wanted = (width,) if n_queries == 1 else (n_queries, width)
        raise UnalikeError(f"These vectors need a `query` of shape {wanted}, not {given.shape}.")
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    for number, length in enumerate(lengths.tolist()):
        if not 0 < length < np.inf:
            which = "`query`" if n_queries == 1 else f"Row {number} of `query`"
            raise UnalikeError(f"{which} has the length {length}, so it has no cosines.")
    units: Array = (rows / lengths[:, np.newaxis]).astype(np.float32)
    return units


def cosines(features: Features, queries: Array) -> Array:
    """Each item's cosine similarity to its query, or −inf for an item with no data.

    The items are split evenly among the queries, in order.
    """
    rows, space = features
    assert isinstance(space, (DenseSpace, SparseSpace))
    n_each = len(rows) // len(queries)
    if isinstance(space, DenseSpace) and len(space.vectors) == len(rows):
        by_query = space.vectors.reshape(len(queries), n_each, queries.shape[1])
        products = np.vecdot(by_query, queries[:, np.newaxis]).ravel()
        return np.where(rows >= 0, products * space.scale, -np.inf)
    with_data = np.flatnonzero(rows >= 0)
    if isinstance(space, DenseSpace):
        products = np.vecdot(space.vectors, queries[with_data // n_each])
    else:
        entry_rows = np.repeat(np.arange(len(with_data)), np.diff(space.starts))
        terms = space.values * queries[with_data[entry_rows] // n_each, space.axes]
        products = np.bincount(entry_rows, terms, len(with_data))
    scores = np.full(len(rows), -np.inf)
    scores[with_data] = products * space.scale
    return scores
