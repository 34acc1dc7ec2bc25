"""Four recommenders' candidates on the real sets, with held-out likes to judge them by."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, csr_matrix
from scipy.sparse.linalg import svds
from threadpoolctl import threadpool_limits

import unalike
from benchmarks.data import WORK
from unalike.diversity.features import Features
from unalike.preparation.assembly import with_features
from unalike.preparation.distances import with_distances
from unalike.preparation.holdout import draw_test, without_ratings

FOLDER = WORK / "frontier"
SETS = ("ml-latest-small", "goodbooks-10k", "movietweetings-100k")
MOST_USERS = 2500
CANDIDATES = 1000
HELD_OUT = 0.2
FACTORS = 64

Scorer = Callable[[np.ndarray], np.ndarray]  # From users to their scores of all items.


class Run(NamedTuple):
    """A row for each user: the best unseen items' positions in the catalog, best first."""

    users: np.ndarray
    items: np.ndarray
    scores: np.ndarray
    hits: np.ndarray
    n_held_out: np.ndarray


def ease(likes: csr_array) -> Scorer:
    model = unalike.EASE().fit(likes)
    return lambda users: model.scores(likes[users])


def als(likes: csr_array) -> Scorer:
    from implicit.cpu.als import AlternatingLeastSquares

    model = AlternatingLeastSquares(
        factors=32, regularization=30, alpha=4, iterations=10, num_threads=1, random_state=0
    )
    return _by_factors(model, likes)


def bpr(likes: csr_array) -> Scorer:
    from implicit.cpu.bpr import BayesianPersonalizedRanking

    model = BayesianPersonalizedRanking(
        32, learning_rate=0.003, regularization=0.003, iterations=100, num_threads=1, random_state=0
    )
    return _by_factors(model, likes)


def _by_factors(model, likes: csr_array) -> Scorer:
    model.fit(csr_matrix(likes), show_progress=False)
    return lambda users: model.user_factors[users] @ model.item_factors.T


def knn(likes: csr_array, neighbours: int = 200, shrinkage: float = 20) -> Scorer:
    """Sums each liked item's shrunk cosines with its nearest items."""
    by_item = likes.T.tocsr()
    norms = np.sqrt(by_item.sum(axis=1))
    cosines = np.zeros((len(norms), len(norms)), np.float32)
    for start in range(0, len(norms), 1000):
        block = slice(start, start + 1000)
        shared = (by_item[block] @ likes).toarray()
        np.fill_diagonal(shared[:, block], 0)
        near = shared / (np.outer(norms[block], norms) + shrinkage)
        cut = np.partition(near, -neighbours, axis=1)[:, [-neighbours]]
        cosines[block] = np.where(near >= cut, near, 0)
    nearest = csr_array(cosines)
    return lambda users: (likes[users] @ nearest).toarray()


RECOMMENDERS = {"ease": ease, "als": als, "bpr": bpr, "knn": knn}


@cache
def catalog(name: str) -> unalike.Catalog:
    """It has seen only the training ratings, and has their 64 factors as the metric `factors`."""
    if not (folder := FOLDER / f"{name}.catalog").exists():
        with_distances(_with_factors(_split(name)[0]), np.inf, folder, ("factors", "genres"))
    return unalike.Catalog.load(folder)


def run_of(name: str, recommender: str) -> Run:
    if not (file := FOLDER / f"{name}-{recommender}.npz").exists():
        with threadpool_limits(1):
            scorer = RECOMMENDERS[recommender](catalog(name).likes())
        np.savez(file, **_ranked(catalog(name), scorer, _split(name)[1])._asdict())
    with np.load(file) as arrays:
        return Run(**arrays)


def held_out(name: str) -> pl.DataFrame:
    """The held-out likes, as a test table."""
    trained, likes = _split(name)
    users, items = likes.nonzero()
    return pl.DataFrame(
        {"user_id": trained.user_ids.series[users], "item_id": trained.item_ids.series[items]}
    )


@cache
def _split(name: str) -> tuple[unalike.Catalog, csr_array]:
    """A catalog of the training ratings, and the held-out likes as users × items."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    whole = unalike.prepare(
        Path(os.environ["UNALIKE_TEST_DATA"], name), model=False, distances_gb=0
    )
    test = draw_test(whole, HELD_OUT, seed=0)
    cells = whole.user_ids.find_column(test["user"]), test["item"].to_numpy()
    held = csr_array((np.ones(len(test), bool), cells), whole.ratings.shape)
    return without_ratings(whole, test, needed=()), held


def _with_factors(trained: unalike.Catalog) -> unalike.Catalog:
    _, strengths, axes = svds(trained.ratings.astype(np.float32), FACTORS, rng=0)
    rated = np.argsort(-trained.popularity, kind="stable")[: np.count_nonzero(trained.popularity)]
    factors = Features.of_vectors((axes.T * strengths)[rated], rated, len(trained))
    arrays, spaces = with_features(dict(trained.arrays), {"factors": factors})
    info = replace(trained.info, spaces=trained.info.spaces | spaces)
    tables = {"items": trained.items, "users": trained.user_ids.series.to_frame()}
    return unalike.Catalog(info, arrays, tables)


def _ranked(trained: unalike.Catalog, scorer: Scorer, held: csr_array) -> Run:
    judged = np.flatnonzero(np.diff(held.indptr))
    users = np.sort(np.random.default_rng(0).permutation(judged)[:MOST_USERS])
    scores = scorer(users).astype(np.float64)
    scores[trained.histories(users).nonzero()] = -np.inf
    popular = np.argsort(-trained.popularity, kind="stable")  # Equal scores go to these.
    items = popular[np.argsort(-scores[:, popular], axis=1, kind="stable")[:, :CANDIDATES]]
    return Run(
        users,
        items.astype(np.int32),
        np.take_along_axis(scores, items, axis=1),
        np.take_along_axis(held[users].toarray(), items, axis=1),
        np.diff(held.indptr)[users],
    )


def ndcg(hits: np.ndarray, n_held_out: np.ndarray) -> np.ndarray:
    """Each user's, from a row of hits in the order shown."""
    discounts = 1 / np.log2(np.arange(hits.shape[1]) + 2)
    return hits @ discounts / discounts.cumsum()[np.minimum(n_held_out, len(discounts)) - 1]
