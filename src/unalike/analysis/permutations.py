"""Exact and permutation p values of rank tests, for samples too small for χ² and the normal."""

from collections.abc import Sequence

import numpy as np

from unalike.runtime.arrays import Array

_SHUFFLES = 4999


def signed_rank_p(ranks: Array, positive_sum: float) -> float:
    """Two-sided, over every way to give the mid-ranks their signs."""
    doubled = (2 * ranks).round().astype(int)
    chances = np.zeros(doubled.sum() + 1)
    chances[0] = 1
    for rank in doubled:
        chances[rank:] = chances[rank:] + chances[:-rank]
        chances /= 2
    lower = min(round(2 * positive_sum), doubled.sum() - round(2 * positive_sum))
    return min(1.0, 2 * float(chances[: lower + 1].sum()))


def within_people_p(scores: Array, seen: Array, weights: Array, statistic: float) -> float:
    """Shuffles each person's scores. The statistic is the totals' quadratic form in `weights`."""
    random = np.random.default_rng(0)
    totals = np.zeros((_SHUFFLES, scores.shape[1]))
    people = zip(seen, scores, strict=True)
    # Sorted, so that the order of the rows does not matter.
    for met, own in sorted((met.tolist(), sorted(row[met])) for met, row in people):
        totals[:, met] += random.permuted(np.tile(own, (_SHUFFLES, 1)), axis=1)
    return _share_reaching((totals @ weights * totals).sum(axis=1), statistic)


def between_groups_p(ranks: Array, sizes: Sequence[int]) -> float:
    """Shuffles people between groups. `ranks` holds one group after another."""

    def spread(rows: Array, sizes: Sequence[int]) -> Array:
        sums = np.add.reduceat(rows, np.cumsum([0, *sizes[:-1]]), axis=-1)
        squares: Array = (sums**2 / sizes).sum(axis=-1)
        return squares

    centred = ranks - ranks.mean()
    shuffled = np.random.default_rng(0).permuted(np.tile(np.sort(centred), (_SHUFFLES, 1)), axis=1)
    return _share_reaching(spread(shuffled, sorted(sizes)), float(spread(centred, sizes)))


def _share_reaching(by_chance: Array, statistic: float) -> float:
    return float((1 + np.sum(by_chance >= statistic - 1e-8)) / (1 + len(by_chance)))
