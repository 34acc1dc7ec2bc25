"""Greedy_Div (Dokoupil et al. 2024, Algorithm 1).

Each step takes the largest alpha·F_d(gain) + (1 − alpha)·F_r(score), where F(x) is the mid-rank of
x over the count. F_r is fitted once on all candidates, and F_d at each step on those that remain.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from unalike.diversity.metric import add, gains, track
from unalike.reranking.kernel.draft import NONE, Draft
from unalike.reranking.kernel.greedy import fill_greedily
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, kernel

if TYPE_CHECKING:
    from unalike.reranking.plan import Plan

ALPHAS = (0, 0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1)  # Those that the paper studied.
GAIN_TOLERANCE = 1e-6
TOTAL_TOLERANCE = 1e-12


class Ecdf(NamedTuple):
    scorer: Any
    has_alpha: bool  # If not, each list takes `default_alpha`.
    alpha: float
    scores_are_ecdf: bool

    @classmethod
    def of(cls, scorer: Any, plan: Plan) -> Self:
        alpha = plan.options["alpha"]
        return cls(scorer, alpha is not None, float(alpha or 0), plan.scores_are_ecdf)

    def fill(self, draft: Draft, ledger: Any) -> None:
        picker = EcdfPicker(
            tracker=track(self.scorer, draft.number, draft.items),
            alpha=self.alpha if self.has_alpha else default_alpha(len(draft.scores)),
            relevance=draft.scores if self.scores_are_ecdf else _falling_ecdf(draft.scores),
            gains=np.empty(len(draft.items)),
        )
        fill_greedily(picker, draft, ledger)


class EcdfPicker(NamedTuple):
    tracker: Any
    alpha: float
    relevance: Array
    gains: Array

    def best(self, closed: Array) -> int:
        gains(self.tracker, self.gains)
        return _highest_total(self.gains, self.relevance, closed, self.alpha)

    def add(self, candidate: int) -> None:
        add(self.tracker, candidate)


@helper
def default_alpha(candidates: int) -> float:
    """The paper's 0.1 at its 500 candidates, and as strong at any other number."""
    return 55 / (55 + candidates)


@helper
def _falling_ecdf(scores: Array) -> Array:
    size = len(scores)
    ecdf = np.empty(size)
    first = 0  # Of a run of equal scores.
    for stop in range(1, size + 1):
        if stop == size or scores[stop] != scores[first]:
            for candidate in range(first, stop):
                ecdf[candidate] = (size - (first + stop - 1) / 2) / size
            first = stop
    return ecdf


@kernel
def _highest_total(gains: Array, relevance: Array, closed: Array, alpha: float) -> int:
    """Walk down by relevance. Only a gain above all before it can win, so few need a rank.

    A NaN gain belongs to a candidate with no data. Closed ones get it too, so as to have no rank.
    """
    n_ranked = 0
    for candidate in range(len(gains)):
        gains[candidate] = gain = np.nan if closed[candidate] else gains[candidate]
        n_ranked += not np.isnan(gain)

    winner = NONE
    winning_total = -1.0
    has_record = False
    record = 0.0  # The highest gain so far.
    for candidate in range(len(gains)):
        gain = gains[candidate]
        if (has_record and gain <= record) or closed[candidate]:
            continue
        from_relevance = (1 - alpha) * relevance[candidate]
        if alpha + from_relevance <= winning_total:
            break
        ecdf = 0.5
        if not np.isnan(gain):
            has_record = True
            record = gain
            ecdf = _mid_rank(gains, gain) / n_ranked
        if alpha * ecdf + from_relevance > winning_total + TOTAL_TOLERANCE:
            winner = candidate
            winning_total = alpha * ecdf + from_relevance
    return winner


@inner_helper
def _mid_rank(gains: Array, gain: float) -> float:
    low = gain - GAIN_TOLERANCE
    high = gain + GAIN_TOLERANCE
    twice_rank = 1
    for other in range(len(gains)):
        twice_rank += int(gains[other] < low) + int(gains[other] <= high)
    return twice_rank / 2
