"""What a metric is.

A `Metric` gives a scorer: a named tuple that kernels can use. Its methods take the list's number in
the batch, and items as positions in the catalog.

- `value(number, items)` is the list's diversity, or NaN if too few items have data.
- `track(number, items)` gives a tracker, for building a list out of these candidates.
- `track_swaps(number, items, members)` gives a swap tracker, for changing the list that the
  candidates `members` make.
- `are_same(item, other)` tells whether two items are at a distance of 0, if the metric has any.

A tracker has these:

- `add(candidate)` is called after each pick. `add_all(candidates)` starts it with several.
- `gains(out)` writes a number for each candidate that rises with d(S + i) − d(S), or NaN where the
  candidate has no data.
- `true_gains(out)` writes d(S + i) − d(S) itself, but for an amount that all candidates share.

A swap tracker has these:

- `current()` is the list's diversity, or 0 if it has none.
- `swapped(member, first, stop, floor, out)` writes the diversity that the list would have with each
  of a range of candidates in the place of `member`. It may write `floor` for any lower value. It
  writes NaN where only one of the two has data: that swap would change how many items count, and
  so would reward or punish the lack of data.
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
    compiled = True
    personal = False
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
    """Have every thread make and measure lists in plain Python, which for a few is sooner."""
    Metric.compiled = False
    try:
        yield
    finally:
        Metric.compiled = True


def gains_after(metric: Metric, items: Array, picked: list[int]) -> Array:
    """Each item's gain, once those at the places `picked` are in the list."""
    out = np.empty(len(items))
    _fill_gains(metric.scorer(), frozen(items, np.int32), np.array(picked, np.int64), out)
    return out


@kernel
def _fill_gains(scorer: Any, items: Array, picked: Array, out: Array) -> None:
    tracker = track(scorer, 0, items)
    for place in picked:
        add(tracker, place)
    gains(tracker, out)
