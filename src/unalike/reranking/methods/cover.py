"""Concave coverage of the candidates, a facility-location objective (after Lin and Bilmes 2011).

(1 − alpha)·r + alpha·Σ_j (√(C_j + s_ij) − √C_j), where s = clip(cos, 0, 1) and C_j sums it over
the picks. Where scores are scaled, so is the gain, by its largest at the first step.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, distance_block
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
from unalike.runtime.jit import helper, inner_helper, summing_helper

_TILE = 128  # So many vectors stay in the nearest caches.


class Cover(TradeoffMethod):
    def fill(self, draft: Draft, ledger: Any) -> None:
        rows = rows_of(self.scorer.rows, draft.items)
        size = len(draft.scores)
        tracker = CoverTracker(
            likeness=_likenesses(self.scorer.space, rows, size),
            covered=np.zeros(size, np.float32),
            roots=np.zeros(size, np.float32),
        )
        weight = self.alpha / largest_gain(tracker, rows, size) if self.scale_scores else self.alpha
        relevance = finite(draft.scores, self.scale_scores)
        picker = tradeoff_picker(tracker, rows, relevance, 1 - self.alpha, weight, FALLING)
        fill_greedily(picker, draft, ledger)


class CoverTracker(NamedTuple):
    likeness: Array
    covered: Array
    roots: Array  # Of `covered`.

    def gain(self, candidate: int, floor: float) -> float:
        return _added_coverage(self.likeness, np.uint64(candidate), self.covered, self.roots)

    def add(self, candidate: int) -> None:
        for other in range(len(self.covered)):
            self.covered[other] += self.likeness[candidate, other]
            self.roots[other] = np.sqrt(self.covered[other])


@helper
def _likenesses(space: Space, rows: Array, candidates: int) -> Array:
    likeness = np.zeros((len(rows), candidates), np.float32)
    usable_rows = np.empty(len(rows), np.int32)
    any_data = False
    for candidate in range(len(rows)):
        usable_rows[candidate] = max(0, rows[candidate])  # One with no data borrows row 0,
        any_data |= rows[candidate] >= 0  # which need not exist if none has any.
    if not any_data:
        return likeness
    block = np.empty((4, _TILE))
    for left in range(0, candidates, _TILE):
        right = min(left + _TILE, candidates)
        for top in range(left, len(rows), 4):
            bottom = min(top + 4, len(rows))
            distance_block(space, usable_rows[top:bottom], usable_rows[left:right], block)
            _store(block, rows, top, bottom, left, right, likeness)
    return likeness


@inner_helper
def _store(
    block: Array, rows: Array, top: int, bottom: int, left: int, right: int, out: Array
) -> None:
    for row in range(np.uint64(top), np.uint64(bottom)):
        for column in range(np.uint64(left), np.uint64(right)):
            cosine = 1 - block[row - np.uint64(top), column - np.uint64(left)]
            # Float noise about 0 would be magnified by the root.
            known = (cosine > 1e-6) & (rows[row] >= 0) & (rows[column] >= 0)
            out[row, column] = min(cosine, 1) if known else 0
    for column in range(np.uint64(left), np.uint64(right)):
        for row in range(np.uint64(max(top, right)), np.uint64(min(bottom, out.shape[1]))):
            out[column, row] = out[row, column]


@summing_helper
def _added_coverage(likeness: Array, row: np.uint64, covered: Array, roots: Array) -> float:
    total = 0.0
    for other in range(len(covered)):
        total += np.sqrt(covered[other] + likeness[row, other]) - roots[other]
    return total
