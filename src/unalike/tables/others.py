"""A table's columns that have no role. They stay as they came, and pass through to results."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from unalike.runtime.arrays import Array
from unalike.tables.frames import to_polars
from unalike.tables.grid import CONVERSION_ERRORS, as_text
from unalike.tables.roles import spelling

_SAVED_INDEXES = ("", "Unnamed: 0", "__index_level_0__")
_PREFIX = "candidate_"


@dataclass(frozen=True)
class Others:
    columns: dict[str, nw.Series[Any]] = field(default_factory=dict)
    are_text: bool = False

    @classmethod
    def of(
        cls, frame: Any, headers: Sequence[str], taken: Collection[int], are_text: bool = False
    ) -> "Others":
        """Collect a narwhals frame's columns, except those at the indices in `taken`."""
        columns: dict[str, nw.Series[Any]] = {}
        for place, header in enumerate(headers):
            if place not in taken and header not in _SAVED_INDEXES:
                while header in columns:
                    header = _PREFIX + header
                columns[header] = frame.get_column(frame.columns[place])
        return cls(columns, are_text)

    @property
    def names(self) -> list[str]:
        return list(self.columns)

    def column(self, name: str, n_rows: int | None = None) -> pl.Series:
        column = self.columns[name] if n_rows is None else self.columns[name].head(n_rows)
        if column.implementation.is_pandas() and column.dtype == nw.Object:
            cells = column.to_native().tolist()
            if any(isinstance(cell, list | tuple | np.ndarray) for cell in cells[:1000]):
                return pl.Series(name, cells, pl.Object)  # Converting vectors is slow.
        series = to_polars_or_text(column).alias(name)
        if column.dtype == nw.Categorical or isinstance(column.dtype, nw.Enum):
            return series.cast(pl.String).cast(pl.Categorical)
        return series

    def at(self, rows: Array, reserved: Collection[str]) -> dict[str, Any]:
        """Gather these rows from each column, with a null for row −1.

        The columns stay pandas or polars ones. A name that is in `reserved` gets a prefix.
        """
        picked = {}
        for name, column in self.columns.items():
            if spelling(name) in map(spelling, reserved):
                while name in self.columns or name in picked:
                    name = _PREFIX + name
            if column.implementation.is_pandas():
                picked[name] = _pandas_rows(column.to_native(), rows)
            else:
                picked[name] = column.to_polars().gather(pl.Series(rows).replace(-1, None))
        return picked


def to_polars_or_text(column: nw.Series[Any]) -> pl.Series:
    """Convert a column to polars, or to text if its values have no common type."""
    try:
        return to_polars(column)
    except CONVERSION_ERRORS:
        return as_text("", column.to_list())


def _pandas_rows(column: Any, rows: Array) -> Any:
    picked = column.iloc[np.maximum(rows, 0)].reset_index(drop=True)
    if rows.min(initial=0) >= 0:
        return picked
    if isinstance(picked.dtype, np.dtype) and picked.dtype.kind in "iub":
        picked = picked.convert_dtypes()  # NumPy's types would become floats to hold a null.
    return picked.where(rows >= 0)
