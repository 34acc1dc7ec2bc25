"""The diversity and accuracy of each user's list, and of all of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.entries import Entries, matching
from unalike.catalog.grouping import UserRows, group_by_user, own_columns, vector_column
from unalike.catalog.roster import Roster
from unalike.diversity.discounted import DiscountedIld
from unalike.diversity.metric import Metric, value
from unalike.diversity.registry import (
    METRICS,
    MetricChoice,
    check_personal,
    metric_column,
    names_a_model,
    supported_metrics,
    taste_of,
)
from unalike.diversity.sources import VECTORS, MetricSource
from unalike.errors import UnalikeError, check_choice, check_whole
from unalike.evaluation import accuracy, variety
from unalike.evaluation.ranked_lists import RankedLists, likes_of, read_test
from unalike.runtime.arrays import Array, as_list, frozen
from unalike.runtime.files import PathLike
from unalike.runtime.jit import interpreted, kernel
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import ColumnRoles, Columns, Table, TableSource, read_table

MetricChoices = MetricChoice | Iterable[MetricChoice] | None

MEASURES: dict[str, Callable[[RankedLists], Array]] = {
    "genre_coverage": variety.genre_coverage,
    "novelty": variety.novelty,
    "ndcg": accuracy.ndcg,
    "recall": accuracy.recall,
    "serendipity": accuracy.serendipity,
    "alpha_ndcg": accuracy.alpha_ndcg,
    "subtopic_recall": accuracy.subtopic_recall,
}
_MISCALIBRATION = "miscalibration"
_DISCOUNTED = "_discounted"
_CHUNK_ROWS = 20_000
_SCORES_DO_NOT_ORDER = " To order the lists by score, first make them with `diversify(alpha=0)`."


def measure(
    lists: TableSource,
    catalog: Catalog | PathLike | None = None,
    metrics: MetricChoices = None,
    *,
    test: TableSource = None,
    k: int | None = None,
    personal_weight: float = 0,
    columns: ColumnRoles | None = None,
    decimal: str = "auto",
) -> Any:
    """Measure how diverse, and how accurate, each user's list is.

    Args:
        lists: A file, or a pandas or polars frame, of user_id and item_id. Each list is ordered by
            the rank column, or by row order if there is none. If there is a query_id column, each
            query of each user is a separate list.
        catalog: A `Catalog`, or its folder. Without one, only the lists' columns are used.
        metrics: One metric or several. Each may be the name of a metric or a column, a perception
            model or its file, `Vectors`, `Distances`, or a function of a list of ids. Other names
            are "genre_coverage", "miscalibration", "novelty", and rank-discounted metrics such as
            "genres_discounted". With `test`, there are also "ndcg", "recall", "serendipity",
            "alpha_ndcg" and "subtopic_recall". The default is the catalog's metrics, plus "ndcg"
            and "recall" if there is a `test`.
        test: A table of held-out user_id, item_id and optionally rating.
        k: Measure only the first k items of each list. The default is all of them.
        personal_weight: For "binomial", the weight of the user's own genre shares against those of
            all users, from 0 to 1.
        columns: Your own header for a role, such as `{"item_id": "isbn"}`.
        decimal: The decimal mark of numbers written as text, "." or ",". The other character may
            then separate thousands. By default the mark is detected, and an ambiguous column raises
            an error.

    Returns:
        A table with a row for each list and a column for each metric. It is the same kind of frame
        as `lists`, or a polars frame for a file. A metric ignores the items for which it has no
        data, and is null for a list in which too few items have data.
    """
    roles = Columns(columns, decimal)
    table, _, values = _measured(lists, catalog, metrics, test, k, personal_weight, roles)
    return table.result(values)


def summarize(
    lists: TableSource,
    catalog: Catalog | PathLike | None = None,
    metrics: MetricChoices = None,
    *,
    test: TableSource = None,
    k: int | None = None,
    personal_weight: float = 0,
    columns: ColumnRoles | None = None,
    decimal: str = "auto",
) -> dict[str, float | None]:
    """Measure all users' lists together.

    Args:
        lists: A file, or a pandas or polars frame, of user_id, item_id and optionally rank.
        catalog: A `Catalog`, or its folder. Without one, only the lists' columns are used.
        metrics: One or several of the metrics that `measure` takes. The default is the catalog's
            metrics, plus "ndcg" and "recall" if there is a `test`.
        test: A table of held-out user_id, item_id and optionally rating.
        k: Measure only the first k items of each list. The default is all of them.
        personal_weight: For "binomial", the weight of the user's own genre shares against those of
            all users, from 0 to 1.
        columns: Your own header for a role, such as `{"item_id": "isbn"}`.
        decimal: The decimal mark of numbers written as text, "." or ",". The other character may
            then separate thousands. By default the mark is detected, and an ambiguous column raises
            an error.

    Returns:
        A dict with each metric's mean over the users, and four measures across users. "coverage" is
        the share of items that appear in some list. "gini" and "entropy" (in bits) say how evenly
        the items are listed. "inter_user" is the mean cosine distance between two users' lists. A
        value that cannot be computed is None.
    """
    roles = Columns(columns, decimal)
    _, ranked, values = _measured(lists, catalog, metrics, test, k, personal_weight, roles)
    means = values.drop("user_id", "query_id", strict=False).mean().row(0, named=True)
    summary: dict[str, float | None] = means | variety.across_users(ranked)
    if not ranked.catalog and k is None:
        summary["coverage"] = None  # The unlisted items are unknown, so it would always be 1.
    return summary


def list_values(metric: Metric, offsets: Array, items: Array, histories: Any = None) -> Array:
    """The metric's value for each list. List i is `items[offsets[i] : offsets[i + 1]]`."""
    values = np.empty(len(offsets) - 1)
    fill = _fill_values if metric.compiled else interpreted(_fill_values)
    fill(metric.scorer(histories), frozen(offsets, np.int64), frozen(items, np.int32), values)
    return values


def metric_values(metric: Metric, ranked: RankedLists) -> Array:
    def run(start: int, stop: int) -> Array:
        histories = ranked.histories(start, stop) if metric.personal else None
        return list_values(metric, ranked.offsets[start : stop + 1], ranked.entries, histories)

    n_lists = len(ranked.users)
    size = max(1, _CHUNK_ROWS * n_lists // max(1, len(ranked.items)))
    return np.concatenate(
        in_chunks(run, n_lists, size, f"Measuring {metric.name}", metric.compiled)
    )


def _measured(
    lists: TableSource,
    catalog: Catalog | PathLike | None,
    metrics: MetricChoices,
    test: TableSource,
    k: int | None,
    personal_weight: float,
    roles: Columns,
) -> tuple[Table, RankedLists, pl.DataFrame]:
    catalog = as_catalog(catalog)
    table = read_table(lists, "lists", ["user_id", "item_id"], ["rank"], roles, of_lists=True)
    if metrics is None:
        usual = supported_metrics(catalog) or [vector_column(table) or VECTORS]
        if usual == [VECTORS] and test is not None and VECTORS not in table.others.names:
            usual = []
        metrics = [*usual, *(() if test is None else ("ndcg", "recall"))]
    own = own_columns(table)
    chosen = [_resolve(each, catalog, own.names, personal_weight) for each in as_list(metrics)]
    sources = [source for _, source in chosen if source is not None]
    check_personal(personal_weight, any(each.name == "binomial" for each in sources))
    roster = Roster(catalog)
    grouped = group_by_user(table, roster)
    names = {name for name, source in chosen if source is None}
    if names - {"ndcg", "recall"} or any(each.needs_catalog(own) for each in sources):
        roster.refuse_mismatch(grouped.keys, table.name)
    entries = roster.entries()
    ranked = RankedLists(roster, grouped.users, grouped.offsets, grouped.keys, grouped.keys)
    if any(each.known is None or each.own_cells(own) is not None for each in sources):
        entries = Entries(grouped.keys, len(catalog), roster.ids_of, [(own, grouped.rows())])
        ranked = replace(ranked, entries=np.arange(len(grouped.keys)))
    ranked = _in_order(ranked, table, grouped)
    if "rank" not in table and (k is not None or test is not None):
        hint = _SCORES_DO_NOT_ORDER if matching("score", own.names) else ""
        notices.warning(f"{table.name} has no rank column, so the order of its rows counts.{hint}")
    if k is not None:
        check_whole("`k`", k, 1)
        ranked = ranked.head(k)
    if test is not None:
        held_out = read_test(test, roster, roles)
        likes = likes_of(ranked.users, held_out, len(roster), grouped.queries)
        ranked = replace(ranked, test=likes)
    roles.check_used()
    result = {"user_id": ranked.users}
    if grouped.queries is not None:
        result["query_id"] = grouped.queries
    gaps = []
    for name, source in chosen:
        if name in result:
            raise UnalikeError(f"Two columns would be called {name!r}: give each metric once.")
        if source is None:
            result[name] = pl.Series(MEASURES[name](ranked), nan_to_null=True)
            continue
        metric = source.among(entries)
        if name == source.name + _DISCOUNTED:
            metric = DiscountedIld(metric)  # type: ignore[arg-type]
        result[name] = pl.Series(metric_values(metric, ranked), nan_to_null=True)
        counted = ranked.entries[ranked.items < len(catalog)] if catalog else ranked.entries
        if name != _MISCALIBRATION and (count := metric.count_lacking(counted)):
            gaps.append(f"{count:,} for {name}")
    roster.report()
    if gaps:
        notices.warning(
            f"Of {len(ranked.items):,} listed items, some have no data: {', '.join(gaps)}."
        )
    return table, ranked, pl.DataFrame(result)


def _resolve(
    choice: MetricChoice, catalog: Catalog, own_names: list[str], personal_weight: float
) -> tuple[str, MetricSource | None]:
    """The result column's name and its metric. For one of `MEASURES`, the metric is None."""
    if isinstance(choice, str) and not names_a_model(choice):
        metrics = [*METRICS, *catalog.info.spaces]
        if choice in MEASURES and choice not in metrics:
            return choice, None
        if choice == _MISCALIBRATION and choice not in metrics:
            taste_of(catalog)  # Raises an error if the catalog has no genres.
            return choice, MetricSource("genres", catalog, by_genres=True)
        names = [*metrics, *own_names, *catalog.column_names]
        plain = choice.removesuffix(_DISCOUNTED)
        if choice not in names and plain in names and plain != "binomial":
            return choice, MetricSource(plain, catalog)
        if choice != VECTORS and not (matching(choice, names) or metric_column(catalog, choice)):
            choices = [*(metrics if catalog else ()), *own_names, *MEASURES, _MISCALIBRATION]
            check_choice("metric", choice, dict.fromkeys([*choices, *catalog.column_names]))
    source = MetricSource(choice, catalog, personal_weight)
    return source.name, source


def _in_order(ranked: RankedLists, table: Table, grouped: UserRows) -> RankedLists:
    """Sort each list by the `rank` column, if there is one, and warn of repeated items."""
    if "rank" in table:
        ranks = grouped.arranged(table.numbers("rank").to_numpy())
        if ((ranks[1:] < ranks[:-1]) & (np.diff(ranked.owners) == 0)).any():
            ranked = ranked.take(np.lexsort((ranks, ranked.owners)))
    pairs = np.sort(ranked.owners * len(ranked.roster) + ranked.items)
    if repeats := np.count_nonzero(pairs[1:] == pairs[:-1]):
        notices.warning(
            f"{repeats:,} of the rows repeat an item in a user's list, and lower its diversity. "
            "To tell a user's lists apart, name a column with `columns={'query_id': HEADER}`."
        )
    return ranked


@kernel
def _fill_values(scorer: Any, offsets: Array, items: Array, values: Array) -> None:
    for index in range(len(values)):
        values[index] = value(scorer, index, items[offsets[index] : offsets[index + 1]])
