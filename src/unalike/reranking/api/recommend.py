"""Makes diversified lists from the catalog's own model."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog, as_catalog
from unalike.errors import UnalikeError, a_few, counted
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Recommender
from unalike.reranking.api.job import Batch, Job, Tally, announce
from unalike.reranking.options import ListOptions, describes_options
from unalike.reranking.planning import known_items
from unalike.reranking.rules.breaches import OnBroken
from unalike.runtime.arrays import Array, as_list
from unalike.runtime.files import PathLike
from unalike.runtime.forks import require_polars
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import Columns, TableSource

NEW_USER = "you"
_CHUNK_USERS = 64


@describes_options()
def recommend(
    catalog: Catalog | PathLike,
    liked: Iterable[str | int] | None = None,
    *,
    users: Iterable[Any] | None = None,
    pool: Pool | None = None,
    shown: TableSource = None,
    on_broken: OnBroken | None = None,
    **options: Unpack[ListOptions],
) -> pl.DataFrame:
    """Make diverse lists with the catalog's own recommender, EASE.

    `metric` and `pinned` accept the same values as in `diversify`.

    Args:
        catalog: A `Catalog`, or its folder.
        liked: The titles or ids that one new person liked. That person's user_id is "you".
        users: Ids of the catalog's users. With neither this nor `liked`, every user gets a list.
        pool: How the candidates are drawn. The default is `Pool()`.
        shown: A table of the user_id and item_id shown on earlier pages. Those items are excluded,
            but count towards diversity.
        on_broken: A function that is called with a `Breach` for each list that cannot satisfy the
            rules. It replaces the warning.
        **options

    Returns:
        A polars frame of user_id, item_id, score, rank and diverse.
    """
    require_polars()
    catalog = as_catalog(catalog)
    recommender = Recommender(catalog, pool or Pool())
    job = Job(catalog, options, Columns(), shown)
    if pinned := job.context.pinned_keys:  # `recommend` lists only the catalog's items.
        known_items(catalog, job.roster.ids_of(np.unique(pinned)).tolist())
    job.planner.check_values()
    entries = job.roster.entries()
    plan = job.planner.plan(entries)
    tally = Tally(on_broken)
    if liked is not None and users is not None:
        raise UnalikeError("Give `liked` or `users`, not both.")
    if liked is None:
        positions = _find_users(catalog, users)
        user_ids = catalog.user_ids.series[positions]
        likes = catalog.likes(positions)
        histories = catalog.histories(positions)
    else:
        user_ids = pl.Series("user_id", [NEW_USER])
        likes = histories = _find_liked(catalog, liked)
    context = job.context.for_users(user_ids, histories)
    announce(plan)
    if unknown := recommender.count_unknown_tastes(likes):
        notices.warning(
            f"The model knows nothing of what {counted(unknown, 'user')} liked. Their candidates "
            "all score 0, and the more popular come first."
        )

    def run(start: int, stop: int) -> pl.DataFrame:
        ids = user_ids[start:stop]
        offsets, items, scores = recommender.pools(
            likes[start:stop], histories[start:stop], ids, plan.options["seed"]
        )
        picks = plan.run(offsets, items, scores, *context.between(start, stop))
        tally.count(plan, Batch(offsets, items, scores, context), picks, ids)
        # A pin that is not a candidate has the row −1, which selects the appended NaN.
        picked_scores = np.append(scores, np.float32("nan"))[picks.rows]
        return pl.DataFrame(
            {
                "user_id": ids[picks.lists],
                "item_id": catalog.item_ids.series[picks.items],
                "score": pl.Series(picked_scores, nan_to_null=True),
                "rank": picks.rank,
                "diverse": picks.diverse,
            }
        )

    chunks = in_chunks(run, len(user_ids), _CHUNK_USERS, "Recommending", plan.metric.compiled)
    job.roster.report()
    tally.report()
    job.context.report()
    lists: pl.DataFrame = pl.concat(chunks, rechunk=True)
    return lists


def _find_users(catalog: Catalog, users: Iterable[Any] | None) -> Array:
    if users is None:
        return np.arange(catalog.info.n_users)
    wanted = pl.Series([str(user) for user in as_list(users)], dtype=pl.String)
    wanted = wanted.unique(maintain_order=True)
    positions = catalog.user_ids.find_column(wanted)
    if len(unknown := wanted.filter(positions < 0)):
        raise UnalikeError(
            f"{catalog.label} lacks {counted(len(unknown), 'user')}: {a_few(unknown)}. For a new "
            "person, give `liked` instead."
        )
    return positions


def _find_liked(catalog: Catalog, liked: Iterable[str | int]) -> csr_array:
    items = list(dict.fromkeys(catalog.titles.resolve(reference) for reference in as_list(liked)))
    if not items:
        raise UnalikeError("Give at least one liked title or id.")
    notices.info("Liked: %s.", "; ".join(map(catalog.titles.label, items)))
    return csr_array((np.ones(len(items)), sorted(items), [0, len(items)]), (1, len(catalog)))
