"""Brings each user's rows of several DataFrames together on an executor."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple, Self

import narwhals as nw
import numpy as np
import polars as pl
import pyarrow as pa
from pyspark.sql import DataFrame, functions, types
from pyspark.sql.pandas.types import to_arrow_schema

from unalike.errors import UnalikeError
from unalike.spark.notices import Relay
from unalike.tables import Columns
from unalike.tables.others import Others

_ROWS_AT_ONCE = 1_000_000
_BYTES_AT_ONCE = 200_000_000
_TABLE, _ORDER = "unalike_table", "unalike_order"
_PLAIN = (types.NumericType, types.StringType, types.BooleanType, types.DateType)


class SparkTable(NamedTuple):
    """A DataFrame with its columns renamed to numbers, since Spark interprets dots and case."""

    frame: DataFrame  # The first column is the user's id.
    names: list[str]  # The roles, then the further columns.
    n_roles: int

    @classmethod
    def of(
        cls,
        frame: DataFrame,
        what: str,
        columns: Columns,
        required: Sequence[str],
        optional: Sequence[str] = (),
        reserved: Collection[str] = (),
    ) -> Self:
        """Find the roles' columns. A further column named like a role or `reserved` is renamed."""
        if not isinstance(frame, DataFrame):
            raise UnalikeError(
                f"{what} must be a Spark DataFrame here, not this {type(frame).__name__}."
            )
        headers = frame.columns
        places = columns.assign_all(headers, required, optional, what)
        roles = [role for role in (*required, *optional) if role in places]
        if "score" in places:
            kinds = {field.name: field.dataType for field in frame.schema}
            numeric = {name for name, kind in kinds.items() if isinstance(kind, types.NumericType)}
            free = [name for place, name in enumerate(headers) if place not in places.values()]
            columns.check_score(headers[places["score"]], free, numeric.__contains__, what)
        numbers = [f"c{place}" for place in range(len(headers))]
        blank = nw.from_native(pl.DataFrame(schema=dict.fromkeys(numbers, pl.Int8)))
        others = Others.of(blank, headers, places.values())
        further = others.at(np.zeros(0, np.int64), [*roles, *reserved])
        kept = [numbers[places[role]] for role in roles] + [each.name for each in further.values()]
        return cls(frame.toDF(*numbers).select(kept), [*roles, *further], len(roles))

    def owners(self) -> list[str]:
        """The columns that tell one list from another."""
        return [name for name in self.names[: self.n_roles] if name in ("user_id", "query_id")]

    def settled_roles(self) -> dict[str, None]:
        """The `columns` to pass on an executor, so that no other column is taken for query_id."""
        return {} if "query_id" in self.owners() else {"query_id": None}

    def column(self, name: str) -> Any:
        return self.frame[self.names.index(name)]

    def fields(self) -> list[types.StructField]:
        pairs = zip(self.names, self.frame.schema.toNullable(), strict=True)
        return [types.StructField(name, field.dataType) for name, field in pairs]

    def only(self, names: Collection[str]) -> Self:
        """Keep only these columns, so that the others are not shuffled."""
        kept = [name for name in self.names if name in names]
        n_roles = len(set(kept) & set(self.names[: self.n_roles]))
        return type(self)(self.frame.select(list(map(self.column, kept))), kept, n_roles)

    def readable(self) -> list[str]:
        """The roles, and the columns that a metric or a rule could read."""
        further = self.fields()[self.n_roles :]
        plain = [field.name for field in further if isinstance(_cell_type(field), _PLAIN)]
        return self.names[: self.n_roles] + plain

    def vector_column(self) -> str | None:
        """The one column of vectors, if there is just one."""
        arrays = [field for field in self.fields() if isinstance(field.dataType, types.ArrayType)]
        found = [field.name for field in arrays if isinstance(_cell_type(field), types.NumericType)]
        return found[0] if len(found) == 1 else None

    def empty(self) -> pl.DataFrame:
        schema = types.StructType(self.only(self.readable()).fields())
        return pl.DataFrame(to_arrow_schema(schema).empty_table())


def _cell_type(field: types.StructField) -> types.DataType:
    return getattr(field.dataType, "elementType", field.dataType)


def by_user(
    main: SparkTable,
    others: Mapping[str, SparkTable],
    work: Callable[[pa.Table, dict[str, pl.DataFrame]], pa.Table],
    fields: list[types.StructField],
) -> DataFrame:
    """Call `work` with some users' rows of the main table, and their rows of each other one."""
    tables = [main, *others.values()]
    names = [table.names for table in tables]
    keys = list(others)
    relay = Relay(main.frame.sparkSession.sparkContext)

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for rows in _whole_users(batches):
            own, *further = (_part(rows, number, each) for number, each in enumerate(names))
            if len(own) == 0:
                continue
            users = pl.DataFrame(own.select(["user_id"]))
            parts = (pl.DataFrame(part) for part in further)
            theirs = (part.join(users, "user_id", "semi", maintain_order="left") for part in parts)
            with relay.listening():
                result = work(own, dict(zip(keys, theirs, strict=True)))
            yield from result.to_batches()

    user_type = main.fields()[0].dataType
    tagged = (_tagged(table.frame, number, user_type) for number, table in enumerate(tables))
    rows = reduce(lambda all_, one: all_.unionByName(one, allowMissingColumns=True), tagged)
    ordered = rows.repartition("user_id").sortWithinPartitions("user_id", _ORDER).drop(_ORDER)
    return ordered.mapInArrow(run, types.StructType(fields))


def _tagged(frame: DataFrame, number: int, user_type: types.DataType) -> DataFrame:
    user, *rest = (frame[name] for name in frame.columns)
    return frame.select(
        user.try_cast(user_type).alias("user_id"),
        functions.lit(number).alias(_TABLE),
        functions.monotonically_increasing_id().alias(_ORDER),
        *(column.alias(f"t{number}_{place}") for place, column in enumerate(rest)),
    )


def _part(rows: pa.Table, number: int, names: list[str]) -> pa.Table:
    columns = rows.select(["user_id", *(f"t{number}_{place}" for place in range(len(names) - 1))])
    is_own = rows[_TABLE].to_numpy() == number
    return (columns if is_own.all() else columns.filter(is_own)).rename_columns(names)


def _whole_users(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Regroup Arrow's batches, which can split a user's rows, into tables of whole users.

    Half of the rows are held back each time, so that the last table is never tiny.
    """
    waiting: list[pa.RecordBatch] = []
    n_rows = n_bytes = 0
    for batch in batches:
        waiting.append(batch)
        n_rows += len(batch)
        n_bytes += batch.nbytes
        if n_rows >= _ROWS_AT_ONCE or n_bytes >= _BYTES_AT_ONCE:
            rows = pa.Table.from_batches(waiting)
            users = pl.Series(rows["user_id"])
            cut = users.eq_missing(users[len(users) // 2]).arg_max()
            yield rows[:cut]
            waiting = rows[cut:].to_batches()
            n_rows, n_bytes = n_rows // 2, n_bytes // 2
    if waiting:
        yield pa.Table.from_batches(waiting)


def as_arrow(column: pl.Series) -> Any:
    """Convert a column to an Arrow type that Spark accepts."""
    array = column.to_arrow(compat_level=pl.CompatLevel.oldest())
    return array.cast(pa.string()) if array.type == pa.large_string() else array
