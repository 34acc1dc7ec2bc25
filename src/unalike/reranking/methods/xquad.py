"""xQuAD (Santos, Macdonald and Ounis 2010), with genres as aspects (Vargas et al. 2011).

(1 − alpha)·r + alpha·Σ_g w_g·P(i|g)·∏ over the picks of (1 − P(j|g)), where P(i|g) is r_i over the
total r of the candidates of genre g. The gain is scaled by its largest at the first step.
"""

from typing import NamedTuple

import numpy as np

from unalike.diversity.calibration import TasteScorer, shares_for
from unalike.reranking.methods.tradeoff import (
    Settings,
    Tradeoff,
    largest_gain,
    rows_of,
    scaled,
    tradeoff,
)
from unalike.runtime.arrays import Array


class Xquad(Settings):
    def start(self, index: int, items: Array, scores: Array) -> Tradeoff:
        sets, size = self.scorer, len(scores)
        rows, relevance = rows_of(sets.rows, items), scaled(scores, self.raw_scores)
        unmet = shares_for(sets, index, items[:size])
        mass, totals = np.zeros(len(items)), np.zeros(len(unmet))
        for place in range(len(items) if size else 0):
            # An item with no score counts as the most relevant, and no probability is negative.
            mass[place] = relevance[place if place < size else 0] - min(0, relevance[-1])
            if place < size and rows[place] >= 0:
                for entry in range(sets.starts[rows[place]], sets.starts[rows[place] + 1]):
                    totals[sets.genres[entry]] += mass[place]
        objective = Aspects(sets, rows, mass, totals, unmet)
        weight = self.alpha / largest_gain(objective, rows, size)
        return tradeoff(objective, rows, relevance, 1 - self.alpha, weight, np.nan)


class Aspects(NamedTuple):
    sets: TasteScorer
    rows: Array
    mass: Array
    totals: Array
    unmet: Array  # w_g·∏(1 − P(j|g))

    def gain(self, candidate: int, floor: float) -> float:
        row, total = self.rows[candidate], 0.0
        for entry in range(self.sets.starts[row], self.sets.starts[row + 1]):
            genre = self.sets.genres[entry]
            if self.totals[genre] > 0:
                total += self.unmet[genre] * self.mass[candidate] / self.totals[genre]
        return total

    def add(self, candidate: int) -> None:
        row = self.rows[candidate]
        for entry in range(self.sets.starts[row], self.sets.starts[row + 1]):
            genre = self.sets.genres[entry]
            if self.totals[genre] > 0:
                self.unmet[genre] *= max(0, 1 - self.mass[candidate] / self.totals[genre])
