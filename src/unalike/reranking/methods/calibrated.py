"""Calibrated recommendations (Steck 2018).

(1 − alpha)·Σ r − alpha·KL(w ‖ 0.99·q + 0.01·w), for the user's genre shares w and the list's q.
"""

from typing import NamedTuple

import numpy as np

from unalike.diversity.calibration import TasteScorer, add_genres, divergence, shares_for
from unalike.reranking.methods.tradeoff import Settings, Tradeoff, rows_of, scaled, tradeoff
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper


class Calibrated(Settings):
    def start(self, index: int, items: Array, scores: Array) -> Tradeoff:
        rows, shares = (
            rows_of(self.scorer.rows, items),
            shares_for(self.scorer, index, items[: len(scores)]),
        )
        counts, terms = np.zeros(len(shares) + 1), np.zeros(len(shares) + 1)
        objective = Fit(self.scorer, rows, shares, counts, terms)
        _update_terms(objective)
        relevance = scaled(scores, self.raw_scores)
        return tradeoff(objective, rows, relevance, 1 - self.alpha, self.alpha, 0.0)


class Fit(NamedTuple):
    sets: TasteScorer
    rows: Array
    shares: Array
    counts: Array  # Of the picks' genres; last, of the picks.
    terms: Array  # Each genre's part of KL if the next pick lacks it; last, their total.

    def gain(self, candidate: int, floor: float) -> float:
        first, stop = (
            self.sets.starts[self.rows[candidate]],
            self.sets.starts[self.rows[candidate] + 1],
        )
        total = self.terms[-1]
        for entry in range(first, stop):
            genre = self.sets.genres[entry]
            listed = (self.counts[genre] + 1 / (stop - first)) / (self.counts[-1] + 1)
            total += divergence(self.shares[genre], listed) - self.terms[genre]
        return float(-total)

    def add(self, candidate: int) -> None:
        self.counts[-1] += add_genres(self.sets, self.rows[candidate], self.counts)
        _update_terms(self)


@helper
def _update_terms(fit: Fit) -> None:
    fit.terms[-1] = 0
    for genre in range(len(fit.shares)):
        fit.terms[genre] = divergence(fit.shares[genre], fit.counts[genre] / (fit.counts[-1] + 1))
        fit.terms[-1] += fit.terms[genre]
