"""The array type, and small conversions of arrays and arguments."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """A contiguous read-only view. numba would compile a kernel again for a writable array."""
    array = np.ascontiguousarray(values, dtype)
    if array.flags.writeable:
        array = array.view()
        array.setflags(write=False)
    return array


@lru_cache(64)
def positions(size: int) -> Array:
    """A read-only `arange(size)`, cached because microseconds count in a request."""
    return frozen(np.arange(size, dtype=np.int32))


def is_positions(array: Array) -> bool:
    """Whether this very array came from `positions`, so that indexing by it can be skipped."""
    return array.dtype == np.int32 and len(array) <= 10_000 and array is positions(len(array))


@lru_cache(1024)
def one_stretch(size: int) -> Array:
    """The offsets of a batch of one list."""
    return frozen([0, size], np.int64)


def as_list(value: Any) -> list[Any]:
    """Convert an argument that may be one value, several values or None to a list."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return list(value) if several else [] if value is None else [value]


def is_sparse(value: Any) -> bool:
    return hasattr(type(value), "tocsr")


def as_csr(*arguments: Any, **options: Any) -> Any:
    """SciPy's `csr_array`, imported on first use because importing SciPy is slow."""
    from scipy.sparse import csr_array

    return csr_array(*arguments, **options)
