"""Greedy inference for a determinantal point process (Chen, Zhang and Zhou 2018).

The largest conditional variance under K_ij = q_i·cos_ij·q_j, where q = exp((1 − alpha)·z(r)). In
logs that is 2(1 − alpha)·z + log ‖residual‖². Alpha 0 gives the most relevant.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from unalike.reranking.kernel.draft import Draft
from unalike.reranking.kernel.greedy import fill_greedily
from unalike.reranking.methods.relevance import z_scores
from unalike.reranking.methods.residuals import (
    NOTHING,
    Residuals,
    project_out,
    residuals,
    squared_length,
)
from unalike.reranking.methods.tradeoff import FALLING, TradeoffMethod, rows_of, tradeoff_picker

_SPENT = -1e4  # Past the kernel's rank all gains are this, so relevance decides.


class Dpp(TradeoffMethod):
    def fill(self, draft: Draft, ledger: Any) -> None:
        rows = rows_of(self.scorer.rows, draft.items)
        most_picks = len(draft.settled) + len(draft.slots)
        tracker = DppTracker(residuals(self.scorer.space, rows, 0.0, most_picks, most_picks))
        share = 2 * (1 - self.alpha)
        weight = 1.0 if self.alpha > 0 else 0.0
        picker = tradeoff_picker(tracker, rows, z_scores(draft.scores), share, weight, FALLING)
        fill_greedily(picker, draft, ledger)


class DppTracker(NamedTuple):
    residuals: Residuals

    def gain(self, candidate: int, floor: float) -> float:
        # A little below the floor, so that rounding cannot pass a bound off as a gain.
        square = squared_length(self.residuals, candidate, np.exp(floor - 1e-9))
        return math.log(square) if square > NOTHING else _SPENT

    def add(self, candidate: int) -> None:
        project_out(self.residuals, candidate)
