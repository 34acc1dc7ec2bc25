"""Five ways to hold the cosine distances between items, each of which is called a space.

Every space has these methods, in which an item is named by its row:

- `distance(row, other)` returns one distance.
- `add_distances(row, others, sums)` adds the distance from `row` to each of `others` to `sums`.
- `add_distances_from_all(rows, others, sums)` does the same for several rows.
- `pair_sum(rows)` returns the total distance over all pairs of `rows`.
- `distance_block(rows, others, out)` fills a matrix. It is fastest for `block_size()` rows.

Where a space holds vectors, `scale` is one over each vector's length.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.products import dot, dot_with, four_by_two, one_by_four, sparse_dot
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, method, summing_helper

distance = method("distance", inner=True)
distance_block = method("distance_block", inner=True)
block_size = method("block_size", inner=True)
add_distances = method("add_distances")
add_distances_from_all = method("add_distances_from_all")
pair_sum = method("pair_sum")

_CACHE_BYTES = 2**20  # About the size of one core's own cache.
_MERGE_COST = 20  # Merging one entry of two sparse rows takes as long as zeroing this many numbers.


class StoredSpace(NamedTuple):
    distances: Array

    def block_size(self) -> int:
        return 1

    def distance_block(self, rows: Array, others: Array, out: Array) -> None:
        _block_one_by_one(self, rows, others, out)

    def distance(self, row: int, other: int) -> float:
        return np.float64(self.distances[np.uint32(row), np.uint32(other)])

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        distances = self.distances[row]
        for place in range(len(others)):
            sums[place] += distances[others[place]]

    def add_distances_from_all(self, rows: Array, others: Array, sums: Array) -> None:
        for row in rows:
            add_distances(self, row, others, sums)

    def pair_sum(self, rows: Array) -> float:
        return _sum_pair_by_pair(self, rows)


class DenseSpace(NamedTuple):
    vectors: Array
    scale: Array

    def distance(self, row: int, other: int) -> float:
        first, second = np.uint32(row), np.uint32(other)
        return float(1 - dot(self.vectors, first, second) * self.scale[first] * self.scale[second])

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        n_rows, width = self.vectors.shape
        if 4 * n_rows * width < _CACHE_BYTES or 4 * len(others) < 3 * n_rows:
            _add_one_by_one(self, row, others, sums)
            return
        # Most vectors are needed and the cache cannot hold them, so read them in memory order.
        distances = np.empty(n_rows)
        for other in range(n_rows):
            distances[other] = distance(self, row, other)
        for place in range(len(others)):
            sums[place] += distances[others[place]]

    def block_size(self) -> int:
        return 4

    def distance_block(self, rows: Array, others: Array, out: Array) -> None:
        if len(rows) == 4:
            four_by_two(self, rows, others, out)
        elif len(others) == 4:
            one_by_four(self, rows, others, out)
        else:
            _block_one_by_one(self, rows, others, out)

    def add_distances_from_all(self, rows: Array, others: Array, sums: Array) -> None:
        """One product with the rows' total serves for all of them."""
        total = np.zeros(self.vectors.shape[1], self.vectors.dtype)
        _add_dense_units(self, rows, total)
        for place in range(len(others)):
            other = others[place]
            sums[place] += len(rows) - dot_with(self.vectors, other, total) * self.scale[other]

    def pair_sum(self, rows: Array) -> float:
        total = np.zeros(self.vectors.shape[1])
        _add_dense_units(self, rows, total)
        return _sum_from_total(total, len(rows))


class SparseSpace(NamedTuple):
    starts: Array
    axes: Array
    values: Array
    scale: Array
    width: Array  # One number: how many axes there are.

    def block_size(self) -> int:
        return 1

    def distance_block(self, rows: Array, others: Array, out: Array) -> None:
        n_entries = self.starts[rows[0] + 1] - self.starts[rows[0]]
        if len(others) == 1 or _MERGE_COST * n_entries * len(others) < self.width[0]:
            _block_one_by_one(self, rows, others, out)
        else:
            _block_row_by_row(self, rows, others, out)

    def distance(self, row: int, other: int) -> float:
        """Merge the two rows, whose axes are in ascending order."""
        first, second = self.starts[row], self.starts[other]
        product = 0.0
        while first < self.starts[row + 1] and second < self.starts[other + 1]:
            left, right = self.axes[first], self.axes[second]
            product += (left == right) * np.float64(self.values[first]) * self.values[second]
            first += left <= right
            second += right <= left
        return float(1 - product * self.scale[row] * self.scale[other])

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        unit = np.zeros(self.width[0])
        _add_unit_vector(self, row, unit)
        _add_from_total(self, unit, 1, others, sums)

    def add_distances_from_all(self, rows: Array, others: Array, sums: Array) -> None:
        total = np.zeros(self.width[0])
        for row in rows:
            _add_unit_vector(self, row, total)
        _add_from_total(self, total, len(rows), others, sums)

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
    own: Array  # c. Stored catalogs name its file so.
    starts: Array
    axes: Array
    values: Array
    scale: Array

    def block_size(self) -> int:
        return 1

    def distance_block(self, rows: Array, others: Array, out: Array) -> None:
        _block_one_by_one(self, rows, others, out)

    def distance(self, row: int, other: int) -> float:
        diagonal = (self.own[row] + self.own[other]) * sparse_dot(self, other, self.factor[row])
        product = sparse_dot(self, other, self.mixed[row]) - diagonal
        return float(1 - product * self.scale[row] * self.scale[other]) if other != row else 0.0

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        _add_one_by_one(self, row, others, sums)

    def add_distances_from_all(self, rows: Array, others: Array, sums: Array) -> None:
        for row in rows:
            add_distances(self, row, others, sums)

    def pair_sum(self, rows: Array) -> float:
        return _sum_pair_by_pair(self, rows)


class PartlyStoredSpace(NamedTuple):
    """Stored distances from the first rows to all rows, and another space for the other pairs.

    A catalog orders its rows by popularity. The first rows are therefore the most frequent
    candidates, and for `ratings` they are also by far the longest vectors.
    """

    distances: Array
    rest: Any

    def block_size(self) -> int:
        return 1

    def distance_block(self, rows: Array, others: Array, out: Array) -> None:
        if len(others) == 1:
            _block_one_by_one(self, rows, others, out)
        else:
            _block_row_by_row(self, rows, others, out)

    def distance(self, row: int, other: int) -> float:
        if row < len(self.distances):
            return np.float64(self.distances[np.uint32(row), np.uint32(other)])
        if other < len(self.distances):
            return np.float64(self.distances[np.uint32(other), np.uint32(row)])
        return float(distance(self.rest, row, other))

    def add_distances(self, row: int, others: Array, sums: Array) -> None:
        places = np.empty(len(others), np.uint32)
        unstored = np.empty(len(others), np.uint32)
        count = 0
        for place in range(len(others)):
            if row < len(self.distances) or others[place] < len(self.distances):
                sums[place] += distance(self, row, others[place])
            else:
                places[count] = place
                unstored[count] = others[place]
                count += 1
        if count:
            computed = np.zeros(count)
            add_distances(self.rest, row, unstored[:count], computed)
            for entry in range(count):
                sums[places[entry]] += computed[entry]

    def add_distances_from_all(self, rows: Array, others: Array, sums: Array) -> None:
        for row in rows:
            add_distances(self, row, others, sums)

    def pair_sum(self, rows: Array) -> float:
        return _sum_pair_by_pair(self, rows)


Space = StoredSpace | DenseSpace | SparseSpace | FactoredSpace | PartlyStoredSpace
# The names under which a catalog records how it holds a metric's vectors.
KINDS: dict[str, Any] = {"dense": DenseSpace, "sparse": SparseSpace, "factored": FactoredSpace}


@inner_helper
def _block_one_by_one(space: Space, rows: Array, others: Array, out: Array) -> None:
    for line in range(len(rows)):
        for place in range(len(others)):
            out[line, place] = distance(space, rows[line], others[place])


@helper
def _block_row_by_row(space: Space, rows: Array, others: Array, out: Array) -> None:
    """For spaces in which one row's distances are cheaper together than one by one."""
    for line in range(len(rows)):
        distances = np.zeros(len(others))
        add_distances(space, rows[line], others, distances)
        for place in range(len(others)):
            out[line, place] = distances[place]


@inner_helper
def _add_one_by_one(space: Space, row: int, others: Array, sums: Array) -> None:
    for place in range(len(others)):
        sums[place] += distance(space, row, others[place])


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


@helper
def _add_unit_vector(space: SparseSpace, row: int, total: Array) -> None:
    for entry in range(space.starts[row], space.starts[row + 1]):
        total[space.axes[entry]] += space.values[entry] * space.scale[row]


@inner_helper
def _add_from_total(
    space: SparseSpace, total: Array, count: int, others: Array, sums: Array
) -> None:
    """Add the distances to `count` unit vectors, given their total."""
    for place in range(len(others)):
        other = others[place]
        sums[place] += count - sparse_dot(space, other, total) * space.scale[other]


@inner_helper
def _add_dense_units(space: DenseSpace, rows: Array, total: Array) -> None:
    for row in rows:
        vector = space.vectors[row]
        scale = space.scale[row]
        for axis in range(len(total)):
            total[axis] += vector[axis] * scale
