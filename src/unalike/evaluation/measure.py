"""The diversity and accuracy of each user's list, and of all of them."""

from __future__ import annotations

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

MetricChoices = MetricChoice | Iterable[MetricChoice] | None

MEASURES: dict[str, Callable[[RankedLists], Array]] = {
    "genre_coverage": variety.genre_coverage,
    "miscalibration": lambda ranked: metric_values(taste_of(ranked.catalog), ranked),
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
    metrics: MetricChoices = None,
    *,
    test: TableSource = None,
    k: int | None = None,
    personal_weight: float = 0,
    columns: Mapping[str, str | list[str]] | None = None,
) -> Any:
    """Measure how diverse, and how accurate, each user's list is.

    Args:
        lists: A file, or a pandas or polars frame, of user_id and item_id. A rank column gives the
            order within a list, and otherwise the rows do.
        catalog: A `Catalog`, or its folder.
        metrics: One metric or several: names, perception models or their files, `Vectors`,
            `Distances`, or functions of a list of ids. A name may also be an ILD with a rank
            discount, such as "genres_discounted", or "genre_coverage", "miscalibration" or
            "novelty". With `test`, it may be "ndcg", "recall", "serendipity", "alpha_ndcg" or
            "subtopic_recall". By default they are the catalog's metrics, and "ndcg" and "recall"
            if there is a `test`.
        test: A table of held-out user_id, item_id and perhaps rating.
        k: Only each list's first k items count. By default all do.
        personal_weight: For "binomial", how much a user's genre shares count against everybody's,
            from 0 to 1.
        columns: Which header has which role, such as `{"item_id": "isbn"}`. Usual spellings need
            none.

    Returns:
        A frame of the kind that `lists` is, or polars for a file, with a row for each user and a
        column for each metric. An item with no data for a metric is left out of it, and a list
        with no data at all gets a null.
    """
    table, _, values = _measured(lists, catalog, metrics, test, k, personal_weight, columns)
    return table.result(values)


def summarize(
    lists: TableSource,
    catalog: Catalog | PathLike,
    metrics: MetricChoices = None,
    *,
    test: TableSource = None,
    k: int | None = None,
    personal_weight: float = 0,
    columns: Mapping[str, str | list[str]] | None = None,
) -> dict[str, float | None]:
    """Measure all users' lists together.

    Args:
        lists: A file, or a pandas or polars frame, of user_id, item_id and perhaps rank.
        catalog: A `Catalog`, or its folder.
        metrics: One metric or several, of those that `measure` takes. By default they are the
            catalog's metrics, and "ndcg" and "recall" if there is a `test`.
        test: A table of held-out user_id, item_id and perhaps rating.
        k: Only each list's first k items count. By default all do.
        personal_weight: For "binomial", how much a user's genre shares count against everybody's,
            from 0 to 1.
        columns: Which header has which role, such as `{"item_id": "isbn"}`.

    Returns:
        A dict with each metric's mean over the users, and four measures across users. "coverage" is
        the share of items that are in some list. "gini" and "entropy" (in bits) say how evenly
        items are shown. "inter_user" is the mean cosine distance between two users' lists. What
        cannot be computed is None.
    """
    _, ranked, values = _measured(lists, catalog, metrics, test, k, personal_weight, columns)
    means = {column.name: column.to_frame().mean().item() for column in values.drop("user_id")}
    return means | variety.across_users(ranked)


def list_values(metric: Metric, offsets: Array, items: Array, histories: Any = None) -> Array:
    """The metric's value for each stretch of `items` between two offsets."""
    values = np.empty(len(offsets) - 1)
    fill = _fill_values if metric.compiled else interpreted(_fill_values)
    fill(metric.scorer(histories), frozen(offsets, np.int64), frozen(items, np.int32), values)
    return values


def metric_values(metric: Metric, ranked: RankedLists) -> Array:
    def run(start: int, stop: int) -> Array:
        histories = ranked.histories(start, stop) if metric.personal else None
        return list_values(metric, ranked.offsets[start : stop + 1], ranked.items, histories)

    n_lists = len(ranked.users)
    size = max(1, _CHUNK_ROWS * n_lists // max(1, len(ranked.items)))
    return np.concatenate(
        in_chunks(run, n_lists, size, f"Measuring {metric.name}", metric.compiled)
    )


def _measured(
    lists: TableSource,
    catalog: Catalog | PathLike,
    metrics: MetricChoices,
    test: TableSource,
    k: int | None,
    personal_weight: float,
    columns: Mapping[str, str | list[str]] | None,
) -> tuple[Table, RankedLists, pl.DataFrame]:
    catalog = as_catalog(catalog)
    roles = Columns(columns)
    if metrics is None:
        metrics = [*require_metrics(catalog), *(() if test is None else ("ndcg", "recall"))]
    chosen = _resolve(as_list(metrics), catalog, personal_weight)
    table, ranked = _read(lists, catalog, roles)
    if "rank" not in table and (k is not None or test is not None):
        notices.warning(f"{table.name} has no rank column, so the order of its rows counts.")
    if k is not None:
        check_whole("`k`", k, 1)
        ranked = ranked.head(k)
    if test is not None:
        held_out = read_test(test, catalog, roles)
        ranked = replace(ranked, test=likes_of(ranked.users, held_out, len(catalog)))
    roles.check_used()
    result = {"user_id": ranked.users}
    gaps = []
    for each in chosen:
        name = each if isinstance(each, str) else each.name
        if name in result:
            raise UnalikeError(f"Two columns would be called {name!r}: give each metric once.")
        values = MEASURES[each](ranked) if isinstance(each, str) else metric_values(each, ranked)
        result[name] = pl.Series(values, nan_to_null=True)
        if not isinstance(each, str) and (count := each.count_lacking(ranked.items)):
            gaps.append(f"{count:,} for {name}")
    if gaps:
        notices.warning(
            f"Of {len(ranked.items):,} listed items, some have no data: {', '.join(gaps)}."
        )
    return table, ranked, pl.DataFrame(result)


def _resolve(
    choices: list[MetricChoice], catalog: Catalog, personal_weight: float
) -> list[Metric | str]:
    """A metric, or the name of one of `MEASURES`, for each choice."""
    metric_names = [*METRICS, *catalog.info.spaces]
    discounted = {
        name + _DISCOUNTED: name
        for name in metric_names
        if name != "binomial" and name + _DISCOUNTED not in metric_names
    }
    other_measures = MEASURES.keys() - metric_names
    names = [_name_of(choice) for choice in choices]
    to_build = []
    for name, choice in zip(names, choices, strict=True):
        if name and name not in discounted:
            check_choice("metric", name, dict.fromkeys([*metric_names, *MEASURES]))
        if name not in other_measures:
            to_build.append(discounted.get(name, choice))
    built = iter(build_metrics(to_build, catalog, personal_weight))
    resolved: list[Metric | str] = []
    for name in names:
        measured = name if name in other_measures else next(built)
        if name in discounted and isinstance(measured, Ild):
            measured = DiscountedIld(measured)
        resolved.append(measured)
    return resolved


def _name_of(choice: MetricChoice) -> str:
    """Empty for a model, vectors, distances or a function."""
    return choice if isinstance(choice, str) and not names_a_model(choice) else ""


def _read(lists: TableSource, catalog: Catalog, roles: Columns) -> tuple[Table, RankedLists]:
    """In order of the `rank` column, if there is one, and else of the rows."""
    table = read_table(lists, "lists", ["user_id", "item_id"], ["rank"], roles)
    grouped = group_by_user(table, catalog)
    ranked = RankedLists(catalog, grouped.users, grouped.offsets, grouped.items)
    if "rank" in table:
        ranks = grouped.arranged(table.numbers("rank").to_numpy())
        if ((ranks[1:] < ranks[:-1]) & (np.diff(ranked.owners) == 0)).any():
            ranked = replace(ranked, items=ranked.items[np.lexsort((ranks, ranked.owners))])
    pairs = np.sort(ranked.owners * len(catalog) + ranked.items)
    if repeats := np.count_nonzero(pairs[1:] == pairs[:-1]):
        notices.warning(
            f"{repeats:,} of the rows repeat an item in a user's list, and lower its diversity. "
            "All of a user's rows are measured as one list."
        )
    return table, ranked


@kernel
def _fill_values(scorer: Any, offsets: Array, items: Array, values: Array) -> None:
    for index in range(len(values)):
        values[index] = value(scorer, index, items[offsets[index] : offsets[index + 1]])
