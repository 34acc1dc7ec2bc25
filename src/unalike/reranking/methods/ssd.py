"""Sliding spectrum decomposition (Huang et al. 2021).

(1 − alpha)·z(r) + alpha·‖residual of [v, 1]‖, after projecting out what each of the last `window`
picks added to those before it.
"""

import math
from typing import NamedTuple

import numpy as np

from unalike.reranking.methods.residuals import (
    NOTHING,
    Residuals,
    project_out,
    residuals,
    squared_length,
)
from unalike.reranking.methods.tradeoff import Settings, Tradeoff, rows_of, tradeoff, z_scores
from unalike.runtime.arrays import Array


class Ssd(Settings):
    def start(self, index: int, items: Array, scores: Array) -> Tradeoff:
        rows = rows_of(self.scorer.rows, items)
        state = residuals(self.scorer.space, rows, 1.0, self.window, self.most_picks)
        # A residual grows again when a pick leaves the window.
        ceiling = math.sqrt(2) if self.window < self.most_picks else np.nan
        return tradeoff(Length(state), rows, z_scores(scores), 1 - self.alpha, self.alpha, ceiling)


class Length(NamedTuple):
    state: Residuals

    def gain(self, candidate: int, floor: float) -> float:
        # A little below the floor, so that rounding cannot pass a bound off as a gain.
        square = squared_length(self.state, candidate, floor * abs(floor) - 1e-9)
        return math.sqrt(square) if square > NOTHING else 0.0

    def add(self, candidate: int) -> None:
        project_out(self.state, candidate)
