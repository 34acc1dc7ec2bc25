"""The diversity and accuracy of each user's list, and of all of them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import group_by_user
from unalike.diversity.discounted import DiscountedIld
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric, value
from unalike.diversity.registry import (
    METRICS,
    MetricChoice,
    build_metrics,
    names_a_model,
    require_metrics,
    taste_of,
)
from unalike.errors import UnalikeError, check_choice, check_whole
from unalike.evaluation import accuracy, variety
from unalike.evaluation.ranked_lists import RankedLists, likes_of, read_test
from unalike.runtime.arrays import Array, as_list, frozen
from unalike.runtime.files import PathLike
from unalike.runtime.jit import interpreted, kernel
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import Columns, Table, TableSource, read_table

Choices = MetricChoice | Iterable[MetricChoice] | None

MEASURES: dict[str, Callable[[RankedLists], Array]] = {
    "genre_coverage": variety.genre_coverage,
    "miscalibration": lambda listed: metric_values(taste_of(listed.catalog), listed),
    "novelty": variety.novelty,
    "ndcg": accuracy.ndcg,
    "recall": accuracy.recall,
    "serendipity": accuracy.serendipity,
    "alpha_ndcg": accuracy.alpha_ndcg,
    "subtopic_recall": accuracy.subtopic_recall,
}
_DISCOUNTED = "_discounted"
_CHUNK_ROWS = 20_000


def measure(
    lists: TableSource,
    catalog: Catalog | PathLike,
    metrics: Choices = None,
    *,
    test: TableSource = None,
    k: int | None = None,
    personal_weight: float = 0,
    columns: Mapping[str, str | list[str]] | None = None,
) -> Any:
    """A row for each user of `lists`, with a column for each metric.

    By default they are the catalog's metrics, and `ndcg` and `recall` if there is a `test` table of
    held-out ratings. `metrics` may also name an ILD as `genres_discounted`, or `genre_coverage`,
    `miscalibration`, `novelty`, `serendipity`, `alpha_ndcg` or `subtopic_recall`.

    An item with no data for a metric is left out of it, and a list with none gets a null. With
    `k`, only each list's first k items count.
    """
    table, _, values = _measured(lists, catalog, metrics, test, k, personal_weight, columns)
    return table.result(values)


def summarize(
    lists: TableSource,
    catalog: Catalog | PathLike,
    metrics: Choices = None,
    *,
    test: TableSource = None,
    k: int | None = None,
    personal_weight: float = 0,
    columns: Mapping[str, str | list[str]] | None = None,
) -> dict[str, float | None]:
    """The means of `measure`, and `coverage`, `gini`, `entropy` and `inter_user` across users."""
    _, listed, values = _measured(lists, catalog, metrics, test, k, personal_weight, columns)
    means = {column.name: column.to_frame().mean().item() for column in values.drop("user_id")}
    return means | variety.across_users(listed)


def list_values(metric: Metric, offsets: Array, items: Array, histories: Any = None) -> Array:
    """The metric's value for each stretch of `items` between two offsets."""
    values = np.empty(len(offsets) - 1)
    (_fill_values if metric.compiled else interpreted(_fill_values))(
        metric.scorer(histories), frozen(offsets, np.int64), frozen(items, np.int32), values
    )
    return values


def metric_values(metric: Metric, listed: RankedLists) -> Array:
    def run(start: int, stop: int) -> Array:
        histories = listed.histories(start, stop) if metric.personal else None
        return list_values(metric, listed.offsets[start : stop + 1], listed.items, histories)

    n_lists = len(listed.users)
    size = max(1, _CHUNK_ROWS * n_lists // max(1, len(listed.items)))
    return np.concatenate(
        in_chunks(run, n_lists, size, f"Measuring {metric.name}", metric.compiled)
    )


def _measured(
    lists: TableSource,
    catalog: Catalog | PathLike,
    metrics: Choices,
    test: TableSource,
    k: int | None,
    personal_weight: float,
    columns: Mapping[str, str | list[str]] | None,
) -> tuple[Table, RankedLists, pl.DataFrame]:
    catalog, roles = as_catalog(catalog), Columns(columns)
    if metrics is None:
        metrics = [*require_metrics(catalog), *(() if test is None else ("ndcg", "recall"))]
    chosen = _resolve(as_list(metrics), catalog, personal_weight)
    table, listed = _read(lists, catalog, roles)
    if "rank" not in table and (k is not None or test is not None):
        notices.warning(f"{table.name} has no rank column, so the order of its rows counts.")
    if k is not None:
        check_whole("`k`", k, 1)
        listed = listed.head(k)
    if test is not None:
        listed = replace(
            listed, test=likes_of(listed.users, read_test(test, catalog, roles), len(catalog))
        )
    roles.check_used()
    result, gaps = {"user_id": listed.users}, []
    for each in chosen:
        name = each if isinstance(each, str) else each.name
        if name in result:
            raise UnalikeError(f"Two columns would be called {name!r}: give each metric once.")
        values = MEASURES[each](listed) if isinstance(each, str) else metric_values(each, listed)
        result[name] = pl.Series(values, nan_to_null=True)
        if not isinstance(each, str) and (count := each.count_lacking(listed.items)):
            gaps.append(f"{count:,} for {name}")
    if gaps:
        notices.warning(
            f"Of {len(listed.items):,} listed items, some have no data: {', '.join(gaps)}."
        )
    return table, listed, pl.DataFrame(result)


def _resolve(
    choices: list[MetricChoice], catalog: Catalog, personal_weight: float
) -> list[Metric | str]:
    """A metric, or the name of one of `MEASURES`, for each choice."""
    own = [*METRICS, *catalog.info.spaces]
    discounted = {
        name + _DISCOUNTED: name
        for name in own
        if name != "binomial" and name + _DISCOUNTED not in own
    }
    names = [c if isinstance(c, str) and not names_a_model(c) else "" for c in choices]
    for name in filter(None, names):
        if name not in discounted:
            check_choice("metric", name, dict.fromkeys([*own, *MEASURES]))
    others = [name in MEASURES and name not in own for name in names]
    wanted = (
        discounted.get(n, c)
        for n, c, other in zip(names, choices, others, strict=True)
        if not other
    )
    built = iter(build_metrics(wanted, catalog, personal_weight))
    resolved: list[Metric | str] = []
    for name, other in zip(names, others, strict=True):
        each = name if other else next(built)
        resolved.append(
            DiscountedIld(each) if name in discounted and isinstance(each, Ild) else each
        )
    return resolved


def _read(lists: TableSource, catalog: Catalog, roles: Columns) -> tuple[Table, RankedLists]:
    """In order of the `rank` column, if there is one, and else of the rows."""
    table = read_table(lists, "lists", ["user_id", "item_id"], ["rank"], roles)
    grouped = group_by_user(table, catalog)
    listed = RankedLists(catalog, grouped.users, grouped.offsets, grouped.items)
    if "rank" in table:
        ranks = grouped.arranged(table.numbers("rank").to_numpy())
        if ((ranks[1:] < ranks[:-1]) & (np.diff(listed.owners) == 0)).any():
            listed = replace(listed, items=listed.items[np.lexsort((ranks, listed.owners))])
    pairs = np.sort(listed.owners * len(catalog) + listed.items)
    if repeats := np.count_nonzero(pairs[1:] == pairs[:-1]):
        notices.warning(
            f"{repeats:,} of the rows repeat an item in a user's list, and lower its diversity. "
            "All of a user's rows are measured as one list."
        )
    return table, listed


@kernel
def _fill_values(scorer: Any, offsets: Array, items: Array, values: Array) -> None:
    for index in range(len(values)):
        values[index] = value(scorer, index, items[offsets[index] : offsets[index + 1]])
