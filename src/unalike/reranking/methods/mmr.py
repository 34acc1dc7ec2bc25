"""Maximal marginal relevance (Carbonell and Goldstein 1998).

(1 − alpha)·r − alpha·max over the picks of clip(cos, 0, 1)
"""

from typing import NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, block_size, distance_block
from unalike.reranking.methods.tradeoff import Settings, Tradeoff, rows_of, scaled, tradeoff
from unalike.runtime.arrays import Array


class Mmr(Settings):
    def start(self, index: int, items: Array, scores: Array) -> Tradeoff:
        rows, size = rows_of(self.scorer.rows, items), len(items)
        picks, compared = np.zeros(size + 1, np.int32), np.zeros(size, np.int32)
        room = np.empty((1, block_size(self.scorer.space)))
        objective = Likeness(self.scorer.space, rows, picks, compared, np.zeros(size), room)
        relevance = scaled(scores, self.raw_scores)
        return tradeoff(objective, rows, relevance, 1 - self.alpha, self.alpha, np.nan)


class Likeness(NamedTuple):
    space: Space
    rows: Array
    picks: Array  # Their rows; last, their number.
    compared: Array  # How many of the picks each candidate has been compared with,
    gains: Array  # and minus its greatest likeness to those.
    room: Array  # For a block of distances.

    def gain(self, candidate: int, floor: float) -> float:
        own, compared = self.gains[candidate], self.compared[candidate]
        while compared < self.picks[-1] and own >= floor:
            some = self.picks[compared : min(compared + self.room.shape[1], self.picks[-1])]
            distance_block(self.space, self.rows[candidate : candidate + 1], some, self.room)
            for place in range(len(some)):
                own = min(own, max(self.room[0, place], 0) - 1)
            compared += len(some)
        self.gains[candidate], self.compared[candidate] = own, compared
        return float(own)

    def add(self, candidate: int) -> None:
        self.picks[self.picks[-1]] = self.rows[candidate]
        self.picks[-1] += 1
