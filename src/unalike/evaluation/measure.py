"""The diversity of each user's list."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import UserRows, group_by_user
from unalike.diversity.metric import Metric, value
from unalike.diversity.registry import MetricChoice, build_metrics, require_metrics
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.files import PathLike
from unalike.runtime.jit import interpreted, kernel
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import Columns, TableSource, read_table

_CHUNK_ROWS = 20_000


def measure(
    lists: TableSource,
    catalog: Catalog | PathLike,
    metrics: MetricChoice | Iterable[MetricChoice] | None = None,
    *,
    personal_weight: float = 0,
    columns: Mapping[str, str | list[str]] | None = None,
) -> Any:
    """A row for each user of `lists`, with a column for each metric; by default all there are.

    An item with no data for a metric is left out of it, and a list with none gets a null.
    """
    catalog = as_catalog(catalog)
    if metrics is None:
        metrics = require_metrics(catalog)
    elif isinstance(metrics, str) or not isinstance(metrics, Iterable):
        metrics = [metrics]
    built = build_metrics(metrics, catalog, personal_weight)
    roles = Columns(columns)
    table = read_table(lists, "lists", ["user_id", "item_id"], columns=roles)
    roles.check_used()
    grouped = group_by_user(table, catalog)
    _report_repeats(grouped, len(catalog))
    result = {"user_id": grouped.users}
    for metric in built:
        if metric.name in result:
            raise UnalikeError(
                f"Two columns would be called {metric.name!r}: give each metric once."
            )
        result[metric.name] = pl.Series(_measure_all(metric, grouped), nan_to_null=True)
    lacking = {metric.name: metric.count_lacking(grouped.items) for metric in built}
    if gaps := [f"{count:,} for {name}" for name, count in lacking.items() if count]:
        notices.warning(f"Of {len(table):,} listed items, some have no data: {', '.join(gaps)}.")
    return table.result(pl.DataFrame(result))


def list_values(metric: Metric, offsets: Array, items: Array, histories: Any = None) -> Array:
    """The metric's value for each stretch of `items` between two offsets."""
    values = np.empty(len(offsets) - 1)
    (_fill_values if metric.compiled else interpreted(_fill_values))(
        metric.scorer(histories), frozen(offsets, np.int64), frozen(items, np.int32), values
    )
    return values


def _measure_all(metric: Metric, grouped: UserRows) -> Array:
    def run(start: int, stop: int) -> Array:
        histories = (
            grouped.catalog.histories(
                grouped.catalog.user_ids.find_column(grouped.users[start:stop])
            )
            if metric.personal
            else None
        )
        return list_values(metric, grouped.offsets[start : stop + 1], grouped.items, histories)

    size, description = grouped.chunk_size(_CHUNK_ROWS), f"Measuring {metric.name}"
    return np.concatenate(in_chunks(run, len(grouped.users), size, description, metric.compiled))


def _report_repeats(grouped: UserRows, n_items: int) -> None:
    users = np.repeat(np.arange(len(grouped.users)), np.diff(grouped.offsets))
    pairs = np.sort(users * n_items + grouped.items)
    if repeats := np.count_nonzero(pairs[1:] == pairs[:-1]):
        notices.warning(
            f"{repeats:,} of the rows repeat an item in a user's list, and lower its diversity. "
            "All of a user's rows are measured as one list."
        )


@kernel
def _fill_values(scorer: Any, offsets: Array, items: Array, values: Array) -> None:
    for index in range(len(values)):
        values[index] = value(scorer, index, items[offsets[index] : offsets[index + 1]])
