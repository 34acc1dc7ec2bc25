"""Intra-list diversity (Ziegler et al. 2005): the mean distance over a list's pairs."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.features import Features
from unalike.diversity.ild_swaps import SAME, IldSwapTracker, ild_swap_tracker
from unalike.diversity.metric import Metric, gains, track
from unalike.diversity.spaces import (
    Space,
    add_distances,
    add_distances_from_all,
    distance,
    pair_sum,
)
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter


class Ild(Metric):
    """ILD(L) = Σ_{i≠j} d(i, j) / (N(N − 1)), and NaN for fewer than two items."""

    def __init__(self, name: str, features: Features, finds_duplicates: bool = False) -> None:
        self.name = name
        self.finds_duplicates = finds_duplicates
        self._scorer = IldScorer(*features)

    @cached_property
    def has_data(self) -> Array:  # type: ignore[override]
        return self._scorer.rows >= 0

    def scorer(self, histories: Any = None) -> "IldScorer":
        return self._scorer


class IldScorer(NamedTuple):
    rows: Array
    space: Space

    def value(self, number: int, items: Array) -> float:
        rows = np.empty(len(items), np.uint32)
        size = 0
        for item in items:
            if self.rows[item] >= 0:
                rows[size] = self.rows[item]
                size += 1
        if size < 2:
            return np.nan
        total: float = pair_sum(self.space, rows[:size])
        return total / (size * (size - 1) / 2)

    def track(self, number: int, items: Array) -> "IldTracker":
        rows = np.empty(len(items), np.uint32)
        sums = np.empty(len(items))
        for candidate in range(len(items)):
            row = self.rows[np.uint32(items[candidate])]
            # A candidate with no data borrows row 0; its sum stays NaN whatever is added.
            rows[candidate] = row if row >= 0 else 0
            sums[candidate] = 0.0 if row >= 0 else np.nan
        return IldTracker(self.space, rows, sums, counter(), np.zeros(1))

    def are_same(self, item: int, other: int) -> bool:
        first, second = self.rows[item], self.rows[other]
        return bool(first >= 0 and second >= 0 and distance(self.space, first, second) < SAME)

    def track_swaps(self, number: int, items: Array, members: Array) -> IldSwapTracker:
        empty = track(self, number, items)
        return ild_swap_tracker(self.space, empty.rows, empty.sums, members)


class IldTracker(NamedTuple):
    space: Space
    rows: Array
    sums: Array  # Each candidate's total distance to the picks.
    n_picks: Array  # Of those that have data.
    pair_total: Array  # One number: the picks' total distance to each other.

    def gains(self, out: Array) -> None:
        size = self.n_picks[0]
        total = self.pair_total[0]
        before = total / (size * (size - 1) / 2) if size > 1 else 0.0
        per_pair = 2 / (size * (size + 1)) if size > 0 else 0.0
        for candidate in range(len(out)):
            out[candidate] = (total + self.sums[candidate]) * per_pair - before

    def true_gains(self, out: Array) -> None:
        gains(self, out)

    def add_all(self, candidates: Array) -> None:
        rows = np.empty(len(candidates), np.uint32)
        size = 0
        for candidate in candidates:
            rows[size] = self.rows[candidate]
            size += not np.isnan(self.sums[candidate])
        if size == 0:
            return
        add_distances_from_all(self.space, rows[:size], self.rows, self.sums)
        self.n_picks[0] = size
        for candidate in candidates:
            if not np.isnan(self.sums[candidate]):
                self.pair_total[0] += self.sums[candidate] / 2

    def add(self, candidate: int) -> None:
        if not np.isnan(self.sums[candidate]):
            self.n_picks[0] += 1
            self.pair_total[0] += self.sums[candidate]
            add_distances(self.space, self.rows[candidate], self.rows, self.sums)
