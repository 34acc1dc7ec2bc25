"""A scratch copy of a candidates file, grouped by user so that one list can be read quickly."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.catalog.cells import numbers_of
from unalike.catalog.grouping import group_by_user
from unalike.catalog.roster import Roster
from unalike.catalog.series import cells_of_series
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.tables import Columns, Table
from unalike.tables.partitions import ROW_NUMBER, read_by_user
from unalike.tables.roles import spelling

ROLES = ["user_id", "item_id", "score"]
_RESERVED = {spelling(name) for name in [*ROLES, "query_id", "rank", "diverse"]}
_INDEX = "index.parquet"
_ROW_GROUP = 10_000  # Reading a list decodes only the row groups that it touches.
_SAMPLE_ROWS = 20_000


class Owner(NamedTuple):
    """Whose list it is. `query` is empty unless the file has a query_id."""

    user: str
    query: str


def store_candidates(file: Path, catalog: Catalog, roles: Columns, folder: Path) -> None:
    """Read the file as `diversify` does, in parts if it is large, and write the copy."""
    roster = Roster(catalog)
    indexes = []
    for part, table in enumerate(read_by_user(file, "candidates", ROLES, roles, _checked)):
        roles.check_used()
        if len(table) == 0:
            continue
        grouped = group_by_user(table, roster)
        rows = grouped.rows()
        own = [name for name in table.others.names if spelling(name) not in _RESERVED]
        frame = grouped.ids.select(ROLES[:2]).cast({pl.Categorical: pl.String, pl.Enum: pl.String})
        frame = frame.with_columns(table.numbers("score"), *(_typed(table, name) for name in own))
        frame[rows].write_parquet(
            folder / f"{part}.parquet", compression="lz4", row_group_size=_ROW_GROUP
        )
        starts = grouped.offsets[:-1]
        first_rows = pl.Series(rows[starts])
        if ROW_NUMBER in table.frame:
            first_rows = table.frame[ROW_NUMBER].gather(first_rows)
        index = {
            "user": grouped.users.cast(pl.String),
            "query": "" if grouped.queries is None else grouped.queries.cast(pl.String),
            "part": part,
            "start": starts,
            "length": grouped.offsets[1:] - starts,
            "first_row": first_rows,
            "fits_catalog": _fits_catalog(roster, grouped.keys),
        }
        indexes.append(pl.DataFrame(index))
    if not indexes:
        raise UnalikeError(f"{file} has no rows.")
    lists = pl.concat(indexes, how="vertical_relaxed").sort("first_row")
    lists.write_parquet(folder / _INDEX)


class StoredCandidates:
    """The lists that `store_candidates` wrote, numbered from 0 in the order of the file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._index = pl.read_parquet((folder / _INDEX).read_bytes())

    def __len__(self) -> int:
        return len(self._index)

    @property
    def fits_catalog(self) -> bool:
        """Whether the file as a whole passes the check of `diversify` for the wrong catalog."""
        return bool(self._index["fits_catalog"].all())

    def owner(self, number: int) -> Owner:
        return Owner(self._index["user"][number], self._index["query"][number])

    def find(self, owner: Owner) -> int | None:
        """The number of this list, or of the user's first list if no query is given."""
        matches = self._index["user"] == owner.user
        if owner.query:
            matches &= self._index["query"] == owner.query
        return matches.index_of(True)

    def rows(self, number: int) -> pl.DataFrame:
        part, start, length = self._index.select("part", "start", "length").row(number)
        return self._scan(part).slice(start, length).collect()

    def sample(self) -> pl.DataFrame:
        """Some rows of the columns that have no role."""
        return self._scan(self._index["part"][0]).head(_SAMPLE_ROWS).collect().drop(ROLES)

    def _scan(self, part: int) -> pl.LazyFrame:
        return pl.scan_parquet(self._folder / f"{part}.parquet", glob=False)


def _fits_catalog(roster: Roster, keys: Array) -> bool:
    try:
        roster.refuse_mismatch(keys, "candidates")
    except UnalikeError:
        return False
    return True


def _checked(table: Table) -> dict[str, pl.Series]:
    checked = {"item_id": table.ids("item_id"), "score": table.numbers("score")}
    queries = table.queries()
    return checked if queries is None else checked | {"query_id": queries}


def _typed(table: Table, name: str) -> pl.Series:
    """Parse a text file's column now, since one user's rows may not show what kind it is."""
    column = table.others.column(name)
    if not table.others.are_text:
        return column
    cells = cells_of_series(column, untyped=True)
    if cells.kind() == "numbers":
        distinct = pl.Series(name, numbers_of(cells), nan_to_null=True)
    else:
        distinct = pl.Series(name, [_as_list(value) for value in cells.values])
    return distinct if cells.rows is None else distinct[cells.rows]


def _as_list(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value
