"""Concave coverage of the candidates, a facility-location objective (after Lin and Bilmes 2011).

(1 − alpha)·r + alpha·Σ_j (√(C_j + s_ij) − √C_j), where s = clip(cos, 0, 1) and C_j sums it over
the picks. Where scores are scaled, so is the gain, by its largest at the first step.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, distance_block
from unalike.reranking.kernel.draft import Draft
from unalike.reranking.kernel.greedy import fill_greedily
from unalike.reranking.kernel.ordering import falling_order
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
        lines, line_rows, n_columns = _lines_of(rows, size)
        tracker = CoverTracker(
            lines,
            likeness=_likenesses(self.scorer.space, line_rows, n_columns),
            covered=np.zeros(n_columns, np.float32),
            roots=np.zeros(n_columns, np.float32),
            last_gains=np.full(size, np.inf),
        )
        weight = self.alpha / largest_gain(tracker, rows, size) if self.scale_scores else self.alpha
        relevance = finite(draft.scores, self.scale_scores)
        picker = tradeoff_picker(tracker, rows, relevance, 1 - self.alpha, weight, FALLING)
        fill_greedily(picker, draft, ledger)


class CoverTracker(NamedTuple):
    lines: Array  # Each item's in `likeness`.
    likeness: Array
    covered: Array
    roots: Array  # Of `covered`.
    last_gains: Array

    def gain(self, candidate: int, floor: float) -> float:
        if self.last_gains[candidate] >= floor:
            line = np.uint64(self.lines[candidate])
            added = _added_coverage(self.likeness, line, self.covered, self.roots)
            self.last_gains[candidate] = added
        return float(self.last_gains[candidate])

    def add(self, candidate: int) -> None:
        line = self.lines[candidate]
        for other in range(len(self.covered)):
            self.covered[other] += self.likeness[line, other]
            self.roots[other] = np.sqrt(self.covered[other])


@helper
def _lines_of(rows: Array, n_candidates: int) -> tuple[Array, Array, int]:
    """Give each item with data a line: each item's line, each line's row, and how many are columns.

    The candidates come first, and are the columns too. They go by row, so that stored distances are
    read in the order of memory, which is far quicker.
    """
    keys = np.empty(n_candidates)
    for candidate in range(n_candidates):
        keys[candidate] = -rows[candidate]
    by_row = falling_order(keys)
    lines = np.empty(len(rows), np.int32)
    line_rows = np.empty(len(rows), np.int32)
    n_lines = n_columns = 0
    for position in range(len(rows)):
        is_candidate = position < n_candidates
        item = np.int64(by_row[position]) if is_candidate else position
        if rows[item] >= 0:
            lines[item] = n_lines
            line_rows[n_lines] = rows[item]
            n_lines += 1
            n_columns += is_candidate
    return lines, line_rows[:n_lines], n_columns


@helper
def _likenesses(space: Space, rows: Array, n_columns: int) -> Array:
    likeness = np.empty((len(rows), n_columns), np.float32)
    block = np.empty((4, _TILE))
    for left in range(0, n_columns, _TILE):
        for top in range(left, len(rows), 4):
            bottom = min(top + 4, len(rows))
            right = min(left + _TILE, n_columns, bottom)  # The other half is its mirror image.
            distance_block(space, rows[top:bottom], rows[left:right], block)
            for line in range(top, bottom):
                _store(block[line - top], likeness[line, left:right])
    _mirror(likeness)
    return likeness


@inner_helper
def _store(distances: Array, likeness: Array) -> None:
    for column in range(len(likeness)):
        cosine = 1 - distances[column]
        # Float noise about 0 would be magnified by the root.
        likeness[column] = min(cosine, 1) if cosine > 1e-6 else 0


@inner_helper
def _mirror(likeness: Array) -> None:
    """Copy the lower triangle to the upper, in strips as wide as a cache line."""
    size = likeness.shape[1]
    for left in range(0, size, 16):
        for line in range(left, size):
            for column in range(np.uint64(left), np.uint64(min(left + 16, line))):
                likeness[column, np.uint64(line)] = likeness[np.uint64(line), column]


@summing_helper
def _added_coverage(likeness: Array, row: np.uint64, covered: Array, roots: Array) -> float:
    total = 0.0
    for other in range(len(covered)):
        total += np.sqrt(covered[other] + likeness[row, other]) - roots[other]
    return total
