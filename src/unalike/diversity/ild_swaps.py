"""The ILD of a list in which one item is swapped for another."""

from typing import NamedTuple

import numpy as np

from unalike.diversity.spaces import Space, add_distances, block_size, distance_block
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper

SAME = 1e-6  # A distance below this is the rounding error of 0.


class IldSwapTracker(NamedTuple):
    space: Space
    rows: Array
    per_pair: float  # One over the number of pairs, which no swap changes.
    distances: Array  # From each candidate that has been in the list to all,
    measured: Array  # and whether that row is filled in.
    sums: Array  # Each candidate's total distance to the list, or NaN if it has no data.
    pair_total: Array  # One number: the list's total distance over its pairs.

    def current(self) -> float:
        return float(self.pair_total[0] * self.per_pair)

    def swapped(self, member: int, first: int, stop: int, floor: float, out: Array) -> None:
        sums = self.sums
        if np.isnan(sums[member]):
            for candidate in range(first, stop):
                lacks_data_too = np.isnan(sums[candidate])
                out[candidate] = self.pair_total[0] * self.per_pair if lacks_data_too else np.nan
            return
        without = self.pair_total[0] - sums[member]
        distances = self.distances[member]
        for candidate in range(np.uint64(first), np.uint64(stop)):
            out[candidate] = (without + sums[candidate] - distances[candidate]) * self.per_pair

    def swap(self, member: int, candidate: int) -> None:
        _count(self, member, -1.0)
        _count(self, candidate, 1.0)


@helper
def ild_swap_tracker(space: Space, rows: Array, sums: Array, members: Array) -> IldSwapTracker:
    """`rows` and `sums` are those of a tracker that has no picks yet."""
    size = 0
    for member in members:
        size += not np.isnan(sums[member])
    tracker = IldSwapTracker(
        space,
        rows,
        per_pair=2 / (size * (size - 1)) if size > 1 else 0.0,
        distances=np.empty((len(rows), len(rows))),
        measured=np.zeros(len(rows), np.bool_),
        sums=sums,
        pair_total=np.zeros(1),
    )
    if block_size(space) > 1 and size > 0:
        _measure_in_blocks(tracker, members)
    for member in members:
        _count(tracker, member, 1.0)
    return tracker


@helper
def _measure_in_blocks(tracker: IldSwapTracker, members: Array) -> None:
    """One reading of the candidates' vectors serves several members."""
    size = block_size(tracker.space)
    block_rows = np.empty(size, np.uint32)
    block = np.empty((size, len(tracker.rows)))
    for first in range(0, len(members), size):
        for line in range(size):
            block_rows[line] = tracker.rows[members[min(first + line, len(members) - 1)]]
        distance_block(tracker.space, block_rows, tracker.rows, block)
        for line in range(min(size, len(members) - first)):
            _keep(tracker, members[first + line], block[line])


@inner_helper
def _keep(tracker: IldSwapTracker, candidate: int, measured: Array) -> None:
    distances = tracker.distances[candidate]
    for other in range(len(distances)):
        distances[other] = measured[other] if abs(measured[other]) >= SAME else 0
    distances[candidate] = 0
    tracker.measured[candidate] = True


@helper
def _count(tracker: IldSwapTracker, candidate: int, sign: float) -> None:
    """Put a candidate into the list, or with a sign of −1 take it out."""
    sums = tracker.sums
    if np.isnan(sums[candidate]):
        return
    distances = tracker.distances[candidate]
    if not tracker.measured[candidate]:
        for other in range(len(distances)):
            distances[other] = 0
        add_distances(tracker.space, tracker.rows[candidate], tracker.rows, distances)
        _keep(tracker, candidate, distances)
    tracker.pair_total[0] += sign * sums[candidate]
    for other in range(len(sums)):
        sums[other] += sign * distances[other]
