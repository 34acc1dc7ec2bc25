"""`diversify` on a Spark DataFrame."""

from __future__ import annotations

from collections import Counter
from typing import Any, Unpack

import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, types

import unalike
from unalike.catalog import Catalog, as_catalog
from unalike.catalog.cells import Cells
from unalike.catalog.entries import Entries, OwnColumns, matching
from unalike.diversity.registry import features_of, loaded, supported_metrics
from unalike.errors import UnalikeError
from unalike.reranking.api.pinned import plain_pins
from unalike.reranking.options import ListOptions, describes_options
from unalike.reranking.planning import Planner, pins_of
from unalike.reranking.rules.breaches import Breach
from unalike.runtime.files import PathLike
from unalike.spark.notices import BreachCounts
from unalike.spark.shipping import opened, ship
from unalike.spark.tables import SparkTable, as_arrow, by_user
from unalike.tables import ColumnRoles, Columns

_IDS = ["user_id", "item_id"]
_ADDED = ["rank", "diverse"]
_ROW = "unalike_row"


@describes_options()
def diversify(
    candidates: DataFrame,
    catalog: Catalog | PathLike | None = None,
    *,
    shown: DataFrame | None = None,
    history: DataFrame | None = None,
    columns: ColumnRoles | None = None,
    breach_column: str | None = None,
    **options: Unpack[ListOptions],
) -> DataFrame:
    """Make a diverse list for each user, as `unalike.diversify` does.

    `pinned` may be a DataFrame of each user's own pins: user_id, item_id and optionally rank.

    Args:
        candidates: A DataFrame of user_id, item_id and score. Of two equal scores, the row that
            `collect()` would return first wins. The metric and the rules can use any further
            column.
        catalog: A `Catalog`, or its folder. The parts that are needed are sent to each executor.
            Without a catalog, only the candidates' columns are used.
        shown: A DataFrame of the user_id and item_id shown on earlier pages.
        history: A DataFrame of the user_id and item_id that users interacted with, for `xquad`,
            `calibrated` and `personal_weight`. The default is the catalog's ratings.
        columns: Your own header for a role, such as `{"item_id": "sku"}`.
        breach_column: The name of a column to append. It describes the rules that the row's list
            breaks, and is null if the list satisfies them all.
        **options

    Returns:
        A DataFrame of user_id, item_id, score, rank and diverse, followed by any query_id and the
        candidates' further columns.
    """
    catalog = as_catalog(catalog)
    roles = Columns(columns)
    main = SparkTable.of(
        candidates, "candidates", roles, [*_IDS, "score"], ["query_id"], reserved=_ADDED
    )
    pins = options.pop("pinned") if hasattr(options.get("pinned"), "columns") else None
    given = {"shown": shown, "history": history, "pinned": pins}
    others = {
        what: SparkTable.of(frame, what, roles, _IDS, ["rank", "query_id"])
        for what, frame in given.items()
        if frame is not None
    }
    others = {what: table.only(table.readable()) for what, table in others.items()}
    roles.check_used()
    options["metric"] = _checked_metric(main, catalog, options, history is not None)
    archive = ship(main.frame, catalog, features_of(options["metric"] or ""))

    fields = _fields(main, breach_column)
    readable, further = main.readable(), main.names[main.n_roles :]
    owners, settled = main.owners(), main.settled_roles()
    counts = main.frame.sparkSession.sparkContext.accumulator(Counter(), BreachCounts())

    def work(rows: pa.Table, tables: dict[str, pl.DataFrame]) -> pa.Table:
        breaches: list[Breach] = []
        shipped = as_catalog(opened(archive))
        if (likes := tables.get("history")) is not None:  # A few rows may all be of new items.
            tables["history"] = likes.filter(shipped.item_ids.find_column(likes["item_id"]) >= 0)
        keywords: dict[str, Any] = {**options, **tables, "on_broken": breaches.append}
        numbered = pl.DataFrame(rows.select(readable)).with_row_index(_ROW)
        lists = unalike.diversify(numbered, shipped, columns=settled, **keywords)
        counts.add(Counter(breach._replace(user_id=None) for breach in breaches))
        result = _as_table(lists, rows, owners[1:], further)
        if breach_column is None:
            return result
        return result.append_column(breach_column, _breach_texts(lists.select(owners), breaches))

    return by_user(main, others, work, fields)


def _checked_metric(
    main: SparkTable, catalog: Catalog, options: ListOptions, has_history: bool
) -> Any:
    """Check the options on the driver, and return the metric that every task must use."""
    metric = loaded(options.get("metric"))
    if metric is None and not supported_metrics(catalog):
        metric = main.vector_column()
    planner = Planner(catalog, {**options, "metric": metric, "pinned": None})
    blank = OwnColumns(main.readable()[main.n_roles :], lambda name: Cells(name, [None]))
    planner.check_values(blank)
    one_new_item = np.array([len(catalog)])
    planner.plan(Entries(one_new_item, len(catalog), np.asarray, [(blank, np.array([0]))]))
    if (pinned := options.get("pinned")) is not None:
        k = planner.options["k"]
        pins_of(plain_pins(pinned, k), lambda ids: np.arange(len(ids)), k)
    if has_history:
        planner.check_takes_history()
    return planner.source.name if metric is None and planner.source.known else metric


def _fields(main: SparkTable, breach_column: str | None) -> list[types.StructField]:
    user, item, _, *further = main.fields()
    added = {
        "score": types.DoubleType(),
        "rank": types.LongType(),
        "diverse": types.BooleanType(),
    }
    fields = [user, item, *(types.StructField(*pair) for pair in added.items()), *further]
    if breach_column is None:
        return fields
    if matching(breach_column, [field.name for field in fields]):
        raise UnalikeError(f"`breach_column`: the lists already have a column {breach_column!r}.")
    return [*fields, types.StructField(breach_column, types.StringType())]


def _as_table(
    lists: pl.DataFrame, rows: pa.Table, query: list[str], further: list[str]
) -> pa.Table:
    """Convert the lists to Arrow. Further columns come from Spark's rows, to keep their types."""
    lists = lists.cast({"score": pl.Float64})
    columns = {name: as_arrow(lists[name]) for name in [*_IDS, "score", *_ADDED, *query]}
    try:
        for name in [*_IDS, *query]:
            columns[name] = columns[name].cast(rows[name].type)
    except pa.ArrowInvalid as error:
        raise UnalikeError(f"A pinned id does not fit the candidates' item_id: {error}") from error
    picked = as_arrow(lists[_ROW])
    return pa.table(columns | {name: rows[name].take(picked) for name in further})


def _breach_texts(owners: pl.DataFrame, breaches: list[Breach]) -> pa.Array:
    texts = {breach.user_id: str(breach) for breach in breaches}
    keys = owners.to_series() if owners.width == 1 else owners.iter_rows()
    return pa.array(map(texts.get, keys), pa.string(), size=len(owners))
