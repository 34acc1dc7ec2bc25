"""Diversifies every user's candidates in a table."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import UserRows, group_by_user, item_positions, masked_padding
from unalike.reranking.api.job import Job, make_lists
from unalike.reranking.kernel.selection import NO_ROW, Picks
from unalike.reranking.options import ListOptions, describes_options
from unalike.reranking.rules.breaches import OnBroken
from unalike.runtime.files import PathLike
from unalike.tables import Columns, Table, TableSource
from unalike.tables.frames import from_matrices
from unalike.tables.partitions import ROW_NUMBER, read_by_user

_ROLES = ["user_id", "item_id", "score"]


@describes_options()
def diversify(
    candidates: TableSource,
    catalog: Catalog | PathLike,
    *,
    shown: TableSource = None,
    history: TableSource = None,
    columns: Mapping[str, str | list[str]] | None = None,
    on_broken: OnBroken | None = None,
    **options: Unpack[ListOptions],
) -> Any:
    """Make a diverse list for each user from your own recommender's scores.

    In Python, `metric` may also be `Vectors`, `Distances`, a `PerceptionModel` or a function of a
    list of ids. `pinned` may be a table of each user's own pins: user_id, item_id and perhaps rank.

    Args:
        candidates: Rows of user_id, item_id and score in any order, as a pandas or polars frame or
            a file of any size. It may also be a tuple of users × candidates matrices: (ids, scores)
            or (user ids, ids, scores).
        catalog: A `Catalog`, or its folder.
        shown: A table of the user_id and item_id on earlier pages, which this one goes on from.
        history: A table of user_id and item_id, for `xquad`, `calibrated` and a personal weight.
            The default is the catalog's ratings.
        columns: Your own header for a role, such as `{"item_id": "sku"}`.
        on_broken: A function to call, in place of a warning, for each list in which the rules could
            not all be met. It gets a `Breach`, which has the user's id.
        **options

    Returns:
        Rows of user_id, item_id, score, rank and diverse, in the same kind of frame as the
        candidates, or else in polars.
    """
    catalog = as_catalog(catalog)
    roles = Columns(columns)
    job = Job(catalog, options, roles, shown, history, on_broken)
    if isinstance(candidates, tuple):
        candidates = from_matrices(*candidates)

    def checked(table: Table) -> dict[str, pl.Series]:
        item_positions(table, catalog, padded=True)
        return {"item_id": table.ids("item_id"), "score": table.numbers("score")}

    parts: list[pl.DataFrame] = []
    for table in read_by_user(candidates, "candidates", _ROLES, roles, checked):
        roles.check_used()
        grouped = group_by_user(table, catalog, padded=True)
        score_column = table.numbers("score")
        if not parts:
            job.announce()
        items, scores = masked_padding(grouped.items, grouped.arranged(score_column.to_numpy()))
        context = job.context.for_users(grouped.users)
        picks = make_lists(job.plan, grouped.offsets, items, scores, context)
        job.count(items, picks, grouped.users)
        parts.append(_as_frame(picks, grouped, score_column, table))
    job.report()
    lists: pl.DataFrame = pl.concat(parts)
    if ROW_NUMBER in lists:
        lists = lists.sort(ROW_NUMBER, "rank").drop(ROW_NUMBER)
    return table.result(lists)


def _as_frame(picks: Picks, grouped: UserRows, scores: pl.Series, table: Table) -> pl.DataFrame:
    first_rows = grouped.offsets[picks.lists]
    no_candidate = picks.rows == NO_ROW
    rows = np.where(no_candidate, first_rows, picks.rows)
    if grouped.table_rows is not None:
        rows = grouped.table_rows[rows]
        first_rows = grouped.table_rows[first_rows]
    lists = grouped.ids.with_columns(scores)[rows]
    lists = lists.with_columns(rank=picks.rank, diverse=picks.diverse)
    if no_candidate.any():  # Such pinned items have no score, and an id of any type.
        ids = grouped.catalog.item_ids.series[picks.items].alias("item_id")
        converted = ids.cast(pl.String).cast(lists["item_id"].dtype, strict=False)
        fit = not converted.has_nulls() and (converted.cast(pl.String) == ids.cast(pl.String)).all()
        lists = lists.with_columns(
            converted if fit else ids, lists["score"].set(pl.Series(no_candidate), None)
        )
        table.native_types.pop("score", None)
        if not fit or not isinstance(table.native_types.get("item_id"), np.dtype):
            table.native_types.pop("item_id", None)
    if ROW_NUMBER in table.frame:
        lists = lists.with_columns(table.frame[ROW_NUMBER][first_rows])
    return lists
