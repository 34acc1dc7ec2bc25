"""Metrics from a user's own vectors, distances or function."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import issparse

from unalike.catalog import Catalog
from unalike.diversity.features import Features, checked_matrix, is_embedding, rows_for
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.diversity.spaces import StoredSpace
from unalike.errors import UnalikeError, a_few
from unalike.runtime.arrays import Array, frozen

ListFunction = Callable[[list[Any]], float]


@dataclass(frozen=True, eq=False)
class Vectors:
    """A metric: intra-list diversity by the cosine distance of your own vectors.

    Args:
        values: A dense or sparse row for each item. An item with no row, or a row of zeros, counts
            as having no data.
        ids: The item that each row belongs to. The default is a pandas frame's index, or else the
            catalog's items in order.
        name: What the metric is called in results. The default is "vectors".
    """

    values: Any
    ids: Any = None
    name: str = "vectors"

    def metric(self, catalog: Catalog) -> Metric:
        matrix, items = _locate(self, catalog)
        known = np.flatnonzero(items >= 0)
        if len(known) < len(items):
            matrix, items = matrix[known], items[known]
        features = Features.of_vectors(matrix, items, len(catalog))
        return Ild(self.name, features, is_embedding(features.space))


@dataclass(frozen=True, eq=False)
class Distances:
    """A metric: intra-list diversity by your own distances.

    Args:
        values: A dense, symmetric matrix. An item with no row counts as having no data.
        ids: The item that each row and column belongs to. The default is a pandas frame's index,
            or else the catalog's items in order.
        name: What the metric is called in results. The default is "distances".
    """

    values: Any
    ids: Any = None
    name: str = "distances"

    def metric(self, catalog: Catalog) -> Metric:
        matrix, items = _locate(self, catalog)
        if issparse(matrix) or matrix.shape[0] != matrix.shape[1]:
            raise UnalikeError(f"{self.name}: expected a dense, square matrix.")
        matrix = frozen(matrix, np.float32 if matrix.dtype == np.float32 else np.float64)
        for start in range(0, len(matrix), 256):
            block = slice(start, start + 256)
            uneven = ~np.isclose(matrix[block, start:], matrix[start:, block].T, atol=1e-6)
            if uneven.any():
                row, column = np.argwhere(uneven)[0] + start
                raise UnalikeError(
                    f"{self.name}: the matrix is not symmetric at row {row}, column {column}."
                )
        # An id that the catalog lacks is at −1, the spare place that is cut off here.
        rows = rows_for(items, len(catalog) + 1)[:-1]
        return Ild(self.name, Features(rows, StoredSpace(matrix)))


def _locate(metric: Vectors | Distances, catalog: Catalog) -> tuple[Any, Array]:
    """The checked matrix, and each row's item: −1 for an id that the catalog lacks."""
    index: Any = getattr(metric.values, "index", None)
    labelled = hasattr(index, "nlevels") and (index.name or type(index).__name__ != "RangeIndex")
    named = index if metric.ids is None and labelled else metric.ids
    ids = catalog.item_ids.values if named is None else np.asarray(named, dtype=object)
    matrix = checked_matrix(metric.values, metric.name, ids)
    if named is None:
        return matrix, np.arange(len(catalog))
    items = catalog.item_ids.find(ids)
    if not (items >= 0).any():
        raise UnalikeError(f"{metric.name}: the catalog has none of the ids {a_few(ids)}.")
    times = np.bincount(items[items >= 0])
    if times.max() > 1:
        repeated = catalog.item_ids.values[times.argmax()]
        raise UnalikeError(f"{metric.name}: item {str(repeated)!r} has more than one row.")
    return matrix, items


class FunctionMetric(Metric):
    """Any function from a list of item ids, never empty, to its diversity."""

    compiled = False

    def __init__(self, function: ListFunction, catalog: Catalog) -> None:
        name = getattr(function, "__name__", "")
        self.name = name if name.isidentifier() else "function"
        self.has_data = np.ones(len(catalog), bool)
        self._function = function
        self._ids = catalog.item_ids.values

    def scorer(self, histories: Any = None) -> FunctionMetric:
        return self

    def value(self, number: int, items: Array | list[int]) -> float:
        ids = self._ids[items].tolist()
        result = self._function(ids)
        if not isinstance(result, Real) or not np.isfinite(float(result)):
            raise UnalikeError(
                f"The metric {self.name} gave {result!r}, not a finite number, for {a_few(ids)}."
            )
        return float(result)

    def track(self, number: int, items: Array) -> _FunctionTracker:
        return _FunctionTracker(self, items.tolist())

    def are_same(self, item: int, other: int) -> bool:
        return False

    def track_swaps(self, number: int, items: Array, members: Array) -> _FunctionTracker:
        return _FunctionTracker(self, items.tolist(), items[members].tolist())


@dataclass
class _FunctionTracker:
    """Both a tracker and a swap tracker."""

    metric: FunctionMetric
    candidates: list[int]
    picked: list[int] = field(default_factory=list)

    def gains(self, out: Array) -> None:
        # d(S) is the same for every candidate, so d(S + i) ranks them as the gain does.
        out[:] = [
            np.nan if item in self.picked else self.metric.value(0, [*self.picked, item])
            for item in self.candidates
        ]

    def add(self, candidate: int) -> None:
        self.picked.append(self.candidates[candidate])

    def add_all(self, candidates: Array) -> None:
        self.picked = [self.candidates[candidate] for candidate in candidates]

    def current(self) -> float:
        return self.metric.value(0, self.picked)

    def swapped(self, member: int, first: int, stop: int, floor: float, out: Array) -> None:
        others = [item for item in self.picked if item != self.candidates[member]]
        out[first:stop] = [
            np.nan if item in self.picked else self.metric.value(0, [*others, item])
            for item in self.candidates[first:stop]
        ]

    def swap(self, member: int, candidate: int) -> None:
        self.picked.remove(self.candidates[member])
        self.add(candidate)
