"""Diversifies every user's candidates in a table."""

from __future__ import annotations

from typing import Any, Unpack

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import UserRows, group_by_user, own_columns, vector_column
from unalike.catalog.roster import Roster
from unalike.diversity.registry import supported_metrics
from unalike.reranking.api.job import Job, Tally, announce
from unalike.reranking.kernel.selection import NO_ROW, Picks
from unalike.reranking.options import ListOptions, describes_options
from unalike.reranking.rules.breaches import OnBroken
from unalike.runtime.arrays import Array
from unalike.runtime.files import PathLike
from unalike.runtime.forks import require_polars
from unalike.tables import ColumnRoles, Columns, Table, TableSource
from unalike.tables.frames import from_matrices
from unalike.tables.partitions import ROW_NUMBER, read_by_user

_ROLES = ["user_id", "item_id", "score"]


@describes_options()
def diversify(
    candidates: TableSource,
    catalog: Catalog | PathLike | None = None,
    *,
    shown: TableSource = None,
    history: TableSource = None,
    columns: ColumnRoles | None = None,
    decimal: str = "auto",
    on_broken: OnBroken | None = None,
    **options: Unpack[ListOptions],
) -> Any:
    """Make a diverse list for each user from your own recommender's scores.

    In Python, `metric` may also be `Vectors`, `Distances`, a `PerceptionModel` or a function of a
    list of ids. `pinned` may also be a table of each user's own pins, with the columns user_id,
    item_id and optionally rank.

    Args:
        candidates: A table of user_id, item_id and score in any row order, as a pandas or polars
            frame or a file of any size. It may also be a tuple (ids, scores) or (user ids, ids,
            scores), where ids and scores are users × candidates matrices. The metric and the rules
            can use any further column, whose values override the catalog's. If there is a query_id
            column, each query of each user gets its own list.
        catalog: A `Catalog`, or its folder. Without one, only the candidates' columns are used.
        shown: A table of the user_id and item_id shown on earlier pages. Those items are excluded,
            but count towards diversity.
        history: A table of the user_id and item_id that users interacted with, for `xquad`,
            `calibrated` and `personal_weight`. The default is the catalog's ratings.
        columns: Your own header for a role, such as `{"item_id": "sku"}`.
        decimal: The decimal mark of numbers written as text, "." or ",". The other character may
            then separate thousands. By default the mark is detected, and an ambiguous column raises
            an error.
        on_broken: A function that is called with a `Breach` for each list that cannot satisfy the
            rules. It replaces the warning. The breach's `user_id` is the user's id, or the pair
            (user id, query id) if there are queries.
        **options

    Returns:
        A table of user_id, item_id, score, rank and diverse, followed by any query_id and the
        candidates' further columns. It is the same kind of frame as the candidates, or a polars
        frame if they were not a frame. A further column whose name is already in use gets the
        prefix "candidate_".
    """
    require_polars()
    catalog = as_catalog(catalog)
    roles = Columns(columns, decimal)
    has_metric = options.get("metric") is not None or supported_metrics(catalog)
    # If the metric is already known, check the options before reading what may be a large file.
    job = Job(catalog, options, roles, shown, history) if has_metric else None
    if isinstance(candidates, tuple):
        candidates = from_matrices(*candidates)

    tally = Tally(on_broken)
    parts: list[pl.DataFrame] = []
    for table in read_by_user(candidates, "candidates", _ROLES, roles, _checked):
        if job is None:
            options["metric"] = vector_column(table)
            job = Job(catalog, options, roles, shown, history)
        roles.check_used()
        own = own_columns(table)
        job.planner.check_values(own)
        grouped = group_by_user(table, job.roster)
        if job.planner.needs_catalog(own):
            job.roster.refuse_mismatch(grouped.keys, table.name)
        score_column = table.numbers("score")
        scores = job.roster.masked(grouped.keys, grouped.arranged(score_column.to_numpy()))
        scored = (grouped.offsets, grouped.keys, scores)
        batch = job.batch(grouped.users, scored, own, grouped.rows, grouped.queries)
        plan = job.planner.plan(batch.entries)
        if not parts:
            announce(plan)
        picks = batch.lists(plan)
        tally.count(plan, batch, picks, grouped.users, grouped.queries)
        lists, rows = _as_frame(picks, grouped, score_column, table)
        if rows.min(initial=0) == NO_ROW:
            lists = _with_pinned_ids(lists, job.roster, batch.keys(picks.items), table)
        further = table.others.at(rows, lists.columns)
        parts.append(table.result(lists, further))
    assert job is not None  # Every table has a part.
    job.roster.report()
    tally.report()
    job.context.report()
    if ROW_NUMBER not in table.frame:
        return parts[0]
    return pl.concat(parts, how="vertical_relaxed").sort(ROW_NUMBER, "rank").drop(ROW_NUMBER)


def _checked(table: Table) -> dict[str, pl.Series]:
    checked = {"item_id": table.ids("item_id"), "score": table.numbers("score")}
    queries = table.queries()
    return checked if queries is None else checked | {"query_id": queries}


def _as_frame(
    picks: Picks, grouped: UserRows, scores: pl.Series, table: Table
) -> tuple[pl.DataFrame, Array]:
    """The lists as a frame, and each item's row in the table, or `NO_ROW` if it has none."""
    first_rows = grouped.offsets[picks.lists]
    no_candidate = picks.rows == NO_ROW
    rows = np.where(no_candidate, first_rows, picks.rows)
    if grouped.table_rows is not None:
        rows = grouped.table_rows[rows].astype(np.int64)
        first_rows = grouped.table_rows[first_rows]
    lists = grouped.ids.with_columns(scores)[rows]
    lists = lists.with_columns(rank=picks.rank, diverse=picks.diverse)
    lists = lists.select(
        *_ROLES, "rank", "diverse", *grouped.ids.drop("user_id", "item_id").columns
    )
    if no_candidate.any():
        lists = lists.with_columns(lists["score"].set(pl.Series(no_candidate), None))
        table.native_types.pop("score", None)
    if ROW_NUMBER in table.frame:
        lists = lists.with_columns(table.frame[ROW_NUMBER][first_rows])
    return lists, np.where(no_candidate, NO_ROW, rows)


def _with_pinned_ids(
    lists: pl.DataFrame, roster: Roster, keys: Array, table: Table
) -> pl.DataFrame:
    """Fill in the ids of pins that are not candidates, widening the id type if they do not fit."""
    texts = roster.texts_of(keys).alias("item_id")
    own_type = lists["item_id"].dtype
    first_choice = pl.String if own_type.is_temporal() else own_type
    for kind in (first_choice, pl.Int64 if own_type.is_integer() else pl.String, pl.String):
        ids = texts.cast(kind, strict=False)
        if ids.cast(pl.String).equals(texts):
            break
    native_type = table.native_types.get("item_id")
    is_typed = own_type.is_integer() or own_type.is_temporal()
    if str(native_type) == "category" or (is_typed and ids.dtype != own_type):
        table.native_types.pop("item_id", None)
    return lists.with_columns(ids)
