"""Calibrated recommendations (Steck 2018).

(1 − alpha)·Σ r − alpha·KL(w ‖ 0.99·q + 0.01·w), for the user's genre shares w and the list's q.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.calibration import TasteScorer, add_genres, divergence, shares_for
from unalike.reranking.kernel.draft import Draft
from unalike.reranking.kernel.greedy import fill_greedily
from unalike.reranking.methods.relevance import finite
from unalike.reranking.methods.tradeoff import Gains, TradeoffMethod, rows_of, tradeoff_picker
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, helper

_NEVER_POSITIVE = Gains(only_fall=False, ceiling=0.0)


class Calibrated(TradeoffMethod):
    def fill(self, draft: Draft, ledger: Any) -> None:
        rows = rows_of(self.scorer.rows, draft.items)
        shares = shares_for(self.scorer, draft.number, draft.items[: len(draft.scores)])
        tracker = CalibratedTracker(
            self.scorer,
            rows,
            shares,
            counts=np.zeros(len(shares)),
            n_picks=counter(),
            terms=np.zeros(len(shares)),
            sum_of_terms=np.zeros(1),
        )
        _update_terms(tracker)
        relevance = finite(draft.scores, self.scale_scores)
        share = 1 - self.alpha
        picker = tradeoff_picker(tracker, rows, relevance, share, self.alpha, _NEVER_POSITIVE)
        fill_greedily(picker, draft, ledger)


class CalibratedTracker(NamedTuple):
    scorer: TasteScorer
    rows: Array
    shares: Array
    counts: Array  # The picks' genre counts, with each pick split evenly among its genres.
    n_picks: Array
    terms: Array  # Each genre's term of the KL divergence, if the next pick lacks that genre.
    sum_of_terms: Array  # One number.

    def gain(self, candidate: int, floor: float) -> float:
        first = self.scorer.starts[self.rows[candidate]]
        stop = self.scorer.starts[self.rows[candidate] + 1]
        total = self.sum_of_terms[0]
        for entry in range(first, stop):
            genre = self.scorer.genres[entry]
            listed = (self.counts[genre] + 1 / (stop - first)) / (self.n_picks[0] + 1)
            total += divergence(self.shares[genre], listed) - self.terms[genre]
        return float(-total)

    def add(self, candidate: int) -> None:
        self.n_picks[0] += add_genres(self.scorer, self.rows[candidate], self.counts)
        _update_terms(self)


@helper
def _update_terms(tracker: CalibratedTracker) -> None:
    total = 0.0
    for genre in range(len(tracker.shares)):
        listed = tracker.counts[genre] / (tracker.n_picks[0] + 1)
        tracker.terms[genre] = divergence(tracker.shares[genre], listed)
        total += tracker.terms[genre]
    tracker.sum_of_terms[0] = total
