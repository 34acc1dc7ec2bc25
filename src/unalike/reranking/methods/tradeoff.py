"""The picker for greedy methods that take the candidate with the largest base + weight · gain.

The base is a fixed multiple of the candidate's relevance. The gain comes from the method's own
tracker, which has two functions:

- `add(candidate)` records a pick.
- `gain(candidate, floor)` returns the candidate's gain. If that is below `floor`, it may stop early
  and return any upper bound that is also below `floor`.

A candidate with no data is never passed to the tracker, and gets the median of the others' gains.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from unalike.diversity.metric import add
from unalike.reranking.kernel.draft import NONE, first_open
from unalike.runtime.arrays import Array
from unalike.runtime.jit import counter, helper, inner_helper, method
from unalike.runtime.median import median

if TYPE_CHECKING:
    from unalike.reranking.plan import Plan

gain = method("gain", inner=True)

_ROUNDING = 1e-9


class TradeoffMethod(NamedTuple):
    """The base of a method that has no setting but alpha."""

    scorer: Any
    alpha: float
    scale_scores: bool

    @classmethod
    def of(cls, scorer: Any, plan: Plan) -> Self:
        return cls(scorer, float(plan.options["alpha"] or 0), plan.scale_scores)


class Gains(NamedTuple):
    """What is known about a method's gains, which lets the picker skip candidates."""

    only_fall: bool  # Whether gains never rise, so that an old gain is an upper bound.
    ceiling: float  # No gain is ever above it.


FALLING = Gains(only_fall=True, ceiling=np.inf)
UNBOUNDED = Gains(only_fall=False, ceiling=np.inf)


class TradeoffPicker(NamedTuple):
    tracker: Any
    rows: Array  # −1 for an item with no data.
    base: Array
    weight: float
    gains: Gains
    lacking: Array  # The candidates that have no data, in order.
    scratch: Array  # Room for the gains of the others.
    heap: Array  # A max-heap, by `bounds`, of the candidates with data. Closed ones follow it.
    bounds: Array  # For each entry of `heap`, an upper bound on its base + weight · gain.
    heap_size: Array  # A counter, which is −1 until the heap is built.

    def best(self, closed: Array) -> int:
        if self.weight == 0:
            return first_open(closed)
        if self.gains.only_fall:
            winner = _best_by_bounds(self, closed)
        else:
            winner = _best_by_scanning(self, closed)
        for candidate in self.lacking:
            if not closed[candidate]:
                # They all get the same gain, so only the most relevant one can win.
                wins = winner == NONE or _wins_with_median(self, closed, candidate, winner)
                return int(candidate) if wins else winner
        return winner

    def add(self, candidate: int) -> None:
        if self.rows[candidate] >= 0 and self.weight != 0:
            add(self.tracker, candidate)


@helper
def tradeoff_picker(
    tracker: Any, rows: Array, relevance: Array, share: float, weight: float, gains: Gains
) -> TradeoffPicker:
    """The base is share · relevance."""
    size = len(relevance)
    base = np.empty(size)
    heap = np.empty(size, np.int32)
    lacking = np.empty(size, np.int32)
    n_known = 0
    for candidate in range(size):
        base[candidate] = share * relevance[candidate]
        if rows[candidate] >= 0:
            heap[n_known] = candidate
            n_known += 1
        else:
            lacking[candidate - n_known] = candidate
    heap_size = counter()
    heap_size[0] = -1
    return TradeoffPicker(
        tracker,
        rows,
        base,
        weight,
        gains,
        lacking=lacking[: size - n_known],
        scratch=np.empty(n_known),
        heap=heap[:n_known],
        bounds=np.empty(n_known),
        heap_size=heap_size,
    )


@helper
def rows_of(rows: Array, items: Array) -> Array:
    """`rows[items]`, as a loop, which numba compiles much faster."""
    found = np.empty(len(items), np.int32)
    for candidate in range(len(items)):
        found[candidate] = rows[np.uint32(items[candidate])]
    return found


@inner_helper
def largest_gain(tracker: Any, rows: Array, count: int) -> float:
    """The largest gain among the first `count` candidates, or 1 if none is positive."""
    largest = 0.0
    for candidate in range(count):
        if rows[candidate] >= 0:
            largest = max(largest, gain(tracker, candidate, -np.inf))
    return largest if largest > 0 else 1.0


@inner_helper
def _best_by_scanning(picker: TradeoffPicker, closed: Array) -> int:
    base = picker.base
    winner = NONE
    winning_total = -np.inf
    for candidate in range(len(base)):
        if base[candidate] + picker.weight * picker.gains.ceiling <= winning_total:
            break
        if not closed[candidate] and picker.rows[candidate] >= 0:
            total = base[candidate] + picker.weight * gain(picker.tracker, candidate, -np.inf)
            if total > winning_total:
                winner = candidate
                winning_total = total
    return winner


@inner_helper
def _wins_with_median(picker: TradeoffPicker, closed: Array, lacking: int, winner: int) -> bool:
    """Whether a candidate with no data beats `winner`, which is the best of those with data."""
    to_beat = picker.base[winner] + picker.weight * gain(picker.tracker, winner, -np.inf)
    needed = (to_beat - _ROUNDING - picker.base[lacking]) / picker.weight
    if _most_gains_are_below(picker, closed, needed):
        return False
    n_open = 0
    for candidate in picker.heap:
        if not closed[candidate]:
            picker.scratch[n_open] = gain(picker.tracker, candidate, -np.inf)
            n_open += 1
    total = picker.base[lacking] + picker.weight * median(picker.scratch[:n_open])
    return bool(total > to_beat or (total == to_beat and lacking < winner))


@inner_helper
def _most_gains_are_below(picker: TradeoffPicker, closed: Array, limit: float) -> bool:
    """This bounds the median, and unlike the median it needs only upper bounds on the gains."""
    n_below = 0
    for candidate in range(len(picker.base)):
        if not closed[candidate] and picker.rows[candidate] >= 0:
            floor = limit if picker.gains.only_fall else -np.inf
            n_below += gain(picker.tracker, candidate, floor) < limit
            if 2 * n_below > len(picker.heap):
                return True
    return False


@inner_helper
def _best_by_bounds(picker: TradeoffPicker, closed: Array) -> int:
    """Lazy greedy (Minoux 1978): recompute only the top of the heap, until it stays on top."""
    heap = picker.heap
    bounds = picker.bounds
    if picker.heap_size[0] < 0:
        _build_heap(picker)
    size = _reopen(heap, bounds, picker.heap_size[0], closed)
    winner = NONE
    previous = NONE
    while size > 0 and winner == NONE:
        leader = heap[0]
        if closed[leader]:
            size -= 1
            _exchange(heap, bounds, 0, size)
            if size > 0:
                _sink(heap[:size], bounds, 0)
            continue
        floor = -np.inf  # The gain that the leader needs to stay ahead.
        if size > 2 and leader != previous:
            floor = (max(bounds[1], bounds[2]) - picker.base[leader]) / picker.weight
        current = gain(picker.tracker, leader, floor)
        bounds[0] = picker.base[leader] + picker.weight * current
        _sink(heap[:size], bounds, 0)
        if heap[0] == leader and current >= floor:
            winner = int(leader)
        previous = leader
    picker.heap_size[0] = size
    return winner


@inner_helper
def _reopen(heap: Array, bounds: Array, size: int, closed: Array) -> int:
    """Put back the candidates that the rules have opened again, and return the heap's new size."""
    for position in range(size, len(heap)):
        if not closed[heap[position]]:
            _exchange(heap, bounds, position, size)
            size += 1
            node = size - 1
            while node > 0:
                node = (node - 1) // 2
                _sink(heap[:size], bounds, node)
    return size


@inner_helper
def _exchange(heap: Array, bounds: Array, first: int, second: int) -> None:
    heap[first], heap[second] = heap[second], heap[first]
    bounds[first], bounds[second] = bounds[second], bounds[first]


@inner_helper
def _build_heap(picker: TradeoffPicker) -> None:
    size = len(picker.heap)
    for node in range(size):
        candidate = picker.heap[node]
        last_gain = gain(picker.tracker, candidate, np.inf)
        picker.bounds[node] = picker.base[candidate] + picker.weight * last_gain
    for node in range(size // 2 - 1, -1, -1):
        _sink(picker.heap, picker.bounds, node)
    picker.heap_size[0] = size


@inner_helper
def _sink(heap: Array, bounds: Array, node: int) -> None:
    """Sift a node down the max-heap. Of equal bounds, the more relevant candidate goes first."""
    candidate = heap[node]
    bound = bounds[node]
    while 2 * node + 1 < len(heap):
        child = 2 * node + 1
        if child + 1 < len(heap):
            left, right = bounds[child], bounds[child + 1]
            child += (right > left) | ((right == left) & (heap[child + 1] < heap[child]))
        if bounds[child] < bound or (bounds[child] == bound and heap[child] > candidate):
            break
        heap[node] = heap[child]
        bounds[node] = bounds[child]
        node = child
    heap[node] = candidate
    bounds[node] = bound
