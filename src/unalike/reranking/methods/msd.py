"""Max-sum diversification (Borodin, Lee and Ye 2012).

(1 − alpha)·r + alpha·Σ over the picks of (1 − cos)

Gains grow, so no candidate can be passed over, and reading the vectors is most of the work. One
reading can serve several picks, if the next ones are guessed by playing on among the leaders.
A wrong guess costs only time.
"""

from typing import NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, block_size, distance, distance_block
from unalike.reranking.methods.tradeoff import Settings, Tradeoff, rows_of, scaled, tradeoff
from unalike.runtime.arrays import Array
from unalike.runtime.jit import inner_helper

_WORTH_GUESSING = 200  # Candidates.


class Msd(Settings):
    def start(self, index: int, items: Array, scores: Array) -> Tradeoff:
        space, rows = self.scorer.space, rows_of(self.scorer.rows, items)
        relevance, size = scaled(scores, self.raw_scores), len(scores)
        usable, base = np.empty(size, np.int32), np.empty(size)
        for place in range(size):  # One with no data borrows row 0, and its gain is never read.
            usable[place] = max(0, rows[place])
            base[place] = relevance[place] * (1 / self.alpha - 1) if rows[place] >= 0 else -np.inf
        ahead = block_size(space) if size >= _WORTH_GUESSING else 1
        held = np.zeros(ahead * ahead + 1, np.int32) - np.int32(1)
        held[-1], columns = 0, np.empty((ahead * ahead, size), np.float32)
        leaders, totals = np.empty(16 + size // 100, np.int32), np.empty(16 + size // 100)
        objective = Spread(
            space, rows, usable, np.zeros(size), base, held, columns, leaders, totals
        )
        return tradeoff(objective, rows, relevance, 1 - self.alpha, self.alpha, np.inf)


class Spread(NamedTuple):
    space: Space
    rows: Array
    usable: Array
    sums: Array
    base: Array  # In the units of `sums`, and −inf once picked.
    held: Array  # The rows whose distances are in `columns`; last, where the next block goes.
    columns: Array
    leaders: Array  # Room for guessing.
    totals: Array

    def gain(self, candidate: int, floor: float) -> float:
        return float(self.sums[np.uint32(candidate)])

    def add(self, candidate: int) -> None:
        if candidate < len(self.base):
            self.base[candidate] = -np.inf
        column = _column_of(self.held, self.rows[candidate])
        if column < 0:
            column, ahead = self.held[-1], block_size(self.space) if len(self.columns) > 1 else 1
            self.held[column], self.held[-1] = (
                self.rows[candidate],
                (column + ahead) % len(self.columns),
            )
            block = self.held[column : column + ahead]
            _guess(self, block)
            distance_block(self.space, block, self.usable, self.columns[column : column + ahead])
        sums, distances = self.sums, self.columns[column]
        for place in range(len(sums)):
            sums[place] += distances[place]


@inner_helper
def _column_of(held: Array, row: int) -> int:
    for column in range(len(held) - 1):
        if held[column] == row:
            return column
    return -1


@inner_helper
def _guess(spread: Spread, block: Array) -> None:
    """After the block's first row, put those that will be picked soon and are not held."""
    space, _, usable, sums, base, held, _, leaders, totals = spread
    if len(block) == 1:
        return
    for place in range(len(leaders)):
        leaders[place], totals[place] = 0, -np.inf
    for candidate in range(len(sums)):
        total, place = base[candidate] + sums[candidate], len(leaders) - 1
        if total > totals[place]:
            while place > 0 and total > totals[place - 1]:
                leaders[place], totals[place], place = (
                    leaders[place - 1],
                    totals[place - 1],
                    place - 1,
                )
            leaders[place], totals[place] = candidate, total
    row, filled = block[0], 1
    for attempt in range(3 * len(block)):
        ahead = 0
        for place in range(len(leaders)):
            totals[place] += distance(space, row, usable[leaders[place]])
            ahead = place if totals[place] > totals[ahead] else ahead
        row, totals[ahead] = usable[leaders[ahead]], -np.inf
        if attempt >= 2 * len(block) or _column_of(held, row) < 0:
            block[filled], filled = row, filled + 1
            if filled == len(block):
                return
