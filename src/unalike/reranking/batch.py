"""Diversifies every user's candidates in a table."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.catalog.grouping import PADDING, UserRows, group_by_user, item_positions
from unalike.diversity.metric import Metric
from unalike.errors import counted
from unalike.reranking.extras import Extras, UserExtras, is_table
from unalike.reranking.procedure import Picks
from unalike.reranking.recipe import ListOptions, Recipe, make_recipe
from unalike.runtime.arrays import Array
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import Columns, Table, TableSource
from unalike.tables.frames import from_matrices
from unalike.tables.partitions import ROW_NUMBER, read_by_user

_CHUNK_ROWS = 100_000
_ROLES = ["user_id", "item_id", "score"]


def diversify(
    candidates: TableSource,
    catalog: Catalog | PathLike,
    *,
    shown: TableSource = None,
    history: TableSource = None,
    columns: Mapping[str, str | list[str]] | None = None,
    **options: Unpack[ListOptions],
) -> Any:
    """Make a list for each user from rows of user_id, item_id and score, in any order.

    `candidates` is a pandas or polars frame, a file of any size, or a tuple of users × candidates
    matrices: (ids, scores) or (user ids, ids, scores). The result is the same kind of frame (else
    polars) with user_id, item_id, score, rank and diverse.

    `shown` and `history` are tables of user_id and item_id, and `pinned` may be one too. `columns`
    maps a role to a header of your own. For the other options, see `Diversifier`.
    """
    catalog, roles = as_catalog(catalog), Columns(columns)
    own_pins = options.pop("pinned") if is_table(options.get("pinned")) else None
    recipe = make_recipe(catalog, options)
    extras = Extras(catalog, recipe, roles, shown, own_pins, history)
    if isinstance(candidates, tuple):
        candidates = from_matrices(*candidates)

    def checked(table: Table) -> dict[str, pl.Series]:
        item_positions(table, catalog, padded=True)
        return {"item_id": table.ids("item_id"), "score": table.numbers("score")}

    parts, lacking, total, over_cap = list[pl.DataFrame](), 0, 0, 0
    for table in read_by_user(candidates, "candidates", _ROLES, roles, checked):
        roles.check_used()
        grouped, scores = group_by_user(table, catalog, padded=True), table.numbers("score")
        if not parts:
            notices.info("Using %s.", recipe)
        items, values = masked_padding(grouped.items, grouped.arranged(scores.to_numpy()))
        picks = make_lists(recipe, grouped.offsets, items, values, extras.for_users(grouped.users))
        lacking, total = lacking + recipe.metric.count_lacking(items), total + len(table)
        over_cap += recipe.count_over_cap(picks)
        parts.append(_as_frame(picks, grouped, scores, table))
    report_shortfalls(recipe.metric, lacking, total, over_cap)
    extras.report()
    lists: pl.DataFrame = pl.concat(parts)
    if ROW_NUMBER in lists:
        lists = lists.sort(ROW_NUMBER, "rank").drop(ROW_NUMBER)
    return table.result(lists)


def masked_padding(items: Array, scores: Array) -> tuple[Array, Array]:
    if items.min(initial=0) != PADDING:
        return items, scores
    return np.maximum(items, 0), np.where(items < 0, -np.inf, scores)


def make_lists(
    recipe: Recipe, offsets: Array, items: Array, scores: Array, extras: UserExtras
) -> Picks:
    """On every core."""

    def run(start: int, stop: int) -> Picks:
        own = offsets[start : stop + 1]
        rows = slice(own[0], own[-1])
        picks = recipe.run(own - own[0], items[rows], scores[rows], *extras.between(start, stop))
        return picks._replace(
            lists=picks.lists + start, rows=picks.rows + own[0] * (picks.rows >= 0)
        )

    n_lists, compiled = len(offsets) - 1, recipe.metric.compiled
    rows = min(_CHUNK_ROWS if compiled else _CHUNK_ROWS // 100, max(len(items) // 8, 10_000))
    chunks = in_chunks(
        run, n_lists, max(1, rows * n_lists // max(1, len(items))), "Diversifying", compiled
    )
    return Picks(*map(np.concatenate, zip(*chunks, strict=True)))


def report_shortfalls(metric: Metric, lacking: int, candidates: int, over_cap: int) -> None:
    if over_cap:
        notices.warning(
            f"A cap gave way in {counted(over_cap, 'list')}, where no candidate that was left "
            "fitted. Raise the cap, or give more candidates."
        )
    if lacking:
        notices.warning(
            f"{lacking:,} of {candidates:,} candidates have no data for the metric {metric.name}. "
            "They were neither rewarded nor banned."
        )


def _as_frame(picks: Picks, grouped: UserRows, scores: pl.Series, table: Table) -> pl.DataFrame:
    firsts, outside = grouped.offsets[picks.lists], picks.rows < 0
    rows = np.where(outside, firsts, picks.rows)
    if grouped.table_rows is not None:
        rows, firsts = grouped.table_rows[rows], grouped.table_rows[firsts]
    lists = grouped.ids.with_columns(scores)[rows].with_columns(
        rank=picks.rank, diverse=picks.diverse
    )
    if outside.any():  # Pinned items that were no candidates have no score, and may be of any id.
        ids = grouped.catalog.item_ids.series[picks.items].alias("item_id")
        alike = ids.cast(pl.String).cast(lists["item_id"].dtype, strict=False)
        kept = not alike.has_nulls() and (alike.cast(pl.String) == ids.cast(pl.String)).all()
        lists = lists.with_columns(
            alike if kept else ids, lists["score"].set(pl.Series(outside), None)
        )
        table.native_types.pop("score", None)
        if not kept or not isinstance(table.native_types.get("item_id"), np.dtype):
            table.native_types.pop("item_id", None)
    if ROW_NUMBER in table.frame:
        lists = lists.with_columns(table.frame[ROW_NUMBER][firsts])
    return lists
