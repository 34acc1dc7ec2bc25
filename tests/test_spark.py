import shutil
import sys

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import unalike
from tests.test_docs import ROOT, examples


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


def test_the_driver_warns_of_a_broken_rule(spark, sample, caplog):
    frame = spark.createDataFrame([(1, 1, 0.5), (1, 2, 0.4)], ["user", "item", "score"])
    rules = {"method": "calibrated", "min_per": {"genres": {"Drama": 3}}}
    assert unalike.spark.diversify(frame, sample, **rules).count() == 2
    assert "in 1 list: `min_per={'genres': {'Drama': 3}}` gave way" in caplog.text


def test_no_user_is_split_between_batches(spark, monkeypatch):
    monkeypatch.setattr(unalike.spark, "_ROWS_AT_ONCE", 4)
    users = pl.DataFrame({"user_id": np.repeat([1, 2, 3], [7, 2, 4])})
    parts = unalike.spark._whole_users(users.to_arrow().to_batches(3))
    counts = [dict(part["user_id"].value_counts().rows()) for part in parts]
    assert sorted(pair for own in counts for pair in own.items()) == [(1, 7), (2, 2), (3, 4)]


def test_the_example_in_the_docs(spark, sample):
    names = {
        "catalog": sample,
        "scores": spark.createDataFrame([(1, 1, 0.5), (1, 2, 0.5)], ["user", "item", "score"]),
    }
    exec(examples(ROOT / "docs/scale.md")[0], names)
    assert [row.item_id for row in names["lists"].collect()] == [1, 2]
