"""Puts a filtered dataset together as a catalog."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog, Info
from unalike.catalog.catalog import liked_only
from unalike.catalog.ids import Ids
from unalike.diversity.features import Features
from unalike.diversity.spaces import KINDS
from unalike.preparation.dataset import ITEM_COLUMNS, Dataset
from unalike.preparation.features import label_features, latent_features
from unalike.preparation.interactions import Interactions
from unalike.preparation.text import Encoder
from unalike.relevance.ease import EASE
from unalike.runtime.arrays import Array, frozen


def assemble(
    dataset: Dataset,
    interactions: Interactions,
    model: EASE | None,
    encoder: Encoder,
    text_model: str,
) -> Catalog:
    items = dataset.items
    n_items = len(items)
    ratings = _ratings_matrix(interactions, n_items)
    arrays, features = learnt_from(ratings, interactions.min_rating, model)
    if model and model.shortfall:
        dataset.report.append(model.shortfall)
    order = _by_popularity(arrays["popularity"])
    features["genres"], genres = label_features(items["genres"], order)
    if "tags" not in dataset.vectors:
        features["tags"] = label_features(items["tags"], order)[0]
    with_text = order[items["text"].is_not_null().to_numpy()[order]]
    encoded = len(with_text) > 0 and "text" not in dataset.vectors
    if encoded:
        vectors = encoder(items["text"][with_text].to_list())
        features["text"] = Features.of_vectors(vectors, with_text, n_items)
    for name, (ids, matrix) in dataset.vectors.items():
        rows = Ids(ids).find_column(items["item_id"])[order]
        found = rows >= 0
        features[name] = Features.of_vectors(matrix[rows[found]], order[found], n_items)

    arrays, spaces = with_features(arrays, features)
    info = Info(
        n_items=n_items,
        n_users=len(interactions.user_ids),
        noun=dataset.noun,
        credit=dataset.credit,
        genres=genres,
        spaces=spaces,
        min_rating=interactions.min_rating,
        l2=model.l2 if model and model.arrays else None,
        text_model=text_model if encoded else None,
        report=dataset.report,
    )
    tables = {
        "items": items.select("item_id", *ITEM_COLUMNS, pl.exclude("item_id", *ITEM_COLUMNS)),
        "users": interactions.user_ids.to_frame("user_id"),
    }
    shown = set(items["image"].drop_nulls()) if dataset.image_files else set()
    image_files = {name: file for name, file in dataset.image_files.items() if name in shown}
    return Catalog(info, arrays, tables, None, image_files)


def learnt_from(
    ratings: csr_array, min_rating: float | None, model: EASE | None
) -> tuple[dict[str, Array], dict[str, Features]]:
    """Compute the arrays and features that depend on the ratings."""
    n_items = ratings.shape[1]
    arrays: dict[str, Array] = {
        "popularity": np.bincount(ratings.indices, minlength=n_items),
        "history.starts": ratings.indptr,
        "history.items": ratings.indices,
        "history.ratings": ratings.data,
    }
    features: dict[str, Features] = {}
    if ratings.nnz and model is not None:
        model.fit(liked_only(ratings, min_rating))
        arrays |= {f"ease.{name}": array for name, array in model.arrays.items()}
        features["latent"] = latent_features(model)
    if ratings.nnz:
        order = _by_popularity(arrays["popularity"])
        features["ratings"] = Features.of_vectors(ratings.T.tocsr()[order], order, n_items)
    return arrays, features


def with_features(
    arrays: dict[str, Array], features: dict[str, Features]
) -> tuple[dict[str, Array], dict[str, str]]:
    """Add the arrays of each feature that has data. Also return each one's kind of storage."""
    spaces = {}
    for name, (rows, space) in features.items():
        if (rows >= 0).any():
            spaces[name] = next(kind for kind, holder in KINDS.items() if isinstance(space, holder))
            parts = {"rows": rows, **space._asdict()}
            arrays = arrays | {f"{name}.{part}": array for part, array in parts.items()}
    return {name: frozen(array) for name, array in arrays.items()}, spaces


def _by_popularity(popularity: Array) -> Array:
    """Order items by popularity, so that the most frequent candidates share cache lines."""
    return np.argsort(-popularity, kind="stable")


def _ratings_matrix(interactions: Interactions, n_items: int) -> csr_array:
    frame = interactions.frame
    n_users = len(interactions.user_ids)
    starts = np.searchsorted(frame["user"].to_numpy(), np.arange(n_users + 1))
    index_type = np.int32 if len(frame) < 2**31 else np.int64
    parts = (
        frame["rating"].to_numpy(),
        frame["item"].to_numpy().astype(index_type),
        starts.astype(index_type),
    )
    return csr_array(parts, shape=(n_users, n_items))
