"""Greedy inference for a determinantal point process (Chen, Zhang and Zhou 2018).

The largest conditional variance under K_ij = q_i·cos_ij·q_j, where q = exp((1 − alpha)·z(r)). In
logs that is 2(1 − alpha)·z + log ‖residual‖². Alpha 0 gives the most relevant.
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

_SPENT = -1e4  # Past the kernel's rank all gains are this, so relevance decides.


class Dpp(Settings):
    def start(self, index: int, items: Array, scores: Array) -> Tradeoff:
        rows, weight = rows_of(self.scorer.rows, items), 1.0 if self.alpha > 0 else 0.0
        state = residuals(self.scorer.space, rows, 0.0, len(rows), self.most_picks)
        return tradeoff(Variance(state), rows, z_scores(scores), 2 - 2 * self.alpha, weight, np.nan)


class Variance(NamedTuple):
    state: Residuals

    def gain(self, candidate: int, floor: float) -> float:
        # A little below the floor, so that rounding cannot pass a bound off as a gain.
        square = squared_length(self.state, candidate, math.exp(floor - 1e-9))
        return math.log(square) if square > NOTHING else _SPENT

    def add(self, candidate: int) -> None:
        project_out(self.state, candidate)
