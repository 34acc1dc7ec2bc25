"""Inverts a large positive-definite matrix in place.

OpenBLAS's own `potrf` crashes on large matrices, in float32 at about 40,000 rows. Here LAPACK sees
one small block at a time, and the rest is matrix products: the sweep operator (Goodnight 1979).
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address
from scipy.linalg import cholesky, get_blas_funcs, solve_triangular

from unalike.runtime.arrays import Array
from unalike.runtime.progress import task

_BLOCK = 384


def invert_upper(matrix: Array, description: str, block: int = _BLOCK) -> None:
    """Invert in place, reading and writing only the upper triangle.

    Raises `LinAlgError` if the matrix is not positive definite.
    """
    size = len(matrix)
    pivots = [slice(start, min(start + block, size)) for start in range(0, size, block)]
    with task(description, len(pivots)) as advance:
        for pivot in pivots:
            _sweep(matrix, pivot)
            advance(1)
    matrix *= -1


def _sweep(matrix: Array, pivot: slice) -> None:
    """For the pivot block D and its rows C: D → −D⁻¹, C → D⁻¹C, and all else loses CᵀD⁻¹C."""
    factor = cholesky(matrix[pivot, pivot], check_finite=False)
    root = solve_triangular(factor, np.eye(len(factor), dtype=matrix.dtype))  # D⁻¹ = root·rootᵀ
    by_triangle = get_blas_funcs("trmm", (matrix,))
    before, after = slice(0, pivot.start), slice(pivot.stop, None)

    columns = np.zeros((len(matrix), len(root)), matrix.dtype)  # Cᵀ
    columns[before] = matrix[before, pivot]
    columns[after] = matrix[pivot, after].T
    halves = by_triangle(1, root, columns.T, trans_a=True, overwrite_b=True).T
    _subtract_square(matrix[before, before], halves[before])
    _subtract_product(matrix[before, after], halves[before], halves[after])
    _subtract_square(matrix[after, after], halves[after])

    solved = by_triangle(1, root, halves.T, overwrite_b=True).T
    matrix[before, pivot] = solved[before]
    matrix[pivot, after] = solved[after].T
    matrix[pivot, pivot] = by_triangle(-1, root, root.T)


def _subtract_square(target: Array, rows: Array) -> None:
    """Subtract rows·rowsᵀ from the upper triangle. It recurses to avoid `syrk`, which crashes."""
    if len(rows) <= _BLOCK // 2:
        _subtract_product(target, rows, rows)
        return
    first, second = slice(0, len(rows) // 2), slice(len(rows) // 2, None)
    _subtract_square(target[first, first], rows[first])
    _subtract_product(target[first, second], rows[first], rows[second])
    _subtract_square(target[second, second], rows[second])


def _subtract_product(target: Array, left: Array, right: Array) -> None:
    """target −= left·rightᵀ. SciPy's wrapper would copy a part of a matrix, so this calls BLAS."""
    if target.size == 0:
        return

    def int_pointer(number: int) -> Any:
        return ctypes.byref(ctypes.c_int(number))

    def rows_of(part: Array) -> tuple[int, Any]:
        return part.ctypes.data, int_pointer(part.strides[0] // part.itemsize)

    weights = np.array([-1, 1], target.dtype)
    # BLAS reads rows as columns, so it works on the transposes.
    _gemm(target.dtype.char)(
        *(b"T", b"N", int_pointer(len(right)), int_pointer(len(left)), int_pointer(left.shape[1])),
        *(weights.ctypes.data, *rows_of(right), *rows_of(left)),
        *(weights[1:].ctypes.data, *rows_of(target)),
    )


@cache
def _gemm(type_code: str) -> Any:
    name = {"f": "sgemm", "d": "dgemm"}[type_code]
    address = get_cython_function_address("scipy.linalg.cython_blas", name)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * 13)(address)
