"""Checks the scores of one request."""

import math

import numpy as np
from numpy.typing import ArrayLike

from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array


def checked_scores(values: ArrayLike, size: int) -> Array:
    try:
        scores = np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise UnalikeError(f"The scores must be numbers: {error}.") from error
    if scores.shape != (size,):
        raise UnalikeError(f"There are {size:,} candidates but scores of shape {scores.shape}.")
    # `argmax` finds the first NaN, if there is one, sooner than `isnan` does.
    if size and math.isnan(scores[row := scores.argmax()]):
        raise UnalikeError(f"The score at row {row} is NaN.")
    return scores
