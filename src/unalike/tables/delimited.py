"""Reads delimited text into a grid of strings."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from itertools import islice

import charset_normalizer
import polars as pl

from unalike.errors import UnalikeError

IsHeader = Callable[[Sequence[object]], bool]

HEADER_SEARCH_ROWS = 50
_DELIMITERS = ",;\t|"


def decode(raw: bytes, name: str) -> str:
    """The text of a file, with LF line ends."""
    text = str(decoded(raw, name))
    return re.sub("\r+\n|\r", "\n", text) if "\r" in text else text


def decoded(raw: bytes, name: str) -> charset_normalizer.CharsetMatch:
    # The threshold is off: a table of ids looks like noise, and must still be decoded.
    match = charset_normalizer.from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1e9, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise UnalikeError(
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8."
        )
    return match


def cells_of(line: str) -> list[str]:
    """Roughly, for finding the header before the delimiter is known."""
    return re.split(f"[{_DELIMITERS}]", line)


def read_delimited(
    text: str, name: str, is_header: IsHeader, rows_before: int = 0
) -> tuple[pl.DataFrame, int]:
    """The rows from the header on, and the header's row number."""
    lines = [line[0] for line in islice(re.finditer(".*\n?", text), HEADER_SEARCH_ROWS)]
    filled = [number for number, line in enumerate(lines) if line.strip()]
    if not filled:
        raise UnalikeError(f"{name} is empty.")
    headers = (number for number in filled if is_header(cells_of(lines[number])))
    skipped = next(headers, filled[0])
    try:
        dialect = csv.Sniffer().sniff(lines[skipped], _DELIMITERS)
    except csv.Error:  # A single column has no delimiter to find.
        dialect = csv.excel
    text = text[sum(map(len, lines[:skipped])) :]
    header_row = skipped + 1
    if not dialect.skipinitialspace:
        try:
            grid = pl.read_csv(
                text.encode(), separator=dialect.delimiter, has_header=False, infer_schema=False
            )
        except pl.exceptions.ComputeError:
            pass
        else:
            return grid, header_row
    return _read_row_by_row(text, name, dialect.delimiter, rows_before + header_row), header_row


def _read_row_by_row(text: str, name: str, delimiter: str, header_row: int) -> pl.DataFrame:
    """Slower than polars, but it takes what people type, such as 12" single, or names the row."""
    rows: list[list[str]] = []
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            width = len(rows[0]) if rows else len(row)
            if any(cell.strip() for cell in row[width:]):
                raise UnalikeError(
                    f"{name}, row {header_row + len(rows)}: {len(row)} values under {width} "
                    f"headers. Put quotes around any value with a {delimiter!r} in it."
                )
            rows.append((row + [""] * width)[:width])
    except csv.Error as error:
        raise UnalikeError(
            f"{name}, row {header_row + len(rows)}: a quoted value does not end properly ({error})."
        ) from error
    return pl.DataFrame(rows, orient="row")
