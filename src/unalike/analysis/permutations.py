"""Exact and permutation p values, for samples that are too small for an asymptotic test."""

from collections.abc import Sequence

import numpy as np

from unalike.runtime.arrays import Array

SHUFFLES = 4999


def sign_flip_p(values: Array) -> float:
    """The exact two-sided p of the values' sum, if each is as likely to have the other sign.

    The values are non-zero multiples of 0.5. With signed mid-ranks, this is Wilcoxon's test.
    """
    doubled = np.rint(2 * values).astype(int)
    # The probability of each possible sum of the positive values.
    chances = np.zeros(np.abs(doubled).sum() + 1)
    chances[0] = 1
    for size in np.abs(doubled):
        chances[size:] = chances[size:] + chances[:-size]
        chances /= 2
    smaller_side = min(doubled[doubled > 0].sum(), -doubled[doubled < 0].sum())
    return min(1.0, 2 * float(chances[: smaller_side + 1].sum()))


def within_people_p(scores: Array, seen: Array, weights: Array, statistic: float) -> float:
    """Shuffles each participant's scores among the conditions that they saw.

    The statistic is tᵀWt, where t holds each condition's total score and W is `weights`.
    """
    random = np.random.default_rng(0)
    totals = np.zeros((SHUFFLES, scores.shape[1]))
    people = zip(seen, scores, strict=True)
    # Sorted, so that the order of the rows does not matter.
    for met, own in sorted((met.tolist(), sorted(row[met])) for met, row in people):
        totals[:, met] += random.permuted(np.tile(own, (SHUFFLES, 1)), axis=1)
    return permutation_p((totals @ weights * totals).sum(axis=1), statistic)


def between_groups_p(ranks: Array, sizes: Sequence[int]) -> float:
    """Shuffles people between groups. `ranks` holds one group after another."""

    def spread(rows: Array, sizes: Sequence[int]) -> Array:
        sums = np.add.reduceat(rows, np.cumsum([0, *sizes[:-1]]), axis=-1)
        squares: Array = (sums**2 / sizes).sum(axis=-1)
        return squares

    centred = ranks - ranks.mean()
    shuffled = np.random.default_rng(0).permuted(np.tile(np.sort(centred), (SHUFFLES, 1)), axis=1)
    return permutation_p(spread(shuffled, sorted(sizes)), float(spread(centred, sizes)))


def permutation_p(by_chance: Array, statistic: float) -> float:
    """The share of shuffles that reach `statistic`, with the observed data counted as one."""
    return float((1 + np.sum(by_chance >= statistic - 1e-8)) / (1 + len(by_chance)))
