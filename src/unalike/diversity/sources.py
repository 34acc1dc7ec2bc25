"""Finds a metric's data for one call, first in the caller's columns and then in the catalog."""

from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.catalog.cells import Cells, Labels
from unalike.catalog.entries import Entries, OwnColumns, gathered
from unalike.diversity.binomial import Binomial
from unalike.diversity.blend import Nothing, Sum
from unalike.diversity.calibration import Taste
from unalike.diversity.columns import (
    Values,
    column_metric,
    entry_values,
    label_features,
    no_values,
    values_of,
)
from unalike.diversity.custom import FunctionMetric, KeyedIld, Vectors
from unalike.diversity.features import Features, is_embedding
from unalike.diversity.metric import Metric
from unalike.diversity.registry import (
    METRICS,
    MetricChoice,
    build_metric,
    metric_column,
    names_a_model,
    refuse_metric,
    supported_metrics,
    taste_of,
)
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array, frozen

VECTORS = "vectors"  # The default metric when the catalog supports none.
_FROM_RATINGS = ("ratings", "latent")


class MetricSource:
    """A chosen metric, from which `among` builds a `Metric` for each call's items.

    With `by_genres` it builds a `Taste`, for `xquad` and `calibrated`. With `optional`, having no
    data at all is not an error.
    """

    def __init__(
        self,
        choice: MetricChoice,
        catalog: Catalog,
        personal_weight: float = 0,
        by_genres: bool = False,
        optional: bool = False,
    ) -> None:
        self._choice = choice
        self._catalog = catalog
        self._by_genres = by_genres
        self._optional = optional
        self.known: Metric | None = None  # The metric over the catalog's items, if it has data.
        self.column: str | None = None  # The name of the caller's column that can supply data.
        if not isinstance(choice, str) or names_a_model(choice):
            self.known = build_metric(choice, catalog, personal_weight)
            self.column = choice.name if isinstance(choice, Vectors) else None
        elif choice == "binomial" or choice in supported_metrics(catalog):
            self.known = build_metric(choice, catalog, personal_weight)
            if choice not in _FROM_RATINGS:
                self.column = METRICS[choice].features if choice in METRICS else choice
            if by_genres and choice == "genres":
                self.known = taste_of(catalog)
        else:
            self.column = choice
            if self._known_values is not None:
                self.known = self._metric_of(self._known_values, choice)
        self.name: str = str(choice) if self.known is None else self.known.name
        self.personal = self.known is not None and self.known.personal

    def own_cells(self, columns: OwnColumns) -> Cells | None:
        cells = None if self.column is None else columns.find(self.column)
        if cells is not None and self.column == "text" and cells.kind() != "vectors":
            return None  # The column holds raw text, which only `prepare` can turn into vectors.
        return cells

    def needs_catalog(self, columns: OwnColumns) -> bool:
        if self.known is None or isinstance(self.known, FunctionMetric | KeyedIld):
            return False
        return self.own_cells(columns) is None

    @property
    def takes_vectors(self) -> bool:
        known = self._known_values
        return self.column is not None and (known is None or known.kind == "vectors")

    def among(self, entries: Entries | None) -> Metric:
        """The metric over these entries, or over the catalog's items."""
        if entries is None:
            return self.known or self._without_data(len(self._catalog), [])
        found = ((self.own_cells(columns), rows) for columns, rows in entries.brought)
        brought = [(cells, rows) for cells, rows in found if cells is not None]
        if self.known is None and not brought:
            return self._without_data(len(entries.keys), entries.column_names)
        if self.known is not None and not any(cells.kind() for cells, _ in brought):
            return _renumbered(self.known, entries)
        values = entry_values(entries, brought, self._known_values)
        if isinstance(self.known, Binomial | Taste) and self.column == "genres":
            sets = label_features(values, len(self._catalog.info.genres))
            return _Renumbered(self.known, entries.positions, sets)
        return self._metric_of(values, self.name)

    def examples(self) -> list[Cells]:
        """A two-row sample column of each type that a request could pass, for compiling ahead."""
        if self.column is None:
            return []
        known = self._known_values
        labels = Cells(self.column, ["a", "b"])
        numbers = Cells(self.column, [1.0, 2.0])
        if known is None:
            vectors = Cells(self.column, np.eye(2, dtype=np.float32))
            sparse = vectors._replace(values=csr_array(vectors.values))
            if self._by_genres:
                return [labels]
            return [vectors, sparse] if self.name == VECTORS else [vectors, sparse, numbers]
        if known.kind == "vectors":
            space = known.data
            width = space.width[0] if hasattr(space, "width") else space.vectors.shape[1]
            return [Cells(self.column, np.ones((2, width), np.float32))]
        return [labels if known.kind == "labels" else numbers]

    @cached_property
    def _known_values(self) -> Values | None:
        catalog = self._catalog
        if isinstance(self._choice, Vectors) and self.known is not None:
            return Values(*self.known.scorer())
        if self.column is None:
            return None
        if self.column not in catalog.info.spaces:
            name = metric_column(catalog, self.column)
            return None if name is None else values_of(catalog.column(name))
        rows, space = Features.load(catalog, self.column, stored=False)
        if self.column == "genres":
            code_of = {genre: code for code, genre in enumerate(catalog.info.genres)}
            sets: Any = space
            return Values(rows, Labels(sets.starts, sets.axes, code_of, len(code_of)))
        if self.column == "tags" and not is_embedding(space) and catalog.column("tags").kind():
            return values_of(catalog.column("tags"), "labels")
        return Values(rows, space)

    def _metric_of(self, values: Values, name: str) -> Metric:
        if not self._by_genres:
            return column_metric(name, values)
        if values.kind != "labels":
            raise UnalikeError(f"This method needs labels, and {name} holds {values.kind}.")
        taste = Taste(name, label_features(values))
        taste.personal = False  # Histories lack this column, so the candidates' shares are used.
        return taste

    def _without_data(self, size: int, own_names: list[str]) -> Metric:
        if size and not self._optional:
            self.refuse(own_names)
        return self._metric_of(no_values(size), self.name)

    def refuse(self, own_names: list[str]) -> NoReturn:
        if self.name != VECTORS:
            refuse_metric(self.name, self._catalog, own_names)
        columns = f", such as one of: {', '.join(own_names)}" if own_names else ""
        lack = (
            f"{self._catalog.label} supports no metric" if self._catalog else "There is no catalog"
        )
        raise UnalikeError(f"{lack}, so give vectors or name a column as the `metric`{columns}.")


class _Renumbered(Metric):
    """A catalog's metric, re-indexed by entries. `sets` holds the entries' own genres, if any."""

    def __init__(self, metric: Metric, positions: Array, sets: Features | None = None) -> None:
        self.name = metric.name
        self.personal = metric.personal
        self.finds_duplicates = metric.finds_duplicates
        self._metric = metric
        self._positions = positions
        self._own: dict[str, Array] = {}
        if sets is not None:
            space: Any = sets.space
            self._own = {"rows": sets.rows, "starts": space.starts, "genres": space.axes}
        self._scorer = _at(metric.scorer(), positions)._replace(**self._own)

    @cached_property
    def has_data(self) -> Array:  # type: ignore[override]
        if self._own:
            return self._own["rows"] >= 0
        return gathered(self._metric.has_data, self._positions) > 0

    def scorer(self, histories: Any = None) -> Any:
        if histories is None:
            return self._scorer
        return self._metric.scorer(histories)._replace(**{"rows": self._scorer.rows} | self._own)


def _renumbered(metric: Metric, entries: Entries) -> Metric:
    if isinstance(metric, FunctionMetric | KeyedIld):
        return metric.among(entries)
    return _Renumbered(metric, entries.positions)


def _at(scorer: Any, positions: Array) -> Any:
    """A copy of a scorer whose item i is the catalog's item `positions[i]`."""
    if isinstance(scorer, Nothing):
        return scorer
    if isinstance(scorer, Sum):
        parts = (_at(part, positions) for part in (scorer.scorer, scorer.rest))
        return Sum(scorer.weight, scorer.total_weight, *parts)
    return scorer._replace(rows=frozen(gathered(scorer.rows, positions), np.int32))
