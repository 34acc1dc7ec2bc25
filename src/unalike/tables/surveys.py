"""Reads answers collected elsewhere, whose columns the user names: Qualtrics and Forms too."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from unalike.errors import UnalikeError, a_few, counted
from unalike.runtime.progress import notices
from unalike.tables.reading import TableSource, open_table
from unalike.tables.roles import spelling

_GRID_ROW = re.compile(r"(.*?)\s*\[(.*)\]", re.DOTALL)  # Google Forms: "Question [Row]".
NOT_ANSWERED = -99  # What Qualtrics writes for a question that was seen and skipped.
_NOT_REAL = [
    "1",
    "2",
    "8",
    "9",
    "12",
    "17",
    "Survey Preview",
    "Survey Test",
    "Spam",
]  # Its statuses.


class Survey:
    """`table` has every column, under its position as text."""

    def __init__(self, source: TableSource, named: Sequence[str]) -> None:
        def is_header(cells: Sequence[object]) -> bool:
            spelt = [spelling(cell) for cell in cells]
            starts = all(any(cell.startswith(spelling(name)) for cell in spelt) for name in named)
            return (
                "responseid" in spelt
                or spelt[:2] == ["v1", "v2"]
                or (starts and sum(map(bool, spelt)) > 1)
            )

        self.table = open_table(
            source,
            "answers",
            is_header,
            lambda headers, _: {str(n): n for n in range(len(headers))},
        ).with_rows()
        self._wording: dict[str, str] = {}
        self._drop_qualtrics_rows()

    def column(self, name: str, keyword: str) -> str:
        found = self.columns(name, keyword)
        if len(found) > 1:
            headers = (self.table.headers[key] for key in found)
            raise UnalikeError(f"`{keyword}={name!r}`: name one of the columns {a_few(headers)}.")
        return next(iter(found))

    def columns(self, name: str, keyword: str) -> dict[str, str]:
        """The column of this header or wording, or those of this grid, each with its label."""
        headers, wanted = self.table.headers, spelling(name)
        grids = {key: _GRID_ROW.fullmatch(header) for key, header in headers.items()}
        for texts in (
            {key: header == name for key, header in headers.items()},
            {key: spelling(header) == wanted != "" for key, header in headers.items()},
            {key: spelling(text) == wanted != "" for key, text in self._wording.items()},
            {k: spelling(t.rpartition(" - ")[0]) == wanted != "" for k, t in self._wording.items()},
            {
                key: row and wanted in (spelling(row[1]), spelling(row[2]))
                for key, row in grids.items()
            },
            {key: re.fullmatch(rf"{re.escape(name)}_\d+", h, re.I) for key, h in headers.items()},
        ):
            if keys := [key for key, matches in texts.items() if matches]:
                return {key: row[2] if (row := grids[key]) else self._label(key) for key in keys}
        raise UnalikeError(
            f"`{keyword}={name!r}`: {self.table.name} has no such column. Its headers are "
            f"{a_few(headers.values(), 30)}."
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
        """Numbers, or labels as their places in `order` from 1. An empty cell is a null."""
        table, labels = self.table, _folded(self.table.frame[key])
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
                f"is no number. The answers are {a_few(words, 12)}: give labels from lowest to "
                "highest with `order`, and any that mean no answer with `missing`",
            )
        numbers = table.numbers(key, optional=True).cast(pl.Float64)
        if (odd := ((numbers == NOT_ANSWERED) | numbers.is_infinite()).fill_null(False)).any():
            table.refuse(key, odd, "looks like a code for no answer. Name it with `missing`")
        return numbers

    def _label(self, key: str) -> str:
        """Qualtrics words a grid's columns as "Question - Row"."""
        _, dash, row = self._wording.get(key, "").rpartition(" - ")
        return row if dash else self.table.headers[key]

    def _drop_qualtrics_rows(self) -> None:
        """One or two further header rows, and the researcher's own previews."""
        table = self.table
        keys = {spelling(header): key for key, header in table.headers.items()}
        if not (key := keys.get("responseid", keys.get("v1"))):
            return
        real = table.texts(key).str.starts_with("R_").fill_null(False)
        if not real.any() or (first := real.arg_true()[0]) > 2:
            return
        if first:
            self._wording = {
                k: str(text or "") for k, text in table.frame.row(0, named=True).items()
            }
        kept = pl.int_range(len(table), eager=True) >= first
        if status := keys.get("status", keys.get("v7")):
            trials = table.texts(status).is_in(_NOT_REAL)
            if count := (trials := trials.fill_null(False)).sum():
                notices.warning(
                    f"Left out {counted(count, 'response')} marked as a preview, a test or spam."
                )
            kept &= ~trials
        self.table = table.filtered(kept)


def _folded(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String).str.normalize("NFKC").str.to_lowercase().str.strip_chars()
    return text.str.replace_all(r"\s+", " ").str.replace(r"^(-?\d+)[.,]0+$", "${1}")
