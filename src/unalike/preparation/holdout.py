"""Holds out ratings for a test, and rebuilds the catalog without them."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.errors import UnalikeError
from unalike.preparation.assembly import learnt_from, with_features
from unalike.preparation.distances import with_distances
from unalike.relevance.ease import EASE

LEAST_LIKES = 5
_FROM_RATINGS = ("popularity", "history", "ease", "latent", "ratings")


def draw_test(catalog: Catalog, share: float, seed: int) -> pl.DataFrame:
    """Draw `share` of each user's likes. Users with fewer than `LEAST_LIKES` are left out."""
    likes = catalog.likes().tocoo()
    rows = pl.DataFrame(
        {
            "place": likes.row,
            "item": likes.col,
            "draw": np.random.default_rng(seed).random(likes.nnz),
        }
    )
    size = pl.len().over("place")
    held = (size * share).round().clip(1, size - 1)
    rows = rows.filter(size >= LEAST_LIKES, pl.col("draw").rank().over("place") <= held)
    if rows.is_empty():
        raise UnalikeError(
            f"Nothing can be held out: no user of {catalog.label} has {LEAST_LIKES} likes. Give "
            "your own `candidates` and `test`."
        )
    return rows.select("item", user=catalog.user_ids.series[rows["place"]], liked=True)


def without_ratings(catalog: Catalog, test: pl.DataFrame, needed: Collection[str]) -> Catalog:
    """Rebuild the catalog without the test ratings.

    EASE is fitted again only if `needed` names "ease" or "latent".
    """
    entries = catalog.ratings.tocoo()
    n_items = len(catalog)
    users = catalog.user_ids.find_column(test["user"]).astype(np.int64)
    held = users * n_items + test["item"].to_numpy()
    kept = ~np.isin(entries.row.astype(np.int64) * n_items + entries.col, held)
    if kept.all():
        return catalog
    ratings = csr_array((entries.data[kept], (entries.row[kept], entries.col[kept])), entries.shape)
    model = EASE(catalog.info.l2) if catalog.info.l2 and {"ease", "latent"} & {*needed} else None
    arrays, features = learnt_from(ratings, catalog.info.min_rating, model)
    for name, array in catalog.arrays.items():
        if name.partition(".")[0] not in _FROM_RATINGS:
            arrays[name] = array
    arrays, spaces = with_features(arrays, features)
    spaces |= {
        name: kind for name, kind in catalog.info.spaces.items() if name not in _FROM_RATINGS
    }
    info = replace(catalog.info, spaces=spaces, l2=model.l2 if model else None)
    tables = {"items": catalog.items, "users": catalog.user_ids.series.to_frame()}
    trained = Catalog(info, arrays, tables)
    trained.label = catalog.label
    return with_distances(trained, np.inf, among=features.keys() & needed)
