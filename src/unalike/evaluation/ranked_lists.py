"""Lists to be measured, with what is known of their users."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from unalike.catalog import Catalog
from unalike.catalog.ids import Ids
from unalike.catalog.roster import Roster
from unalike.errors import UnalikeError, a_few
from unalike.preparation.interactions import read_ratings
from unalike.runtime.arrays import Array
from unalike.runtime.progress import notices
from unalike.tables import Columns, TableSource


@dataclass(frozen=True)
class RankedLists:
    """Lists end to end, each in order of rank."""

    roster: Roster
    users: pl.Series
    offsets: Array
    items: Array  # Their keys.
    entries: Array  # The same items, as the metrics number them.
    test: csr_array | None = None  # Lists × items: what each user liked, held out.

    @property
    def catalog(self) -> Catalog:
        return self.roster.catalog

    def padded(self, values: Array, fill: int) -> Array:
        """A value for each key, from one for each of the catalog's items."""
        return np.pad(values, (0, len(self.roster) - len(values)), constant_values=fill)

    @cached_property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    @cached_property
    def owners(self) -> Array:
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
        """Whether each listed item is relevant. A repeat is not."""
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
        return np.bincount(self.owners, values, len(self.users))

    def histories(self, start: int, stop: int) -> csr_array:
        return self.catalog.histories(self._known_users[start:stop])

    @cached_property
    def _known_users(self) -> Array:
        return self.catalog.user_ids.find_column(self.users)


def read_test(source: TableSource, roster: Roster, columns: Columns) -> pl.DataFrame:
    """Rows of user, item and liked. With no rating column, every row is a like."""
    table = read_ratings(source, columns, "test")
    catalog = roster.catalog
    least = catalog.info.min_rating
    liked = pl.lit(True)
    if "rating" in table and least is not None:
        ratings = table.numbers("rating")
        if not (ratings >= least).any():
            raise UnalikeError(
                f"{table.name}: no {table.header('rating')} reaches {least:g}, the least that the "
                "catalog takes for a like. If every row is a like, remove that column."
            )
        liked = pl.lit(ratings >= least)
    rows = pl.DataFrame({"user": table.ids("user_id"), "item": roster.keys(table.ids("item_id"))})
    _warn_if_known(rows, catalog)
    return rows.with_columns(liked=liked)


def _warn_if_known(test: pl.DataFrame, catalog: Catalog) -> None:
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


def likes_of(users: pl.Series, test: pl.DataFrame, n_items: int) -> csr_array:
    lists = Ids(users).find_column(test["user"])
    if len(users) and (lists < 0).all():
        raise UnalikeError(
            f"None of the test's users, such as {a_few(test['user'][:1])}, has a list."
        )
    kept = (lists >= 0) & test["liked"].to_numpy()
    cells = (lists[kept], test["item"].to_numpy()[kept])
    return csr_array((np.ones(kept.sum(), bool), cells), shape=(len(users), n_items))
