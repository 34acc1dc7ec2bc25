"""A general form of Welch's test, for groups of people that may differ in variance."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from unalike.runtime.arrays import Array


class Spread(NamedTuple):
    variance: float  # Summed over the effects.
    df: float  # The numerator's degrees of freedom, by Box's approximation.
    df_error: float  # The denominator's, by Welch's approximation.

    def p(self, effects: Array) -> float:
        return float(fdtrc(self.df, self.df_error, effects @ effects / self.variance))


def spread_of(influences: Array, group: Array) -> Spread | None:
    """`influences` has a row for each person, with what they add to each estimated effect.

    `group` numbers their groups from 0. The result is None if no group varies within itself.
    """
    sizes = np.bincount(group)
    totals = np.zeros((len(sizes), influences.shape[1]))
    np.add.at(totals, group, influences)
    dfs = np.maximum(sizes - 1, 1)
    centred = influences - totals[group] / sizes[group, np.newaxis]
    centred *= np.sqrt(sizes / dfs)[group, np.newaxis]
    by_group = np.bincount(group, (centred**2).sum(axis=1))
    variance = float(by_group.sum())
    if variance < 1e-20:
        return None
    covariance = centred.T @ centred
    return Spread(
        variance,
        float(variance**2 / (covariance**2).sum()),
        float(variance**2 / (by_group**2 / dfs).sum()),
    )
