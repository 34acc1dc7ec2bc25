"""Novelty as a third objective of Greedy_Div."""

import numpy as np

from unalike.reranking.recipe import Recipe
from unalike.runtime.arrays import Array


def with_novelty(
    recipe: Recipe, scores: Array, popularity: Array, share: float
) -> tuple[Recipe, Array]:
    """The recipe and scores that put (1 − share)·F_r + share·F_n in the place of F_r.

    F_n is the eCDF of novelty among the candidates, which rises as popularity falls.
    """
    blended = (1 - share) * _ecdf(scores) + share * _ecdf(-popularity)
    return recipe.changed(raw_scores=True), blended


def _ecdf(values: Array) -> Array:
    ordered = np.sort(values)
    ranks: Array = (ordered.searchsorted(values) + ordered.searchsorted(values, "right") + 1) / 2
    return ranks / len(values)
