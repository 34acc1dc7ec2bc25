"""The interface between the diversity metrics and the kernels.

Below, d(S) is the diversity of the list S, and a *candidate* is a position in `items`.

A `Metric` provides a *scorer*, which is a named tuple that kernels can use. Its methods take the
list's index in the batch as `number`, and `items` as positions in the catalog.

- `value(number, items)` returns the list's diversity, or NaN if too few items have data.
- `track(number, items)` returns a tracker for building a list from these candidates.
- `track_swaps(number, items, members)` returns a swap tracker for the list of the candidates
  `members`.
- `are_same(item, other)` returns whether two items are at distance 0. It is always False for a
  metric without distances.

A *tracker* computes what each candidate would add to a list that grows one item at a time.

- `add(candidate)` records a pick. `add_all(candidates)` records several, on a new tracker.
- `gains(out)` writes a number for each candidate i that increases with d(S + i) − d(S), or NaN if
  the candidate has no data.
- `true_gains(out)` writes d(S + i) − d(S) itself, up to a constant that all candidates share.

A *swap tracker* computes the diversity of a full list with one item exchanged.

- `current()` returns the list's diversity, or 0 if that is undefined.
- `swapped(member, first, stop, floor, out)` writes the diversity that the list would have if
  `member` were replaced by each candidate from `first` up to `stop`. It may write `floor` instead
  of any lower value. It writes NaN if only one of the two items has data, because that swap would
  change how many items count, and so would reward or punish missing data.
- `swap(member, candidate)` makes a swap.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import kernel, method

value = method("value")
track = method("track")
gains = method("gains")
true_gains = method("true_gains")
add = method("add")
add_all = method("add_all")
track_swaps = method("track_swaps")
are_same = method("are_same", inner=True)
current = method("current", inner=True)
swapped = method("swapped", inner=True)
swap = method("swap")


class Metric(ABC):
    name: str
    has_data: Array  # For each item of the catalog.
    compiled = True  # Whether kernels can run its scorer as machine code.
    personal = False  # Whether it depends on the user's history.
    finds_duplicates = False  # Whether two items at a distance of 0 are the same thing.

    @abstractmethod
    def scorer(self, histories: Any = None) -> Any:
        """A scorer for one batch. A `personal` metric takes a sparse lists × items matrix."""

    def count_lacking(self, items: Array) -> int:
        """How many of these items have no data."""
        if self.has_data.all():
            return 0
        return len(items) - int(np.count_nonzero(self.has_data.take(items)))


@contextmanager
def uncompiled() -> Iterator[None]:
    """Make and measure lists in plain Python on all threads, which is faster for a few lists."""
    Metric.compiled = False
    try:
        yield
    finally:
        Metric.compiled = True


def gains_after(metric: Metric, items: Array, picked: list[int]) -> Array:
    """Each item's gain for a list that holds the items at the positions `picked`."""
    out = np.empty(len(items))
    _fill_gains(metric.scorer(), frozen(items, np.int32), np.array(picked, np.int64), out)
    return out


@kernel
def _fill_gains(scorer: Any, items: Array, picked: Array, out: Array) -> None:
    tracker = track(scorer, 0, items)
    for place in picked:
        add(tracker, place)
    gains(tracker, out)
