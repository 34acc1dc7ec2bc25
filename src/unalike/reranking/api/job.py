"""What `diversify` and `recommend` share: a batch's set-up, its run, and its notices."""

import os
from collections.abc import Mapping
from threading import Lock
from typing import Any

import numpy as np

from unalike.catalog import Catalog
from unalike.errors import counted
from unalike.reranking.api.user_context import ContextTables, UserContext
from unalike.reranking.kernel.selection import NO_ROW, Picks
from unalike.reranking.plan import Plan
from unalike.reranking.planning import make_plan
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import Columns, TableSource

_CHUNK_ROWS = 100_000


class Job:
    def __init__(
        self,
        catalog: Catalog,
        options: Mapping[str, Any],
        roles: Columns,
        shown: TableSource = None,
        history: TableSource = None,
    ) -> None:
        pin_table = None
        if _is_table(options.get("pinned"), catalog):
            pin_table = options["pinned"]
            options = {**options, "pinned": None}
        self.plan = make_plan(catalog, options)
        self.context = ContextTables(catalog, self.plan, roles, shown, pin_table, history)
        self._counting = Lock()
        self._n_candidates = 0
        self._n_lacking = 0
        self._n_over_cap = 0

    def announce(self) -> None:
        notices.info("Using %s.", self.plan)

    def count(self, candidates: Array, picks: Picks) -> None:
        """Note what `report` must tell of these candidates and their lists."""
        n_lacking = self.plan.metric.count_lacking(candidates)
        n_over_cap = self.plan.count_over_cap(picks)
        with self._counting:
            self._n_candidates += len(candidates)
            self._n_lacking += n_lacking
            self._n_over_cap += n_over_cap

    def report(self) -> None:
        if self._n_over_cap:
            notices.warning(
                f"A cap gave way in {counted(self._n_over_cap, 'list')}, where no candidate that "
                "was left fitted. Raise the cap, or give more candidates."
            )
        if self._n_lacking:
            notices.warning(
                f"{self._n_lacking:,} of {self._n_candidates:,} candidates have no data for the "
                f"metric {self.plan.metric.name}. They were neither rewarded nor banned."
            )
        self.context.report()


def make_lists(
    plan: Plan, offsets: Array, items: Array, scores: Array, context: UserContext
) -> Picks:
    """`Plan.run` on every core."""

    def run(start: int, stop: int) -> Array:
        first_row = offsets[start]
        rows = slice(first_row, offsets[stop])
        chunk_offsets = offsets[start : stop + 1] - first_row
        picks = plan.run(chunk_offsets, items[rows], scores[rows], *context.between(start, stop))
        picks.lists[:] += start
        picks.rows[picks.rows != NO_ROW] += first_row
        return picks.entries

    n_lists = len(offsets) - 1
    compiled = plan.metric.compiled
    most_rows = _CHUNK_ROWS if compiled else _CHUNK_ROWS // 100
    chunk_rows = min(most_rows, max(len(items) // 8, 10_000))
    chunk_lists = max(1, chunk_rows * n_lists // max(1, len(items)))
    chunks = in_chunks(run, n_lists, chunk_lists, "Diversifying", compiled)
    return Picks(np.concatenate(chunks, axis=1))


def _is_table(pinned: Any, catalog: Catalog) -> bool:
    """As for `shown`, a string is a file, unless it is the id of an item."""
    if isinstance(pinned, str):
        return bool(catalog.item_ids.find([pinned])[0] < 0)
    return isinstance(pinned, os.PathLike) or hasattr(pinned, "columns")
