"""Novelty as a third objective, beside relevance and diversity."""

from dataclasses import replace

import numpy as np

from unalike.reranking.plan import Plan
from unalike.runtime.arrays import Array


def with_novelty(plan: Plan, scores: Array, popularity: Array, share: float) -> tuple[Plan, Array]:
    """Return a plan and scores that replace relevance by (1 − share)·relevance + share·F_n.

    F_n is the eCDF of novelty among the candidates, so it is highest for the least popular. The
    relevance is what the method would have used, so a share near 0 leaves the list unchanged.
    """
    novelty = _ecdf(-popularity)
    if plan.method == "ecdf":
        return replace(plan, scores_are_ecdf=True), (1 - share) * _ecdf(scores) + share * novelty
    relevance = scores.astype(np.float64)
    spread = np.ptp(relevance) if len(relevance) else 0  # Puts novelty in the scores' units.
    return plan, (1 - share) * relevance + share * (spread or 1) * novelty


def _ecdf(values: Array) -> Array:
    ordered = np.sort(values)
    ranks: Array = (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2
    return ranks / len(values)
