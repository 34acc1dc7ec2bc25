"""`diversify` and `measure` on Spark DataFrames, by the same kernels."""

from __future__ import annotations

import hashlib
import logging
import shutil
import tarfile
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Unpack

import polars as pl

import unalike
from unalike.catalog import Catalog, as_catalog
from unalike.diversity.registry import features_of, loaded, supported_metrics
from unalike.errors import UnalikeError
from unalike.evaluation.measure import MetricChoices
from unalike.extras import require_extra
from unalike.reranking.options import ListOptions, describes_options
from unalike.reranking.planning import make_plan
from unalike.reranking.rules.breaches import Breach, summary
from unalike.runtime.arrays import as_list
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices
from unalike.tables import Columns

require_extra("spark", "unalike.spark")

from pyspark import AccumulatorParam, SparkFiles  # noqa: E402
from pyspark.sql import DataFrame, functions  # noqa: E402

_ROWS_AT_ONCE = 500_000
_ORDER = "unalike_row"
_shipped: dict[tuple[str, str], Any] = {}  # The archives must last as long as the session.


@describes_options()
def diversify(
    candidates: DataFrame,
    catalog: Catalog | PathLike,
    *,
    columns: Mapping[str, str | list[str]] | None = None,
    **options: Unpack[ListOptions],
) -> DataFrame:
    """Make a diverse list for each user, as `unalike.diversify` does.

    Args:
        candidates: Rows of user_id, item_id and score. Equal scores go to the row that `collect()`
            would give first.
        catalog: A `Catalog`, or its folder. The parts that are needed are sent to each executor.
        columns: Your own header for a role, such as `{"item_id": "sku"}`.
        **options

    Returns:
        Rows of user_id, item_id, score, rank and diverse.
    """
    catalog = as_catalog(catalog)
    plan = make_plan(catalog, options)
    rows = _by_role(candidates, ["user_id", "item_id", "score"], [], columns)
    rows = rows.withColumn("score", functions.col("score").cast("double"))
    schema = rows.schema.toNullable().add("rank", "long").add("diverse", "boolean")
    metric = options.get("metric") or plan.metric.name
    options["metric"] = loaded(metric)
    name = _ship(rows, catalog, features_of(metric))
    counts = rows.sparkSession.sparkContext.accumulator(Counter(), _BreachCounts())

    def work(users: pl.DataFrame) -> Any:
        breaches: list[Breach] = []
        lists = unalike.diversify(users, _opened(name), on_broken=breaches.append, **options)
        counts.add(Counter(breach._replace(user_id=None) for breach in breaches))
        return lists

    return _by_user(rows, work, schema)


def measure(
    lists: DataFrame,
    catalog: Catalog | PathLike,
    metrics: MetricChoices = None,
    *,
    personal_weight: float = 0,
    columns: Mapping[str, str | list[str]] | None = None,
) -> DataFrame:
    """Measure each user's list, as `unalike.measure` does.

    Args:
        lists: Rows of user_id, item_id and perhaps rank.
        catalog: A `Catalog`, or its folder.
        metrics: Any that need no held-out ratings. The default is all of the catalog's metrics.
        personal_weight: For `binomial`: how much the user's own genre shares count. The default
            is 0.
        columns: Your own header for a role, such as `{"item_id": "sku"}`.

    Returns:
        A row for each user, with a column for each metric.
    """
    catalog = as_catalog(catalog)
    chosen = list(map(loaded, as_list(metrics) or supported_metrics(catalog)))
    nothing = pl.DataFrame(schema={"user_id": pl.Int64, "item_id": pl.Int64})
    names = unalike.measure(nothing, catalog, chosen, personal_weight=personal_weight).columns[1:]
    rows = _by_role(lists, ["user_id", "item_id"], ["rank"], columns)
    schema = rows.select("user_id", *(functions.lit(0.0).cast("double").alias(n) for n in names))
    name = _ship(rows, catalog, {"genres"}.union(*map(features_of, chosen)))

    def work(users: pl.DataFrame) -> Any:
        return unalike.measure(users, _opened(name), chosen, personal_weight=personal_weight)

    return _by_user(rows, work, schema.schema.toNullable())


class _BreachCounts(AccumulatorParam):  # type: ignore[misc]
    """A DataFrame is lazy, so the driver warns as each task's counts reach it."""

    def zero(self, value: Counter[Breach]) -> Counter[Breach]:
        return Counter()

    def addInPlace(self, total: Counter[Breach], added: Counter[Breach]) -> Counter[Breach]:  # noqa: N802
        if added:
            notices.warning(summary(added))  # Executors log only errors.
        return total + added


def _by_role(frame: DataFrame, required: list[str], optional: list[str], columns: Any) -> DataFrame:
    roles = Columns(columns)
    places = roles.assign_all(frame.columns, required, optional, "The DataFrame")
    roles.check_used()
    numbered = frame.toDF(*(f"c{place}" for place in range(len(frame.columns))))
    return numbered.select(
        *(
            numbered[f"c{places[role]}"].alias(role)
            for role in (*required, *optional)
            if role in places
        )
    )


def _by_user(rows: DataFrame, work: Callable[[pl.DataFrame], Any], schema: Any) -> DataFrame:
    def run(batches: Iterator[Any]) -> Iterator[Any]:
        logging.getLogger("unalike").setLevel("ERROR")
        for users in _whole_users(batches):
            result = work(users).to_arrow(compat_level=pl.CompatLevel.oldest())
            yield from _as_spark_types(result).to_batches()

    ordered = rows.withColumn(_ORDER, functions.monotonically_increasing_id()).repartition(
        "user_id"
    )
    return ordered.sortWithinPartitions("user_id", _ORDER).drop(_ORDER).mapInArrow(run, schema)


def _whole_users(batches: Iterator[Any]) -> Iterator[pl.DataFrame]:
    """Arrow's batches split a user's rows, so the last user waits for the next."""
    waiting: list[pl.DataFrame] = []
    for batch in batches:
        waiting.append(pl.DataFrame(batch))
        if sum(map(len, waiting)) >= _ROWS_AT_ONCE:
            rows = pl.concat(waiting)
            last = rows["user_id"].eq_missing(rows["user_id"][-1])
            waiting = [rows.filter(last)]
            yield rows.filter(~last)
    if waiting:
        yield pl.concat(waiting)


def _as_spark_types(table: Any) -> Any:
    import pyarrow as pa

    return table.cast(
        pa.schema(
            [f.with_type(pa.string()) if f.type == pa.large_string() else f for f in table.schema]
        )
    )


def _ship(frame: DataFrame, catalog: Catalog, features: set[str]) -> str:
    """Send each executor the parts of the catalog that are needed, once for each session."""
    context = frame.sparkSession.sparkContext
    spaces = {name: kind for name, kind in catalog.info.spaces.items() if name in features}
    groups = {"popularity", "history", *spaces}
    arrays = {
        name: array for name, array in catalog.arrays.items() if name.partition(".")[0] in groups
    }
    source = (
        catalog.fingerprint,
        catalog.items.hash_rows().sum(),
        catalog.user_ids.series.hash().sum(),
        sorted(arrays),
    )
    name = f"unalike-{hashlib.sha256(repr(source).encode()).hexdigest()[:16]}"
    if (context.applicationId, name) not in _shipped:
        scratch = tempfile.TemporaryDirectory()
        folder = Path(scratch.name, name)
        tables = {"items": catalog.items, "users": catalog.user_ids.series.to_frame()}
        Catalog(replace(catalog.info, spaces=spaces, l2=None), arrays, tables).save(folder)
        with tarfile.open(f"{folder}.tar", "w") as archive:
            for file in folder.iterdir():
                archive.add(file, file.name)
        context.addArchive(f"{folder}.tar")
        shutil.rmtree(folder)
        _shipped[context.applicationId, name] = scratch
    return f"{name}.tar"


@cache
def _opened(name: str) -> Catalog:
    """Memory-mapped, so an executor's workers share one copy."""
    if not (folder := Path(SparkFiles.get(name))).is_dir():
        raise UnalikeError(f"Spark did not unpack the catalog at {folder}.")
    return Catalog.load(folder)
