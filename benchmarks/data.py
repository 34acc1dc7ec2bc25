"""The catalogs to time: the real sets, and a generated one of the first paper's size."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

import unalike
from unalike.relevance.recommender import Recommender

WORK = Path(__file__).with_name(".work")
GENERATED = "paper size"


def real_sets():
    folder = os.environ.get("UNALIKE_TEST_DATA")
    if not folder:
        print("UNALIKE_TEST_DATA is unset, so the real sets are left out.\n")
        return {}
    return {name: Path(folder, name) for name in ("ml-latest-small", "goodbooks-10k")}


def generated_ratings(n_users=18_000, n_items=16_000, n_ratings=5_100_000):
    """Log-normal activity, a long tail of items, and 30 taste groups."""
    random = np.random.default_rng(0)
    activity = np.clip(random.lognormal(0, 1, n_users), 0.05, 18)
    counts = np.maximum(5, activity * n_ratings / activity.sum()).astype(int)
    popularity = random.permutation(1 / (np.arange(n_items) + 40) ** 1.15)
    tastes = popularity * random.lognormal(0, 0.8, (30, n_items))
    rated = [
        np.argpartition(random.exponential(size=n_items) / tastes[user % 30], count)[:count]
        for user, count in enumerate(counts)
    ]
    stars = np.clip(np.round(random.normal(7, 2, counts.sum())), 1, 10) / 2
    users = np.repeat(np.arange(n_users), counts)
    return pl.DataFrame({"user_id": users, "item_id": np.concatenate(rated), "rating": stars})


def generated_items(n_items, n_genres=19):
    random = np.random.default_rng(1)
    shares = 1 / np.arange(2, n_genres + 2)
    drawn = random.choice(n_genres, (n_items, 4), p=shares / shares.sum())
    counts = pl.lit(pl.Series(random.integers(1, 5, n_items)))
    genres = pl.select(pl.lit(pl.Series(drawn)).arr.to_list().list.head(counts)).to_series()
    words = np.array(
        ["".join(letters) for letters in random.choice(list("aeioubdklmnrst"), (3000, 5))]
    )
    titles = [
        " ".join(title).title()
        for title in words[random.zipf(1.3, (n_items, 3)) % len(words)].tolist()
    ]
    return pl.DataFrame({"item_id": np.arange(n_items), "genres": genres, "title": titles})


def clustered_vectors(n_items, width, seed=2):
    random = np.random.default_rng(seed)
    centres = random.standard_normal((50, width), np.float32)
    return centres[random.integers(50, size=n_items)] + random.standard_normal(
        (n_items, width), np.float32
    )


def sources(name):
    """The arguments of `prepare` for a data set."""
    if name != GENERATED:
        return {"source": real_sets()[name]}
    # As wide as the tag genome and CLIP's text vectors.
    vectors = {
        "tags": np.abs(clustered_vectors(16_000, 1084)),
        "text": clustered_vectors(16_000, 512, 3),
    }
    return {"ratings": generated_ratings(), "items": generated_items(16_000), "vectors": vectors}


def names():
    return [*real_sets(), GENERATED]


def folder_of(name):
    return WORK / f"{name.replace(' ', '-')}.catalog"


@cache
def catalog(name):
    if not folder_of(name).exists():
        unalike.prepare(out=folder_of(name), distances_gb=5, **sources(name))
    return unalike.Catalog.load(folder_of(name))


def without_distances(stored):
    arrays = {name: a for name, a in stored.arrays.items() if not name.endswith(".distances")}
    tables = {"items": stored.items, "users": stored.user_ids.series.to_frame()}
    return unalike.Catalog(stored.info, arrays, tables)


@cache
def candidates(name, n_users=10_000):
    """Real 250 + 250 pools, grouped by user, unsorted within. Users repeat with fresh draws."""
    source = catalog(name)
    recommender, parts = Recommender(source, unalike.Pool()), []
    for start in range(0, n_users, 500):
        ids = np.arange(start, min(start + 500, n_users))
        users = ids % source.info.n_users
        offsets, items, scores = recommender.pools(
            source.likes(users), source.histories(users), ids, 0
        )
        pools = {
            "user_id": np.repeat(ids, np.diff(offsets)),
            "item_id": source.item_ids.values[items],
            "score": scores.astype(np.float64),
        }
        parts.append(pl.DataFrame(pools).sample(fraction=1, shuffle=True, seed=0).sort("user_id"))
    return pl.concat(parts, rechunk=True)
