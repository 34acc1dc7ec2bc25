"""The columns that the explorer can show and diversify by, and their values for some items."""

from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import diags_array

from unalike.catalog import Catalog
from unalike.catalog.cells import Cells, Kind, Labels, labels_of, numbers_of
from unalike.catalog.entries import gathered, matching
from unalike.catalog.series import cells_of_series
from unalike.catalog.titles import natural_title
from unalike.diversity.columns import Values, values_of
from unalike.diversity.features import Features, sparse_matrix
from unalike.diversity.spaces import SparseSpace
from unalike.tables.roles import ROLES, spelling

_DESCRIPTIVE_ROLES = ("title", "text", "image")
_KINDS = ("vectors", "labels", "numbers")  # In order of preference for the default metric.


class Item(NamedTuple):
    id: str
    title: str
    year: int | None
    text: str


class ItemColumns:
    """The catalog's columns and the candidates' own. As in `diversify`, a candidate's value wins.

    `sample` holds some rows of the candidates' own columns, from which their kinds are taken.
    """

    def __init__(self, catalog: Catalog, sample: pl.DataFrame) -> None:
        self._catalog = catalog
        self._sample = sample
        known = [catalog.column(name) for name in catalog.column_names if name != "item_id"]
        own = [cells_of_series(column) for column in sample]
        self.kinds: dict[str, Kind] = _kinds(own)
        for name, kind in _kinds(known).items():
            self.kinds.setdefault(matching(name, list(self.kinds)) or name, kind)
        stored = [name for name in reversed(catalog.info.spaces) if name not in ("genres", "tags")]
        self.vector_names = list(dict.fromkeys([*self.of_kind("vectors"), *stored]))
        self.own_names = [name for name in self.kinds if name in sample]
        self._catalog_labels = cache(self._read_catalog_labels)
        self._vocabularies: dict[str, list[str]] = {}

    def of_kind(self, kind: Kind) -> list[str]:
        return [name for name in self.kinds if self.kinds[name] == kind]

    def vocabulary(self, name: str) -> list[str]:
        """The labels of a column, with the most frequent first."""
        if name not in self._vocabularies:
            readers = [self._own_labels(name, self._sample), self._catalog_labels(name)]
            labels = (label for reader in readers if reader for label in reader.by_frequency())
            self._vocabularies[name] = list(dict.fromkeys(labels))
        return self._vocabularies[name]

    def labels(self, name: str, rows: pl.DataFrame) -> list[list[str]]:
        """The labels that each of these rows has in a column."""
        own, known = self._own_labels(name, rows), self._catalog_labels(name)
        found = []
        for row, position in enumerate(self._positions(rows)):
            labels = own.at(row) if own else []
            if not labels and known and position >= 0:
                labels = known.at(position)
            found.append(labels)
        return found

    def numbers(self, name: str, rows: pl.DataFrame) -> list[float | None]:
        """The number that each of these rows has in a column."""
        values = np.full(len(rows), np.nan)
        if known := matching(name, self._catalog.column_names):
            cells = self._catalog.column(known)
            positions = np.array(self._positions(rows), int)
            if cells.kind() == "numbers":
                values = np.where(positions >= 0, numbers_of(cells)[cells.rows][positions], np.nan)
        if name in rows:
            own = rows[name].cast(pl.Float64, strict=False).to_numpy()
            values = np.where(np.isnan(own), values, own)
        return [None if np.isnan(value) else float(value) for value in values]

    def unit_vectors(self, name: str, rows: pl.DataFrame) -> Any:
        """A dense or sparse matrix of these rows' vectors, with zeros for a row that has none."""
        if name in self._sample and self.kinds.get(name) == "vectors":
            if rows[name].null_count() == len(rows):
                return np.zeros((len(rows), 0))
            places, space = values_of(cells_of_series(rows[name]), "vectors")
        else:
            places, space = self._catalog_vectors(name)
            places = gathered(places, np.array(self._positions(rows), int))
        matrix = sparse_matrix(space) if isinstance(space, SparseSpace) else space.vectors
        return diags_array(np.where(places >= 0, space.scale[places], 0)) @ matrix[places]

    def items(self, rows: pl.DataFrame) -> list[Item]:
        """Each row's title, year and description. An item with no title goes by its id."""
        titles, texts = (_own_texts(role, rows) for role in ("title", "text"))
        ids = rows["item_id"].cast(pl.String)
        items = []
        for row, position in enumerate(self._positions(rows)):
            title = year = text = None
            if position >= 0:
                title, year, text = self._descriptions.row(position)
            title = titles[row] or title or ids[row]
            items.append(Item(ids[row], title, year, texts[row] or text or ""))
        return items

    @cached_property
    def _descriptions(self) -> pl.DataFrame:
        return self._catalog.items.select(natural_title(pl.col("title")), "year", "text")

    def _positions(self, rows: pl.DataFrame) -> list[int]:
        """Each row's position in the catalog, or −1."""
        return list(
            map(int, self._catalog.item_ids.find(rows["item_id"].cast(pl.String).to_list()))
        )

    def _catalog_vectors(self, name: str) -> Values:
        if name in self._catalog.info.spaces:
            return Values(*Features.load(self._catalog, name, stored=False))
        return values_of(self._catalog.column(name))

    def _own_labels(self, name: str, rows: pl.DataFrame) -> "_LabelReader | None":
        if name not in self._sample or rows.is_empty():
            return None
        return _LabelReader(cells_of_series(rows[name]))

    def _read_catalog_labels(self, name: str) -> "_LabelReader | None":
        known = matching(name, self._catalog.column_names)
        return _LabelReader(self._catalog.column(known)) if known else None


class _LabelReader:
    def __init__(self, cells: Cells) -> None:
        labels = labels_of(cells)
        self._labels: Labels = labels if cells.rows is None else labels.take(cells.rows)
        self._texts = {code: text for text, code in labels.code_of.items()}

    def at(self, row: int) -> list[str]:
        starts, codes, _, _ = self._labels
        return [self._texts[code] for code in codes[starts[row] : starts[row + 1]]]

    def by_frequency(self) -> list[str]:
        counts = np.bincount(self._labels.codes)
        return [self._texts[code] for code in np.argsort(-counts, kind="stable") if counts[code]]


def _kinds(columns: Iterable[Cells]) -> dict[str, Kind]:
    """The kind of each usable column, with the best choice for a default metric first."""
    kinds = {cells.name: kind for cells in columns if (kind := _usable_kind(cells))}
    names = sorted(
        kinds, key=lambda name: (_KINDS.index(kinds[name]), not _has_role(name, "genres"))
    )
    return {name: kinds[name] for name in names}


def _usable_kind(cells: Cells) -> Kind | None:
    kind = cells.kind()
    if kind == "labels" and any(_has_role(cells.name, role) for role in _DESCRIPTIVE_ROLES):
        return None  # Titles, descriptions and images are not categories.
    if kind == "vectors" and isinstance(cells.values, list):
        return None  # Lists of numbers that differ in length are not vectors.
    return kind


def _has_role(name: str, role: str) -> bool:
    return any(spelling(name) in spellings for spellings in ROLES[role])


def _own_texts(role: str, rows: pl.DataFrame) -> Sequence[str | None]:
    for column in rows:
        if column.dtype == pl.String and _has_role(column.name, role):
            return column.to_list()
    return [None] * len(rows)
