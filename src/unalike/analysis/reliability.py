"""How well the items of a scale agree."""

import numpy as np
from scipy import stats

from unalike.analysis.bootstrap import Estimate
from unalike.runtime.arrays import Array


def cronbach_alpha(answers: Array) -> Estimate:
    """Cronbach's alpha, with Feldt's 95% interval.

    `answers` has a row for each person and a column for each item, with reverse-coded items
    already turned. Rows with a NaN are left out. The interval takes the rows as independent.
    """
    complete = answers[~np.isnan(answers).any(axis=1)]
    n_people, n_items = complete.shape
    if n_people < 3 or n_items < 2:
        return Estimate(note="Cronbach's alpha needs 3 people who each answered 2 or more items.")
    totals = complete.sum(axis=1)
    if np.ptp(totals) < 1e-10:
        return Estimate(note="Cronbach's alpha is undefined, as everybody has the same score.")
    alpha = n_items / (n_items - 1) * (1 - complete.var(axis=0).sum() / totals.var())
    quantiles = stats.f.ppf([0.975, 0.025], n_people - 1, (n_people - 1) * (n_items - 1))
    low, high = 1 - (1 - alpha) * quantiles
    return Estimate(float(alpha), float(low), float(high))
