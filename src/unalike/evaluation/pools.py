"""The users and candidates that a sweep runs on."""

from typing import NamedTuple

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.catalog.grouping import group_by_user, masked_padding
from unalike.errors import UnalikeError
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Candidates, Recommender
from unalike.reranking.kernel.ordering import MASKED
from unalike.runtime.arrays import Array
from unalike.runtime.progress import task
from unalike.tables import Columns, TableSource, read_table
from unalike.tables.frames import from_matrices

_ROLES = ["user_id", "item_id", "score"]


class Pools(NamedTuple):
    users: pl.Series
    candidates: Candidates  # Each user's best first, so that no setting has to sort them again.
    headers: dict[str, str]  # Of the table that they came from, by role.


def model_pools(catalog: Catalog, held: pl.DataFrame, most: int, seed: int) -> Pools:
    """EASE's, for users with a held-out like."""
    places = catalog.user_ids.find_column(held.filter("liked")["user"])
    places = _drawn(np.unique(places[places >= 0]), most, seed)
    if len(places) == 0:
        raise UnalikeError("None of the test's users who liked something is in the catalog.")
    recommender, ids, parts = Recommender(catalog, Pool()), catalog.user_ids.series[places], []
    with task("Drawing candidates", len(places)) as advance:
        for start in range(0, len(places), 256):
            some = places[start : start + 256]
            parts.append(
                recommender.pools(
                    catalog.likes(some), catalog.histories(some), ids[start : start + 256], seed
                )
            )
            advance(len(some))
    sizes = np.concatenate([np.diff(part.offsets) for part in parts])
    items, scores = (np.concatenate([part[field] for part in parts]) for field in (1, 2))
    return Pools(ids.filter(sizes > 0), _best_first(sizes[sizes > 0], items, scores), {})


def given_pools(
    catalog: Catalog, candidates: TableSource, roles: Columns, most: int, seed: int
) -> Pools:
    source = from_matrices(*candidates) if isinstance(candidates, tuple) else candidates
    table = read_table(source, "candidates", _ROLES, columns=roles).with_rows()
    grouped = group_by_user(table, catalog, padded=True)
    items, scores = masked_padding(
        grouped.items, grouped.arranged(table.numbers("score").to_numpy())
    )
    sizes = np.diff(grouped.offsets)
    has_candidates = np.maximum.reduceat(scores, grouped.offsets[:-1]) > MASKED
    chosen = np.zeros(len(sizes), bool)
    chosen[_drawn(np.flatnonzero(has_candidates), most, seed)] = True
    rows = np.repeat(chosen, sizes)
    return Pools(
        grouped.users.filter(chosen),
        _best_first(sizes[chosen], items[rows], scores[rows]),
        {role: table.headers[role] for role in _ROLES},
    )


def _best_first(sizes: Array, items: Array, scores: Array) -> Candidates:
    order = np.lexsort((-scores, np.repeat(np.arange(len(sizes)), sizes)))
    return Candidates(np.append(0, sizes.cumsum()), items[order], scores[order].astype(np.float64))


def _drawn(places: Array, most: int, seed: int) -> Array:
    return np.sort(np.random.default_rng(seed).permutation(places)[:most])
