"""EASE (Steck 2019, "Embarrassingly Shallow Autoencoders for Sparse Data")."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices

Matrix = Any  # A NumPy array, a SciPy sparse matrix or nested lists.

_DOUBLE_SOLVE_SIZE = 4096  # Up to here a float64 solve costs about a second.
_DOUBLE_STORE_CELLS = 2**22
_BLOCK = 512
_MEMORY_SHARE = 0.8
_STEP = 1000  # Items are dropped in thousands, so that slightly more memory gives the same model.


class EASE:
    """A linear model of relevance (Steck 2019), for use as `EASE().fit(matrix).scores(rows)`.

    For the interactions X, P = (XᵀX + l2·I)⁻¹, B_ij = −P_ij / P_jj, B_jj = 0, and scores = x·B.

    With few users, B stays factored: for A = Xᵀ(XXᵀ + l2·I)⁻¹ and M = AX,
    B_ij = M_ij / (1 − M_jj) off the diagonal.

    `arrays` holds the fitted model. Its `items` are the columns that share a user with another
    column, the most frequent first. B is zero for all other items. For those items it holds either
    `weights` (B), or `factor` (A), `diagonal` (of M) and Xᵀ as `starts`, `users` and `values`.

    Where memory is short, only the most liked items are fitted, and `shortfall` says so.

    Args:
        l2: The strength of the regularisation, above 0.
    """

    def __init__(self, l2: float = 500) -> None:
        if not isinstance(l2, int | float | np.number) or not 0 < l2 < np.inf:
            raise UnalikeError(f"`l2` must be a number above 0, not {l2!r}.")
        self.l2 = float(l2)
        self.n_items = 0
        self.shortfall = ""
        self.arrays: Mapping[str, Array] = {}

    @classmethod
    def restore(cls, l2: float, n_items: int, arrays: Mapping[str, Array]) -> Self:
        """A fitted model from the `arrays` that a catalog stores."""
        model = cls(l2)
        model.n_items = n_items
        model.arrays = arrays
        return model

    def fit(self, interactions: Matrix) -> Self:
        """Fit the model. If memory is short, only the most liked items are fitted.

        Args:
            interactions: A dense or sparse users × items matrix, usually of ones for "liked".

        Returns:
            This model.
        """
        matrix = _as_sparse(interactions)
        items = _linked_items(matrix)
        n_linked = len(items)
        linked = _among(matrix, items)
        room = _MEMORY_SHARE * _available_bytes()
        while _bytes_needed(*linked.shape) > room and len(items) > _STEP:
            items = items[: int(0.9 * len(items)) // _STEP * _STEP or _STEP]
            linked = _among(matrix, items)
        self.shortfall = ""
        if len(items) < n_linked:
            self.shortfall = (
                f"EASE covers the {len(items):,} most liked of {n_linked:,} items, since more "
                "would not fit in memory. The others score 0, and have no `latent` data."
            )
            notices.warning(self.shortfall)
        fit = self._fit_factors if _is_factored(*linked.shape) else self._fit_weights
        fitted = fit(linked)
        self.n_items = matrix.shape[1]
        self.arrays = {"items": items, **fitted}
        return self

    def scores(self, rows: Matrix) -> Array:
        """Score every item for each user. The users need not be those of the training data.

        Args:
            rows: A dense or sparse users × items matrix of interactions, or one user's row.

        Returns:
            A dense users × items array of float32. Items that a user already has are scored too.
        """
        if not self.arrays:
            raise UnalikeError("This EASE model is not fitted yet: call fit() first.")
        matrix = _as_sparse(rows)
        if matrix.shape[1] != self.n_items:
            raise UnalikeError(
                f"The rows have {matrix.shape[1]:,} columns, but the model has "
                f"{self.n_items:,} items."
            )
        items = self.arrays["items"]
        liked = _columns_of(matrix, items)
        if "weights" in self.arrays:
            linked = liked @ self.arrays["weights"]
        else:
            diagonal = self.arrays["diagonal"]
            through_users = (liked @ self.arrays["factor"]).astype(np.float64)
            linked = (self.liked_by() @ through_users.T).T - liked.multiply(diagonal)
            linked /= 1 - diagonal
        scores = np.zeros(matrix.shape, np.float32)
        for row, values in zip(scores, linked, strict=True):
            row[items] = values
        return scores

    def liked_by(self) -> csr_array:
        """Return Xᵀ, which only a factored model stores."""
        parts = (self.arrays["values"], self.arrays["users"], self.arrays["starts"])
        return csr_array(parts, shape=self.arrays["factor"].shape)

    def _fit_weights(self, matrix: csr_array) -> dict[str, Array]:
        weights = self._inverse_gram(matrix.T.tocsr())
        weights /= -weights.diagonal().copy()
        np.fill_diagonal(weights, 0)
        return {"weights": weights.astype(_stored_type(weights.size), copy=False)}

    def _fit_factors(self, matrix: csr_array) -> dict[str, Array]:
        inverse = self._inverse_gram(matrix)
        liked_by = matrix.T.tocsr()
        n_items, n_users = liked_by.shape
        factor = np.empty((n_items, n_users), _stored_type(n_items * n_users))
        diagonal = np.empty(n_items)
        for start in range(0, n_items, _BLOCK):
            block = slice(start, start + _BLOCK)
            exact = liked_by[block] @ inverse
            factor[block] = exact
            diagonal[block] = liked_by[block].multiply(exact).sum(axis=1, dtype=np.float64)
        return {
            "factor": factor,
            "diagonal": diagonal,
            "starts": liked_by.indptr,
            "users": liked_by.indices,
            "values": liked_by.data,
        }

    def _inverse_gram(self, rows: csr_array) -> Array:
        """Compute (rows·rowsᵀ + l2·I)⁻¹ in place, so that only one such matrix is in memory."""
        from unalike.relevance.inverse import invert_upper
        from unalike.runtime.gram import mirror_upper, upper_gram

        size = rows.shape[0]
        gram = upper_gram(rows, _solved_type(size), "Counting shared likes")
        if size == 0:
            return gram
        gram[np.diag_indices(size)] += self.l2
        try:
            invert_upper(gram, f"Fitting EASE ({size:,} × {size:,})")
        except np.linalg.LinAlgError as error:
            raise UnalikeError(f"EASE cannot be solved with `l2={self.l2:g}`: raise it.") from error
        mirror_upper(gram)
        return gram


def _as_sparse(values: Matrix) -> csr_array:
    try:
        matrix = csr_array(values, dtype=np.float32, copy=True)
    except (TypeError, ValueError) as error:
        raise UnalikeError(f"EASE needs a users × items matrix of numbers: {error}.") from error
    if matrix.ndim == 1:
        matrix = csr_array(matrix.reshape((1, -1)))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    finite = np.isfinite(matrix.data)
    if not finite.all():
        row = np.searchsorted(matrix.indptr, finite.argmin(), side="right") - 1
        raise UnalikeError(f"Row {row} of the matrix holds a NaN or infinite value.")
    return matrix


def _columns_of(matrix: csr_array, columns: Array) -> csr_array:
    """`matrix[:, columns]`, for which SciPy would sort the columns on every call."""
    places = np.full(matrix.shape[1], -1, np.int32)
    places[columns] = np.arange(len(columns), dtype=np.int32)
    moved = places[matrix.indices]
    kept = moved >= 0
    starts = np.append(0, kept.cumsum())[matrix.indptr]
    return csr_array((matrix.data[kept], moved[kept], starts), (matrix.shape[0], len(columns)))


def _linked_items(matrix: csr_array) -> Array:
    """List the items that share a user with another item, the most frequent first."""
    shared = matrix[np.diff(matrix.indptr) > 1]
    counts = np.bincount(shared.indices, minlength=matrix.shape[1])
    return np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]


def _solved_type(size: int) -> np.dtype[Any]:
    return np.dtype(np.float64 if size <= _DOUBLE_SOLVE_SIZE else np.float32)


def _stored_type(cells: int) -> np.dtype[Any]:
    return np.dtype(np.float64 if cells <= _DOUBLE_STORE_CELLS else np.float32)


def _among(matrix: csr_array, items: Array) -> csr_array:
    """Select these items' columns, and drop the users who have none of them."""
    columns = _columns_of(matrix, items)
    return columns[np.diff(columns.indptr) > 0]


def _is_factored(n_users: int, n_items: int) -> bool:
    return n_users * (n_users + n_items) < n_items**2


def _bytes_needed(n_users: int, n_items: int) -> int:
    if not _is_factored(n_users, n_items):
        return n_items**2 * _solved_type(n_items).itemsize
    # The factor, and one like it for the `latent` metric.
    factors = 2 * n_users * n_items * _stored_type(n_users * n_items).itemsize
    return n_users**2 * _solved_type(n_users).itemsize + factors


def _available_bytes() -> int:
    from unalike.runtime.memory import available_bytes

    return available_bytes()
