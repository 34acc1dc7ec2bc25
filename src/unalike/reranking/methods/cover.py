"""Concave coverage of the candidates, a facility-location objective (after Lin and Bilmes 2011).

(1 − alpha)·r + alpha·Σ_j (√(C_j + s_ij) − √C_j), where s = clip(cos, 0, 1) and C_j sums it over
the picks. Where scores are scaled, so is the gain, by its largest at the first step.
"""

from typing import NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, distance_block
from unalike.reranking.methods.tradeoff import (
    Settings,
    Tradeoff,
    largest_gain,
    rows_of,
    scaled,
    tradeoff,
)
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, summing_helper

_TILE = 128  # So many vectors stay in the nearest caches.


class Cover(Settings):
    def start(self, index: int, items: Array, scores: Array) -> Tradeoff:
        rows, size = rows_of(self.scorer.rows, items), len(scores)
        likeness = _likenesses(self.scorer.space, rows, size)
        objective = Coverage(likeness, np.zeros(size, np.float32), np.zeros(size, np.float32))
        weight = self.alpha / (1 if self.raw_scores else largest_gain(objective, rows, size))
        return tradeoff(
            objective, rows, scaled(scores, self.raw_scores), 1 - self.alpha, weight, np.nan
        )


class Coverage(NamedTuple):
    likeness: Array
    covered: Array
    roots: Array

    def gain(self, candidate: int, floor: float) -> float:
        return _added_coverage(self.likeness, np.uint64(candidate), self.covered, self.roots)

    def add(self, candidate: int) -> None:
        for other in range(len(self.covered)):
            self.covered[other] += self.likeness[candidate, other]
            self.roots[other] = np.sqrt(self.covered[other])


@helper
def _likenesses(space: Space, rows: Array, candidates: int) -> Array:
    likeness = np.zeros((len(rows), candidates), np.float32)
    usable, block = np.maximum(rows, np.int32(0)), np.empty((4, _TILE))
    for left in range(0, candidates, _TILE):
        right = min(left + _TILE, candidates)
        for top in range(left, len(rows), 4):
            bottom = min(top + 4, len(rows))
            distance_block(space, usable[top:bottom], usable[left:right], block)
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
