"""A user's genre shares, and how far a list is from them (Steck 2018)."""

import math
from typing import Any, NamedTuple, cast

import numpy as np

from unalike.diversity.features import Features, sparse_matrix
from unalike.diversity.metric import Metric
from unalike.diversity.spaces import SparseSpace
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import helper


class Taste(Metric):
    """Miscalibration: KL(w ‖ 0.99·q + 0.01·w), or NaN for a user with no history.

    w and q are the genre shares of the history and of the list, with each item split evenly among
    its genres. The methods `xquad` and `calibrated` get their genre shares from this metric.
    """

    personal = True

    def __init__(self, name: str, features: Features, weights: Array | None = None) -> None:
        """`weights` is used as w when `scorer` is given no histories."""
        self.name = name
        self.has_data = features.rows >= 0
        self._rows = features.rows
        self._sets = cast(SparseSpace, features.space)
        self._weights = np.zeros(self._sets.width[0]) if weights is None else weights
        self._split: Any = None

    def scorer(self, histories: Any = None) -> "TasteScorer":
        if histories is None:
            return self._scorer_for(self._weights[np.newaxis])
        if self._split is None:
            sets = sparse_matrix(self._sets).astype(bool).astype(np.float64)
            split = sets.multiply(1 / sets.sum(axis=1)[:, np.newaxis]).tocsr()
            self._split = split[self._rows].multiply(self.has_data[:, np.newaxis]).tocsr()
        return self._scorer_for((histories @ self._split).toarray())

    def _scorer_for(self, weights: Array) -> "TasteScorer":
        shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        return TasteScorer(self._rows, self._sets.starts, self._sets.axes, frozen(shares))


class TasteScorer(NamedTuple):
    rows: Array
    starts: Array
    genres: Array
    shares: Array  # One row for all lists, or one for each. Zeros where there is no history.

    def value(self, number: int, items: Array) -> float:
        shares = self.shares[number if len(self.shares) > 1 else 0]
        listed = _spread(self, items)
        total = 0.0
        for genre in range(len(shares)):
            total += divergence(shares[genre], listed[genre])
        return total if shares.any() and listed.any() else np.nan


@helper
def shares_for(scorer: TasteScorer, number: int, candidates: Array) -> Array:
    """A copy of the user's genre shares, or the candidates' shares if the user has no history."""
    shares = scorer.shares[number if len(scorer.shares) > 1 else 0]
    return shares.copy() if shares.any() else _spread(scorer, candidates)


@helper
def divergence(share: float, listed: float) -> float:
    """One genre's term of the KL divergence."""
    return share * math.log(share / (0.99 * listed + 0.01 * share)) if share > 0 else 0.0


@helper
def add_genres(scorer: TasteScorer, row: int, counts: Array) -> int:
    """Add one item to `counts`, split evenly among its genres. Returns 1, or 0 if it has none."""
    if row < 0:
        return 0
    first, stop = scorer.starts[row], scorer.starts[row + 1]
    for entry in range(first, stop):
        counts[scorer.genres[entry]] += 1 / (stop - first)
    return 1


@helper
def _spread(scorer: TasteScorer, items: Array) -> Array:
    """The genre shares of these items."""
    shares = np.zeros(scorer.shares.shape[1])
    size = 0
    for item in items:
        size += add_genres(scorer, scorer.rows[item], shares)
    for genre in range(len(shares)):
        shares[genre] /= max(size, 1)
    return shares
