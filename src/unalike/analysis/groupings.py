"""Combines groupings. A grouping is an array that numbers each row's group from 0."""

from functools import reduce

import numpy as np

from unalike.runtime.arrays import Array


def crossed(*groupings: Array) -> Array:
    """Number the combinations of groups that occur, from 0, in sorted order."""

    def combined(first: Array, second: Array) -> Array:
        return np.unique(first * (second.max(initial=0) + 1) + second, return_inverse=True)[1]

    return reduce(combined, groupings)
