"""A weighted sum of metrics, made of their own scorers and trackers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from unalike.diversity.metric import (
    Metric,
    add,
    add_all,
    current,
    swap,
    swapped,
    track,
    track_swaps,
    true_gains,
    value,
)
from unalike.runtime.arrays import Array
from unalike.runtime.jit import kernel
from unalike.runtime.median import median


class Blend(Metric):
    """A weighted sum of metrics, which is how a perception model is computed.

    A candidate with no data for one of the metrics gets the median of that metric's gains. A list
    with no data for one of them has no value.
    """

    def __init__(self, name: str, terms: Sequence[tuple[float, Metric]]) -> None:
        self.name = name
        self.has_data = np.any([metric.has_data for _, metric in terms], axis=0)
        self._scorer: Any = Nothing(0.0)
        total_weight = 0.0
        for weight, metric in terms:
            total_weight += abs(weight)
            self._scorer = Sum(float(weight), total_weight, metric.scorer(), self._scorer)

    def scorer(self, histories: Any = None) -> Any:
        return self._scorer


class Sum(NamedTuple):
    """One term of the sum, as a node of a linked list that ends in `Nothing`.

    numba cannot loop over scorers of different types, but it can compile nested tuples.
    """

    weight: float
    total_weight: float  # The sum of the absolute values of this weight and those in `rest`.
    scorer: Any
    rest: Any

    def value(self, number: int, items: Array) -> float:
        return float(
            self.weight * value(self.scorer, number, items) + value(self.rest, number, items)
        )

    def track(self, number: int, items: Array) -> "SumTracker":
        return SumTracker(
            self.weight,
            self.total_weight,
            track(self.scorer, number, items),
            track(self.rest, number, items),
            term_gains=np.empty(len(items)),
            picked=np.zeros(len(items), np.bool_),
        )

    def are_same(self, item: int, other: int) -> bool:
        return False

    def track_swaps(self, number: int, items: Array, members: Array) -> "SumSwapTracker":
        return SumSwapTracker(
            self.weight,
            track_swaps(self.scorer, number, items, members),
            track_swaps(self.rest, number, items, members),
            term_values=np.empty(len(items)),
        )


class SumTracker(NamedTuple):
    weight: float
    total_weight: float
    tracker: Any
    rest: Any
    term_gains: Array
    picked: Array

    def gains(self, out: Array) -> None:
        """Divide by the total weight, so that large weights cannot turn rounding into a gain."""
        true_gains(self, out)
        for candidate in range(len(out)):
            out[candidate] /= self.total_weight

    def true_gains(self, out: Array) -> None:
        true_gains(self.rest, out)
        true_gains(self.tracker, self.term_gains)
        _add_weighted(self.weight, self.term_gains, self.picked, out)

    def add(self, candidate: int) -> None:
        self.picked[candidate] = True
        add(self.tracker, candidate)
        add(self.rest, candidate)

    def add_all(self, candidates: Array) -> None:
        for candidate in candidates:
            self.picked[candidate] = True
        add_all(self.tracker, candidates)
        add_all(self.rest, candidates)


class SumSwapTracker(NamedTuple):
    weight: float
    tracker: Any
    rest: Any
    term_values: Array

    def current(self) -> float:
        return float(self.weight * current(self.tracker) + current(self.rest))

    def swapped(self, member: int, first: int, stop: int, floor: float, out: Array) -> None:
        swapped(self.rest, member, first, stop, -np.inf, out)
        swapped(self.tracker, member, first, stop, -np.inf, self.term_values)
        for candidate in range(first, stop):
            out[candidate] += self.weight * self.term_values[candidate]

    def swap(self, member: int, candidate: int) -> None:
        swap(self.tracker, member, candidate)
        swap(self.rest, member, candidate)


class Nothing(NamedTuple):
    """The empty sum, which ends a chain of `Sum`. It acts as its own scorer and trackers."""

    zero: float

    def value(self, number: int, items: Array) -> float:
        return self.zero

    def track(self, number: int, items: Array) -> "Nothing":
        return self

    def true_gains(self, out: Array) -> None:
        for candidate in range(len(out)):
            out[candidate] = self.zero

    def add(self, candidate: int) -> None:
        pass

    def add_all(self, candidates: Array) -> None:
        pass

    def track_swaps(self, number: int, items: Array, members: Array) -> "Nothing":
        return self

    def current(self) -> float:
        return self.zero

    def swapped(self, member: int, first: int, stop: int, floor: float, out: Array) -> None:
        for candidate in range(first, stop):
            out[candidate] = self.zero

    def swap(self, member: int, candidate: int) -> None:
        pass


@kernel
def _add_weighted(weight: float, gains: Array, picked: Array, out: Array) -> None:
    """Add weight · gains to `out`, replacing NaN by the median gain of the unpicked candidates."""
    lacking = 0
    for candidate in range(len(gains)):
        lacking += np.isnan(gains[candidate])
    known = np.empty(len(gains) if lacking else 0)
    count = 0
    for candidate in range(len(known)):
        known[count] = gains[candidate]
        count += not (picked[candidate] or np.isnan(gains[candidate]))
    middle = median(known[:count])
    for candidate in range(len(gains)):
        out[candidate] += weight * (middle if np.isnan(gains[candidate]) else gains[candidate])
