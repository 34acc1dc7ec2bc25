"""The parts that `diversify` and `recommend` share: setting up a batch, running it and warning."""

import os
from collections import Counter
from collections.abc import Callable, Mapping
from numbers import Real
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.catalog.cells import text_of
from unalike.catalog.entries import Entries, OwnColumns, keys_in
from unalike.catalog.roster import Roster
from unalike.diversity.numbers import NumberSpace
from unalike.errors import UnalikeError, counted
from unalike.reranking.api.pinned import plain_pins
from unalike.reranking.api.user_context import ContextTables, UserContext, as_entries
from unalike.reranking.kernel.ordering import is_masked
from unalike.reranking.kernel.selection import NO_ROW, Picks
from unalike.reranking.plan import Plan
from unalike.reranking.planning import Planner, pins_of
from unalike.reranking.rules.breaches import Breach, OnBroken, summary
from unalike.reranking.rules.table import ABSENT, VALUE, Rule
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices
from unalike.runtime.threads import in_chunks
from unalike.tables import Columns, TableSource
from unalike.tables.formats import is_named_as_a_table

_CHUNK_ROWS = 100_000


class Batch(NamedTuple):
    """Candidates in the form that `Plan.run` takes.

    `items` are positions in `entries` if there are any, and otherwise positions in the catalog.
    """

    offsets: Array
    items: Array
    scores: Array
    context: UserContext
    entries: Entries | None = None

    def lists(self, plan: Plan) -> Picks:
        return make_lists(plan, self.offsets, self.items, self.scores, self.context)

    def keys(self, items: Array) -> Array:
        return items if self.entries is None else self.entries.keys[items]


class Job:
    """What stays the same for all parts of one call: the options, item keys and side tables."""

    def __init__(
        self,
        catalog: Catalog,
        options: Mapping[str, Any],
        roles: Columns,
        shown: TableSource = None,
        history: TableSource = None,
    ) -> None:
        self.planner = Planner(catalog, {**options, "pinned": None})
        pinned = plain_pins(options.get("pinned"), self.planner.options["k"])
        self.roster = Roster(catalog)
        pins = pin_table = None
        if _is_table(pinned, catalog):
            pin_table = pinned
        elif pinned is not None:
            pins = pins_of(pinned, self._keys, self.planner.options["k"])
        self.context = ContextTables(
            self.roster, self.planner, roles, pins, shown, pin_table, history
        )

    def batch(
        self,
        users: pl.Series,
        candidates: tuple[Array, Array, Array],
        columns: OwnColumns,
        table_rows: Callable[[], Array],
        queries: pl.Series | None = None,
    ) -> Batch:
        """Build a batch. `candidates` holds the offsets, item keys and scores.

        `table_rows()` gives each candidate's row in `columns`.
        """
        offsets, keys, scores = candidates
        context = self.context.for_users(users, queries=queries)
        has_all = not self.planner.lacking()
        if has_all and not self.planner.uses(columns) and not self.context.bring_columns:
            return Batch(offsets, keys, scores, context, self.roster.entries())
        items, settled, pairs = as_entries(offsets, keys, scores, context.settled)
        rows = np.append(table_rows(), np.full(len(pairs) - len(keys), -1))
        brought = [(columns, rows), *self.context.brought(users, queries, pairs)]
        entries = Entries(keys_in(pairs), len(self.roster.catalog), self.roster.ids_of, brought)
        return Batch(offsets, items, scores, context._replace(settled=settled), entries)

    def _keys(self, ids: list[Any]) -> Array:
        if not all(isinstance(each, str | Real) for each in ids):
            raise UnalikeError("pinned must be a flat list of ids.")
        return self.roster.keys(pl.Series(list(map(text_of, ids)), dtype=pl.String))


def announce(plan: Plan) -> None:
    notices.info("Using %s.", plan)
    if isinstance(getattr(plan.metric.scorer(), "space", None), NumberSpace):
        notices.info("%s is compared as a number, and not as a label.", plan.metric.name)


class Tally:
    """Collects broken rules and missing data from any thread, and reports them once at the end."""

    def __init__(self, on_broken: OnBroken | None = None) -> None:
        self._counting = Lock()
        self._metric = ""
        self._n_candidates = 0
        self._n_lacking = 0
        self._on_broken = on_broken
        self._breaches: list[tuple[Any, Breach]] = []  # Pairs of user and breach.
        self._is_matched: dict[Rule, bool] = {}  # Whether some item has the rule's value.
        self._n_pins_without_values = 0

    def count(
        self,
        plan: Plan,
        batch: Batch,
        picks: Picks,
        users: pl.Series,
        queries: pl.Series | None = None,
    ) -> None:
        candidates = batch.items
        if (entries := batch.entries) is not None:
            included = ~is_masked(batch.scores)
            if entries.n_known:  # New items have a notice of their own.
                included &= batch.keys(candidates) < entries.n_known
            candidates = candidates[included]
        rules_alone = plan.options["metric"] is None and not plan.metric.has_data.any()
        n_lacking = 0 if rules_alone else plan.metric.count_lacking(candidates)
        breaches = plan.breaches(picks)
        their_users: list[Any] = [None] * len(breaches)
        if breaches:
            their_users = users.gather(list(breaches)).to_list()
            if queries is not None:
                their_users = list(zip(their_users, queries.gather(list(breaches)), strict=True))
        with self._counting:
            self._metric = plan.metric.name
            self._n_candidates += len(batch.items)
            self._n_lacking += n_lacking
            self._breaches += zip(their_users, breaches.values(), strict=True)
            self._count_unruled(plan, batch, picks)

    def _count_unruled(self, plan: Plan, batch: Batch, picks: Picks) -> None:
        """Note the rules that match no item, and the pins that no rule can apply to."""
        if plan.rulebook is None or len(batch.items) == 0:
            return
        rules, table = plan.rulebook
        for rule, value in zip(rules, table.rules[:, VALUE].tolist(), strict=True):
            self._is_matched[rule] = self._is_matched.get(rule) or value != ABSENT
        if batch.entries is not None and not batch.entries.n_known:
            pins = picks.items[picks.rows == NO_ROW]
            has_values = (table.starts[:, pins + 1] > table.starts[:, pins]).any(axis=0)
            self._n_pins_without_values += int(np.count_nonzero(~has_values))

    def report(self) -> None:
        for rule, is_matched in self._is_matched.items():
            if not is_matched:
                notices.warning(
                    f"No candidate has the value {rule.value!r} that `{rule}` names. Check its "
                    "spelling and case."
                )
        if self._n_pins_without_values:
            notices.warning(
                f"The rules could not count {counted(self._n_pins_without_values, 'pin')}, since "
                "a pin that is not among its user's candidates has no values. Add it to them with "
                "a score of -inf, or give a `catalog`."
            )
        if self._on_broken is not None:
            for user, breach in self._breaches:
                self._on_broken(breach._replace(user_id=user))
        elif self._breaches:
            notices.warning(summary(Counter(breach for _, breach in self._breaches)))
        if self._n_lacking:
            notices.warning(
                f"{self._n_lacking:,} of {self._n_candidates:,} candidates have no data for the "
                f"metric {self._metric}. They were neither rewarded nor banned."
            )


def make_lists(
    plan: Plan, offsets: Array, items: Array, scores: Array, context: UserContext
) -> Picks:
    """Call `Plan.run` on chunks of the batch in parallel, and join the results."""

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
    """Whether `pinned` is a table. A string is one if it looks like a file and is not an id."""
    if isinstance(pinned, str):
        is_file = is_named_as_a_table(pinned) or Path(pinned).is_dir()
        return is_file and bool(catalog.item_ids.find([pinned])[0] < 0)
    # Ask the type, because a pandas Series exposes each label of its index as an attribute.
    return isinstance(pinned, os.PathLike) or hasattr(type(pinned), "columns")
