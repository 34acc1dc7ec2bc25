"""Makes diversified lists from the catalog's own model."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog, as_catalog
from unalike.errors import UnalikeError, a_few, counted
from unalike.relevance.pool import Pool
from unalike.relevance.recommender import Recommender
from unalike.reranking.batch import report_shortfalls
from unalike.reranking.extras import Extras, is_table
from unalike.reranking.recipe import ListOptions, make_recipe
from unalike.runtime.arrays import Array, as_list
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import Columns, TableSource

NEW_USER = "you"
_CHUNK_USERS = 64


def recommend(
    catalog: Catalog | PathLike,
    liked: Iterable[str | int] | None = None,
    *,
    users: Iterable[Any] | None = None,
    pool: Pool | None = None,
    shown: TableSource = None,
    **options: Unpack[ListOptions],
) -> pl.DataFrame:
    """Lists by EASE: for one person who `liked` these titles or ids, for `users`, or for all.

    The columns are user_id, item_id, score, rank and diverse. `shown` holds the earlier pages, in
    that form. For the other options, see `Diversifier`.
    """
    catalog = as_catalog(catalog)
    recommender = Recommender(catalog, pool or Pool())
    own_pins = options.pop("pinned") if is_table(options.get("pinned")) else None
    recipe = make_recipe(catalog, options)
    if liked is not None and users is not None:
        raise UnalikeError("Give liked titles or users, not both.")
    if liked is None:
        positions = _find_users(catalog, users)
        user_ids = catalog.user_ids.series[positions]
        likes, histories = catalog.likes(positions), catalog.histories(positions)
    else:
        user_ids = pl.Series("user_id", [NEW_USER])
        likes = histories = _find_liked(catalog, liked)
    extras = Extras(catalog, recipe, Columns(), shown, own_pins).for_users(user_ids)
    notices.info("Using %s.", recipe)
    if unknown := recommender.count_unknown_tastes(likes):
        notices.warning(
            f"The model knows nothing of what {counted(unknown, 'user')} liked. Their candidates "
            "all score 0, and the more popular come first."
        )

    def run(start: int, stop: int) -> tuple[pl.DataFrame, int, int, int]:
        ids, seen = user_ids[start:stop], histories[start:stop]
        offsets, items, scores = recommender.pools(
            likes[start:stop], seen, ids, recipe.procedure.seed
        )
        given = extras.between(start, stop)[1]
        picks = recipe.run(offsets, items, scores, seen if recipe.metric.personal else None, given)
        lists = {
            "user_id": ids[picks.lists],
            "item_id": catalog.item_ids.series[picks.items],
            "score": pl.Series(np.append(scores, np.float32("nan"))[picks.rows], nan_to_null=True),
            "rank": picks.rank,
            "diverse": picks.diverse,
        }
        lacking = recipe.metric.count_lacking(items)
        return pl.DataFrame(lists), lacking, len(items), recipe.count_over_cap(picks)

    chunks = in_chunks(run, len(user_ids), _CHUNK_USERS, "Recommending", recipe.metric.compiled)
    lists, lacking, candidates, over_cap = zip(*chunks, strict=True)
    report_shortfalls(recipe.metric, sum(lacking), sum(candidates), sum(over_cap))
    result: pl.DataFrame = pl.concat(lists, rechunk=True)
    return result


def _find_users(catalog: Catalog, users: Iterable[Any] | None) -> Array:
    if users is None:
        return np.arange(catalog.info.n_users)
    wanted = pl.Series([str(user) for user in as_list(users)], dtype=pl.String)
    wanted = wanted.unique(maintain_order=True)
    positions = catalog.user_ids.find_column(wanted)
    if len(unknown := wanted.filter(positions < 0)):
        raise UnalikeError(
            f"{catalog.label} lacks {counted(len(unknown), 'user')}: {a_few(unknown)}. For a new "
            "person, give what they liked (--liked)."
        )
    return positions


def _find_liked(catalog: Catalog, liked: Iterable[str | int]) -> csr_array:
    items = list(dict.fromkeys(catalog.titles.resolve(reference) for reference in as_list(liked)))
    if not items:
        raise UnalikeError("Give at least one liked title or id.")
    notices.info("Liked: %s.", "; ".join(map(catalog.titles.label, items)))
    return csr_array((np.ones(len(items)), sorted(items), [0, len(items)]), (1, len(catalog)))
