"""Greedy_Div (Dokoupil et al. 2024, Algorithm 1).

Each step takes the largest alpha·F_d(gain) + (1 − alpha)·F_r(score), where F(x) is the mid-rank of
x over the count. F_r is fitted once on all candidates, and F_d at each step on those that remain.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.metric import add, gains, track
from unalike.reranking.methods.tradeoff import Settings
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, kernel

ALPHAS = (0, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1)  # Those that the paper studied.
GAIN_TOLERANCE = 1e-6
TOTAL_TOLERANCE = 1e-12


class Ecdf(Settings):
    """Raw scores must lie within 0 to 1, and stand for F_r."""

    def start(self, index: int, items: Array, scores: Array) -> "EcdfPicker":
        alpha = default_alpha(len(scores)) if np.isnan(self.alpha) else self.alpha
        tracker = track(self.scorer, index, items)
        relevance = scores if self.raw_scores else _falling_ecdf(scores)
        return EcdfPicker(tracker, alpha, relevance, np.empty(len(items)))


class EcdfPicker(NamedTuple):
    tracker: Any
    alpha: float
    relevance: Array
    gain: Array

    def best(self, closed: Array) -> int:
        gains(self.tracker, self.gain)
        return _highest_total(self.gain, self.relevance, closed, self.alpha)

    def add(self, candidate: int) -> None:
        add(self.tracker, candidate)


@helper
def default_alpha(candidates: int) -> float:
    """The paper's 0.1 at its 500 candidates, and as strong at any other number."""
    return 55 / (55 + candidates)


@helper
def _falling_ecdf(scores: Array) -> Array:
    size = len(scores)
    ecdf, first = np.empty(size), 0
    for stop in range(1, size + 1):
        if stop == size or scores[stop] != scores[first]:
            for place in range(first, stop):
                ecdf[place] = (size - (first + stop - 1) / 2) / size
            first = stop
    return ecdf


@kernel
def _highest_total(gain: Array, relevance: Array, closed: Array, alpha: float) -> int:
    """Walk down by relevance. Only a gain above all before it can win, so few need a rank."""
    remaining = 0
    for place in range(len(gain)):
        gain[place] = value = np.nan if closed[place] else gain[place]
        remaining += value == value
    winner, winning_total, record = -1, -1.0, np.nan
    for place in range(len(gain)):
        value = gain[place]
        if value <= record or closed[place]:
            continue
        from_relevance = (1 - alpha) * relevance[place]
        if alpha + from_relevance <= winning_total:
            break
        ecdf = 0.5
        if value == value:
            record, low, high = value, value - GAIN_TOLERANCE, value + GAIN_TOLERANCE
            twice_rank = 1
            for other in range(len(gain)):
                twice_rank += (gain[other] < low) + (gain[other] <= high)
            ecdf = twice_rank / (2 * remaining)
        if alpha * ecdf + from_relevance > winning_total + TOTAL_TOLERANCE:
            winner, winning_total = place, alpha * ecdf + from_relevance
    return winner
