"""The per-user inputs of a batch besides the candidates: shown items, pins and histories."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog.entries import OwnColumns, best_rows, pairs_between, pairs_of, places_in
from unalike.catalog.grouping import match_lists, own_columns, owners_of
from unalike.catalog.roster import Roster
from unalike.errors import UnalikeError
from unalike.reranking.kernel.pins import SHOWN, Pins, Settled, settle
from unalike.reranking.planning import Planner
from unalike.runtime.arrays import Array, frozen
from unalike.runtime.progress import notices
from unalike.tables import Columns, Table, TableSource, read_table


class UserContext(NamedTuple):
    """The histories and settled items of some users, in the order of their lists."""

    histories: csr_array | None = None
    settled: Settled | None = None

    def between(self, start: int, stop: int) -> "UserContext":
        histories, settled = self
        if histories is not None:
            histories = histories[start:stop]
        if settled is not None:
            settled = settled._replace(offsets=settled.offsets[start : stop + 1])
        return UserContext(histories, settled)


class ContextTables:
    """Reads the tables `shown`, `pinned` and `history`, each of which has user_id and item_id.

    If `pinned` has no rank column, each user's pins take the first ranks in the order of the rows.
    """

    def __init__(
        self,
        roster: Roster,
        planner: Planner,
        roles: Columns,
        pins: Pins | None = None,
        shown: TableSource = None,
        pinned: TableSource = None,
        history: TableSource = None,
    ) -> None:
        self._roster = roster
        self._catalog = roster.catalog
        self._planner = planner
        self._roles = roles
        self._pins = pins
        self._with_columns: list[tuple[OwnColumns, pl.DataFrame]] = []
        self.pinned_keys = [] if pins is None else pins.items.tolist()
        if history is not None:
            planner.check_takes_history()
        parts = []
        self._pins_have_queries = False
        if shown is not None:
            _, rows = self._read(shown, "shown")
            parts.append(rows.with_columns(rank=pl.lit(SHOWN, pl.Int64)))
        if pinned is not None:
            parts.append(self._ranked(*self._read(pinned, "pinned")))
            self.pinned_keys += parts[-1]["item"].to_list()
            self._pins_have_queries = parts[-1]["query"].count() > 0
        self._settled = pl.concat(parts, how="vertical_relaxed") if parts else None
        self._history = None if history is None else self._read_history(history)
        self._n_users = 0
        self._n_without_history = 0
        self._n_settled_rows_used = 0

    def for_users(
        self, users: pl.Series, histories: csr_array | None = None, queries: pl.Series | None = None
    ) -> UserContext:
        """These users' context. Pass `histories` if they are already loaded."""
        if self._pins_have_queries and queries is None:
            raise UnalikeError(
                "The pins are for each query of a user, but the lists are for each user. Remove "
                "the pins' column of queries."
            )
        self._n_users += len(users)
        if not self._planner.source.personal:
            histories = None
        else:
            histories = self._histories(users, queries) if histories is None else histories
            self._n_without_history += int(np.sum(np.diff(histories.indptr) == 0))
        if self._settled is None:
            settled = None if self._pins is None else settle(len(users), pins=self._pins)
            return UserContext(histories, settled)
        lists, rows = _rows_of_lists(users, queries, self._settled)
        self._n_settled_rows_used += len(rows)
        items, ranks = rows["item"].to_numpy(), rows["rank"].to_numpy()
        return UserContext(histories, settle(len(users), lists, items, ranks, self._pins))

    def brought(
        self, users: pl.Series, queries: pl.Series | None, pairs: Array
    ) -> list[tuple[OwnColumns, Array]]:
        """The further columns of the shown and pinned tables.

        Each table's columns come with the row of each (list, key) pair in that table, or −1.
        """
        brought = []
        for columns, rows in self._with_columns:
            lists, matched = match_lists(users, queries, rows)
            places = places_in(pairs_of(lists, rows["item"].to_numpy()[matched]), pairs)
            brought.append((columns, np.append(matched, -1)[places]))
        return brought

    @property
    def bring_columns(self) -> bool:
        return bool(self._with_columns)

    def report(self) -> None:
        report_histories(self._n_without_history, self._n_users)
        if self._settled is not None and len(self._settled) and not self._n_settled_rows_used:
            owners = "queries" if self._settled["query"].count() else "users"
            notices.warning(f"None of the {owners} with shown or pinned items has candidates.")

    def _read(self, source: TableSource, what: str) -> tuple[Table, pl.DataFrame]:
        roles = self._roles
        table = read_table(source, what, ["user_id", "item_id"], ["rank"], roles, of_lists=True)
        rows = owners_of(table).with_columns(item=self._roster.keys(table.ids("item_id")))
        if self._planner.uses(columns := own_columns(table)):
            self._with_columns.append((columns, rows))
        return table, rows

    def _read_history(self, source: TableSource) -> pl.DataFrame:
        """Read the history, dropping the items that the catalog lacks, whose genres are unknown."""
        table = read_table(source, "history", ["user_id", "item_id"], columns=self._roles)
        roster = Roster(self._catalog)
        keys = roster.keys(table.ids("item_id"))
        roster.refuse_mismatch(keys, table.name)
        rows = owners_of(table).with_columns(item=keys)
        return rows.filter(keys < len(self._catalog)).unique()

    def _histories(self, users: pl.Series, queries: pl.Series | None) -> csr_array:
        if self._history is not None:
            lists, rows = _rows_of_lists(users, queries, self._history)
            shape = (len(users), len(self._catalog))
            return csr_array((np.ones(len(rows)), (lists, rows["item"].to_numpy())), shape)
        return self._catalog.histories(self._catalog.user_ids.find_column(users))

    def _ranked(self, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
        in_order = pl.int_range(1, pl.len() + 1).over("user", "query")
        rows = rows.with_columns(rank=table.numbers("rank") if "rank" in table else in_order)
        role = "rank" if "rank" in table else "item_id"
        k = self._planner.options["k"]
        if (outside := ~rows["rank"].is_between(1, k) | (rows["rank"] % 1 != 0)).any():
            table.refuse(role, outside, f"is pinned outside the ranks 1 to k = {k}")
        for column in ("rank", "item"):
            if (repeated := rows.select("user", "query", column).is_duplicated()).any():
                table.refuse(role, repeated, f"repeats the {column} of another of this user's pins")
        return rows.cast({"rank": pl.Int64})


def report_histories(n_without: int, n_users: int) -> None:
    if n_without:
        notices.warning(
            f"{n_without:,} of {n_users:,} users have no history, so nothing is personal for them."
        )


def as_entries(
    offsets: Array, keys: Array, scores: Array, settled: Settled | None
) -> tuple[Array, Settled | None, Array]:
    """Renumber the candidates and settled items as entries, which catalog/entries.py defines.

    Returns both renumbered, and each entry's (list, key) pair. The candidates' rows are the first
    entries, and the settled items that are not candidates follow.
    """
    pairs = pairs_between(offsets, keys)
    items = best_rows(pairs, scores)
    if settled is None:
        return items, None, pairs
    wanted = pairs_between(settled.offsets, settled.items)
    pairs = np.append(pairs, np.unique(wanted[places_in(pairs, wanted) < 0]))
    entries = np.append(items, np.arange(len(items), len(pairs)))[places_in(pairs, wanted)]
    return items, settled._replace(items=frozen(entries, np.int32)), pairs


def _rows_of_lists(
    users: pl.Series, queries: pl.Series | None, rows: pl.DataFrame
) -> tuple[Array, pl.DataFrame]:
    lists, matched = match_lists(users, queries, rows)
    return lists, rows[matched]
