"""Lists to be measured, with what is known of their users."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.catalog.grouping import match_lists, owners_of
from unalike.catalog.roster import Roster
from unalike.errors import UnalikeError, a_few
from unalike.preparation.interactions import codes_in, read_ratings, read_values
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices
from unalike.tables import Columns, Table, TableSource
from unalike.tables.verdicts import LIKE


@dataclass(frozen=True)
class RankedLists:
    """Lists end to end, each in order of rank."""

    roster: Roster
    users: pl.Series
    offsets: Array
    items: Array  # Each listed item's key, which catalog/entries.py defines.
    entries: Array  # The same items, as the metrics number them.
    test: csr_array | None = None  # Lists × items: what each user liked, held out.

    @property
    def catalog(self) -> Catalog:
        return self.roster.catalog

    def padded(self, values: Array, fill: int) -> Array:
        """Extend an array over the catalog's items with `fill` for each item that it lacks."""
        return np.pad(values, (0, len(self.roster) - len(values)), constant_values=fill)

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Array:
        """For each listed item, the index of its list."""
        return np.repeat(np.arange(len(self.users)), self.sizes)

    @cached_property
    def ranks(self) -> Array:
        ranks: Array = np.arange(len(self.items)) - self.offsets[self.owners] + 1
        return ranks

    @cached_property
    def relevant(self) -> csr_array:
        if self.test is None:
            raise UnalikeError("That measure needs held-out ratings. Give them with `test`.")
        return self.test

    @cached_property
    def hits(self) -> Array:
        """Whether each listed item is a held-out like. A repeated item counts only once."""
        n_items = len(self.roster)
        likes = self.relevant.tocoo()
        listed_pairs = self.owners * n_items + self.items
        liked_pairs = likes.row.astype(np.int64) * n_items + likes.col
        found = np.flatnonzero(np.isin(listed_pairs, liked_pairs))
        _, firsts = np.unique(listed_pairs[found], return_index=True)
        hits = np.zeros(len(listed_pairs), bool)
        hits[found[firsts]] = True
        return hits

    def head(self, k: int) -> "RankedLists":
        offsets = np.append(0, np.minimum(self.sizes, min(k, len(self.items))).cumsum())
        return replace(self.take(self.ranks <= k), offsets=offsets)

    def take(self, rows: Array) -> "RankedLists":
        return replace(self, items=self.items[rows], entries=self.entries[rows])

    def totals(self, values: Array) -> Array:
        """Sum a value for each listed item into a value for each list."""
        return np.bincount(self.owners, values, len(self.users))

    def histories(self, start: int, stop: int) -> csr_array:
        return self.catalog.histories(self._known_users[start:stop])

    @cached_property
    def _known_users(self) -> Array:
        return self.catalog.user_ids.find_column(self.users)


def read_test(source: TableSource, roster: Roster, columns: Columns) -> pl.DataFrame:
    """Rows of user, query, item and liked. With no rating column, every row is a like."""
    table = read_ratings(source, columns, "test", ["query_id"])
    liked = _likes_in(table, roster.catalog.info.min_rating) if "rating" in table else True
    rows = owners_of(table).with_columns(item=roster.keys(table.ids("item_id")))
    _warn_if_known(rows, roster.catalog)
    return rows.with_columns(liked=liked)


def _likes_in(table: Table, least: float | None) -> pl.Series | bool:
    ratings, are_verdicts = read_values(table)
    if are_verdicts:
        return ratings >= LIKE
    if least is None:
        return True
    if not (ratings >= least).any():
        raise UnalikeError(
            f"{table.name}: no {table.header('rating')} reaches {least:g}, the least that the "
            "catalog takes for a like. If every row is a like, pass `columns={'rating': None}`."
        )
    if (code := max(codes_in(table, ratings.to_numpy()), default=0)) > max(least, 0):
        notices.warning(
            f"{table.name}: {code:g} counts as liked. If it means no rating, remove those rows."
        )
    return ratings >= least


def _warn_if_known(test: pl.DataFrame, catalog: Catalog) -> None:
    """Warn if the catalog was prepared with some of the test ratings, which leaks them."""
    users = catalog.user_ids.find_column(test["user"])
    items = test["item"].to_numpy()
    both_known = (users >= 0) & (items < len(catalog))
    users, items = users[both_known], items[both_known]
    known = np.count_nonzero(catalog.ratings[users, items]) if len(users) else 0
    if known:
        notices.warning(
            f"{known:,} of the {len(test):,} test ratings are in {catalog.label}. A sweep takes "
            "them out, but other commands do not, so their figures will differ. For a fair test, "
            "prepare it from the training ratings."
        )


def likes_of(
    users: pl.Series, test: pl.DataFrame, n_items: int, queries: pl.Series | None = None
) -> csr_array:
    """The held-out likes as a lists × items matrix."""
    if "query" not in test:
        test = test.with_columns(query=None)
    lists, rows = match_lists(users, queries, test)
    if len(users) and not len(rows):
        by_query = queries is not None and test["query"].count()
        column, owners = ("query", "queries") if by_query else ("user", "users")
        raise UnalikeError(
            f"None of the test's {owners}, such as {a_few(test[column][:1])}, has a list."
        )
    kept = test["liked"].to_numpy()[rows]
    cells = (lists[kept], test["item"].to_numpy()[rows[kept]])
    return csr_array((np.ones(kept.sum(), bool), cells), shape=(len(users), n_items))
