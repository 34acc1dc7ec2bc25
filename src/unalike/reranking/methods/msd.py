"""Max-sum diversification (Borodin, Lee and Ye 2012).

(1 − alpha)·r + alpha·Σ over the picks of (1 − cos)

Gains grow with each pick, so lazy evaluation cannot skip candidates, and most of the time goes into
reading their vectors from memory. The tracker therefore computes distances speculatively. It
predicts the next few picks by running the method on the leading candidates alone, and computes all
their distances in one pass over the vectors. A wrong guess costs time but never changes the result.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, block_size, distance, distance_block
from unalike.reranking.kernel.draft import NONE, Draft
from unalike.reranking.kernel.greedy import fill_greedily
from unalike.reranking.methods.relevance import finite
from unalike.reranking.methods.tradeoff import UNBOUNDED, TradeoffMethod, rows_of, tradeoff_picker
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, inner_helper

_WORTH_GUESSING = 200  # With fewer candidates, guessing does not pay.


class Msd(TradeoffMethod):
    def fill(self, draft: Draft, ledger: Any) -> None:
        space = self.scorer.space
        rows = rows_of(self.scorer.rows, draft.items)
        relevance = finite(draft.scores, self.scale_scores)
        size = len(relevance)
        usable_rows = np.empty(size, np.int32)
        base = np.empty(size)
        per_relevance = 1 / self.alpha - 1 if self.alpha > 0 else 0.0
        for candidate in range(size):
            # A candidate with no data borrows row 0. Its gain is never read.
            usable_rows[candidate] = max(0, rows[candidate])
            has_data = rows[candidate] >= 0
            base[candidate] = relevance[candidate] * per_relevance if has_data else -np.inf
        ahead = block_size(space) if size >= _WORTH_GUESSING else 1
        n_leaders = 16 + size // 100
        tracker = MsdTracker(
            space,
            rows,
            usable_rows,
            sums=np.zeros(size),
            base=base,
            ahead=ahead,
            held_rows=np.full(ahead * ahead, NONE, np.int32),
            held_distances=np.empty((ahead * ahead, size), np.float32),
            next_block=counter(),
            leaders=np.empty(n_leaders, np.int32),
            totals=np.empty(n_leaders),
        )
        picker = tradeoff_picker(tracker, rows, relevance, 1 - self.alpha, self.alpha, UNBOUNDED)
        fill_greedily(picker, draft, ledger)


class MsdTracker(NamedTuple):
    space: Space
    rows: Array
    usable_rows: Array
    sums: Array  # Each candidate's total distance to the picks.
    base: Array  # Each candidate's relevance in the units of `sums`, or −inf once it is picked.
    ahead: int  # For how many picks one pass computes distances.
    held_rows: Array  # A ring buffer of the rows that were picked or guessed lately.
    held_distances: Array  # For each of those rows, its distance to every candidate.
    next_block: Array  # A counter: where in the buffer the next pass writes.
    leaders: Array  # This and `totals` are scratch space for guessing.
    totals: Array

    def gain(self, candidate: int, floor: float) -> float:
        return float(self.sums[np.uint32(candidate)])

    def add(self, candidate: int) -> None:
        if candidate < len(self.base):
            self.base[candidate] = -np.inf
        held = _held_at(self.held_rows, self.rows[candidate])
        if held == NONE:
            held = self.next_block[0]
            self.next_block[0] = (held + self.ahead) % len(self.held_rows)
            block = self.held_rows[held : held + self.ahead]
            block[0] = self.rows[candidate]
            if self.ahead > 1:
                _find_leaders(self)
                _guess(self, block)
            out = self.held_distances[held : held + self.ahead]
            distance_block(self.space, block, self.usable_rows, out)
        sums = self.sums
        distances = self.held_distances[held]
        for other in range(len(sums)):
            sums[other] += distances[other]


@inner_helper
def _held_at(held_rows: Array, row: int) -> int:
    for position in range(len(held_rows)):
        if held_rows[position] == row:
            return position
    return NONE


@inner_helper
def _find_leaders(tracker: MsdTracker) -> None:
    """The candidates with the highest totals, best first, by insertion."""
    leaders = tracker.leaders
    totals = tracker.totals
    for rank in range(len(leaders)):
        leaders[rank] = 0
        totals[rank] = -np.inf
    for candidate in range(len(tracker.sums)):
        total = tracker.base[candidate] + tracker.sums[candidate]
        rank = len(leaders) - 1
        if total > totals[rank]:
            while rank > 0 and total > totals[rank - 1]:
                leaders[rank] = leaders[rank - 1]
                totals[rank] = totals[rank - 1]
                rank -= 1
            leaders[rank] = candidate
            totals[rank] = total


@inner_helper
def _guess(tracker: MsdTracker, block: Array) -> None:
    """Fill the block, after its first row, with rows that are likely picks and not yet held."""
    leaders = tracker.leaders
    totals = tracker.totals
    row = block[0]
    filled = 1
    for attempt in range(3 * len(block)):
        winner = 0
        for rank in range(len(leaders)):
            totals[rank] += distance(tracker.space, row, tracker.usable_rows[leaders[rank]])
            if totals[rank] > totals[winner]:
                winner = rank
        row = tracker.usable_rows[leaders[winner]]
        totals[winner] = -np.inf
        if attempt >= 2 * len(block) or _held_at(tracker.held_rows, row) == NONE:
            block[filled] = row
            filled += 1
            if filled == len(block):
                return
