"""The users and candidates that a sweep runs on."""

from typing import NamedTuple

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.catalog.entries import Entries, best_rows, pairs_between
from unalike.catalog.grouping import group_by_user, own_columns
from unalike.catalog.roster import Roster
from unalike.errors import UnalikeError
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Candidates, Recommender
from unalike.reranking.kernel.ordering import is_masked
from unalike.reranking.planning import Planner
from unalike.runtime.arrays import Array
from unalike.runtime.progress import task
from unalike.tables import Columns, Table, TableSource, read_table
from unalike.tables.frames import from_matrices

_ROLES = ["user_id", "item_id", "score"]
_CHUNK_USERS = 256


class Pools(NamedTuple):
    users: pl.Series
    candidates: Candidates  # Sorted by descending score, so that no setting sorts them again.
    headers: dict[str, str]  # The candidates' table's header for each role.
    entries: Entries | None = None  # If given, the candidates' items are positions in these.
    queries: pl.Series | None = None


def model_pools(catalog: Catalog, held: pl.DataFrame, most: int, seed: int) -> Pools:
    """Draw candidates from the catalog's model, for at most `most` users with a held-out like."""
    places = catalog.user_ids.find_column(held.filter("liked")["user"])
    places = _drawn(np.unique(places[places >= 0]), most, seed)
    if len(places) == 0:
        raise UnalikeError("None of the test's users who liked something is in the catalog.")
    recommender = Recommender(catalog, Pool())
    ids = catalog.user_ids.series[places]
    parts = []
    with task("Drawing candidates", len(places)) as advance:
        for start in range(0, len(places), _CHUNK_USERS):
            chunk = slice(start, start + _CHUNK_USERS)
            some = places[chunk]
            likes, histories = catalog.likes(some), catalog.histories(some)
            parts.append(recommender.pools(likes, histories, ids[chunk], seed))
            advance(len(some))
    sizes = np.concatenate([np.diff(part.offsets) for part in parts])
    items = np.concatenate([part.items for part in parts])
    scores = np.concatenate([part.scores for part in parts])
    candidates, _ = _best_first(sizes[sizes > 0], items, scores)
    return Pools(ids.filter(sizes > 0), candidates, {})


def read_candidates(candidates: TableSource, roles: Columns) -> Table:
    source = from_matrices(*candidates) if isinstance(candidates, tuple) else candidates
    return read_table(source, "candidates", _ROLES, columns=roles, of_lists=True).with_rows()


def given_pools(
    table: Table, roster: Roster, planners: list[Planner], most: int, seed: int
) -> Pools:
    """Sample at most `most` users from a table of candidates, with the columns `planners` need."""
    own = own_columns(table)
    grouped = group_by_user(table, roster)
    if any(planner.needs_catalog(own) for planner in planners):
        roster.refuse_mismatch(grouped.keys, table.name)
    scores = roster.masked(grouped.keys, grouped.arranged(table.numbers("score").to_numpy()))
    sizes = np.diff(grouped.offsets)
    has_candidates = ~np.logical_and.reduceat(is_masked(scores), grouped.offsets[:-1])
    chosen = np.zeros(len(sizes), bool)
    chosen[_drawn(np.flatnonzero(has_candidates), most, seed)] = True
    rows = np.repeat(chosen, sizes)
    candidates, order = _best_first(sizes[chosen], grouped.keys[rows], scores[rows])
    entries = roster.entries()
    if any(planner.uses(own) or planner.lacking() for planner in planners):
        offsets, keys, scores = candidates
        brought = [(own, grouped.rows()[rows][order])]
        entries = Entries(keys, len(roster.catalog), roster.ids_of, brought)
        candidates = Candidates(offsets, best_rows(pairs_between(offsets, keys), scores), scores)
    headers = {role: table.headers[role] for role in _ROLES}
    headers["query_id"] = table.headers.get("query_id", "None")
    queries = None if grouped.queries is None else grouped.queries.filter(chosen)
    return Pools(grouped.users.filter(chosen), candidates, headers, entries, queries)


def _best_first(sizes: Array, items: Array, scores: Array) -> tuple[Candidates, Array]:
    """Sort each user's candidates by descending score. Also returns the permutation."""
    order = np.lexsort((-scores, np.repeat(np.arange(len(sizes)), sizes)))
    offsets = np.append(0, sizes.cumsum())
    return Candidates(offsets, items[order], scores[order].astype(np.float64)), order


def _drawn(places: Array, most: int, seed: int) -> Array:
    return np.sort(np.random.default_rng(seed).permutation(places)[:most])
