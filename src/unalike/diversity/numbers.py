"""The distance between two numbers, such as prices."""

from typing import NamedTuple

import numpy as np

from unalike.diversity.spaces import add_distances, distance
from unalike.runtime.arrays import Array


class NumberSpace(NamedTuple):
    """The relative difference |a − b| / max(|a|, |b|), or 1 if the signs differ.

    It depends only on the two numbers, so it is the same in any list, batch or catalog, and in any
    unit. It never exceeds 1. One minus the distance is exp(−|log a − log b|), a positive definite
    kernel, so `dpp` and `ssd` can treat it as a cosine similarity.
    """

    numbers: Array

    def distance(self, row: int, other: int) -> float:
        first, second = self.numbers[np.uint32(row)], self.numbers[np.uint32(other)]
        if first == second:
            return 0.0
        return float(min(1.0, abs(first - second) / max(abs(first), abs(second))))

    def block_size(self) -> int:
        return 1

    def distance_block(self, rows: Array, others: Array, out: Array) -> None:
        for line in range(len(rows)):
            for place in range(len(others)):
                out[line, place] = distance(self, rows[line], others[place])

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        for place in range(len(others)):
            sums[place] += distance(self, row, others[place])

    def add_distances_from_all(self, rows: Array, others: Array, sums: Array) -> None:
        for row in rows:
            add_distances(self, row, others, sums)

    def pair_sum(self, rows: Array) -> float:
        total = 0.0
        for place in range(len(rows)):
            for earlier in range(place):
                total += distance(self, rows[place], rows[earlier])
        return total
