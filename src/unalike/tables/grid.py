"""The grid of cells that every format is read into, and the test that finds its header."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import polars as pl

HEADER_SEARCH_ROWS = 50
CONVERSION_ERRORS = (
    TypeError,
    ValueError,
    OverflowError,
    RuntimeError,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)
_NUMBER = re.compile(r"\s*[-+]?\d+([.,]\d+)?\s*")

IsHeader = Callable[[Sequence[object]], bool]


class Grid(NamedTuple):
    """The cells of a file, or of one batch of it."""

    name: str
    cells: pl.DataFrame
    headers: list[str] | None = None  # Set for text files and sheets, whose cells are strings.
    first_row: int = 1
    is_batch: bool = False  # Whether more of the file may follow.


class Header(NamedTuple):
    test: IsHeader  # Whether a row of cells is the header.
    by_position: bool = False  # The user has numbered the columns, so there may be no header.

    def is_absent(self, rows: Sequence[Sequence[object]]) -> bool:
        """Whether a table has no header, given first rows of which none passes `test`.

        A row of words above a row with numbers is still taken for a header.
        """
        return self.by_position and (has_number(rows[0]) or not any(map(has_number, rows[1:2])))


def has_number(cells: Iterable[object]) -> bool:
    return any(_NUMBER.fullmatch(str(cell)) for cell in cells)


def title_rows(rows: Iterable[Iterable[str | None]]) -> int:
    """Count the rows above the first that has several filled cells, or return 0 if none has."""
    filled = (sum(bool(cell and cell.strip()) for cell in row) for row in rows)
    return next((number for number, count in enumerate(filled) if count > 1), 0)


def positions(width: int) -> list[str]:
    """Return "1", "2", ... as the headers of a table that has none."""
    return [str(place + 1) for place in range(width)]


def as_text(name: str, cells: Iterable[Any]) -> pl.Series:
    """Convert cells of mixed types to a column of text."""
    texts = [
        cell if cell is None or isinstance(cell, str) else json.dumps(cell, default=str)
        for cell in cells
    ]
    return pl.Series(name, texts, pl.String)


def clashing(frames: Sequence[pl.DataFrame]) -> set[str]:
    """Name the columns for which these frames have no common type."""
    names = {name for frame in frames for name in frame.columns}
    return {
        name
        for name in names
        if _clash([frame.select(name).clear() for frame in frames if name in frame.columns])
    }


def _clash(columns: list[pl.DataFrame]) -> bool:
    types = {column.dtypes[0].base_type() for column in columns} - {pl.Null}
    if len(types) > 1 and types & {pl.Boolean, pl.Struct}:
        return True  # Polars would turn a boolean into a number, and a number into an object.
    try:
        common = pl.concat(columns, how="vertical_relaxed").dtypes[0]
    except pl.exceptions.PolarsError:
        return True
    # Polars settles on text for lists and numbers, but cannot cast a list to it.
    return common == pl.String and any(kind.is_nested() for kind in types)


def stacked(frames: Sequence[pl.DataFrame], texts: set[str]) -> pl.DataFrame:
    """Concatenate the frames, after converting the columns named in `texts` to text."""
    frames = [
        frame.with_columns(as_text(name, frame[name].to_list()) for name in texts if name in frame)
        for frame in frames
    ]
    return pl.concat(frames, how="diagonal_relaxed")
