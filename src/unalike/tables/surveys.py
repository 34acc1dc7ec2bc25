"""Reads answers that were collected elsewhere, including Qualtrics and Google Forms exports."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from unalike.errors import UnalikeError, a_few, counted
from unalike.runtime.progress import notices
from unalike.tables.grid import Header
from unalike.tables.reading import TableSource, open_table
from unalike.tables.roles import spelling

_GRID_ROW = re.compile(r"(.*?)\s*\[(.*)\]", re.DOTALL)  # Google Forms: "Question [Row]".
NOT_ANSWERED = -99  # What Qualtrics writes for a question that was seen and skipped.
# Qualtrics exports a status as a sum of flags or as their labels. These mark previews, tests
# and spam.
_NOT_REAL_FLAGS = 1 | 2 | 8
_NOT_REAL_LABELS = r"(?i)\b(preview|test|spam)\b"


class Survey:
    """A table of answers. In `table`, each column's key is its index as text."""

    def __init__(self, source: TableSource, named: Sequence[str]) -> None:
        def is_header(cells: Sequence[object]) -> bool:
            spelt = [spelling(cell) for cell in cells]
            if "responseid" in spelt or spelt[:2] == ["v1", "v2"]:  # Qualtrics, new and old.
                return True
            filled = [cell for cell in spelt if cell]
            return len(filled) > 1 and all(
                any(cell.startswith(spelling(name)) for cell in filled) for name in named
            )

        def every_column(headers: list[str], _: str) -> dict[str, int]:
            return {str(place): place for place in range(len(headers))}

        self.table = open_table(source, "answers", Header(is_header), every_column).with_rows()
        self._wording: dict[str, str] = {}
        self._drop_qualtrics_rows()

    def column(self, name: str, keyword: str) -> str:
        found = self.columns(name, keyword)
        if len(found) > 1:
            headers = (self.table.headers[key] for key in found)
            raise UnalikeError(f"`{keyword}={name!r}`: name one of the columns {a_few(headers)}.")
        return next(iter(found))

    def columns(self, name: str, keyword: str) -> dict[str, str]:
        """Find the column or grid of columns that `name` refers to. Map each key to its label."""
        for keys in self._candidate_columns(name):
            if keys:
                return {key: self._label(key) for key in keys}
        raise UnalikeError(
            f"`{keyword}={name!r}`: {self.table.name} has no such column. Its headers are "
            f"{a_few(self.table.headers.values(), 30)}."
        )

    def keep(self, wanted: Mapping[str, str]) -> None:
        for name, value in wanted.items():
            matches = self.table.texts(self.column(name, "where")) == str(value)
            if not matches.any():
                raise UnalikeError(f"`where={{{name!r}: {str(value)!r}}}`: no row has that value.")
            self.table = self.table.filtered(matches.fill_null(False))

    def answers(
        self, key: str, order: Sequence[str] = (), missing: Sequence[str] = ()
    ) -> pl.Series:
        """Read a column as numbers. With `order`, labels count from 1. An empty cell is null."""
        table = self.table
        labels = _folded(table.frame[key])
        skipped = labels.is_in(_folded(pl.Series(["", *missing])).to_list()).fill_null(True)
        if order:
            places = dict(zip(_folded(pl.Series(order)), range(1, len(order) + 1), strict=True))
            values = labels.replace_strict(places, default=None, return_dtype=pl.Float64)
            if (unknown := values.is_null() & ~skipped & table.texts(key).is_not_null()).any():
                table.refuse(key, unknown, "is not in `order`. Add it there, or to `missing`")
            return values.set(skipped, None)
        table = replace(table, frame=table.frame.select(pl.when(~skipped).then(pl.col(key))))
        words = table.texts(key).drop_nulls().unique(maintain_order=True)
        if table.frame[key].dtype != pl.Boolean and words.str.contains(r"\p{L}{2}").any():
            table.refuse(
                key,
                table.texts(key).str.contains(r"\p{L}{2}").fill_null(False),
                f"is not a number. The answers are {a_few(words, 12)}: give labels from lowest to "
                "highest with `order`, and any that mean no answer with `missing`",
            )
        numbers = table.numbers(key, optional=True).cast(pl.Float64)
        if (odd := ((numbers == NOT_ANSWERED) | numbers.is_infinite()).fill_null(False)).any():
            table.refuse(key, odd, "looks like a code for no answer. Name it with `missing`")
        return numbers

    def _candidate_columns(self, name: str) -> Iterator[list[str]]:
        """Yield the columns that match `name`, from the strictest match to the loosest."""
        headers = self.table.headers.items()
        wording = self._wording.items()
        wanted = spelling(name)

        def is_meant(text: str) -> bool:
            return bool(wanted) and spelling(text) == wanted

        def is_in_grid(header: str) -> bool:
            grid = _GRID_ROW.fullmatch(header)
            return grid is not None and wanted in map(spelling, grid.groups())

        numbered = re.compile(rf"{re.escape(name)}_\d+", re.IGNORECASE)
        yield [key for key, header in headers if header == name]
        yield [key for key, header in headers if is_meant(header)]
        yield [key for key, text in wording if is_meant(text)]
        yield [key for key, text in wording if is_meant(text.rpartition(" - ")[0])]
        yield [key for key, header in headers if is_in_grid(header)]
        yield [key for key, header in headers if numbered.fullmatch(header)]

    def _label(self, key: str) -> str:
        """Return the name of a grid's row, or the header if the column is not in a grid."""
        if grid := _GRID_ROW.fullmatch(self.table.headers[key]):
            return grid[2]
        _, dash, row = self._wording.get(key, "").rpartition(" - ")
        return row if dash else self.table.headers[key]

    def _drop_qualtrics_rows(self) -> None:
        """Drop Qualtrics' extra header rows, and responses marked as a preview, a test or spam."""
        table = self.table
        keys = {spelling(header): key for key, header in table.headers.items()}
        response_id = keys.get("responseid", keys.get("v1"))
        if response_id is None:
            return
        real = table.texts(response_id).str.starts_with("R_").fill_null(False)
        if not real.any():
            return
        first = real.arg_true()[0]
        if first > 2:
            return
        if first > 0:
            wording = table.frame.row(0, named=True)
            self._wording = {key: str(text or "") for key, text in wording.items()}
        kept = pl.int_range(len(table), eager=True) >= first
        if status := keys.get("status", keys.get("v7")):
            statuses = table.texts(status)
            flags = statuses.cast(pl.Float64, strict=False).cast(pl.Int64, strict=False)
            trials = ((flags & _NOT_REAL_FLAGS) > 0) | statuses.str.contains(_NOT_REAL_LABELS)
            trials = trials.fill_null(False) & kept
            if count := trials.sum():
                notices.warning(
                    f"Left out {counted(count, 'response')} marked as a preview, a test or spam."
                )
            kept &= ~trials
        self.table = table.filtered(kept)


def _folded(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String).str.normalize("NFKC").str.to_lowercase().str.strip_chars()
    return text.str.replace_all(r"\s+", " ").str.replace(r"^(-?\d+)[.,]0+$", "${1}")
