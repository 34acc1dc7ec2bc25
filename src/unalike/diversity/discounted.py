"""Rank-discounted ILD (Vargas and Castells 2011, their EILD with no relevance model)."""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.diversity.spaces import Space, distance
from unalike.runtime.arrays import Array


class DiscountedIld(Metric):
    """ILD that weights the top ranks most. It can measure lists, but not make them.

    Let D(n) = 1 / log₂(n + 1). For each rank k, take the mean distance to the other ranks l,
    weighted by D(max(1, l − k)). The metric is the mean of those values, weighted by D(k).
    """

    def __init__(self, ild: Ild) -> None:
        self.name = f"{ild.name}_discounted"
        self.has_data = ild.has_data
        self._scorer = DiscountedScorer(*ild.scorer())

    def scorer(self, histories: Any = None) -> "DiscountedScorer":
        return self._scorer


class DiscountedScorer(NamedTuple):
    rows: Array
    space: Space

    def value(self, number: int, items: Array) -> float:
        rows = self.rows[items]
        rows = rows[rows >= 0]
        discounts = 1 / np.log2(np.arange(len(rows)) + 2)
        sums = np.zeros(len(rows))
        weights = np.zeros(len(rows))
        for upper in range(len(rows)):
            for lower in range(upper + 1, len(rows)):
                apart = distance(self.space, rows[upper], rows[lower])
                discount = discounts[lower - upper - 1]
                sums[upper] += discount * apart
                weights[upper] += discount
                sums[lower] += apart
                weights[lower] += 1
        if len(rows) < 2:
            return np.nan
        return float((discounts * sums / weights).sum() / discounts.sum())
