"""Large batches: 100,000 users with 500 candidates each, at paper size"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil

import unalike
from benchmarks import data
from benchmarks.timing import header, once, row


def with_peak_memory(*arguments):
    """A command's seconds, and its most resident bytes."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        [sys.executable, "-m", "unalike", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
    assert process.returncode == 0
    return f"{time.perf_counter() - start:.1f} s", f"{peak / 1e9:.2f} GB"


def on_spark(file, catalog):
    from pyspark.sql import SparkSession

    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    builder = SparkSession.builder.master("local-cluster[2,1,2048]").config(map=settings)
    with builder.config("spark.executorEnv.UNALIKE_THREADS", "1").getOrCreate() as spark:
        frame = spark.read.parquet(str(file))
        unalike.spark.diversify(frame.limit(5000), catalog, method="ecdf").count()
        return once(unalike.spark.diversify(frame, catalog, method="ecdf").count)


def run():
    catalog, some = data.catalog(data.GENERATED), data.candidates(data.GENERATED).lazy()
    rows = pl.concat(some.with_columns(pl.col("user_id") + 10_000 * n) for n in range(10))
    header("50M rows of", "time", "peak memory")
    with tempfile.TemporaryDirectory(dir=data.WORK) as scratch:
        grouped, mixed, text = (Path(scratch, name) for name in ("a.parquet", "b.parquet", "c.csv"))
        rows.sink_parquet(grouped)
        rows.collect().sample(fraction=1, shuffle=True, seed=0).write_parquet(mixed)
        rows.sink_csv(text)
        for name, file in {"Parquet": grouped, "Parquet, in no order": mixed, "CSV": text}.items():
            row(
                name,
                *with_peak_memory(
                    "diversify",
                    file,
                    "--method=ecdf",
                    "--catalog",
                    catalog.path,
                    "--out",
                    Path(scratch, "out.csv"),
                ),
            )
        with suppress(ImportError):
            row("Parquet, on Spark's two executors", f"{on_spark(grouped, catalog):.1f} s", "")
