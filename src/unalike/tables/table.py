"""A table that has been read: its cells as ids, numbers, labels or text, and errors by row."""

from dataclasses import dataclass, field, replace
from typing import Any, NoReturn, Self

import polars as pl

from unalike.errors import UnalikeError, verbatim
from unalike.runtime.progress import notices
from unalike.tables import numerals
from unalike.tables.frames import like
from unalike.tables.others import Others

_MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-"]


@dataclass
class Table:
    name: str
    frame: pl.DataFrame  # Its columns are named by role.
    headers: dict[str, str]  # The user's header for each role.
    first_row: int = 1
    is_text: bool = False  # Whether it came from a text file or sheet, where cells are strings.
    kept_rows: pl.Series | None = None  # Each row's original index, if some rows were dropped.
    original: Any = None  # The user's frame, if the table came from one.
    native_types: dict[str, Any] = field(default_factory=dict)
    others: Others = field(default_factory=Others)
    decimal: str | None = None  # As in `Columns`, like the next field.
    warned_about: set[str] = field(default_factory=set)

    @classmethod
    def of_text(
        cls, name: str, cells: pl.DataFrame, headers: dict[str, str], first_row: int = 1
    ) -> Self:
        frame = cells.select(pl.all().str.strip_chars().replace("", None))
        filled = frame.select(pl.any_horizontal(pl.all().is_not_null())).to_series()
        if filled.all():
            return cls(name, frame, headers, first_row, is_text=True)
        return cls(name, frame.filter(filled), headers, first_row, True, filled.arg_true())

    def __len__(self) -> int:
        return len(self.frame)

    def __contains__(self, role: str) -> bool:
        return role in self.headers

    def with_rows(self) -> Self:
        if len(self) == 0:
            raise UnalikeError(f"{self.name} has no rows.")
        return self

    def filtered(self, mask: pl.Series) -> Self:
        rows = mask.arg_true() if self.kept_rows is None else self.kept_rows.filter(mask)
        return replace(self, frame=self.frame.filter(mask), kept_rows=rows)

    def header(self, role: str) -> str:
        """Return the user's header for a role, in a form that is safe in a message."""
        return verbatim(self.headers[role])

    def where(self, index: int) -> str:
        row = index if self.kept_rows is None else self.kept_rows[index]
        return f"{self.name}, row {row + self.first_row}"

    def refuse(self, role: str, faulty: pl.Series, problem: str) -> NoReturn:
        """Raise an error that names the first faulty cell and counts the others."""
        rows = faulty.arg_true()
        cell = self.frame[role][rows[0]]
        shown = "" if cell is None else f" {str(cell)[:60]!r}"
        others = f" The same goes for {len(rows) - 1:,} more." if len(rows) > 1 else ""
        raise UnalikeError(f"{self.where(rows[0])}: {self.header(role)}{shown} {problem}.{others}")

    def ids(self, role: str) -> pl.Series:
        """Read ids in their own type. A file's text becomes integers if that loses nothing."""
        ids = self.frame[role]
        if ids.dtype.is_float():
            ids = ids.fill_nan(None)
        if ids.has_nulls():
            self.refuse(role, ids.is_null(), "is empty")
        if ids.dtype.is_nested() or ids.dtype in (pl.Object, pl.Binary):
            raise UnalikeError(f"{self.name}: {self.header(role)} must hold integers or text.")
        if ids.dtype.is_float():
            exact = 2 ** (24 if ids.dtype == pl.Float32 else 53)
            if (inexact := (ids != ids.floor()) | (ids.abs() > exact)).any():
                self.refuse(role, inexact, "cannot be an exact id. Store ids as integers or text")
            return self._check_not_rounded(role, ids.cast(pl.Int64))
        if not self.is_text:
            return self._check_not_rounded(role, ids) if not ids.dtype.is_integer() else ids
        is_named = not self.headers[role].isdecimal()  # A header such as 2 may also be an id.
        if is_named and (repeated := ids == self.headers[role]).any():
            self.refuse(role, repeated, "repeats the header. Remove that row")
        if ids.str.contains(".0", literal=True).any():
            whole = ids.str.strip_suffix(".0").str.strip_suffix(".00")
            ids = whole if whole.str.contains(r"^-?[0-9]+$").all() else ids
        numbers = ids.cast(pl.Int64, strict=False)
        if numbers.has_nulls() or (numbers.cast(pl.String) != ids).any():
            return self._check_not_rounded(role, ids)
        return self._check_not_rounded(role, numbers)

    def _check_not_rounded(self, role: str, ids: pl.Series) -> pl.Series:
        are_integers = ids.dtype.is_integer()
        find = numerals.rounded_to_zeros if are_integers else numerals.in_scientific_notation
        if (rounded := find(ids)) is not None:
            problem = (
                "is an id that a spreadsheet such as Excel has rounded, so different ids may now "
                "be one. Export the table again, with that column formatted as text"
            )
            self.refuse(role, rounded, problem)
        return ids

    def queries(self) -> pl.Series | None:
        """The ids that tell one user's lists apart, if the table has any."""
        if "query_id" not in self:
            return None
        if (empty := self.frame["query_id"].is_null()).any():
            problem = "is empty. For one list for each user, pass `columns={'query_id': None}`"
            self.refuse("query_id", empty, problem)
        return self.ids("query_id")

    def numbers(self, role: str, *, optional: bool = False) -> pl.Series:
        """Numbers, with a decimal point or comma. Only an `optional` column may have gaps."""
        numbers = cells = self.frame[role]
        if cells.dtype.is_nested() or cells.dtype == pl.Object:
            raise UnalikeError(f"{self.name}: {self.header(role)} must hold numbers.")
        if cells.dtype in (pl.Boolean, pl.Int128) or cells.dtype.is_decimal():
            numbers = cells.cast(pl.Float64)
        elif not cells.dtype.is_numeric():
            numbers = self._parse_numbers(role, cells.cast(pl.String))
        if numbers.has_nulls() or (numbers.dtype.is_float() and numbers.is_nan().any()):
            numbers = numbers.cast(pl.Float64).fill_nan(None)
            if not optional:
                self.refuse(role, numbers.is_null(), "is empty or NaN")
        return numbers

    def _parse_numbers(self, role: str, text: pl.Series) -> pl.Series:
        numbers = text.cast(pl.Float64, strict=False)
        is_plain = numbers.null_count() == text.null_count() and self.decimal != ","
        if is_plain and (self.decimal == "." or not numerals.points_may_part_thousands(text)):
            self._warn_if_all_may_be_thousands(role, text)
            return numbers
        text = numerals.tidied(text)
        decimal = self.decimal if self.decimal in (".", ",") else self._decimal_mark(role, text)
        numbers = numerals.with_decimal_point(text, decimal).cast(pl.Float64, strict=False)
        if (wrong := numbers.is_null() & ~text.str.to_lowercase().is_in(_MISSING)).any():
            given = f" with `decimal={decimal!r}`" if decimal == self.decimal else ""
            self.refuse(role, wrong, f"is not a number{given}")
        return numbers

    def _warn_if_all_may_be_thousands(self, role: str, text: pl.Series) -> None:
        """This is no error, since predicted ratings such as 4.125 are written the same way."""
        header = self.header(role)
        if self.decimal != "auto" or header in self.warned_about or not text.count():
            return
        if numerals.all_may_be_thousands(text):
            self.warned_about.add(header)
            notices.warning(
                f"{self.name}: read the point in {header} {text[0]!r} as a decimal point. If it "
                "separates thousands, pass `decimal=','`."
            )

    def _decimal_mark(self, role: str, text: pl.Series) -> str:
        """Detect the decimal mark, or raise an error if a mark may separate thousands.

        Thousands marks are never guessed, because another batch of a large file might lead to a
        different guess.
        """
        fix = "Write it without thousands marks"
        if self.decimal is not None:
            fix = "Name the decimal mark with `decimal=','` or with `decimal='.'`"
        commas, points = (text.str.contains(mark, literal=True) for mark in ",.")
        if commas.any() and points.any():
            if not (numerals.is_grouped(text, ",") | numerals.is_grouped(text, ".")).any():
                fix = "Keep one decimal mark"
            self.refuse(role, commas, f"has a comma, and the column has points. {fix}")
        if commas.any():
            if numerals.is_grouped(text.filter(commas), ",").all():
                self.refuse(role, commas, f"may have a decimal or a thousands comma. {fix}")
            return ","
        has_two = numerals.is_grouped(text, ".") & (text.str.count_matches(".", literal=True) > 1)
        if has_two.any() or numerals.points_may_part_thousands(text):
            self.refuse(role, points, f"may have a decimal or a thousands point. {fix}")
        return "."

    def texts(self, role: str) -> pl.Series:
        cells = self.frame[role]
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary):
            raise UnalikeError(f"{self.name}: {self.header(role)} must hold text.")
        text = cells.cast(pl.String).str.normalize("NFC").str.strip_chars()
        # A film may be called "None", but no plot or picture is.
        blank = [""] if role == "title" else _MISSING
        return text.set(text.str.to_lowercase().is_in(blank).fill_null(False), None)

    def result(self, frame: pl.DataFrame, further: dict[str, Any] | None = None) -> Any:
        """Convert a result to the kind of frame that the user gave, or to polars for a file.

        The `further` columns, which come from `Others.at`, are appended.
        """
        if self.original is None:
            return frame.with_columns(
                column.alias(name) for name, column in (further or {}).items()
            )
        return like(self.original, frame, self.native_types, further or {})
