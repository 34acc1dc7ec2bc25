"""The quick-compiling forms of built-in functions give what Python and NumPy give."""

import numba
import numpy as np
import pytest

from unalike.runtime.jit import KERNEL_OPTIONS

kernel = numba.njit(**KERNEL_OPTIONS)  # With no cache, which would miss a change to this file.


def extremes(first, second):
    return min(first, second), max(first, second), min(first, second, 0)


def arrays(rows, columns):
    filled = np.empty((rows, columns), np.int32)
    filled[:] = 7
    return filled, np.zeros(rows), np.zeros((rows, columns), np.bool_)


@pytest.mark.parametrize("pair", [(1, 2), (-0.5, -3), (np.nan, 1.0), (1.0, np.nan), (np.inf, 2.0)])
def test_min_and_max(pair):
    np.testing.assert_equal(kernel(extremes)(*pair), extremes(*pair))


def test_allocation():
    compiled = kernel(arrays)
    for shape in [(3, 5), (0, 2)]:
        for ours, numpys in zip(compiled(*shape), arrays(*shape), strict=True):
            np.testing.assert_array_equal(ours, numpys, strict=True)
    for shape in [(-1, 2), (-1, -2), (2**40, 2**40)]:
        with pytest.raises(ValueError, match="size"):
            compiled(*shape)
