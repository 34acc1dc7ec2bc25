"""What else a batch may know of each user: earlier pages, pinned items, and a history."""

import os
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.catalog.grouping import item_positions
from unalike.catalog.ids import Ids
from unalike.errors import UnalikeError
from unalike.reranking.given import Given, given_for
from unalike.reranking.recipe import Recipe
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices
from unalike.tables import Columns, Table, TableSource, read_table


def is_table(pinned: Any) -> bool:
    return isinstance(pinned, os.PathLike) or hasattr(pinned, "columns")


class Extras:
    """Each table has user_id and item_id. `pinned` may have rank, and else goes by its order."""

    def __init__(
        self,
        catalog: Catalog,
        recipe: Recipe,
        roles: Columns,
        shown: TableSource = None,
        pinned: TableSource = None,
        history: TableSource = None,
    ) -> None:
        self._catalog, self._recipe = catalog, recipe
        if history is not None and not recipe.metric.personal:
            raise UnalikeError("A history applies only to xquad, calibrated and a personal weight.")

        def read(source: TableSource, what: str) -> tuple[Table, pl.DataFrame]:
            table = read_table(source, what, ["user_id", "item_id"], ["rank"], roles)
            return table, pl.DataFrame(
                {"user": table.ids("user_id"), "item": item_positions(table, catalog)}
            )

        parts = []
        if shown is not None:
            parts.append(read(shown, "shown")[1].with_columns(rank=pl.lit(0, pl.Int64)))
        if pinned is not None:
            parts.append(self._ranked(*read(pinned, "pinned")))
        self._given = pl.concat(parts, how="vertical_relaxed") if parts else None
        self._history = None if history is None else read(history, "history")[1].unique()
        self._strangers = self._users = self._matched = 0

    def for_users(self, users: pl.Series) -> "UserExtras":
        given = histories = None
        if self._given is not None:
            lists, rows = _own_rows(users, self._given)
            self._matched += len(rows)
            items, ranks = rows["item"].to_numpy(), rows["rank"].to_numpy()
            given = given_for(len(users), lists, items, ranks, self._recipe.pins)
        if self._history is not None:
            lists, rows = _own_rows(users, self._history)
            shape = (len(users), len(self._catalog))
            histories = csr_array((np.ones(len(rows)), (lists, rows["item"].to_numpy())), shape)
        elif self._recipe.metric.personal:
            histories = self._catalog.histories(self._catalog.user_ids.find_column(users))
        if histories is not None:
            self._strangers += int(np.sum(np.diff(histories.indptr) == 0))
        self._users += len(users)
        return UserExtras(given, histories)

    def report(self) -> None:
        if self._strangers:
            notices.warning(
                f"{self._strangers:,} of {self._users:,} users have no history, so nothing is "
                "personal for them."
            )
        if self._given is not None and len(self._given) and not self._matched:
            notices.warning("None of the users with shown or pinned items has candidates.")

    def _ranked(self, table: Table, rows: pl.DataFrame) -> pl.DataFrame:
        in_order = pl.int_range(1, pl.len() + 1).over("user")
        rows = rows.with_columns(rank=table.numbers("rank") if "rank" in table else in_order)
        k, role = self._recipe.procedure.k, "rank" if "rank" in table else "item_id"
        if (outside := ~rows["rank"].is_between(1, k) | (rows["rank"] % 1 != 0)).any():
            table.refuse(role, outside, f"is pinned outside the ranks 1 to k = {k}")
        for column in ("rank", "item"):
            if (repeated := rows.select("user", column).is_duplicated()).any():
                table.refuse(role, repeated, f"repeats the {column} of another of this user's pins")
        return rows.cast({"rank": pl.Int64})


class UserExtras:
    def __init__(self, given: Given | None, histories: csr_array | None) -> None:
        self._given, self._histories = given, histories

    def between(self, start: int, stop: int) -> tuple[csr_array | None, Given | None]:
        given, histories = self._given, self._histories
        return (
            None if histories is None else histories[start:stop],
            given and given._replace(offsets=given.offsets[start : stop + 1]),
        )


def _own_rows(users: pl.Series, rows: pl.DataFrame) -> tuple[Array, pl.DataFrame]:
    lists = Ids(users).find_column(rows["user"])
    return lists[lists >= 0], rows.filter(lists >= 0)
