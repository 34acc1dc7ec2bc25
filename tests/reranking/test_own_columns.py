from itertools import combinations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests import literal
from tests.builders import candidates, genre_catalog, refused


def warnings(caplog):
    return [record.message for record in caplog.records if record.levelname == "WARNING"]


@pytest.fixture(scope="module")
def shop():
    items = {
        "item_id": [1, 2, 3, 4],
        "genres": ["a", "a", "b", "c"],
        "seller": ["x", "x", "y", None],
        "price": [10.0, 10.0, 20.0, 40.0],
    }
    vectors = {"look": np.array([[1, 0, 0], [1, 0.1, 0.2], [0, 1, 0], [0, 0, 1]])}
    return unalike.prepare(items=pl.DataFrame(items), vectors=vectors)


@pytest.fixture(scope="module")
def offers():
    """An item has other values for each user, and some rows repeat an item or lack a value."""
    random = np.random.default_rng(0)
    size = 300
    rows = {
        "user_id": random.integers(6, size=size),
        "item_id": random.integers(1, 200, size),
        "score": random.random(size),
        "seller": random.choice([*"abcdef", None], size).tolist(),
        "colours": [random.choice([*"rgbyk"], n % 3, False).tolist() for n in range(size)],
        "price": random.lognormal(3, 1, size),
        "embedding": random.normal(size=(size, 6)).tolist(),
    }
    return pl.DataFrame(rows)


def distance(first, second):
    if isinstance(first, float):
        return abs(first - second) / max(first, second)
    if isinstance(first[0], float):
        return 1 - np.dot(first, second) / np.linalg.norm(first) / np.linalg.norm(second)
    return 1 - len({*first} & {*second}) / np.sqrt(len(first) * len(second))


@pytest.mark.parametrize("metric", ["seller", "colours", "price", "embedding"])
@pytest.mark.usefixtures("compiled_or_not")
def test_a_request_and_a_batch_agree_and_measure_by_the_definition(offers, metric):
    options = {"k": 6, "metric": metric, "max_per": {"seller": 2}, "placement": "random"}
    options |= {"alpha": 0.6, "pinned": [7]}
    lists = unalike.diversify(offers, **options)
    diversifier = unalike.Diversifier(**options)
    measured = dict(unalike.measure(lists, metrics=metric).rows())
    for (user,), rows in offers.group_by("user_id"):
        own = lists.filter(user_id=user)
        ids = diversifier(rows["item_id"], rows["score"], columns=rows)
        assert ids == own["item_id"].to_list()
        assert own["seller"].drop_nulls().value_counts()["count"].max() <= 2
        values = [value for value in own[metric].to_list() if value]
        expected = np.mean([distance(*pair) for pair in combinations(values, 2)])
        assert measured[user] == pytest.approx(expected, abs=1e-6)
    in_pandas = unalike.diversify(offers.to_pandas(), **options)
    assert in_pandas["item_id"].tolist() == lists["item_id"].to_list()


def test_vectors_follow_the_papers_algorithm(offers):
    rows = offers.filter(user_id=0).unique("item_id", maintain_order=True)
    definition = literal.Ild(np.array(rows["embedding"].to_list()))
    expected = literal.greedy_div(list(enumerate(rows["score"])), definition, 5, 0.5)
    lists = unalike.diversify(rows, k=5, alpha=0.5)  # The one column of vectors is the default.
    assert lists["item_id"].to_list() == [rows["item_id"][row] for row, _ in expected]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [([10, 40], 0.75), ([0, 0], 0), ([0, 5], 1), ([-1, 5], 1), ([-2, -8], 0.75), ([3, None], None)],
)
def test_the_distance_of_numbers(cells, expected):
    lists = pl.DataFrame({"user_id": 1, "item_id": [1, 2], "price": cells, "shop_id": [10, 40]})
    assert unalike.measure(lists, metrics=["price", "shop_id"]).row(0) == (1, expected, 1)


@pytest.mark.parametrize(
    ("metric", "cells", "expected"),
    [
        ("seller", ["y", None, None], 2 / 3),  # y, x, y
        ("price", [None, 5.0, None], (0.5 + 0.5 + 0.75) / 3),  # 10, 5, 20
        ("genres", [None, "b|new", None], (2 + 1 - 0.5**0.5) / 3),
        ("look", [None, [0, 2.0, 0], None], 2 / 3),
    ],
)
def test_an_own_value_wins_and_a_gap_is_the_catalogs(shop, metric, cells, expected):
    lists = pl.DataFrame({"user_id": 1, "item_id": [1, 2, 3], metric: cells}, strict=False)
    assert unalike.measure(lists, shop, metric)[metric].item() == pytest.approx(expected)


def test_own_genres_count_in_binomial_as_a_catalogs_would():
    catalog = genre_catalog(["a", "a", "b", "ab"])
    with_new = pl.DataFrame({"user_id": 1, "item_id": [0, 99], "genres": [None, "a|b"]})
    known = pl.DataFrame({"user_id": 1, "item_id": [0, 3]})
    assert_frame_equal(*(unalike.measure(rows, catalog, "binomial") for rows in (with_new, known)))


def test_new_items_bring_their_vectors(shop):
    diversifier = unalike.Diversifier(shop, k=2, metric="look", alpha=1)
    ids, scores = [1, 2, "new"], [3, 2, 1]
    assert diversifier(ids, scores, vectors=[None, None, [0, 1, 0]]) == [1, "new"]
    assert diversifier(ids, scores, vectors=[None, None, [1, 0, 0]]) == [1, 2]
    assert diversifier(ids, scores, k=3) == [1, 2, "new"]
    with refused("have 2 numbers, and the other items' have 3"):
        diversifier(ids, scores, vectors=np.ones((3, 2)))


def test_unknown_items_get_one_notice(shop, caplog):
    diversifier = unalike.Diversifier(shop, k=3, alpha=0, max_per={"seller": 1})
    assert diversifier([9, 1, 2, "9", 3, -1], [6, 5, 4, 3, 2, 9]) == [9, 1, 3]
    assert diversifier([8, 9, 1], [3, 2, 1], shown=[8], pinned=["ad"]) == ["ad", 9, 1]
    [notice] = warnings(caplog)
    assert "lacks 1 item: '9'" in notice
    caplog.clear()
    rows = candidates([(9, 4), (8, 5), (1, 3), (2, 2), (3, 1)])
    shown = pl.DataFrame({"user_id": 1, "item_id": [8]})
    lists = unalike.diversify(rows, shop, k=3, alpha=0, shown=shown, pinned=[77])
    assert lists["item_id"].to_list() == [77, 9, 1]
    [notice] = warnings(caplog)
    assert "lacks 3 items" in notice
    test = pl.DataFrame({"user_id": 1, "item_id": [9]})
    names = ["recall", "genre_coverage", "alpha_ndcg", "serendipity", "genres_discounted"]
    measured = unalike.measure(rows, shop, names, test=test)
    assert measured.row(0)[1:3] == (1, pytest.approx(2 / 3))


@pytest.mark.usefixtures("compiled_or_not")
def test_new_items_change_nothing_for_the_others(sample):
    """A masked one is never picked, so the list must be that of the catalog's own numbering."""
    ones = {"genres": 1.0, "binomial": 1.0}
    ids, scores = list(range(1, 60)), list(range(59, 0, -1))
    for options in (
        {"personal_weight": 0.5},
        {"method": "xquad"},
        {"metric": unalike.PerceptionModel(ones, ones), "placement": "random"},
    ):
        diversifier = unalike.Diversifier(sample, alpha=0.5, max_per={"year": 1}, **options)
        more = {"user_id": 3, "shown": [2], "pinned": pd.Series([80, 5], index=[9, 4])}
        expected = diversifier(ids, scores, **more)
        assert diversifier(["new", *ids], [-np.inf, *scores], **more) == expected
        assert expected[:2] == [80, 5]


@pytest.mark.parametrize(
    ("ids", "expected"),
    [(["a", "a", "b"], ["a", "b"]), ([1, "1", 2], [1, 2]), (np.array([-1, 4, 5]), [4, 5])],
)
def test_repeats_and_padding_with_no_catalog(ids, expected):
    assert unalike.Diversifier(alpha=0)(ids, [3, 2, 1], vectors=np.eye(3)) == expected


def test_no_mismatch_where_the_catalog_is_not_needed(shop):
    rows = candidates([(7, 3), (8, 2), (9, 1)]).with_columns(seller=pl.Series(["p", "p", "q"]))
    lists = unalike.diversify(rows, shop, k=2, metric="seller", alpha=1)
    assert lists["item_id"].to_list() == [7, 9]
    with refused("lacks most of the items"):
        unalike.diversify(rows, shop, max_per={"seller": 1})


def test_the_next_page_counts_the_columns_of_the_first():
    rows = candidates([(1, 4), (2, 3), (3, 2)]).with_columns(seller=pl.Series(["p", "p", "q"]))
    options = {"k": 1, "metric": "seller", "alpha": 1}
    first = unalike.diversify(rows, **options)
    assert unalike.diversify(rows[1:], shown=first, **options)["item_id"].item() == 3


def test_metrics_by_id_need_no_catalog():
    vectors = unalike.Vectors([[1, 0], [1, 0.1], [0, 1]], [1, 2, 3])
    for metric in (vectors, lambda ids: max(ids) - min(ids)):
        options = {"k": 2, "metric": metric, "alpha": 1}
        assert unalike.Diversifier(**options)([1, 2, 3], [3, 2, 1]) == [1, 3]
        lists = unalike.diversify(candidates([(1, 3), (2, 2), (3, 1)]), **options)
        assert lists["item_id"].to_list() == [1, 3]


def test_pandas_columns_pass_through_in_their_types():
    further = {
        "stock": np.array([5, 6], np.int8),
        "kind": pd.Categorical(["b", "a"], ["b", "a"], ordered=True),
        "seen": pd.to_datetime(["2020-01-01", "2021-01-01"], utc=True),
        "anything": [{"a": 1}, 2.5],
    }
    rows = pd.DataFrame({"user_id": "u", "item_id": ["p", "q"], "score": [1, 2], **further})
    options = {"metric": "kind", "alpha": 0}
    lists = unalike.diversify(rows.assign(rank=[7, 8], diverse="yes"), **options)
    pd.testing.assert_frame_equal(lists[rows.columns], rows[::-1].reset_index(drop=True))
    assert lists[["rank", "candidate_rank"]].to_numpy().tolist() == [[1, 8], [2, 7]]
    assert lists["candidate_diverse"].tolist() == ["yes", "yes"]
    pinned = unalike.diversify(rows, pinned=pd.Series(["ad"], index=[5]), **options)
    assert pinned["item_id"].tolist() == ["ad", "q", "p"]
    assert pinned["stock"].tolist() == [pd.NA, 6, 5]


def test_text_in_a_csv_stays_text(write, command):
    lines = ["user,sku,score,code,price,v", '1,a,3,007,10.0,"[1, 0]"', "", '1,b,2,1e5,11,"[1, 0]"']
    file = write("offers.csv", "\n".join([*lines, '1,c,1,NA,99,"[0, 1]"']))
    for metric in ("price", "v"):
        lists = unalike.diversify(file, k=3, metric=metric, alpha=1)
        assert lists["code"].to_list() == ["007", "NA", "1e5"]
    result = command("diversify", file, "-k", 1, "--metric", "price", "--alpha", 1)
    assert result.stdout.splitlines()[1] == '1,a,3.0,1,false,007,10.0,"[1, 0]"'


def test_lists_of_values_survive_a_csv(offers, tmp_path):
    unalike.tables.write_table(offers, tmp_path / "lists.csv")
    names = ["colours", "embedding", "price"]
    assert_frame_equal(
        *(unalike.measure(each, None, names) for each in (tmp_path / "lists.csv", offers))
    )


def test_a_sweep_with_no_catalog_reports_what_diversify_gives(offers):
    result = unalike.sweep(
        candidates=offers, metrics=["price"], methods=["ecdf"], alphas=[0.3], max_per={"seller": 3}
    )
    [setting] = result.settings
    lists = unalike.diversify(offers, **setting.options)
    expected = unalike.summarize(lists, metrics="price")["price"]
    assert setting.diversity["price"].value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("options", "arguments", "message"),
    [
        ({"metric": "seler"}, {"columns": {"seller": ["a", "b"]}}, "Did you mean 'seller'"),
        ({"max_per": {"brnd": 1}}, {"columns": {"brand": [1, 2]}}, "Did you mean 'brand'"),
        ({"metric": "seller"}, {"columns": {"seller": ["a"]}}, "each of the 2 candidates"),
        ({"metric": "price"}, {"columns": {"price": [1, np.inf]}}, "infinite"),
        ({}, {"vectors": [[1, 2], [1]]}, "vectors of 1 and of 2 numbers"),
        ({}, {"vectors": [[1, 2], [1, np.nan]]}, "row 1 holds a NaN"),
        ({}, {"vectors": [1, 2]}, "a row of numbers"),
        ({}, {"vectors": np.eye(2), "k": 0}, "`k` must be"),
        ({}, {}, "give vectors or name a column"),
    ],
)
def test_bad_requests(options, arguments, message):
    with refused(message):
        unalike.Diversifier(alpha=0.5, **options)([1, 2], [2, 1], **arguments)
