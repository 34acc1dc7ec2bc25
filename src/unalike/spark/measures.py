"""`measure` on a Spark DataFrame."""

from functools import partial
from typing import Any

import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, functions, types

import unalike
from unalike.catalog import Catalog, as_catalog
from unalike.diversity.registry import features_of, loaded, supported_metrics
from unalike.errors import UnalikeError
from unalike.evaluation.measure import MetricChoices
from unalike.runtime.arrays import as_list
from unalike.runtime.files import PathLike
from unalike.spark.shipping import opened, ship
from unalike.spark.tables import SparkTable, as_arrow, by_user
from unalike.tables import ColumnRoles, Columns
from unalike.tables.roles import VERDICT_SPELLINGS, spelling
from unalike.tables.verdicts import LIKE, VERDICTS

_IDS = ["user_id", "item_id"]
_NEED_A_TEST = ("ndcg", "recall", "serendipity", "alpha_ndcg", "subtopic_recall")


def measure(
    lists: DataFrame,
    catalog: Catalog | PathLike | None = None,
    metrics: MetricChoices = None,
    *,
    test: DataFrame | None = None,
    k: int | None = None,
    personal_weight: float = 0,
    columns: ColumnRoles | None = None,
) -> DataFrame:
    """Measure each user's list, as `unalike.measure` does.

    Args:
        lists: A DataFrame of user_id, item_id and optionally rank.
        catalog: A `Catalog`, or its folder. Without one, only the lists' columns are used.
        metrics: Any that `unalike.measure` takes. The default is the catalog's metrics, plus
            "ndcg" and "recall" if there is a `test`.
        test: A DataFrame of held-out user_id, item_id and optionally rating.
        k: Measure only the first k items of each list. The default is all of them.
        personal_weight: For `binomial`: how much the user's own genre shares count. The default
            is 0.
        columns: Your own header for a role, such as `{"item_id": "sku"}`.

    Returns:
        A row for each user, or for each of their queries, with a column for each metric.
    """
    catalog = as_catalog(catalog)
    roles = Columns(columns)
    main = SparkTable.of(lists, "lists", roles, _IDS, ["rank", "query_id"])
    main = main.only(main.readable())
    others = {} if test is None else {"test": _likes(test, catalog, roles)}
    roles.check_used()
    chosen = list(map(loaded, as_list(metrics))) or _usual(main, catalog, test is not None)
    untested = [each for each in chosen if test is None or each not in _NEED_A_TEST]
    owners = main.owners()
    measured = partial(
        unalike.measure, k=k, personal_weight=personal_weight, columns=main.settled_roles()
    )
    untested_names = iter(measured(main.empty(), catalog, untested).columns[len(owners) :])
    names = [next(untested_names) if each in untested else each for each in chosen]
    archive = ship(main.frame, catalog, {"genres"}.union(*map(features_of, chosen)))

    def work(rows: pa.Table, tables: dict[str, pl.DataFrame]) -> pa.Table:
        users_lists = pl.DataFrame(rows)
        if len(likes := tables.get("test", ())):
            values = measured(users_lists, opened(archive), chosen, test=likes)
        else:  # `unalike.measure` raises an error for a test that has none of these users.
            values = measured(users_lists, opened(archive), untested)
            nothing = pl.lit(None, pl.Float64)
            values = values.with_columns(nothing.alias(n) for n in names if n not in values)
        ids = {name: as_arrow(values[name]).cast(rows[name].type) for name in owners}
        return pa.table(ids | {name: as_arrow(values[name]) for name in names})

    fields = main.only(owners).fields()
    fields += [types.StructField(name, types.DoubleType()) for name in names]
    return by_user(main, others, work, fields)


def _usual(lists: SparkTable, catalog: Catalog, has_test: bool) -> list[Any]:
    usual = supported_metrics(catalog) or as_list(lists.vector_column())
    if not usual and not has_test:
        raise UnalikeError("Name a column as the `metrics`, or give a catalog that has a metric.")
    return [*usual, *(("ndcg", "recall") if has_test else ())]


def _likes(test: DataFrame, catalog: Catalog, roles: Columns) -> SparkTable:
    table = SparkTable.of(test, "test", roles, _IDS, ["rating", "query_id"])
    if "rating" in table.names[: table.n_roles]:
        header = test.columns[roles.assign(test.columns, [*_IDS, "rating"], "test")["rating"]]
        is_liked = _is_liked(table, header, catalog.info.min_rating)
        table = table._replace(frame=table.frame.filter(is_liked))
    return table.only([*_IDS, *table.owners()])


def _is_liked(table: SparkTable, header: str, least: float | None) -> Any:
    rating = table.column("rating")
    number = rating.try_cast("double")
    if spelling(header) in VERDICT_SPELLINGS and table.frame.filter(number > LIKE).isEmpty():
        least = LIKE
    word = functions.regexp_replace(functions.lower(rating.cast("string")), r"[\s_-]", "")
    likes = [each for each, value in VERDICTS.items() if value == LIKE]
    otherwise = functions.lit(True) if least is None else rating.cast("double") >= least
    return functions.when(word.isin(list(VERDICTS)), word.isin(likes)).otherwise(otherwise)
