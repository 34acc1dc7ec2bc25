"""Computes the dense Gram matrix of sparse rows directly, without building a sparse product."""

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array

from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import kernel
from unalike.runtime.threads import in_chunks

_BLOCK = 128


def upper_gram(
    rows: csr_array, dtype: DTypeLike, description: str, n_rows: int | None = None
) -> Array:
    """The upper triangle of rows · rowsᵀ, summed in float64, or its first `n_rows` rows."""
    size = rows.shape[0]
    columns = rows.T.tocsr()
    columns.sort_indices()
    by_row, by_column = _parts(rows), _parts(columns)
    gram = np.zeros((n_rows or size, size), dtype)

    def fill(start: int, stop: int) -> None:
        sums = np.zeros((stop - start, size))
        _add_products(*by_row, *by_column, start, sums)
        gram[start:stop, start:] = sums[:, start:]

    in_chunks(fill, len(gram), 32, description)
    return gram


def mirror_upper(matrix: Array) -> None:
    """Copy the upper triangle onto the lower, in place."""

    def copy(start: int, stop: int) -> None:
        corner = matrix[start:stop, start:stop]
        corner[:] = np.triu(corner) + np.triu(corner, 1).T
        matrix[stop:, start:stop] = matrix[start:stop, stop:].T

    in_chunks(copy, len(matrix), _BLOCK, "Completing the matrix")


def _parts(matrix: csr_array) -> tuple[Array, Array, Array]:
    # With unsigned indices, numba omits its check for negative ones.
    return (
        frozen(matrix.indptr, np.int64),
        frozen(matrix.indices, np.int32).view(np.uint32),
        frozen(matrix.data, np.float32),
    )


@kernel
def _add_products(
    row_starts: Array,
    columns: Array,
    row_values: Array,
    column_starts: Array,
    rows: Array,
    column_values: Array,
    first_row: int,
    sums: Array,
) -> None:
    for offset in range(len(sums)):
        row = first_row + offset
        total = sums[offset]
        for entry in range(row_starts[row], row_starts[row + 1]):
            value = np.float64(row_values[entry])
            # Walk the column backwards as far as this row, which it is certain to contain.
            other = np.uint64(column_starts[columns[entry] + 1])
            while True:
                other -= np.uint64(1)
                total[rows[other]] += value * column_values[other]
                if rows[other] == row:
                    break
