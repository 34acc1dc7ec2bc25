"""The array type, and the forms in which arrays and lists are taken."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """A contiguous read-only view. Numba would compile a kernel again for a writable array."""
    array = np.ascontiguousarray(values, dtype)
    if array.flags.writeable:
        array = array.view()
        array.setflags(write=False)
    return array


@lru_cache(64)
def positions(size: int) -> Array:
    """From 0 to size − 1. Like the next, it is cached for requests, where microseconds count."""
    return frozen(np.arange(size, dtype=np.int32))


def is_positions(array: Array) -> bool:
    """Whether a request's `positions` gave it, so that indexing by it can be skipped."""
    return array.dtype == np.int32 and len(array) <= 10_000 and array is positions(len(array))


@lru_cache(1024)
def one_stretch(size: int) -> Array:
    """The offsets of a batch of one list."""
    return frozen([0, size], np.int64)


def as_list(value: Any) -> list[Any]:
    """For an argument that may be one thing, several, or None."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return list(value) if several else [] if value is None else [value]


def is_sparse(value: Any) -> bool:
    return hasattr(type(value), "tocsr")


def as_csr(*arguments: Any, **options: Any) -> Any:
    """SciPy's `csr_array`, imported on use: that takes a third of a short process's time."""
    from scipy.sparse import csr_array

    return csr_array(*arguments, **options)
