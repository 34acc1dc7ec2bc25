"""Checks the scores and positions of one request."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array, as_list


def checked_scores(values: ArrayLike, size: int) -> Array:
    try:
        scores = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise UnalikeError(f"The scores must be numbers: {error}.") from error
    if scores.shape != (size,):
        raise UnalikeError(f"There are {size:,} candidates but scores of shape {scores.shape}.")
    # `argmax` returns the first NaN if there is one, and is faster than `isnan`.
    if size and math.isnan(scores[row := scores.argmax()]):
        raise UnalikeError(f"The score at row {row} is NaN.")
    return scores


def checked_positions(listed: Iterable[int], size: int) -> Array:
    found = np.array(as_list(listed))
    if found.size and (
        found.dtype.kind not in "iu" or found.ndim != 1 or found.min() < 0 or found.max() >= size
    ):
        raise UnalikeError(f"`pinned` and `shown` must hold positions from 0 to {size - 1}.")
    return found.astype(np.int32)
