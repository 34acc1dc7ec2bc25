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
from unalike.analysis.judgments import Judgments, Pairs, credit
from unalike.runtime.arrays import Array

SHARE = 0.7
_STEEPNESS, _MIDDLE = np.array(list(product([0.5, 0.7, 1, 2], np.linspace(-4, 4, 17)))).T
_RIDGE = 0.05  # It keeps the height finite where people never err.


@dataclass(frozen=True)
class Noticing:
    share: float
    curve: list[
        tuple[float, Estimate]
    ]  # At each alpha shown, the chance of beating the plain list.
    alpha: Estimate  # The smallest that reaches `share`. An end beyond the alphas shown is None.
    relevance_cost: float | None  # The fall in the mean relevance eCDF there.


def analyze_noticing(
    judgments: Judgments,
    rows: Array,
    alpha: Array,
    relevance: Array,
    share: float,
    bootstrap: Bootstrap,
) -> Noticing:
    """For the lists that `rows` marks."""
    pairs = Pairs(*np.hstack([judgments.pairs(), judgments.pairs(together=False)]))
    pairs = pairs.where(rows[pairs.first] & rows[pairs.second] & (pairs.difference(alpha) != 0))
    levels, person = np.unique(alpha[np.concatenate(pairs)]), judgments.person[pairs.first]
    if len(np.unique(person)) < LEAST_PEOPLE:
        return Noticing(share, [], Estimate(note=TOO_FEW), None)
    if levels[0] != 0:
        return Noticing(
            share, [], Estimate(note="It needs lists at alpha 0 to compare with."), None
        )

    earned = credit(pairs.difference(alpha), pairs.difference(judgments.answer))
    cells, cell = np.unique(np.sort(alpha[np.array(pairs)], axis=0), axis=1, return_inverse=True)
    counts = np.zeros((2, bootstrap.weights.shape[1], cells.shape[1]))
    np.add.at(counts[0], (person, cell), earned)
    np.add.at(counts[1], (person, cell), 1)
    shape, height = _fit(_shapes(cells[1]) - _shapes(cells[0]), *bootstrap.weights @ counts)

    chances = expit(np.maximum(height, 0)[:, np.newaxis] * _shapes(levels)[shape])
    points = np.column_stack(
        [levels, chances[0], *np.quantile(chances[1:], [0.025, 0.975], axis=0)]
    )
    curve = [(level, Estimate(*rest)) for level, *rest in points.tolist()]
    reached = chances[:, -1] >= share
    if not reached[0]:
        return Noticing(
            share, curve, Estimate(note=f"No alpha that was shown reaches {share:.0%}."), None
        )
    if (bootstrap.mean(person, earned).estimate().low or earned.mean()) <= 0.5:
        return Noticing(
            share, curve, Estimate(note="People were not shown to follow alpha at all."), None
        )
    needed = logit(share) / np.maximum(height, logit(share))
    crossings = np.where(reached, expit(_MIDDLE[shape] + logit(needed) / _STEEPNESS[shape]), np.inf)
    first, last = np.quantile(crossings[1:], [0.025, 0.975], method="nearest").tolist()
    beyond = (
        "The interval has no upper end: the share may never be reached." if np.isinf(last) else None
    )
    found = Estimate(
        float(crossings[0]), min(first, float(crossings[0])), None if beyond else last, note=beyond
    )
    means = [relevance[rows & (alpha == level)].mean() for level in levels]
    return Noticing(share, curve, found, float(means[0] - np.interp(crossings[0], levels, means)))


def _shapes(alpha: Array) -> Array:
    """A row for each S-curve."""
    values: Array = expit(_STEEPNESS[:, np.newaxis] * (logit(alpha) - _MIDDLE[:, np.newaxis]))
    return values


def _fit(gaps: Array, wins: Array, totals: Array) -> tuple[Array, Array]:
    """For each row of counts, the likeliest shape and its height, by Newton's method."""
    wins, totals, heights, fits = wins.astype(np.float32), totals.astype(np.float32), [], []
    for gap in gaps.astype(np.float32):
        height = np.zeros(1, np.float32)
        for rows in [1] * 8 + [len(wins)] * 2:  # The resamples start from the data's own height.
            chance = 1 / (1 + np.exp(-np.outer(height, gap)))
            slope = (wins[:rows] - totals[:rows] * chance) @ gap - _RIDGE * height
            step = slope / ((totals[:rows] * chance * (1 - chance)) @ gap**2 + _RIDGE)
            height = height + step.clip(-2, 2)
        odds = np.outer(height, gap)
        heights.append(height)
        fits.append(
            (wins * odds - totals * np.log1p(np.exp(odds))).sum(axis=1) - _RIDGE * height**2 / 2
        )
    shape = np.argmax(fits, axis=0)
    return shape, np.array(heights, float)[shape, np.arange(len(shape))]
