"""The array type, and the forms in which arrays and lists are taken."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

Array = NDArray[Any]


def frozen(values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """A contiguous read-only view. Numba would compile a kernel again for a writable array."""
    view = np.ascontiguousarray(values, dtype=dtype).view()
    view.flags.writeable = False
    return view


def as_list(value: Any) -> list[Any]:
    """For an argument that may be one thing, several, or None."""
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return list(value) if several else [] if value is None else [value]
