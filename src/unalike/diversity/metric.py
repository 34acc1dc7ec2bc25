"""What a metric is.

A `Metric` gives a scorer: a named tuple that kernels can use. A scorer has two methods, both
taking the list's number in the batch and items as catalog positions:

- `value(number, items)`: the list's diversity, or NaN if no item has data;
- `track(number, items)`: a tracker for building a list out of these candidates.

A tracker has `add(candidate)`, called after each pick, and `gains(out)`, which writes a number for
each candidate that rises with d(S + i) − d(S), or NaN where the candidate has no data.
`true_gains(out)` writes d(S + i) − d(S) itself, but for an amount that all candidates share.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from unalike.runtime.arrays import Array, frozen
from unalike.runtime.jit import kernel, method

value = method("value")
track = method("track")
gains = method("gains")
true_gains = method("true_gains")
add = method("add")


class Metric(ABC):
    name: str
    has_data: Array  # For each item of the catalog.
    compiled = True
    personal = False

    @abstractmethod
    def scorer(self, histories: Any = None) -> Any:
        """A scorer for one batch. A `personal` metric takes a sparse lists × items matrix."""

    def count_lacking(self, items: Array) -> int:
        """How many of these items have no data."""
        if self.has_data.all():
            return 0
        return len(items) - int(np.count_nonzero(self.has_data.take(items)))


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
