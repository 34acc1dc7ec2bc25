"""Four ways to hold the cosine distances between items.

Each has `add_distances(row, others, sums)`, which adds the distance from `row` to each of
`others`, and `pair_sum(rows)`, the total over all pairs. `scale` is one over each vector's length.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, method, summing_helper

add_distances = method("add_distances")
pair_sum = method("pair_sum")


class StoredSpace(NamedTuple):
    distances: Array

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        distances = self.distances[row]
        for place in range(len(others)):
            sums[place] += distances[others[place]]

    def pair_sum(self, rows: Array) -> float:
        return _sum_pair_by_pair(self, rows)


class DenseSpace(NamedTuple):
    vectors: Array
    scale: Array

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        for place in range(len(others)):
            other = others[place]
            product = _dot(self.vectors, row, other)
            sums[place] += 1 - product * self.scale[row] * self.scale[other]

    def pair_sum(self, rows: Array) -> float:
        total = np.zeros(self.vectors.shape[1])
        for row in rows:
            vector, scale = self.vectors[row], self.scale[row]
            for axis in range(len(total)):
                total[axis] += vector[axis] * scale
        return _sum_from_total(total, len(rows))


class SparseSpace(NamedTuple):
    starts: Array
    axes: Array
    values: Array
    scale: Array
    width: Array  # One number: how many axes there are.

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        unit = np.zeros(self.width[0])
        _add_unit_vector(self, row, unit)
        for place in range(len(others)):
            other = others[place]
            product = _sparse_dot(self, other, unit)
            sums[place] += 1 - product * self.scale[other]

    def pair_sum(self, rows: Array) -> float:
        total = np.zeros(self.width[0])
        for row in rows:
            _add_unit_vector(self, row, total)
        return _sum_from_total(total, len(rows))


class FactoredSpace(NamedTuple):
    """The rows of EASE's B, without forming B.

    With B_ij = M_ij·d_j and M = AX, two different rows have the product
    (q_i − (c_i + c_j)·a_i) · x_j, where Q = A·X·D²·A and c_i = M_ii·d_i². Each x_j is sparse.
    """

    factor: Array  # A
    mixed: Array  # Q
    own: Array  # c
    starts: Array
    axes: Array
    values: Array
    scale: Array

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        factor, mixed = self.factor[row], self.mixed[row]
        for place in range(len(others)):
            other = others[place]
            if other != row:
                own = self.own[row] + self.own[other]
                product = _sparse_dot(self, other, mixed) - own * _sparse_dot(self, other, factor)
                sums[place] += 1 - product * self.scale[row] * self.scale[other]

    def pair_sum(self, rows: Array) -> float:
        return _sum_pair_by_pair(self, rows)


Space = StoredSpace | DenseSpace | SparseSpace | FactoredSpace
# The names under which a catalog records how it holds a metric's vectors.
KINDS: dict[str, Any] = {"dense": DenseSpace, "sparse": SparseSpace, "factored": FactoredSpace}


@helper
def _sum_pair_by_pair(space: Space, rows: Array) -> float:
    sums = np.zeros(len(rows))
    for place in range(1, len(rows)):
        add_distances(space, rows[place], rows[:place], sums)
    total = 0.0
    for part in sums:
        total += part
    return total


@summing_helper
def _sum_from_total(total: Array, count: int) -> float:
    """For N unit vectors, the distances of all pairs sum to (N² − ‖Σv‖²) / 2."""
    squares = 0.0
    for axis in range(len(total)):
        squares += total[axis] * total[axis]
    return max(0.0, (count * count - squares) / 2)


@summing_helper
def _dot(vectors: Array, first: int, second: int) -> float:
    total = vectors.dtype.type(0)
    for axis in range(vectors.shape[1]):
        total += vectors[first, axis] * vectors[second, axis]
    return total  # type: ignore[no-any-return]


@summing_helper
def _sparse_dot(space: SparseSpace | FactoredSpace, row: int, dense: Array) -> float:
    total = 0.0
    for entry in range(np.uint64(space.starts[row]), np.uint64(space.starts[row + 1])):
        total += space.values[entry] * np.float64(dense[np.uint32(space.axes[entry])])
    return total


@helper
def _add_unit_vector(space: SparseSpace, row: int, total: Array) -> None:
    for entry in range(space.starts[row], space.starts[row + 1]):
        total[space.axes[entry]] += space.values[entry] * space.scale[row]
