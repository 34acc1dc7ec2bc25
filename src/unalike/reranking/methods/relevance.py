"""Rescales a list's scores for the methods. The scores must be in descending order."""

import numpy as np

from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper

_HUGE = 1e300


@helper
def finite(scores: Array, scale: bool) -> Array:
    """Replace +inf by the largest finite score. With `scale`, also min-max scale to 0–1."""
    result = np.empty(len(scores))
    if len(scores) == 0:
        return result
    first_finite = 0
    while first_finite < len(scores) - 1 and scores[first_finite] == np.inf:
        first_finite += 1
    high = min(scores[first_finite], _HUGE)
    low = min(scores[-1], _HUGE)
    for candidate in range(len(scores)):
        score = min(scores[candidate], high)
        if scale:
            score = (score - low) / (high - low) if high > low else 1.0
        result[candidate] = score
    return result


@helper
def z_scores(scores: Array) -> Array:
    result = finite(scores, True)
    mean = 0.0
    for value in result:
        mean += value / len(result)
    variance = 0.0
    for value in result:
        variance += (value - mean) ** 2 / len(result)
    deviation = variance**0.5 if variance > 0 else 1.0
    for candidate in range(len(result)):
        result[candidate] = (result[candidate] - mean) / deviation
    return result
