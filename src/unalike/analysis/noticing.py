"""How much diversification people notice.

A list at alpha a is judged more diverse than one at alpha b with the probability σ(f(a) − f(b)).
So every pair of a participant's lists informs f, not only the pairs that include alpha 0. f is a
height times an S-curve in the log-odds of alpha, which runs from 0 at alpha 0 to 1 at alpha 1. The
shape is restricted because a free monotone curve would find a rise even in random answers.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit, logit

from unalike.analysis.bootstrap import LEAST_PEOPLE, TOO_FEW, Bootstrap, Estimate
from unalike.analysis.groupings import crossed
from unalike.analysis.judgments import Judgments, credit
from unalike.analysis.pairs import Pairs, Resampler
from unalike.runtime.arrays import Array

SHARE = 0.7
NOT_FOLLOWED = (
    "A condition gets an estimate only if its concordance with alpha is significantly above "
    "chance, after Holm's correction."
)
# The grid of S-curves that the fit chooses from.
_STEEPNESS, _MIDDLE = np.array(list(product([0.5, 0.7, 1, 2], np.linspace(-4, 4, 17)))).T
_RIDGE = 0.05  # It keeps the height finite where people never err.


@dataclass(frozen=True)
class Noticing:
    share: float
    # At each alpha shown, the probability of being judged more diverse than the list at alpha 0.
    curve: list[tuple[float, Estimate]]
    # The smallest alpha that reaches `share`. `high` is None if it lies beyond the alphas shown.
    alpha: Estimate
    relevance_cost: float | None  # The fall in the mean relevance eCDF there.


def analyze_noticing(
    judgments: Judgments,
    rows: Array,
    alpha: Array,
    relevance: Array,
    share: float,
    resampler: Resampler,
    *,
    is_followed: bool,
) -> Noticing:
    """Fit the curve to the lists that `rows` marks.

    `is_followed` says whether their concordance with alpha is significantly above chance.
    """
    pairs = Pairs(*np.hstack([judgments.pairs(), judgments.pairs(together=False)]))
    pairs = pairs.where(rows[pairs.first] & rows[pairs.second] & (pairs.difference(alpha) != 0))
    levels = np.unique(alpha[np.concatenate(pairs)])
    person = judgments.person[pairs.first]
    curve: list[tuple[float, Estimate]] = []

    def not_found(note: str) -> Noticing:
        return Noticing(share, curve, Estimate(note=note), None)

    if len(np.unique(person)) < LEAST_PEOPLE:
        return not_found(TOO_FEW)
    if levels[0] != 0:
        return not_found("It needs lists at alpha 0 to compare with.")
    if not is_followed:
        return not_found(NOT_FOLLOWED)

    earned = credit(pairs.difference(alpha), pairs.difference(judgments.answer))
    # A cell holds the pairs that have the same two alphas.
    lower, higher = np.sort(np.searchsorted(levels, alpha[np.array(pairs)]), axis=0)
    cell = crossed(lower, higher)
    _, first = np.unique(cell, return_index=True)
    wins, totals = _resampled_wins(pairs, cell, earned, resampler)
    gaps = _shapes(levels[higher[first]]) - _shapes(levels[lower[first]])
    shape, height = _fit(gaps, wins, totals)

    chances = expit(np.maximum(height, 0)[:, np.newaxis] * _shapes(levels)[shape])
    lows, highs = np.quantile(chances[1:], [0.025, 0.975], axis=0)
    for level, chance, low, high in np.column_stack([levels, chances[0], lows, highs]).tolist():
        curve.append((level, Estimate(chance, low, high)))
    reached = chances[:, -1] >= share
    if not reached[0]:
        return not_found(f"No alpha that was shown reaches {share:.0%}.")

    needed = logit(share) / np.maximum(height, logit(share))
    crossings = expit(_MIDDLE[shape] + logit(needed) / _STEEPNESS[shape])
    crossings[~reached] = np.inf
    means = [relevance[rows & (alpha == level)].mean() for level in levels]
    relevance_cost = float(means[0] - np.interp(crossings[0], levels, means))
    return Noticing(share, curve, _with_interval(crossings), relevance_cost)


def _resampled_wins(
    pairs: Pairs, cell: Array, earned: Array, resampler: Resampler
) -> tuple[Array, Array]:
    """In each resample and cell: how often the higher alpha won, and the number of pairs."""
    bootstrap = resampler.bootstrap
    person = resampler.person[pairs.first]
    counts = np.zeros((2, bootstrap.n_people, cell.max() + 1))
    np.add.at(counts[0], (person, cell), earned)
    np.add.at(counts[1], (person, cell), 1)
    wins, totals = map(bootstrap.sums, counts)
    surplus = earned - (wins[0] / totals[0])[cell]
    wins += _from_shared_lists(pairs, cell, surplus, resampler)
    return wins.clip(0, totals), totals


def _from_shared_lists(pairs: Pairs, cell: Array, surplus: Array, resampler: Resampler) -> Array:
    """How each cell's wins change when the lists that several people judged are resampled too."""
    rows = np.concatenate(pairs)
    shared = resampler.is_shared[rows]
    lists, place = np.unique(resampler.item_set[rows[shared]], return_inverse=True)
    by_list = np.zeros((len(lists), cell.max() + 1))
    np.add.at(by_list, (place, np.tile(cell, 2)[shared]), np.tile(surplus, 2)[shared])
    sums = Bootstrap(len(lists), resampler.bootstrap.resamples, seed=1).sums(by_list)
    changes: Array = sums - sums[0]
    return changes


def _with_interval(crossings: Array) -> Estimate:
    """`crossings` has the data's alpha, then each resample's: infinite if it is never reached."""
    value = float(crossings[0])
    low, high = np.quantile(crossings[1:], [0.025, 0.975], method="nearest").tolist()
    low = min(low, value)
    if np.isinf(high):
        note = "The interval has no upper end: the share may never be reached."
        return Estimate(value, low, note=note)
    return Estimate(value, low, high)


def _shapes(alpha: Array) -> Array:
    """A row for each S-curve."""
    values: Array = expit(_STEEPNESS[:, np.newaxis] * (logit(alpha) - _MIDDLE[:, np.newaxis]))
    return values


def _fit(gaps: Array, wins: Array, totals: Array) -> tuple[Array, Array]:
    """For each row of counts, the likeliest shape and its height, by Newton's method."""
    wins = wins.astype(np.float32)
    totals = totals.astype(np.float32)
    heights = []
    fits = []
    for gap in gaps.astype(np.float32):
        height = np.zeros(1, np.float32)
        # Take eight steps on the data alone, and from there two steps on every resample.
        for rows in [1] * 8 + [len(wins)] * 2:
            chance = 1 / (1 + np.exp(-np.outer(height, gap)))  # Twice as fast as expit.
            slope = (wins[:rows] - totals[:rows] * chance) @ gap - _RIDGE * height
            curvature = (totals[:rows] * chance * (1 - chance)) @ gap**2 + _RIDGE
            height = height + (slope / curvature).clip(-2, 2)
        odds = np.outer(height, gap)
        heights.append(height)
        log_likelihood = (wins * odds - totals * np.log1p(np.exp(odds))).sum(axis=1)
        fits.append(log_likelihood - _RIDGE * height**2 / 2)
    shape = np.argmax(fits, axis=0)
    return shape, np.array(heights, float)[shape, np.arange(len(shape))]
