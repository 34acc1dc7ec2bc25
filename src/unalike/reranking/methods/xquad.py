"""xQuAD (Santos, Macdonald and Ounis 2010), with genres as aspects (Vargas et al. 2011).

(1 − alpha)·r + alpha·Σ_g w_g·P(i|g)·∏ over the picks of (1 − P(j|g)), where P(i|g) is r_i over the
total r of the candidates of genre g. The gain is scaled by its largest at the first step.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.calibration import TasteScorer, shares_for
from unalike.reranking.kernel.draft import Draft
from unalike.reranking.kernel.greedy import fill_greedily
from unalike.reranking.methods.relevance import finite
from unalike.reranking.methods.tradeoff import (
    FALLING,
    TradeoffMethod,
    largest_gain,
    rows_of,
    tradeoff_picker,
)
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper


class Xquad(TradeoffMethod):
    def fill(self, draft: Draft, ledger: Any) -> None:
        scorer = self.scorer
        size = len(draft.scores)
        rows = rows_of(scorer.rows, draft.items)
        relevance = finite(draft.scores, self.scale_scores)
        masses = _masses(relevance, len(rows))
        unmet = shares_for(scorer, draft.number, draft.items[:size])
        totals = np.zeros(len(unmet))
        for candidate in range(size):
            row = rows[candidate]
            if row >= 0:
                for entry in range(scorer.starts[row], scorer.starts[row + 1]):
                    totals[scorer.genres[entry]] += masses[candidate]
        tracker = XquadTracker(scorer, rows, masses, totals, unmet)
        weight = self.alpha / largest_gain(tracker, rows, size)
        picker = tradeoff_picker(tracker, rows, relevance, 1 - self.alpha, weight, FALLING)
        fill_greedily(picker, draft, ledger)


class XquadTracker(NamedTuple):
    scorer: TasteScorer
    rows: Array
    masses: Array  # r_i
    totals: Array  # For each genre, the total r of its candidates.
    unmet: Array  # w_g·∏(1 − P(j|g))

    def gain(self, candidate: int, floor: float) -> float:
        row = self.rows[candidate]
        gain = 0.0
        for entry in range(self.scorer.starts[row], self.scorer.starts[row + 1]):
            genre = self.scorer.genres[entry]
            if self.totals[genre] > 0:
                gain += self.unmet[genre] * self.masses[candidate] / self.totals[genre]
        return gain

    def add(self, candidate: int) -> None:
        row = self.rows[candidate]
        for entry in range(self.scorer.starts[row], self.scorer.starts[row + 1]):
            genre = self.scorer.genres[entry]
            if self.totals[genre] > 0:
                self.unmet[genre] *= max(0, 1 - self.masses[candidate] / self.totals[genre])


@helper
def _masses(relevance: Array, n_items: int) -> Array:
    """Relevance, shifted so that none is negative. An item with no score gets the highest."""
    masses = np.zeros(n_items)
    if len(relevance):
        for candidate in range(n_items):
            score = relevance[candidate] if candidate < len(relevance) else relevance[0]
            masses[candidate] = score - min(0, relevance[-1])
    return masses
