import shutil
import sys
from collections import Counter
from datetime import datetime

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests.builders import refused
from tests.test_docs import ROOT, examples

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def spark():
    sql = pytest.importorskip("pyspark.sql", reason="it needs the spark extra")
    if not shutil.which("java"):
        pytest.skip("Spark needs java on the PATH")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "3",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.execution.arrow.maxRecordsPerBatch": "37",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        builder = sql.SparkSession.builder.master("local-cluster[2,1,1024]").config(map=settings)
        with builder.getOrCreate() as session:
            yield session


@pytest.mark.parametrize(("partitions", "id_type"), [(1, pl.Int32), (5, pl.String)])
def test_the_results_are_those_of_one_machine(spark, sample, partitions, id_type):
    pool = unalike.recommend(sample, users=range(1, 60), k=50, alpha=0)
    pool = pool.select(
        pl.col("user_id", "item_id").cast(id_type), prediction=pl.col("score").cast(float)
    )
    frame = spark.createDataFrame(pool.to_arrow()).repartition(partitions)
    options = (
        {"method": "calibrated", "max_per": {"year": 1}, "placement": "random"}
        if partitions > 1
        else {}
    )
    lists = unalike.spark.diversify(frame, sample, **options)
    expected = unalike.diversify(pool, sample, **options)
    assert_frame_equal(pl.DataFrame(lists.toArrow()), expected, check_row_order=False)
    measures = pl.DataFrame(unalike.spark.measure(lists, sample).toArrow())
    assert_frame_equal(measures, unalike.measure(expected, sample), check_row_order=False)


def same(frame, expected):
    assert_frame_equal(pl.DataFrame(frame.toArrow()), expected, check_row_order=False)


def test_each_users_pages_pins_history_and_test(spark, sample):
    pool = unalike.recommend(sample, users=range(1, 13), k=30, alpha=0)
    pool = pool.select("user_id", "item_id", pl.col("score").cast(float), note=pl.col("rank"))
    tables = {  # Some partitions have no row of these, and user 99 has no candidates.
        "shown": pl.DataFrame({"user_id": [1, 1, 99], "item_id": pool["item_id"][:3]}),
        "pinned": pl.DataFrame({"user": ["2", "2", "3"], "item": [600, 599, 7]}),
        "history": pl.DataFrame({"user_id": [4, 4, 4, 2], "item_id": [5, 50, 500, 9999]}),
    }
    in_spark = {name: spark.createDataFrame(table.to_arrow()) for name, table in tables.items()}
    frame = spark.createDataFrame(pool.to_arrow()).repartition(3)
    lists = unalike.spark.diversify(frame, sample, method="calibrated", **in_spark).cache()
    expected = unalike.diversify(pool, sample, method="calibrated", **tables)
    same(lists, expected)
    assert expected.filter(user_id=2)["item_id"][:2].to_list() == [600, 599]

    test = pl.DataFrame({"user_id": [2, 2, 3], "item_id": [599, 601, 7], "rating": [5, 5, 1]})
    names = ["ndcg", "genres", "recall", "serendipity", "alpha_ndcg", "subtopic_recall"]
    held_out = spark.createDataFrame(test.to_arrow())
    measures = unalike.spark.measure(lists, sample, names, test=held_out, k=5)
    same(measures, unalike.measure(expected, sample, names, test=test, k=5))


def test_own_columns_count_and_pass_through_with_no_catalog(spark):
    from pyspark.ml.linalg import Vectors

    noon = datetime(2024, 5, 1, 12)
    vectors = {"a": [1.0, 0.0], "b": [1.0, 0.1], "c": [0.0, 1.0]}
    rows = [
        (user, item, 3 - place, vectors[item], 7, {item: user}, noon, Vectors.dense([place]))
        for user in (1, 2)
        for place, item in enumerate(vectors)
    ]
    headers = ["user", "sku", "score", "text.vector", "rank", "more", "seen", "features"]
    frame = spark.createDataFrame(rows, headers)
    lists = unalike.spark.diversify(frame, k=3, method="mmr", alpha=0.9, pinned={"ad": 3}).cache()
    assert lists.columns[3:7] == ["rank", "diverse", "text.vector", "candidate_rank"]
    assert [tuple(row) for row in lists.collect() if row.user_id == 2] == [
        (2, "a", 3.0, 1, False, [1.0, 0.0], 7, {"a": 2}, noon, Vectors.dense([0])),
        (2, "c", 1.0, 2, False, [0.0, 1.0], 7, {"c": 2}, noon, Vectors.dense([2])),
        (2, "ad", None, 3, False, None, None, None, None, None),
    ]
    assert sorted(map(tuple, unalike.spark.measure(lists).collect())) == [(1, 1.0), (2, 1.0)]


def test_broken_rules_and_new_items_are_reported(spark, sample, caplog):
    rows = [(1, 1, 0.5, "x"), (1, 2, 0.4, "x"), (2, 1, 0.5, "x"), (2, 9999, 0.4, "y")]
    frame = spark.createDataFrame(rows, ["user", "item", "score", "seller"]).coalesce(1)
    options = {"method": "calibrated", "max_per": {"seller": 1}, "breach_column": "broken"}
    lists = unalike.spark.diversify(frame, sample, **options)
    said = {row.user_id: row.broken for row in lists.collect()}
    assert said == {1: "The rules could not all be met: `max_per={'seller': 1}` gave way.", 2: None}
    assert caplog.text.count("in 1 list: `max_per={'seller': 1}` gave way") == 1
    assert caplog.text.count("'9999'") == 1


def test_the_driver_refuses_what_every_task_would(spark, sample):
    frame = spark.createDataFrame([(1, 1, 0.5, "x")], ["user", "item", "score", "seller"])
    for options, message in [
        ({}, "There is no catalog"),
        ({"metric": "seler"}, "Did you mean 'seller'"),
        ({"max_per": {"seler": 1}}, "Did you mean 'seller'"),
        ({"metric": "seller", "pinned": {1: 11}}, "pinned at rank 11"),
        ({"catalog": sample, "history": frame}, "`history` applies only"),
        ({"catalog": sample, "shown": pl.DataFrame()}, "shown must be a Spark DataFrame"),
        ({"catalog": sample, "breach_column": "Seller"}, "already have a column"),
    ]:
        with refused(message):
            unalike.spark.diversify(frame, **options)
    with refused("needs held-out ratings"):
        unalike.spark.measure(frame, sample, "ndcg")


def test_no_user_is_split_between_batches(spark, monkeypatch):
    from unalike.spark import tables

    monkeypatch.setattr(tables, "_ROWS_AT_ONCE", 4)
    users = pl.DataFrame({"user_id": np.repeat([1, 2, 3, 4], [7, 2, 4, 9])})
    parts = tables._whole_users(users.to_arrow().to_batches(3))
    counts = [Counter(part["user_id"].to_pylist()) for part in parts]
    assert [pair for own in counts for pair in own.items()] == [(1, 7), (2, 2), (3, 4), (4, 9)]


def test_the_example_in_the_docs(spark, sample):
    names = {
        "catalog": sample,
        "scores": spark.createDataFrame([(1, 1, 0.5), (1, 2, 0.5)], ["user", "item", "score"]),
    }
    exec(examples(ROOT / "docs/scale.md")[0], names)
    assert [row.item_id for row in names["lists"].collect()] == [1, 2]


def test_each_query_of_a_user_has_a_list(spark, sample):
    rows = pl.int_range(60, eager=True)
    pool = pl.DataFrame(
        {"user_id": rows % 2, "qid": rows % 3, "item_id": rows + 1, "est": rows / 2}
    )
    test = pl.DataFrame({"user_id": [0, 1], "item_id": [59, 60], "liked": ["yes", "no"]})
    frame, held_out = (spark.createDataFrame(each.to_arrow()) for each in (pool, test))
    expected = unalike.diversify(pool, sample, k=3)
    assert len(expected) == 2 * 3 * 3
    lists = unalike.spark.diversify(frame, sample, k=3).cache()
    same(lists, expected)
    recall = unalike.spark.measure(lists, sample, "recall", test=held_out)
    same(recall, unalike.measure(expected, sample, "recall", test=test))
