"""Diversifies every user's candidates in a table."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import group_by_user
from unalike.diversity.metric import Metric
from unalike.reranking.recipe import ListOptions, Picks, make_recipe
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import Columns, TableSource, read_table

_CHUNK_ROWS = 100_000


def diversify(
    candidates: TableSource,
    catalog: Catalog | PathLike,
    *,
    columns: Mapping[str, str | list[str]] | None = None,
    **options: Unpack[ListOptions],
) -> Any:
    """Make a list for each user from rows of user_id, item_id and score, in any order.

    `candidates` is a pandas or polars frame, or a file. The result is the same kind of frame
    (polars, for a file) with user_id, item_id, score, rank and diverse. `columns` maps a role to
    a header of your own. For the other options, see `Diversifier`.
    """
    catalog = as_catalog(catalog)
    recipe = make_recipe(catalog, options)
    roles = Columns(columns)
    table = read_table(candidates, "candidates", ["user_id", "item_id", "score"], columns=roles)
    roles.check_used()
    grouped = group_by_user(table, catalog)
    score_column = table.numbers("score")
    scores = grouped.arranged(score_column.to_numpy())
    notices.info("Using %s.", recipe)

    def run(start: int, stop: int) -> Picks:
        offsets = grouped.offsets[start : stop + 1]
        rows = slice(offsets[0], offsets[-1])
        histories = grouped.histories(start, stop) if recipe.metric.personal else None
        picks = recipe.run(offsets - offsets[0], grouped.items[rows], scores[rows], histories)
        return picks._replace(rows=picks.rows + rows.start)

    size = grouped.chunk_size(_CHUNK_ROWS if recipe.metric.compiled else _CHUNK_ROWS // 100)
    chunks = in_chunks(run, len(grouped.users), size, "Diversifying", recipe.metric.compiled)
    report_lacking(recipe.metric, recipe.metric.count_lacking(grouped.items), len(table))
    rows, rank, diverse = map(np.concatenate, zip(*chunks, strict=True))
    if grouped.table_rows is not None:
        rows = grouped.table_rows[rows]
    picked = grouped.ids.with_columns(score_column)[rows]
    return table.result(picked.with_columns(rank=rank, diverse=diverse))


def report_lacking(metric: Metric, lacking: int, candidates: int) -> None:
    if lacking:
        notices.warning(
            f"{lacking:,} of {candidates:,} candidates have no data for the metric {metric.name}. "
            "They were neither rewarded nor banned."
        )
