"""Which column has which role, and what its values mean."""

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests.builders import refused
from unalike.catalog.cells import numbers_of
from unalike.catalog.grouping import own_columns
from unalike.report.sweep import command_line
from unalike.tables import Columns, read_table
from unalike.tables.surveys import Survey

ROLES = ["user_id", "item_id", "score"]


def candidates(write, text, columns=None, decimal="auto"):
    roles = Columns(columns, decimal)
    return read_table(write("t.csv", text), "candidates", ROLES, columns=roles, of_lists=True)


def scores(write, cells, decimal="auto"):
    rows = "".join(f"1;{item};{cell}\n" for item, cell in enumerate(cells))
    table = candidates(write, "user_id;item_id;score\n" + rows, decimal=decimal)
    return table.numbers("score").to_list()


def liked(values, header="rating", further=None, **options):
    """The places of the values that count as liked."""
    table = {"user_id": 1, "item_id": range(len(values)), header: values, **(further or {})}
    catalog = unalike.prepare(ratings=pl.DataFrame(table), model=False, **options)
    return sorted(catalog.item_ids.values[catalog.likes([0]).indices])


@pytest.mark.parametrize("rival", ["wine_id", "wineId", "wineid", "Wine ID", "ISBN-13", "asin"])
def test_a_bare_id_beside_another_asks(write, rival):
    text = f"id,user,{rival},score\n1,5,70,2\n2,5,80,1\n"
    with refused(f"'id', '{rival}' could each be item_id"):
        candidates(write, text)
    for header, ids in {rival: [70, 80], "id": [1, 2]}.items():
        assert candidates(write, text, {"item_id": header}).ids("item_id").to_list() == ids


def test_a_bare_id_with_no_rival_is_the_item(write):
    table = candidates(write, "id,user,query_id,prepaid,valid,score\n1,5,1,0,1,2\n2,5,1,0,1,1\n")
    assert table.headers["item_id"] == "id"
    items = pl.DataFrame({"id": [4, 9], "brand_id": 1})
    assert read_table(items, "items", ["item_id"]).headers["item_id"] == "id"


def test_an_id_that_counts_the_rows_asks(write):
    text = "id,user,wine,score\n0,5,Rioja,2\n1,5,Soave,1\n2,6,Rioja,1\n"
    with refused("'id' counts the rows"):
        candidates(write, text)
    assert candidates(write, text, {"item_id": "id"}).ids("item_id").to_list() == [0, 1, 2]


def test_a_true_rating_is_not_the_score(write):
    text = "user,item,rating,{}\n1,2,5,0.25\n"
    for header in ("est", "predicted_rating", "y_pred"):
        assert candidates(write, text.format(header)).headers["score"] == header
    for header in ("timestamp", "shop_id", "rank"):
        assert candidates(write, text.format(header)).headers["score"] == "rating"
    with refused("'rating' may be the true rating, and 'svd' the score"):
        candidates(write, text.format("svd"))
    for header, score in {"svd": 0.25, "rating": 5}.items():
        table = candidates(write, text.format("svd"), {"score": header})
        assert table.numbers("score").item() == score
    assert candidates(write, "user,item,rating,shop\n1,2,5,Al\n").headers["score"] == "rating"


@pytest.mark.parametrize(
    ("cells", "decimal", "numbers"),
    [
        (["2.500", "730"], ",", [2500, 730]),
        (["2.500", "730"], ".", [2.5, 730]),
        (["2.513", "730"], ",", [2513, 730]),
        (["1.250.000", "2.500"], ",", [1_250_000, 2500]),
        (["1.250,5", "0,25"], ",", [1250.5, 0.25]),
        (["1,250.5", "-3"], ".", [1250.5, -3]),
        (["1,20,000", "3"], ".", [120_000, 3]),
    ],
)
def test_thousands_marks_ask(write, cells, decimal, numbers):
    with refused("row 2: score .*`decimal=','` .* `decimal='.'`"):
        scores(write, cells)
    assert scores(write, cells, decimal) == numbers


def test_numbers_that_raise_no_doubt(write):
    for cells in (["4.125", "3.500"], ["4.125", "4"], ["2.500", "0.750", "730"], ["2.500", "0"]):
        assert scores(write, cells) == list(map(float, cells))
    assert scores(write, ["1 250 000", "2'500,5"]) == [1_250_000, 2500.5]
    with refused("'0.5' is not a number with `decimal=','`"):
        scores(write, ["0.5"], ",")


@pytest.mark.parametrize(
    "ids",
    [
        ["9.78123E+12", "034545104X"],
        ["4,00638E+12"],
        ["9781230000000", "9780450000000"],
        [f"12345678901234{digit}0000" for digit in range(5)],
    ],
)
def test_ids_that_excel_rounded(write, ids):
    text = "user_id;item_id;score\n" + "".join(f"1;{each};1\n" for each in ids)
    with refused("row 2: item_id .* Excel has rounded"):
        candidates(write, text).ids("item_id")


def test_long_ids_in_frames():
    for ids in ([9.78123e12, 9.78045e12], ["9.78123E+12", "b"]):
        with refused("Excel has rounded"):
            read_table(pd.DataFrame({"item_id": ids}), "t", ["item_id"]).ids("item_id")
    whole = pd.DataFrame({"item_id": [9781230000000.0, 9780451524935.0]})
    assert read_table(whole, "t", ["item_id"]).ids("item_id")[1] == 9780451524935


@pytest.mark.parametrize(
    ("header", "values", "places"),
    [
        ("liked", [True, False, True], [0, 2]),
        ("Liked?", ["No", "YES", "no"], [1]),
        ("liked", [1, 1], [0, 1]),
        ("feedback", ["dislike", "neutral", "like"], [2]),
        ("feedback", [-1, 0, 1], [2]),
        ("feedback", [1, 3, 5], [1, 2]),
        ("rating", ["thumbs_up", "thumbs down"], [0]),
        ("grade", [20, 60, 100], [1, 2]),
        ("grade", ["A", "B-", "D+", "F"], [0, 1]),
    ],
)
def test_dislikes_are_not_likes(header, values, places):
    assert liked(values, header) == places


@pytest.mark.parametrize(
    ("header", "values", "message"),
    [
        ("enjoyed", ["yes", "no"], "'enjoyed' looks like ratings"),
        ("feedback", ["Too long", "Fine"], "is not a number.*'rating': None"),
        ("liked", [0, 0], "no row is a like"),
        ("rating", ["x", "y"], "is not a number"),
    ],
)
def test_a_rating_in_doubt_can_be_turned_off(header, values, message):
    with refused(message):
        liked(values, header)
    assert liked(values, header, columns={"rating": None}) == [0, 1]


def test_plays_beside_likes_ask():
    further = {"liked": [False, True]}
    with refused("'liked' looks like ratings.*'plays'"):
        liked([7, 3], "plays", further)
    assert liked([7, 3], "plays", further, columns={"rating": "liked"}) == [1]
    assert liked([7, 3], "plays", further, columns={"rating": "plays"}) == [0, 1]


@pytest.mark.parametrize("codes", [[99], [-99], [-1], [9], [999], [-9, -8], [-99, 98, 99], [0] * 9])
def test_codes_for_no_rating(codes):
    values = [1, 2, 3, 4, 5] * 4 + codes * 4
    distinct = sorted(set(codes))
    with refused(rf"row 20: .*missing=\[{', '.join(map(str, distinct))}\].*min_rating"):
        liked(values)
    assert liked(values, missing=distinct) == [place for place in range(20) if place % 5 >= 2]
    assert liked(values, min_rating=5) == [n for n, value in enumerate(values) if value >= 5]


def test_a_code_beside_a_scale_with_negative_ratings():
    with refused(r"missing=\[99\]"):
        liked([-9.5, 0.25, 9.5, 99.0])
    assert liked(["-9,5", "9,5", "99,00", None], missing=[99, ""]) == [1]


@pytest.mark.parametrize(
    ("values", "places"),
    [
        ([-1, 0, 1], [1, 2]),
        ([-2, -1, 0, 1, 2], [2, 3, 4]),
        ([1, 40, 70, 99], [2, 3]),
        ([0, 0, 0, 0, 1], [4]),
        ([0, 0, 0, 0, 0, 1, 1, 1, 4], [8]),
        ([0, 3, 4, 5], [1, 2, 3]),
    ],
)
def test_scales_with_no_code(values, places):
    assert liked(values) == places


def test_combined_statuses_of_qualtrics():
    real = ["IP Address", "Imported", "Offline", "0", "4", "16", "32"]
    others = ["Imported Spam", "Offline Survey Preview", "EX Spam", "Survey Test", "9", "40", "17"]
    statuses = real + others
    ids = [f"R_{number}" for number in range(len(statuses))]
    survey = Survey(pl.DataFrame({"Status": statuses, "ResponseId": ids}), [])
    assert survey.table.texts("0").to_list() == real


@pytest.mark.parametrize("role", ["user_id", "item_id", "query_id"])
@pytest.mark.usefixtures("uncompiled")
def test_ids_with_a_time_zone(role):
    frame = pd.DataFrame({"user_id": [1, 2], "item_id": [1, 2], "score": 1.0, "shop": ["a", "b"]})
    frame[role] = pd.to_datetime(["2024-01-01", "2024-07-01"]).tz_localize("Europe/Prague")
    lists = unalike.diversify(frame, metric="shop")
    pd.testing.assert_series_equal(lists[role], frame[role])
    assert len(unalike.diversify(frame, metric="shop", pinned=["new"])) == 4
    assert len(unalike.measure(frame, metrics="shop")) == 2


SEARCHES = pl.DataFrame(
    [(7, "a", 1, 4), (7, "b", 3, 9), (8, "a", 2, 1), (7, "a", 2, 3), (7, "b", 1, 8)],
    ["user_id", "request_id", "item_id", "score"],
    orient="row",
)


def listed(lists):
    return lists.select("user_id", "query_id", "item_id").rows()


@pytest.mark.usefixtures("uncompiled")
def test_each_query_of_a_user_has_a_list(sample):
    lists = unalike.diversify(SEARCHES, sample, alpha=0)
    assert lists.columns == [*ROLES, "rank", "diverse", "query_id"]
    assert listed(lists) == [(7, "a", 1), (7, "a", 2), (7, "b", 3), (7, "b", 1), (8, "a", 2)]
    merged = unalike.diversify(SEARCHES, sample, alpha=0, columns={"query_id": None})
    assert merged["item_id"].to_list() == [3, 1, 2, 2]


def test_pins_and_pages_apply_to_a_query_or_to_all(sample):
    shown = pl.DataFrame({"user_id": [7], "item_id": [1]})
    pins = pl.DataFrame({"user_id": 7, "query_id": ["a", "b"], "item_id": [5, 6]})
    lists = unalike.diversify(SEARCHES, sample, alpha=0, shown=shown, pinned=pins)
    assert listed(lists) == [(7, "a", 5), (7, "a", 2), (7, "b", 6), (7, "b", 3), (8, "a", 2)]
    with refused("pins are for each query"):
        unalike.diversify(SEARCHES.drop("request_id"), sample, pinned=pins)


def test_each_query_is_measured(sample):
    test = pl.DataFrame({"user_id": 7, "item_id": [1, 2], "liked": ["yes", "no"]})
    recall = unalike.measure(SEARCHES, sample, "recall", test=test, k=1)
    assert recall.rows() == [(7, "a", 1), (7, "b", 0), (8, "a", None)]
    assert unalike.summarize(SEARCHES, sample, "recall", test=test, k=1)["recall"] == 0.5
    test = pl.DataFrame({"user_id": 7, "query_id": ["a", "b"], "item_id": [3, 3]})
    assert unalike.measure(SEARCHES, sample, "recall", test=test)["recall"][:2].to_list() == [0, 1]


@pytest.mark.usefixtures("uncompiled")
def test_queries_are_swept_as_users_would_be(sample):
    rows = pl.int_range(600, eager=True)
    pool = pl.DataFrame({"query_id": rows // 15, "item_id": rows % 97 + 1, "score": rows % 15})
    options = {"methods": ["mmr"], "metrics": ["genres"], "alphas": [0.5], "k": 3}
    alone = unalike.sweep(sample, pool, **options)
    of_users = pool.with_columns(user_id=rows // 60)
    swept = unalike.sweep(sample, of_users, decimal=",", **options)
    assert "--decimal , " in command_line(swept, swept.recommended)
    assert (swept.users, swept.settings) == (40, alone.settings)
    assert_frame_equal(
        unalike.diversify(of_users, sample).drop("user_id"),
        unalike.diversify(pool, sample).select(pl.exclude("user_id"), query_id="user_id"),
    )


def test_a_column_of_numbers_that_could_all_be_thousands_gets_a_warning(write, caplog):
    assert scores(write, ["1.200", "35.000"], ",") == [1200, 35_000]
    assert scores(write, ["1.200", "35.000"], ".") == [1.2, 35]
    assert scores(write, ["1.200", "0.350"]) == [1.2, 0.35]
    assert not caplog.messages
    assert scores(write, ["1.200", "35.000"]) == [1.2, 35]
    assert "'1.200' as a decimal point" in caplog.text


def test_a_price_that_may_have_a_thousands_point_is_refused(write):
    table = write("t.csv", "user_id;item_id;score;price\n1;1;3;1.200\n1;2;2;950\n1;3;1;870\n")
    with refused("price: '1.200' may have a decimal or a thousands point"):
        numbers_of(own_columns(read_table(table, "t", ROLES, of_lists=True)).find("price"))
