import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests import literal
from tests.builders import candidates, genre_catalog, picks, ratings, refused
from unalike.reranking.api import job


@pytest.fixture(scope="module")
def catalog():
    return genre_catalog(["a", "a", "a", "b", "c", ""])


@pytest.fixture(scope="module")
def many(sample):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 120, 60)
    rows = {
        "user_id": np.repeat(np.arange(60), sizes),
        "item_id": random.choice(sample.item_ids.values, sizes.sum()),
        "score": random.normal(size=sizes.sum()),
    }
    return pl.DataFrame(rows)


def test_columns_and_flags(catalog):
    lists = unalike.diversify(
        candidates([(0, 4), (1, 3), (2, 2), (3, 1)]), catalog, k=2, metric="genres", alpha=1
    )
    assert lists.columns == ["user_id", "item_id", "score", "rank", "diverse"]
    assert lists.rows() == [(1, 0, 4.0, 1, False), (1, 3, 1.0, 2, True)]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        pytest.param([(0, 1), (3, 2)], [(3, 2), (0, 1)], id="fewer than k"),
        pytest.param([(0, 1), (3, 2), (0, 5)], [(0, 5), (3, 2)], id="repeat"),
        pytest.param([(0, -math.inf), (3, 2)], [(3, 2)], id="masked"),
        pytest.param([(0, -math.inf)], [], id="all masked"),
        pytest.param([(0, -3), (3, -1), (4, -2)], [(3, -1), (4, -2), (0, -3)], id="negative"),
        pytest.param([(4, 1), (0, 1), (3, 1)], [(4, 1), (0, 1), (3, 1)], id="equal scores"),
        pytest.param([], [], id="no rows"),
    ],
)
def test_awkward_candidates(catalog, rows, expected):
    lists = unalike.diversify(candidates(rows), catalog, k=10**12, alpha=0)
    assert lists.select("item_id", "score").rows() == expected


@pytest.mark.parametrize("score", [math.nan, None])
def test_a_missing_score_names_its_row(catalog, score):
    with refused("candidates, row 1: score.* is empty or NaN"):
        unalike.diversify(candidates([(0, 1), (1, score)]), catalog)


def test_mostly_unknown_items_are_a_mismatch(catalog):
    with refused("lacks most of the items, 7 of 8: '10', '11', '12', '13', '14' and 2 more"):
        unalike.diversify(
            candidates([(0, 1), *((item, 1) for item in range(10, 17)), (10, 2)]), catalog
        )


def test_missing_data_gets_the_middle(catalog, caplog):
    diversifier = unalike.Diversifier(catalog, k=2, metric="genres", alpha=1)
    assert diversifier([0, 5, 1, 3], [4, 3, 2, 1]) == [0, 3]  # Not rewarded,
    assert unalike.Diversifier(catalog, k=2, alpha=0.1)([5, 0, 3], [3, 2, 1])[0] == 5  # nor banned.
    unalike.diversify(candidates([(0, 2), (5, 1)]), catalog)
    assert [r.message[:35] for r in caplog.records if r.levelname == "WARNING"] == [
        "1 of 2 candidates have no data for "
    ]


@pytest.mark.parametrize("placement", ["none", "random"])
def test_a_list_depends_on_nothing_but_its_own_candidates(sample, many, monkeypatch, placement):
    options = {"alpha": 0.5, "placement": placement, "seed": 3}
    whole = unalike.diversify(many, sample, **options)
    shuffled = unalike.diversify(many.sample(fraction=1, shuffle=True, seed=1), sample, **options)
    assert_frame_equal(shuffled.sort("user_id", "rank"), whole)
    diversifier = unalike.Diversifier(sample, **options)
    singly = [diversifier(rows["item_id"], rows["score"]) for rows in many.partition_by("user_id")]
    assert [item for items in singly for item in items] == whole["item_id"].to_list()
    monkeypatch.setattr(job, "_CHUNK_ROWS", 100)
    for threads in ("1", "5"):
        monkeypatch.setenv("UNALIKE_THREADS", threads)
        assert_frame_equal(unalike.diversify(many, sample, **options), whole)


@pytest.mark.parametrize(
    "kind", ["int32", "Int64", "uint64", "float64", "str", "object", "category"]
)
def test_pandas_comes_back_as_it_went_in(catalog, kind):
    frame = pd.DataFrame(
        {"userId": [7, 7], "movieId": [0, 3], "prediction": [1.0, 2.0]}, index=[9, 4]
    )
    frame = frame.astype({"userId": kind, "movieId": kind})
    lists = unalike.diversify(frame, catalog, alpha=0)
    assert lists["item_id"].tolist() == frame["movieId"].tolist()[::-1]
    assert (lists["user_id"].dtype, lists["item_id"].dtype) == tuple(frame.dtypes[:2])
    assert lists.index.tolist() == [0, 1]


@pytest.mark.parametrize("kind", [pl.Int8, pl.UInt64, pl.String, pl.Categorical])
def test_polars_ids_keep_their_type(catalog, kind):
    ids = pl.col("user_id", "item_id").cast(pl.String).cast(kind)
    lists = unalike.diversify(
        candidates([(0, 1), (3, 2)]).with_columns(ids).lazy(), catalog, alpha=0
    )
    assert lists.dtypes[:2] == [kind, kind]
    assert lists["item_id"].cast(pl.String).to_list() == ["3", "0"]


def test_diverse_items_default_to_the_second_papers_recipe(sample):
    lists = unalike.recommend(sample, ["Alien"], k=12, diverse_items=4)
    explicit = {"metric": "genres", "alpha": 0.5, "placement": "dispersed"}
    assert_frame_equal(
        lists, unalike.recommend(sample, ["Alien"], k=12, diverse_items=4, **explicit)
    )
    assert lists.filter("diverse")["rank"].to_list() == [3, 6, 9, 12]
    plain = unalike.recommend(sample, ["Alien"], k=8, alpha=0)
    assert lists.filter(~pl.col("diverse"))["item_id"].equals(plain["item_id"])


def test_the_default_metric_is_binomial_or_the_first_supported(catalog):
    assert "metric binomial" in repr(unalike.Diversifier(catalog))
    assert "metric ratings" in repr(
        unalike.Diversifier(unalike.prepare(ratings=ratings([(1, 1), (1, 2)])))
    )


def test_personalised_binomial_mixes_in_the_users_own_shares():
    genres = ["a", "a", "ab", "b", "b", "c", "c", "ac"]
    history = {1: [0, 1, 2], 2: [3, 4, 5, 6], 3: []}
    catalog = genre_catalog(genres, ratings=ratings([(u, i) for u in history for i in history[u]]))
    sets = dict(enumerate(map(set, genres)))
    common = literal.genre_shares(sets, history[1] + history[2])
    rows, options = [(item, -item) for item in range(8)], {"k": 4, "alpha": 0.9}
    frame = pl.concat([candidates(rows, user) for user in history])
    lists = unalike.diversify(frame, catalog, personal_weight=0.8, **options)
    measured = unalike.measure(lists, catalog, "binomial", personal_weight=0.8)
    diversifier = unalike.Diversifier(catalog, personal_weight=0.8, **options)
    for user, seen in history.items():
        own = literal.genre_shares(sets, seen) if seen else common
        definition = literal.Binomial(sets, {g: 0.2 * common[g] + 0.8 * own[g] for g in common})
        expected = literal.greedy_div(rows, definition, **options)
        items = [item for item, _ in expected]
        assert picks(lists.filter(user_id=user)) == expected
        assert diversifier(*zip(*rows, strict=True), user_id=user) == items
        assert diversifier(*zip(*rows, strict=True), history=seen) == items
        assert measured["binomial"][user - 1] == pytest.approx(definition.value(items))
    with refused("pass user_id or history"):
        diversifier([0], [1])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "`k` must be a whole number, 1 or more, not 0"),
        ({"k": 2.5}, "`k` must be a whole number"),
        ({"alpha": 1.5}, "`alpha` must be a number from 0 to 1"),
        ({"alpha": math.nan}, "`alpha` must be"),
        ({"metric": "genrs"}, "Did you mean 'genres'"),
        ({"metric": "text"}, "needs a catalog prepared with .* supports: genres, binomial"),
        ({"metric": np.eye(6)}, "not a bare ndarray"),
        ({"method": "best"}, "Unknown method 'best'"),
        ({"placement": "botom"}, "Did you mean 'bottom'"),
        ({"diverse_items": 9}, "9 diverse items do not fit a list of k = 8"),
        ({"seed": -1}, "`seed` must be"),
        ({"alhpa": 1}, "Unknown option 'alhpa'. Did you mean 'alpha'"),
        ({"metric": "genres", "personal_weight": 0.5}, "only to the metric 'binomial'"),
        ({"columns": {"score": "p"}}, "`columns={'score': 'p'}`: no table"),
    ],
)
def test_bad_options(catalog, options, message):
    with refused(message):
        unalike.diversify(candidates([(0, 1)]), catalog, **options)
