"""Scores a catalog's items with its model, and draws each user's pool."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.errors import UnalikeError
from unalike.relevance.ease import EASE
from unalike.relevance.pool import Pool, PoolDrawer
from unalike.runtime.arrays import Array


class Candidates(NamedTuple):
    """All users' candidates in flat arrays. `offsets` marks where each user's begin."""

    offsets: Array
    items: Array
    scores: Array


class Recommender:
    def __init__(self, catalog: Catalog, pool: Pool) -> None:
        if catalog.info.l2 is None:
            raise UnalikeError(
                f"{catalog.label} has no model to recommend with: it was prepared without ratings, "
                "or with `prepare(model=False)`. Use `diversify()` on your own candidates."
            )
        self.model = EASE.restore(catalog.info.l2, len(catalog), catalog.arrays_of("ease"))
        self.drawer = PoolDrawer(pool, catalog.popularity)

    def pools(
        self, likes: csr_array, seen: csr_array, user_ids: Iterable[Any], seed: int
    ) -> Candidates:
        items = [np.zeros(0, np.int32)]
        scores = [np.zeros(0, np.float32)]
        all_scores = self.model.scores(likes)
        for row, (user, relevance) in enumerate(zip(user_ids, all_scores, strict=True)):
            known = seen.indices[seen.indptr[row] : seen.indptr[row + 1]]
            items.append(self.drawer.draw(relevance, known, seed, user))
            scores.append(relevance[items[-1]])
        offsets = np.cumsum([len(pool) for pool in items])
        return Candidates(offsets, np.concatenate(items), np.concatenate(scores))

    def count_unknown_tastes(self, likes: csr_array) -> int:
        """Count the users who liked none of the items that the model covers."""
        linked = np.zeros(self.model.n_items, np.float32)
        linked[self.model.arrays["items"]] = 1
        return int(np.count_nonzero(likes @ linked == 0))
