"""Metrics from a user's own vectors, distances or function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import issparse

from unalike.catalog import Catalog
from unalike.catalog.entries import Entries, gathered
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
        matrix, items, new_rows = _locate(self, catalog)
        features = Features.of_vectors(matrix, np.arange(len(items)), len(items))
        return _metric(self, features, _rows(items, catalog), new_rows)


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
        matrix, items, new_rows = _locate(self, catalog)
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
        features = Features(np.arange(len(items)), StoredSpace(matrix))
        return _metric(self, features, _rows(items, catalog), new_rows)


class KeyedIld(Ild):
    """An ILD that also has data for ids outside the catalog. `new_rows` gives each one's row."""

    def __init__(
        self, name: str, features: Features, finds_duplicates: bool, new_rows: dict[str, int]
    ) -> None:
        super().__init__(name, features, finds_duplicates)
        self._new_rows = new_rows

    def among(self, entries: Entries) -> Ild:
        known_rows, space = self.scorer()
        positions = entries.positions
        rows = gathered(known_rows, positions)
        keys, places = np.unique(entries.keys[positions < 0], return_inverse=True)
        new_rows = [self._new_rows.get(str(each), -1) for each in entries.ids_of(keys)]
        rows[positions < 0] = np.array(new_rows, np.int32)[places]
        return Ild(self.name, Features(frozen(rows, np.int32), space), self.finds_duplicates)


def _rows(items: Array, catalog: Catalog) -> Array:
    # Ids that the catalog lacks are −1, so they land in one extra last element, which is cut off.
    return rows_for(items, len(catalog) + 1)[:-1]


def _metric(given: Vectors | Distances, own: Features, rows: Array, new: dict[str, int]) -> Ild:
    """Build the ILD of the user's matrix, whose features are `own`.

    `rows` and `new` give the matrix row of each catalog item and of each id outside the catalog.
    """
    features = Features(frozen(gathered(own.rows, rows), np.int32), own.space)
    if not new:
        return Ild(given.name, features, is_embedding(own.space))
    new_rows = {text: int(own.rows[row]) for text, row in new.items()}
    return KeyedIld(given.name, features, is_embedding(own.space), new_rows)


def ids_in_index(values: Any) -> Any:
    """The index of a pandas frame or column, or None if it is just the default row numbers."""
    if not hasattr(type(values), "iloc"):
        return None
    index = values.index
    counts_rows = type(index).__name__ == "RangeIndex" and (index.start, index.step) == (0, 1)
    return None if counts_rows and index.name is None else index


def _locate(metric: Vectors | Distances, catalog: Catalog) -> tuple[Any, Array, dict[str, int]]:
    """The checked matrix; each row's item, or −1; and the rows of ids that the catalog lacks."""
    named = ids_in_index(metric.values) if metric.ids is None else metric.ids
    if named is None and not catalog:
        raise UnalikeError(f"{metric.name}: with no catalog, give the `ids` of the rows.")
    ids = catalog.item_ids.values if named is None else np.asarray(named, dtype=object)
    matrix = checked_matrix(metric.values, metric.name, ids)
    if named is None:
        return matrix, np.arange(len(catalog)), {}
    items = catalog.item_ids.find(ids)
    if catalog and not (items >= 0).any():
        raise UnalikeError(f"{metric.name}: the catalog has none of the ids {a_few(ids)}.")
    texts = Counter(map(str, ids))
    if len(texts) < len(ids):
        [(repeated, _)] = texts.most_common(1)
        raise UnalikeError(f"{metric.name}: item {repeated!r} has more than one row.")
    return matrix, items, {str(ids[row]): int(row) for row in np.flatnonzero(items < 0)}


class FunctionMetric(Metric):
    """Wraps a user's function that returns the diversity of a non-empty list of item ids."""

    compiled = False

    def __init__(self, function: ListFunction, catalog: Catalog) -> None:
        name = getattr(function, "__name__", "")
        self.name = name if name.isidentifier() else "function"
        self.has_data = np.ones(len(catalog), bool)
        self._function = function
        self._ids = catalog.item_ids.values

    def among(self, entries: Entries) -> FunctionMetric:
        metric = copy(self)
        metric.has_data = np.ones(len(entries.keys), bool)
        metric._ids = entries.ids_of(entries.keys)
        return metric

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
