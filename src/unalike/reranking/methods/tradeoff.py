"""The picker of every method that takes the largest base + weight · gain.

The base is fixed, and falls with relevance. A method's objective has `add(candidate)` and
`gain(candidate, floor)`, which may give any upper bound below `floor` in place of a gain below it.
Neither is called for a candidate with no data, which gets the median gain.
"""

from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.metric import add
from unalike.reranking.greedy import first_open
from unalike.runtime.arrays import Array
from unalike.runtime.jit import helper, inner_helper, kernel, method
from unalike.runtime.median import median

gain = method("gain", inner=True)


class Settings(NamedTuple):
    scorer: Any
    alpha: float  # NaN for ecdf's default.
    raw_scores: bool  # Then they are not scaled.
    window: int
    most_picks: int


class Tradeoff(NamedTuple):
    objective: Any
    rows: Array  # −1 for an item with no data.
    base: Array
    weight: float
    ceiling: float  # No gain is ever above it. NaN where gains only fall, so old ones are bounds.
    heap: Array  # Candidates by their bounds, or −1 first until it is built.
    bounds: Array
    lacking: bool

    def best(self, closed: Array) -> int:
        if self.weight == 0:
            return first_open(closed)
        if self.lacking:
            return _best_with_strangers(self, closed)
        if np.isnan(self.ceiling):
            return _best_by_bounds(self, closed)
        return _best_by_scanning(self, closed)

    def add(self, candidate: int) -> None:
        if self.rows[candidate] >= 0 and self.weight != 0:
            add(self.objective, candidate)


@helper
def tradeoff(
    objective: Any, rows: Array, relevance: Array, share: float, weight: float, ceiling: float
) -> Tradeoff:
    """The base is share · relevance."""
    base, heap, lacking = np.empty(len(relevance)), np.empty(len(relevance), np.int32), False
    for place in range(len(base)):
        base[place], heap[place] = share * relevance[place], -1
        lacking |= rows[place] < 0
    return Tradeoff(objective, rows, base, weight, ceiling, heap, np.empty(len(base)), lacking)


@kernel
def rows_of(rows: Array, items: Array) -> Array:
    own = np.empty(len(items), np.int32)
    for place in range(len(items)):
        own[place] = rows[np.uint32(items[place])]
    return own


@kernel
def scaled(scores: Array, raw: bool) -> Array:
    """Falling scores from 1 to 0, unless `raw`. An infinite one counts as the largest other."""
    result, top = np.empty(len(scores)), 0
    while top < len(scores) - 1 and scores[top] == np.inf:
        top += 1
    for place in range(len(scores)):
        high, low = min(scores[top], 1e300), min(scores[-1], 1e300)
        score = min(scores[place], high)
        result[place] = score if raw else (score - low) / (high - low) if high > low else 1.0
    return result


@kernel
def z_scores(scores: Array) -> Array:
    result, mean, variance = scaled(scores, False), 0.0, 0.0
    for value in result:
        mean += value / len(result)
    for value in result:
        variance += (value - mean) ** 2 / len(result)
    for place in range(len(result)):
        result[place] = (result[place] - mean) / (variance**0.5 if variance > 0 else 1)
    return result


@inner_helper
def largest_gain(objective: Any, rows: Array, count: int) -> float:
    """Among the first `count` candidates; 1 if none gains anything."""
    largest = 0.0
    for candidate in range(count):
        if rows[candidate] >= 0:
            largest = max(largest, gain(objective, candidate, -np.inf))
    return largest if largest > 0 else 1.0


@inner_helper
def _best_by_scanning(picker: Tradeoff, closed: Array) -> int:
    objective, _, base, weight, ceiling, _, _, _ = picker
    winner, winning = -1, -np.inf
    for candidate in range(len(base)):
        if base[candidate] + weight * ceiling <= winning:
            break
        if not closed[candidate]:
            total = base[candidate] + weight * gain(objective, candidate, -np.inf)
            if total > winning:
                winner, winning = candidate, total
    return winner


@inner_helper
def _best_with_strangers(picker: Tradeoff, closed: Array) -> int:
    """The median needs every gain."""
    objective, rows, base, weight, _, _, gains, _ = picker
    winner, winning, known = -1, -np.inf, 0
    stranger = -1  # The most relevant open candidate with no data.
    for candidate in range(len(base)):
        if closed[candidate]:
            continue
        if rows[candidate] < 0:
            stranger = candidate if stranger < 0 else stranger
        else:
            gains[known] = own = gain(objective, candidate, -np.inf)
            known += 1
            if base[candidate] + weight * own > winning:
                winner, winning = candidate, base[candidate] + weight * own
    if stranger < 0 or winner < 0:
        return max(winner, stranger)
    total = base[stranger] + weight * median(gains[:known])
    return stranger if total > winning or (total == winning and stranger < winner) else winner


@inner_helper
def _best_by_bounds(picker: Tradeoff, closed: Array) -> int:
    """Lazy greedy (Minoux 1978): bring only the leader up to date, until one stays ahead."""
    objective, _, base, weight, _, heap, bounds, _ = picker
    if heap[0] < 0:
        for candidate in range(len(heap)):
            heap[candidate] = candidate
            bounds[candidate] = base[candidate] + weight * gain(objective, candidate, np.inf)
        for node in range(len(heap) // 2 - 1, -1, -1):
            _sink(heap, bounds, node)
    previous = -1
    while bounds[0] > -np.inf:
        leader, floor = heap[0], -np.inf
        if closed[leader]:
            bounds[0] = own = -np.inf
        else:
            if len(heap) > 2 and leader != previous:
                floor = (max(bounds[1], bounds[2]) - base[leader]) / weight
            own = gain(objective, leader, floor)
            bounds[0] = base[leader] + weight * own
        _sink(heap, bounds, 0)
        if heap[0] == leader and own >= floor and not closed[leader]:
            return int(leader)
        previous = leader
    heap[0] = -1  # Candidates may be opened again.
    return -1


@inner_helper
def _sink(heap: Array, bounds: Array, node: int) -> None:
    """The highest bound is first, and of equal ones the more relevant candidate."""
    candidate, bound, size = heap[node], bounds[node], len(heap)
    while 2 * node + 1 < size:
        child = 2 * node + 1
        if child + 1 < size:
            left, right = bounds[child], bounds[child + 1]
            child += (right > left) | ((right == left) & (heap[child + 1] < heap[child]))
        if bounds[child] < bound or (bounds[child] == bound and heap[child] > candidate):
            break
        heap[node], bounds[node], node = heap[child], bounds[child], child
    heap[node], bounds[node] = candidate, bound
