import numpy as np
import polars as pl
import pytest
import pyversity
from hypothesis import given, settings
from hypothesis import strategies as st

import unalike
from tests import literal
from tests.builders import genre_catalog, refused
from unalike.reranking.methods import METHODS

SHARED = ["mmr", "msd", "dpp", "ssd", "cover"]
ALL = [*SHARED, "xquad", "calibrated"]


def assert_greedy(picks, scores, *arguments, **options):
    """Each pick is the best by the definition, float ties aside."""
    method, vectors, alpha = arguments
    for step, pick in enumerate(picks):
        totals = literal.method_totals(method, scores, vectors, picks[:step], alpha, **options)
        assert totals[pick] == pytest.approx(max(totals.values()), abs=2e-5), (step, picks)


@pytest.mark.parametrize("method", SHARED)
@pytest.mark.parametrize("alpha", [0, 0.2, 0.5, 0.8])
def test_the_picks_are_pyversitys(method, alpha):
    random = np.random.default_rng(0)
    for size, width, k in [(30, 16, 8), (101, 64, 10), (403, 48, 20)]:
        vectors = random.normal(size=(9, width))[random.integers(9, size=size)] + random.normal(
            size=(size, width)
        )
        vectors, scores = vectors.astype(np.float32), random.random(size, np.float32)
        for window in [{}, {"window": 3}] if method == "ssd" else [{}]:
            expected = pyversity.diversify(vectors, scores, k, method, alpha, **window).indices
            assert (
                unalike.rerank(scores, vectors, k, alpha, method, **window).tolist()
                == expected.tolist()
            )


@pytest.mark.parametrize("method", ALL)
@settings(max_examples=40)
@given(
    rows=st.lists(
        st.tuples(st.integers(-4, 4), st.lists(st.booleans(), min_size=4, max_size=4)),
        min_size=1,
        max_size=9,
    ),
    alpha=st.sampled_from([0, 0.3, 0.7, 1]),
)
def test_awkward_arrays_follow_the_definition(method, rows, alpha):
    """Ties, negative scores, equal vectors, zero vectors, and more picks than dimensions."""
    scores, vectors = (np.array(part, np.float32) for part in zip(*rows, strict=True))
    picks = unalike.rerank(scores, vectors, 20, alpha, method).tolist()
    assert sorted(picks) == list(range(len(rows)))
    assert_greedy(picks, dict(enumerate(scores.tolist())), method, vectors, alpha, scale=False)


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize("share", [0.05, 0.5])
def test_items_with_no_data_get_the_median_gain(method, share):
    random = np.random.default_rng(0)
    for alpha in (0.1, 0.5, 0.9):
        vectors = (random.random((40, 12)) < 0.3) & (random.random((40, 1)) > share)
        vectors, scores = vectors.astype(np.float32), random.random(40, np.float32)
        picks = unalike.rerank(scores, vectors, 12, alpha, method).tolist()
        assert_greedy(picks, dict(enumerate(scores.tolist())), method, vectors, alpha, scale=False)


@pytest.mark.parametrize(
    ("method", "metric"),
    [
        *((method, "genres") for method in ALL),
        ("mmr", "ratings"),
        ("mmr", "latent"),
        ("msd", "text"),
    ],
)
def test_real_lists_follow_the_definition(books, method, metric):
    user = books.user_ids.values[:1]
    pool = unalike.recommend(books, users=user, k=30, alpha=0, pool=unalike.Pool(15, 15))
    items, history = (
        books.item_ids.find_column(pool["item_id"]),
        books.histories(np.zeros(1, int)).indices,
    )
    if metric == "genres":
        own = books.items["genres"][np.append(items, history)]
        vectors = [[name in genres for name in books.info.genres] for genres in own.to_list()]
    elif metric == "text":
        vectors = books.arrays["text.vectors"][books.arrays["text.rows"][items]]
    elif metric == "ratings":
        vectors = books.ratings[:, items].T.toarray()
    else:
        model = unalike.EASE.restore(500, len(books), books.arrays_of("ease"))
        vectors = model.scores(np.eye(len(books), dtype=np.float32)[items])
    ids = unalike.diversify(pool, books, k=6, method=method, metric=metric, alpha=0.7)["item_id"]
    picks = [pool["item_id"].index_of(item) for item in ids]
    assert picks != list(range(6))
    history = range(30, len(vectors)) if metric == "genres" else ()
    assert_greedy(picks, dict(enumerate(pool["score"])), method, vectors, 0.7, history=history)


def test_miscalibration_has_the_values_worked_by_hand():
    for counts, expected in [((1, 1), 0.0197), ((7, 3), 0.0221)]:
        history = pl.DataFrame({"user": 1, "item": [0, 1, 2, 10, 11]})
        catalog = genre_catalog("a" * 10 + "b" * 10, ratings=history, model=False)
        lists = pl.DataFrame({"user": 1, "item": [*range(counts[0]), *range(10, 10 + counts[1])]})
        value = unalike.measure(lists, catalog, "miscalibration")["miscalibration"][0]
        assert value == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("method", ["xquad", "calibrated"])
def test_a_history_can_be_given_through_every_interface(method):
    catalog, options = genre_catalog("aabb"), {"k": 1, "alpha": 1, "method": method}
    pool = pl.DataFrame({"user": 1, "item": [0, 1, 2, 3], "score": [4, 3, 2, 1]})
    history = pl.DataFrame({"user": [1], "item": [3]})
    assert unalike.diversify(pool, catalog, history=history, **options)["item_id"].to_list() == [2]
    assert unalike.Diversifier(catalog, **options)(pool["item"], pool["score"], history=[3]) == [2]
    assert unalike.rerank(pool["score"], np.eye(2)[[0, 0, 1, 1]], history=[0, 1], **options) == [2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"method": "mmr", "metric": "binomial"},
            "It can use: ratings, latent, tags, genres, text",
        ),
        ({"method": "xquad", "metric": "text"}, "It can use: genres\\."),
        ({"method": "mmr", "window": 3}, "only to the method 'ssd'"),
        ({"max_per": {"genrs": 1}}, "Did you mean 'genres'"),
        ({"max_per": {"genres": 0}}, "whole number"),
        ({"pinned": {1: 9}}, "rank 9, but k is 8"),
        ({"pinned": [1, 1]}, "each item once"),
        ({"pinned": [["x"]]}, "flat list"),
    ],
)
@pytest.mark.usefixtures("uncompiled")
def test_what_is_refused(sample, options, message):
    with refused(message):
        unalike.Diversifier(sample, **options)([1], [1])


@pytest.mark.hypothesis  # So that it also runs with bounds checked.
@pytest.mark.parametrize("method", METHODS)
def test_vectors_that_are_all_zero_go_by_relevance(method):
    picks = unalike.rerank([1, 3, 2], np.zeros((3, 4), np.float32), 3, 0.9, method)
    assert picks.tolist() == [1, 2, 0]


def test_cover_refuses_what_would_not_fit():
    with refused("at most 20,000"):
        unalike.rerank(np.zeros(20_001), np.ones((20_001, 2), np.float32), method="cover")
