"""What else a batch may know of each user: earlier pages, pinned items, and a history."""

from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.catalog.grouping import item_positions
from unalike.catalog.ids import Ids
from unalike.errors import UnalikeError
from unalike.reranking.kernel.pins import SHOWN, Settled, settle
from unalike.reranking.plan import Plan
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices
from unalike.tables import Columns, Table, TableSource, read_table


class UserContext(NamedTuple):
    """For some users, in the order of their lists."""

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
    """Each table has user_id and item_id. `pinned` may have rank, and else goes by its order."""

    def __init__(
        self,
        catalog: Catalog,
        plan: Plan,
        roles: Columns,
        shown: TableSource = None,
        pinned: TableSource = None,
        history: TableSource = None,
    ) -> None:
        self._catalog = catalog
        self._plan = plan
        self._roles = roles
        if history is not None and not plan.metric.personal:
            raise UnalikeError("`history` applies only to xquad, calibrated and a personal weight.")
        parts = []
        if shown is not None:
            _, rows = self._read(shown, "shown")
            parts.append(rows.with_columns(rank=pl.lit(SHOWN, pl.Int64)))
        if pinned is not None:
            parts.append(self._ranked(*self._read(pinned, "pinned")))
        self._settled = pl.concat(parts, how="vertical_relaxed") if parts else None
        self._history = None if history is None else self._read(history, "history")[1].unique()
        self._n_users = 0
        self._n_without_history = 0
        self._n_settled_rows_used = 0

    def for_users(self, users: pl.Series, histories: csr_array | None = None) -> UserContext:
        """A caller that has the users' `histories` at hand may pass them."""
        self._n_users += len(users)
        if not self._plan.metric.personal:
            histories = None
        else:
            histories = self._histories(users) if histories is None else histories
            self._n_without_history += int(np.sum(np.diff(histories.indptr) == 0))
        if self._settled is None:
            return UserContext(histories)
        lists, rows = _rows_of_users(users, self._settled)
        self._n_settled_rows_used += len(rows)
        items, ranks = rows["item"].to_numpy(), rows["rank"].to_numpy()
        return UserContext(histories, settle(len(users), lists, items, ranks, self._plan.pins))

    def report(self) -> None:
        if self._n_without_history:
            notices.warning(
                f"{self._n_without_history:,} of {self._n_users:,} users have no history, so "
                "nothing is personal for them."
            )
        if self._settled is not None and len(self._settled) and not self._n_settled_rows_used:
            notices.warning("None of the users with shown or pinned items has candidates.")

    def _read(self, source: TableSource, what: str) -> tuple[Table, pl.DataFrame]:
        table = read_table(source, what, ["user_id", "item_id"], ["rank"], self._roles)
        items = item_positions(table, self._catalog)
        return table, pl.DataFrame({"user": table.ids("user_id"), "item": items})

    def _histories(self, users: pl.Series) -> csr_array:
        if self._history is not None:
            lists, rows = _rows_of_users(users, self._history)
            shape = (len(users), len(self._catalog))
            return csr_array((np.ones(len(rows)), (lists, rows["item"].to_numpy())), shape)
        return self._catalog.histories(self._catalog.user_ids.find_column(users))

    def _ranked(self, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
        in_order = pl.int_range(1, pl.len() + 1).over("user")
        rows = rows.with_columns(rank=table.numbers("rank") if "rank" in table else in_order)
        role = "rank" if "rank" in table else "item_id"
        k = self._plan.k
        if (outside := ~rows["rank"].is_between(1, k) | (rows["rank"] % 1 != 0)).any():
            table.refuse(role, outside, f"is pinned outside the ranks 1 to k = {k}")
        for column in ("rank", "item"):
            if (repeated := rows.select("user", column).is_duplicated()).any():
                table.refuse(role, repeated, f"repeats the {column} of another of this user's pins")
        return rows.cast({"rank": pl.Int64})


def _rows_of_users(users: pl.Series, rows: pl.DataFrame) -> tuple[Array, pl.DataFrame]:
    lists = Ids(users).find_column(rows["user"])
    return lists[lists >= 0], rows.filter(lists >= 0)
