"""Reads delimited text into grids of strings."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

import polars as pl

from unalike.errors import UnalikeError
from unalike.tables.grid import HEADER_SEARCH_ROWS, Grid, Header, positions, title_rows
from unalike.tables.quotes import UnclosedQuoteError, requoted

_COLONS = "\x1f"  # Stands for "::", since the parsers take a delimiter of one character.
_IN_HEADERS = f"\t,;|{_COLONS}"  # Delimiters, in the order that the sniffer prefers them.
_IN_VALUES = f"{_COLONS}\t;,|"
_ANY_DELIMITER = "[,;\t|]|::"
_SAMPLE_LINES = 2 * HEADER_SEARCH_ROWS


class _Layout(NamedTuple):
    delimiter: str
    is_padded: bool  # With a space after each delimiter.
    headers: list[str]
    lines_above: int  # How many lines come before the first row of values.
    rows_above: int  # The same in rows, since a quoted header may span lines.


def read_delimited(pieces: Iterator[str], name: str, header: Header) -> Iterator[Grid]:
    """Yield a grid for each piece of text, and always at least one."""
    text = ""
    for piece in pieces:
        text += piece
        if len(_first_lines(text)) == _SAMPLE_LINES:
            break
    lines = _first_lines(text)
    layout = _layout(lines, name, header)
    text = text[sum(map(len, lines[: layout.lines_above])) :]
    row = layout.rows_above + 1
    rest = ""
    for piece in chain([text], pieces):
        cells, rest = _cells(rest + piece, layout, name, row, is_last=False)
        yield Grid(name, cells, layout.headers, row)
        row += len(cells)
    if rest:
        yield Grid(name, _cells(rest, layout, name, row, is_last=True)[0], layout.headers, row)


def _first_lines(text: str) -> list[str]:
    return [line[0] for line in islice(re.finditer(".*\n|.+", text), _SAMPLE_LINES)]


def _layout(lines: list[str], name: str, header: Header) -> _Layout:
    filled = [number for number, line in enumerate(lines[:HEADER_SEARCH_ROWS]) if line.strip()]
    if not filled:
        raise UnalikeError(f"{name} is empty.")
    start, delimiter, is_padded, has_header = _find_start(lines, filled, header)
    sample = [_with_one_delimiter(line, delimiter) for line in lines[start:]]
    if delimiter == " ":
        sample[0] = sample[0].lstrip("#% ")
    reader = csv.reader(sample, delimiter=delimiter, skipinitialspace=True)
    try:
        first = next(reader, [""])
        header_lines = reader.line_num
        rows = [row for row in islice(reader, HEADER_SEARCH_ROWS) if row]
    except csv.Error:  # A value too long for the parser's default.
        first, header_lines, rows = sample[0].split(delimiter), 1, []
    if not has_header and header.is_absent([first, *rows]):
        width = max(len(first), sample[0].count(delimiter) + 1 if header_lines > 1 else 0)
        return _Layout(delimiter, is_padded, positions(width), start, start)
    headers = [cell.strip() for cell in first]
    # In an unquoted CSV file, an extra value is more likely a decimal comma than R's row name.
    as_r_writes = delimiter != "," or all(line.startswith('"') for line in sample[:2])
    if as_r_writes and _have_row_names(rows, len(headers)):
        headers.insert(0, "")
    return _Layout(delimiter, is_padded, headers, start + header_lines, start + 1)


def _find_start(lines: list[str], filled: list[int], header: Header) -> tuple[int, str, bool, bool]:
    """Find where the table starts, below any title rows or comments.

    Returns the number of that line, the delimiter, whether a space follows each delimiter, and
    whether the line is a recognised header.
    """
    for number in filled:
        if header.test(re.split(_ANY_DELIMITER, lines[number])):
            delimiter, is_padded = _sniff(lines[number], _IN_HEADERS) or (",", False)
            return number, delimiter, is_padded, True
    for number in filled:
        if header.test(lines[number].split()) and not _sniff(lines[number], _IN_HEADERS):
            return number, " ", False, True
    start = next((number for number in filled if lines[number][0] not in "#%"), filled[0])
    if not header.by_position:  # The error will list the headers, which may be below a title.
        start += title_rows(re.split(_ANY_DELIMITER, line) for line in lines[start:])
    sample = re.sub('"[^"\n]*"', "x", "".join(lines[start : start + 20]))
    sniffed = _sniff(sample, _IN_VALUES) or _sniff(lines[start], _IN_VALUES)
    delimiter, is_padded = sniffed or (" " if header.by_position else ",", False)
    return start, delimiter, is_padded, False


def _sniff(sample: str, delimiters: str) -> tuple[str, bool] | None:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(delimiters)
    try:
        dialect = sniffer.sniff(sample.replace("::", _COLONS), delimiters)
    except csv.Error:  # A single column has no delimiter to find.
        return None
    return dialect.delimiter, dialect.skipinitialspace


def _have_row_names(rows: list[list[str]], n_headers: int) -> bool:
    """R writes a distinct name before each row, and no header above those."""
    is_one_wider = all(len(row) == n_headers + 1 for row in rows)
    are_distinct = len({row[0] for row in rows}) == len(rows)
    return is_one_wider and are_distinct and any(row[-1].strip() for row in rows)


def _with_one_delimiter(text: str, delimiter: str) -> str:
    if delimiter == _COLONS:
        return text.replace("::", _COLONS)
    if delimiter == " ":
        trimmed = pl.Series([text]).str.replace_all(r"(?m)^ +| +$", "")
        return str(trimmed.str.replace_all(r'("[^"\n]*")|( ) +', "${1}${2}").item())
    return text


def _cells(
    text: str, layout: _Layout, name: str, first_row: int, is_last: bool
) -> tuple[pl.DataFrame, str]:
    """Parse the complete rows. Return them with any text of a row that is still incomplete."""
    delimiter, width = layout.delimiter, len(layout.headers)
    try:
        text, rest = requoted(_with_one_delimiter(text, delimiter), delimiter, width, is_last)
    except UnclosedQuoteError as error:
        raise UnalikeError(
            f"{name}, row {first_row + error.args[0]}: a quoted value does not end properly. Put "
            "quotes around the whole value, and double those within it."
        ) from None
    cells = None
    with suppress(pl.exceptions.ComputeError):
        headed = (delimiter.join(positions(width)) + "\n" + text).encode()
        cells = pl.read_csv(headed, separator=delimiter, infer_schema=False)
    if cells is None:
        cells = _read_row_by_row(text, name, delimiter, width, first_row)
    if layout.is_padded:
        cells = cells.select(pl.all().str.strip_chars_start(" "))
    if delimiter == _COLONS:
        cells = cells.select(pl.all().str.replace_all(_COLONS, "::", literal=True))
    return cells, rest


def _read_row_by_row(
    text: str, name: str, delimiter: str, width: int, first_row: int
) -> pl.DataFrame:
    """Parse text that polars rejects: accept trailing delimiters, or name the faulty row."""
    rows: list[list[str | None]] = []
    try:
        for row in csv.reader(io.StringIO(text), delimiter=delimiter):
            if any(cell.strip() for cell in row[width:]):
                raise UnalikeError(
                    f"{name}, row {first_row + len(rows)}: {len(row)} values under {width} headers."
                    f" Put quotes around any value with a {delimiter.replace(_COLONS, '::')!r} in "
                    "it."
                )
            rows.append([cell or None for cell in (row + [""] * width)[:width]])
    except csv.Error as error:
        raise UnalikeError(f"{name}, row {first_row + len(rows)}: {error}.") from error
    return pl.DataFrame(rows, dict.fromkeys(positions(width), pl.String), orient="row")
