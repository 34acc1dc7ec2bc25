"""Maximal marginal relevance (Carbonell and Goldstein 1998).

(1 − alpha)·r − alpha·max over the picks of clip(cos, 0, 1)
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, block_size, distance_block
from unalike.reranking.kernel.draft import Draft
from unalike.reranking.kernel.greedy import fill_greedily
from unalike.reranking.methods.relevance import finite
from unalike.reranking.methods.tradeoff import FALLING, TradeoffMethod, rows_of, tradeoff_picker
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter


class Mmr(TradeoffMethod):
    def fill(self, draft: Draft, ledger: Any) -> None:
        space = self.scorer.space
        rows = rows_of(self.scorer.rows, draft.items)
        tracker = MmrTracker(
            space,
            rows,
            picked_rows=np.empty(len(rows), np.int32),
            n_picks=counter(),
            n_compared=np.zeros(len(rows), np.int32),
            gains=np.zeros(len(rows)),
            block=np.empty((1, block_size(space))),
        )
        relevance = finite(draft.scores, self.scale_scores)
        picker = tradeoff_picker(tracker, rows, relevance, 1 - self.alpha, self.alpha, FALLING)
        fill_greedily(picker, draft, ledger)


class MmrTracker(NamedTuple):
    space: Space
    rows: Array
    picked_rows: Array
    n_picks: Array
    n_compared: Array  # For each candidate, how many of the picks it has been compared with.
    gains: Array  # For each candidate, the negative of its greatest similarity to those picks.
    block: Array  # Scratch space for a few distances.

    def gain(self, candidate: int, floor: float) -> float:
        gain = self.gains[candidate]
        compared = self.n_compared[candidate]
        while compared < self.n_picks[0] and gain >= floor:
            stop = min(compared + self.block.shape[1], self.n_picks[0])
            picks = self.picked_rows[compared:stop]
            distance_block(self.space, self.rows[candidate : candidate + 1], picks, self.block)
            for pick in range(len(picks)):
                gain = min(gain, max(self.block[0, pick], 0) - 1)
            compared += len(picks)
        self.gains[candidate] = gain
        self.n_compared[candidate] = compared
        return float(gain)

    def add(self, candidate: int) -> None:
        self.picked_rows[self.n_picks[0]] = self.rows[candidate]
        self.n_picks[0] += 1
