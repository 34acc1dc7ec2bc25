"""How much diversification people notice.

A list at alpha a looks more diverse than one at b with the chance σ(f(a) − f(b)), so every pair of
one person's lists bears on f, not only those with a plain list. f is a height times an S-curve in
the log-odds of alpha, from 0 at alpha 0 to 1 at alpha 1. A free monotone curve would add up the
noise, and find a rise in random answers.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import expit, logit

from unalike.analysis.bootstrap import LEAST_PEOPLE, TOO_FEW, Bootstrap, Estimate
from unalike.analysis.judgments import Judgments, credit
from unalike.analysis.pairs import Pairs, Resampler
from unalike.runtime.arrays import Array

SHARE = 0.7
NOT_FOLLOWED = (
    "Nothing is estimated for a condition whose concordance with alpha was not shown to beat "
    "chance, by its Holm p."
)
_STEEPNESS, _MIDDLE = np.array(list(product([0.5, 0.7, 1, 2], np.linspace(-4, 4, 17)))).T
_RIDGE = 0.05  # It keeps the height finite where people never err.


@dataclass(frozen=True)
class Noticing:
    share: float
    # At each alpha shown, the chance of beating the plain list.
    curve: list[tuple[float, Estimate]]
    alpha: Estimate  # The smallest that reaches `share`. An end beyond the alphas shown is None.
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
    """For the lists that `rows` marks.

    `is_followed` is whether their concordance with alpha beat chance. It is not tested again here.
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
    cells, cell = np.unique(np.sort(alpha[np.array(pairs)], axis=0), axis=1, return_inverse=True)
    weights = resampler.bootstrap.weights
    counts = np.zeros((2, weights.shape[1], cells.shape[1]))
    np.add.at(counts[0], (person, cell), earned)
    np.add.at(counts[1], (person, cell), 1)
    wins, totals = weights @ counts
    surplus = earned - (wins[0] / totals[0])[cell]
    wins = (wins + _from_shared_lists(pairs, cell, surplus, resampler)).clip(0, totals)
    shape, height = _fit(_shapes(cells[1]) - _shapes(cells[0]), wins, totals)

    chances = expit(np.maximum(height, 0)[:, np.newaxis] * _shapes(levels)[shape])
    lows, highs = np.quantile(chances[1:], [0.025, 0.975], axis=0)
    for level, chance, low, high in np.column_stack([levels, chances[0], lows, highs]).tolist():
        curve.append((level, Estimate(chance, low, high)))
    reached = chances[:, -1] >= share
    if not reached[0]:
        return not_found(f"No alpha that was shown reaches {share:.0%}.")

    needed = logit(share) / np.maximum(height, logit(share))
    crossings = np.where(reached, expit(_MIDDLE[shape] + logit(needed) / _STEEPNESS[shape]), np.inf)
    means = [relevance[rows & (alpha == level)].mean() for level in levels]
    relevance_cost = float(means[0] - np.interp(crossings[0], levels, means))
    return Noticing(share, curve, _with_interval(crossings), relevance_cost)


def _from_shared_lists(pairs: Pairs, cell: Array, surplus: Array, resampler: Resampler) -> Array:
    """How each cell's wins change when the lists that several people judged are resampled too."""
    rows = np.concatenate(pairs)
    shared = resampler.is_shared[rows]
    lists, place = np.unique(resampler.item_set[rows[shared]], return_inverse=True)
    by_list = np.zeros((len(lists), cell.max() + 1))
    np.add.at(by_list, (place, np.tile(cell, 2)[shared]), np.tile(surplus, 2)[shared])
    resamples = len(resampler.bootstrap.weights) - 1
    changes: Array = (Bootstrap(len(lists), resamples, seed=1).weights - 1) @ by_list
    return changes


def _with_interval(crossings: Array) -> Estimate:
    """The data's alpha, then each resample's, which is infinite where it falls short."""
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
        for rows in [1] * 8 + [len(wins)] * 2:  # The resamples start from the data's own height.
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
