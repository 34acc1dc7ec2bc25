"""What `diversify` and `recommend` share: a batch's set-up, its run, and its notices."""

import os
from collections import Counter
from collections.abc import Mapping
from threading import Lock
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.reranking.api.user_context import ContextTables, UserContext
from unalike.reranking.kernel.selection import NO_ROW, Picks
from unalike.reranking.plan import Plan
from unalike.reranking.planning import make_plan
from unalike.reranking.rules.breaches import Breach, OnBroken, summary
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
        on_broken: OnBroken | None = None,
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
        self._on_broken = on_broken
        self._breaches: list[tuple[Any, Breach]] = []  # With each one's user.

    def announce(self) -> None:
        notices.info("Using %s.", self.plan)

    def count(self, candidates: Array, picks: Picks, users: pl.Series | None = None) -> None:
        """Note what `report` must tell of candidates and their lists. `on_broken` needs `users`."""
        n_lacking = self.plan.metric.count_lacking(candidates)
        breaches = self.plan.breaches(picks)
        their_users = [None] * len(breaches)
        if breaches and users is not None:
            their_users = users.gather(list(breaches)).to_list()
        with self._counting:
            self._n_candidates += len(candidates)
            self._n_lacking += n_lacking
            self._breaches += zip(their_users, breaches.values(), strict=True)

    def report(self) -> None:
        if self._on_broken is not None:
            for user, breach in self._breaches:
                self._on_broken(breach._replace(user_id=user))
        elif self._breaches:
            notices.warning(summary(Counter(breach for _, breach in self._breaches)))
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

    def run(start: int, stop: int) -> Picks:
        first_row = offsets[start]
        rows = slice(first_row, offsets[stop])
        chunk_offsets = offsets[start : stop + 1] - first_row
        picks = plan.run(chunk_offsets, items[rows], scores[rows], *context.between(start, stop))
        picks.lists[:] += start
        picks.rows[picks.rows != NO_ROW] += first_row
        return picks

    n_lists = len(offsets) - 1
    compiled = plan.metric.compiled
    most_rows = _CHUNK_ROWS if compiled else _CHUNK_ROWS // 100
    chunk_rows = min(most_rows, max(len(items) // 8, 10_000))
    chunk_lists = max(1, chunk_rows * n_lists // max(1, len(items)))
    chunks = in_chunks(run, n_lists, chunk_lists, "Diversifying", compiled)
    entries = np.concatenate([chunk.entries for chunk in chunks], axis=1)
    outcomes = [chunk.outcomes for chunk in chunks if chunk.outcomes is not None]
    return Picks(entries, np.concatenate(outcomes) if outcomes else None)


def _is_table(pinned: Any, catalog: Catalog) -> bool:
    """As for `shown`, a string is a file, unless it is the id of an item."""
    if isinstance(pinned, str):
        return bool(catalog.item_ids.find([pinned])[0] < 0)
    return isinstance(pinned, os.PathLike) or hasattr(pinned, "columns")
