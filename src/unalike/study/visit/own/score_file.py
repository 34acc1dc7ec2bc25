"""A file of scores: one for each item, or one for each liked item and item."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.errors import RecommenderError, UnalikeError
from unalike.runtime.arrays import Array
from unalike.tables import Table, read_table
from unalike.tables.roles import spelling

_LIKED_HEADERS = ("likedid", "liked")


class ScoreFile:
    def __init__(self, name: str, file: Path, catalog: Catalog) -> None:
        try:
            table = read_table(file, "", ["item_id", "score"], keep_others=True)
            table.name = name
            self._read(table.with_rows(), catalog)
        except UnalikeError as error:
            raise RecommenderError(str(error).replace(str(file), name)) from error

    def _read(self, table: Table, catalog: Catalog) -> None:
        self._items = _positions(table, "item_id", catalog)
        scores = table.numbers("score").cast(pl.Float64)
        if scores.is_infinite().any():
            table.refuse("score", scores.is_infinite(), "is infinite")
        self._scores = scores.to_numpy()
        self._by_liked = None
        keys = pl.DataFrame({"item": self._items})
        problem = "is there twice. Give each item one score, or add a column liked_id"
        if role := next((key for key in table.headers if spelling(key) in _LIKED_HEADERS), None):
            liked = _positions(table, role, catalog)
            self._by_liked = csr_array((self._scores, (liked, self._items)), (len(catalog),) * 2)
            keys = keys.with_columns(liked=liked)
            problem = "is there twice for one liked item"
        if keys.is_duplicated().any():
            table.refuse("item_id", keys.is_duplicated(), problem)

    def __call__(self, liked: Array) -> tuple[Array, Array]:
        """Return positions and scores. Scores add up over the liked items, a missing pair as 0."""
        if self._by_liked is None:
            return self._items, self._scores
        scores = self._by_liked[liked].sum(axis=0)
        return np.arange(len(scores)), scores


def _positions(table: Table, role: str, catalog: Catalog) -> Array:
    items = catalog.item_ids.find_column(table.ids(role))
    if (items < 0).any():
        table.refuse(role, pl.Series(items < 0), "is not in the catalog")
    return items
