"""Novelty as a third objective, beside relevance and diversity."""

from dataclasses import replace

import numpy as np

from unalike.reranking.plan import Plan
from unalike.runtime.arrays import Array


def with_novelty(plan: Plan, scores: Array, popularity: Array, share: float) -> tuple[Plan, Array]:
    """The plan and scores that put (1 − share)·relevance + share·F_n in the place of relevance.

    F_n is the eCDF of novelty among the candidates, which rises as popularity falls. Relevance is
    what the method would have used, so a share near 0 gives the list of no novelty.
    """
    by_ecdf = plan.method == "ecdf"
    relevance = _ecdf(scores) if by_ecdf else _scaled(scores)
    blended = (1 - share) * relevance + share * _ecdf(-popularity)
    return replace(plan, scores_are_ecdf=by_ecdf), blended


def _ecdf(values: Array) -> Array:
    ordered = np.sort(values)
    ranks: Array = (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2
    return ranks / len(values)


def _scaled(scores: Array) -> Array:
    above_lowest: Array = scores.astype(np.float64) - scores.min(initial=np.inf)
    return above_lowest / (above_lowest.max(initial=0) or 1)
