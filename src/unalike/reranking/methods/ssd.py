"""Sliding spectrum decomposition (Huang et al. 2021).

(1 − alpha)·z(r) + alpha·‖residual of [v, 1]‖, after projecting out what each of the last `window`
picks added to those before it.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any, NamedTuple, Self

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
from unalike.reranking.methods.tradeoff import Gains, rows_of, tradeoff_picker

if TYPE_CHECKING:
    from unalike.reranking.plan import Plan

_ENDLESS = 2**31 - 1


class Ssd(NamedTuple):
    scorer: Any
    alpha: float
    window: int

    @classmethod
    def of(cls, scorer: Any, plan: Plan) -> Self:
        window = min(plan.options["window"] or _ENDLESS, _ENDLESS)
        return cls(scorer, float(plan.options["alpha"] or 0), int(window))

    def fill(self, draft: Draft, ledger: Any) -> None:
        rows = rows_of(self.scorer.rows, draft.items)
        most_picks = len(draft.settled) + len(draft.slots)
        tracker = SsdTracker(residuals(self.scorer.space, rows, 1.0, self.window, most_picks))
        # A residual grows again when a pick leaves the window.
        gains = Gains(only_fall=self.window >= most_picks, ceiling=math.sqrt(2))
        relevance = z_scores(draft.scores)
        picker = tradeoff_picker(tracker, rows, relevance, 1 - self.alpha, self.alpha, gains)
        fill_greedily(picker, draft, ledger)


class SsdTracker(NamedTuple):
    residuals: Residuals

    def gain(self, candidate: int, floor: float) -> float:
        # A little below the floor, so that rounding cannot pass a bound off as a gain.
        square = squared_length(self.residuals, candidate, floor * abs(floor) - 1e-9)
        return math.sqrt(square) if square > NOTHING else 0.0

    def add(self, candidate: int) -> None:
        project_out(self.residuals, candidate)
