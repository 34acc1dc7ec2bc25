"""Labels for items that have only vectors. Each is named after its most similar exemplar."""

from typing import Any

import numpy as np
import polars as pl

from unalike.runtime.arrays import Array, is_sparse
from unalike.web.explorer.columns import ItemColumns

_N_GROUPS = 8
_N_CONSIDERED = 100  # The exemplars are chosen among this many of the most relevant candidates.


class SimilarityGroups:
    """The groups depend on the candidates alone, so no list option changes them."""

    def __init__(self, columns: ItemColumns, name: str, ranked: pl.DataFrame) -> None:
        self._columns = columns
        self._name = name
        top = ranked.head(_N_CONSIDERED)
        vectors = columns.unit_vectors(name, top)
        exemplars = np.array(_exemplars(_cosines(vectors, vectors)), int)
        self._exemplars = vectors[exemplars]
        self.names = [f"like {item.title}" for item in columns.items(top[exemplars])]

    def labels(self, rows: pl.DataFrame) -> list[list[str]]:
        """An item with no vector gets no label."""
        cosines = _cosines(self._columns.unit_vectors(self._name, rows), self._exemplars)
        return [[self.names[row.argmax()]] if row.any() else [] for row in cosines]


def _exemplars(cosines: Array) -> list[int]:
    """Greedy facility location: each pick adds the most similarity to the items' nearest picks."""
    picks: list[int] = []
    nearest = np.zeros(len(cosines))
    while len(picks) < _N_GROUPS:
        gains = np.maximum(cosines - nearest, 0).sum(axis=1)
        if gains.max(initial=0) < 1e-4:
            break
        picks.append(int(gains.argmax()))
        nearest = np.maximum(nearest, cosines[picks[-1]])
    return sorted(picks)


def _cosines(vectors: Any, others: Any) -> Array:
    if vectors.shape[1] != others.shape[1]:  # Rows that all lack a vector have a width of 0.
        return np.zeros((vectors.shape[0], others.shape[0]))
    products = vectors @ others.T
    return np.asarray(products.toarray() if is_sparse(products) else products)
