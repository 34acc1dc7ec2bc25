"""What every method must do."""

from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

import unalike
from tests.builders import genre_catalog, refused
from tests.studies import CHOICE, ELICITATION, of_steps, visits
from unalike.reranking.methods import METHODS

IDS = np.arange(1, 61)
SCORES = np.linspace(1, 0, 60) ** 2
POOL = pl.DataFrame({"user_id": 7, "item_id": IDS, "score": SCORES})


@pytest.fixture(params=METHODS)
def options(request):
    return {"method": request.param, "metric": "genres", "alpha": 0.8}


@pytest.mark.usefixtures("compiled_or_not")
def test_the_interfaces_agree_and_diversify(sample, options):
    one = unalike.Diversifier(sample, **options)(IDS, SCORES, user_id=7)
    crowd = pl.concat([POOL.with_columns(user_id=pl.lit(3)), POOL]).sample(
        fraction=1, shuffle=True, seed=0
    )
    assert unalike.diversify(crowd, sample, **options).filter(user_id=7)["item_id"].to_list() == one
    assert len(set(one)) == 8
    assert one != IDS[:8].tolist()
    assert (
        unalike.Diversifier(sample, **options | {"alpha": 0})(IDS, SCORES - 5) == IDS[:8].tolist()
    )


@pytest.mark.slow
def test_a_study_can_use_it(sample, options, tmp_path):
    step = CHOICE.partition("conditions")[0] + "lists.metric = 'genres'\nconditions.b.alpha = 0\n"
    step += f"conditions.a.method = '{options['method']}'"
    [visit] = visits(of_steps(tmp_path, sample, ELICITATION, step), 1)
    assert {shown.condition: shown.options["method"] for shown in visit.pages[-1].lists}[
        "a"
    ] == options["method"]


@pytest.mark.usefixtures("compiled_or_not")
def test_awkward_candidates(sample, options):
    diversifier = unalike.Diversifier(sample, **options)
    assert diversifier([], []) == []
    assert sorted(diversifier([1, 2, 1, 3, 4, -1], [1, 1, 2, -np.inf, np.inf, 9])) == [1, 2, 4]
    with refused("row 1"):
        unalike.rerank(
            [1, 2], np.array([[1, 0], [np.nan, 1]], np.float32), method=options["method"]
        )


@pytest.mark.usefixtures("compiled_or_not")
def test_placement(sample, options):
    lists = unalike.diversify(POOL, sample, k=12, diverse_items=4, placement="dispersed", **options)
    assert lists.filter("diverse")["rank"].to_list() == [3, 6, 9, 12]
    assert lists.filter(~pl.col("diverse"))["item_id"].to_list() == IDS[:8].tolist()


@pytest.mark.usefixtures("compiled_or_not")
def test_caps_pins_and_the_next_page(sample, options):
    whole = unalike.Diversifier(sample, k=12, **options)(IDS, SCORES)
    page = unalike.Diversifier(sample, k=6, **options)
    second = page(IDS, SCORES, shown=whole[:6])
    assert len({*whole[:6], *second}) == 12
    assert second == whole[6:] or options["method"] == "swap"  # It alone is not greedy.

    limits = {"genre": 2, "year": 1}
    ids = np.arange(1, 400)
    ruled = unalike.Diversifier(sample, k=6, max_per=limits, placement="top", **options)
    listed = ruled(ids, -ids, shown=[1, 600], pinned={50: 2, 599: 5})
    assert (listed[1], listed[4], len(set(listed) - {1, 600})) == (50, 599, 6)
    items = sample.items[sample.item_ids.find(listed)]
    assert max(Counter(items["genres"].explode()).values()) <= 2
    assert items["year"].is_unique().all()


@pytest.mark.usefixtures("compiled_or_not")
def test_a_cap_that_cannot_be_met_gives_way_evenly(options):
    catalog = genre_catalog("aaaaabbb")
    listed = unalike.Diversifier(catalog, k=6, max_per={"genres": 1}, **options)(
        range(8), range(8, 0, -1)
    )
    assert sum(item < 5 for item in listed) == 3
    assert len(set(listed)) == 6


@pytest.mark.usefixtures("uncompiled")
def test_a_batch_takes_each_users_own_pages_and_pins(sample):
    pool = pl.concat([POOL, POOL.with_columns(user_id=pl.lit(3))]).to_pandas()
    shown = pl.DataFrame({"user": [7, 7], "item": [1, 2]})
    pins = pl.DataFrame({"user": [3, 7, 7], "item": [500, 2, 9], "rank": [2, 1, 3]})
    lists = unalike.diversify(pool, sample, k=3, alpha=0, shown=shown, pinned=pins)
    assert lists["item_id"].tolist() == [3, 4, 9, 1, 500, 2]
    assert lists["score"].isna().tolist() == [False] * 4 + [True, False]
    assert not lists["diverse"].any()


@pytest.mark.usefixtures("uncompiled")
def test_plain_arrays_take_the_same_rules():
    rules = {"groups": list("aaabbc"), "max_per": 1, "shown": [0], "pinned": {4: 3}}
    assert unalike.rerank(range(6, 0, -1), np.eye(6), 3, 0, **rules).tolist() == [1, 5, 4]


@pytest.mark.parametrize(
    "groups",
    [
        [["a", "b"], "a", None, None],
        pl.Series([["a"], ["a"], [], []]),
        pd.array(["a", "a", None, None]),
        [{1}, {1}, {2}, {3}],
    ],
)
@pytest.mark.usefixtures("uncompiled")
def test_groups_of_any_form(groups):
    assert unalike.rerank([4, 3, 2, 1], np.eye(4), 3, 0, groups=groups, max_per=1).tolist() == [
        0,
        2,
        3,
    ]


@pytest.mark.parametrize("kind", ["category", "UInt8", "uint8", "int64", "str"])
@pytest.mark.usefixtures("uncompiled")
def test_a_pin_keeps_its_id_whatever_the_columns_type(sample, kind):
    pool = POOL.to_pandas().astype({"item_id": kind})
    assert list(
        map(int, unalike.diversify(pool, sample, k=2, alpha=0, pinned=[401])["item_id"])
    ) == [401, 1]


@pytest.mark.slow
def test_the_command_line(command, sample, tmp_path):
    rules = ["--method", "dpp", "--max-per", "genres=2", "--pin", "500=3", "--pin", 501, "-k", 4]
    command("recommend", sample.path, "--liked", "Aliens", *rules, "-o", "one.csv")
    command(
        "recommend", sample.path, "--liked", "Aliens", *rules, "--shown", "one.csv", "-o", "two.csv"
    )
    one, two = (
        pl.read_csv(tmp_path / name)["item_id"].to_list() for name in ("one.csv", "two.csv")
    )
    assert (one[0], one[2], len({*one, *two})) == (501, 500, 8)


@pytest.mark.usefixtures("uncompiled")
def test_each_of_several_authors_is_capped_and_a_broken_cap_is_counted(caplog):
    items = {"item_id": [0, 1, 2], "genres": "a", "authors": ["A, B", "B", "C"]}
    rows = {"user_id": [1, 1, 1, 2, 2], "item_id": [0, 1, 2, 0, 1], "score": [3, 2, 1, 3, 2]}
    catalog = unalike.prepare(items=pl.DataFrame(items))
    lists = unalike.diversify(pl.DataFrame(rows), catalog, k=2, alpha=0, max_per={"author": 1})
    assert lists["item_id"].to_list() == [0, 2, 0, 1]
    assert "met in 1 list: `max_per={'author': 1}` gave way in 1." in caplog.text


@pytest.mark.usefixtures("uncompiled")
def test_a_request_may_mention_items_newer_than_the_catalog(sample):
    diversifier, pool = unalike.Diversifier(sample, method="calibrated"), (range(1, 50), range(49))
    assert diversifier(*pool, shown=[49, "new"], history=[7, 10**9]) == diversifier(
        *pool, shown=[49], history=[7]
    )
