"""Intra-list diversity (Ziegler et al. 2005): the mean distance over a list's pairs."""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.features import Features
from unalike.diversity.metric import Metric, gains
from unalike.diversity.spaces import Space, add_distances, pair_sum
from unalike.runtime.arrays import Array


class Ild(Metric):
    """ILD(L) = Σ_{i≠j} d(i, j) / (N(N − 1)), and 0 for one item."""

    def __init__(self, name: str, features: Features) -> None:
        self.name = name
        self.has_data = features.rows >= 0
        self._scorer = IldScorer(*features)

    def scorer(self, histories: Any = None) -> "IldScorer":
        return self._scorer


class IldScorer(NamedTuple):
    rows: Array
    space: Space

    def value(self, index: int, items: Array) -> float:
        rows, size = np.empty(len(items), np.uint32), 0
        for item in items:
            if self.rows[item] >= 0:
                rows[size] = self.rows[item]
                size += 1
        if size < 2:
            return 0.0 if size else np.nan
        total: float = pair_sum(self.space, rows[:size])
        return total / (size * (size - 1) / 2)

    def track(self, index: int, items: Array) -> "IldTracker":
        rows, sums = np.empty(len(items), np.uint32), np.empty(len(items))
        for place in range(len(items)):
            row = self.rows[np.uint32(items[place])]
            # A candidate with no data borrows row 0; its sum stays NaN whatever is added.
            rows[place] = row if row >= 0 else 0
            sums[place] = 0.0 if row >= 0 else np.nan
        return IldTracker(self.space, rows, sums, np.zeros(2))


class IldTracker(NamedTuple):
    space: Space
    rows: Array
    sums: Array  # Each candidate's total distance to the picks.
    picked: Array  # How many picks have data, and their total distance to each other.

    def gains(self, out: Array) -> None:
        size, total = self.picked[0], self.picked[1]
        before = total / (size * (size - 1) / 2) if size > 1 else 0.0
        per_pair = 2 / (size * (size + 1)) if size > 0 else 0.0
        for place in range(len(out)):
            out[place] = (total + self.sums[place]) * per_pair - before

    def true_gains(self, out: Array) -> None:
        gains(self, out)

    def add(self, candidate: int) -> None:
        if not np.isnan(self.sums[candidate]):
            self.picked[0] += 1
            self.picked[1] += self.sums[candidate]
            add_distances(self.space, self.rows[candidate], self.rows, self.sums)
