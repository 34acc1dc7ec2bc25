"""Reads an Excel or OpenDocument workbook into a grid of strings."""

import fnmatch
import io
import re
import zipfile
import zlib
from xml.etree import ElementTree

import polars as pl

from unalike.errors import UnalikeError, a_few
from unalike.tables.grid import HEADER_SEARCH_ROWS, Grid, Header, positions, title_rows
from unalike.tables.unpacking import ZIP, check_compression_ratio

WORKBOOK_STARTS = (ZIP, b"\xd0\xcf\x11\xe0")  # The second is that of xls.
_MOST_EMPTY_CELLS = 20_000_000
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def read_workbook(raw: bytes, name: str, header: Header) -> Grid:
    """Read the sheet that has the expected headers. Several such sheets are an error."""
    sheets = {title: cells for title, cells in _sheets(raw, name).items() if len(cells)}
    if not sheets:
        raise UnalikeError(f"{name} is empty.")
    found = {}
    for title, cells in sheets.items():
        for skipped, row in enumerate(cells.head(HEADER_SEARCH_ROWS).iter_rows()):
            if header.test(row):
                found[title] = _below(name, cells, skipped)
                break
    if not found:
        for title, cells in sheets.items():
            if header.is_absent(cells.head(2).rows()):
                found[title] = Grid(name, cells, positions(cells.width))
    if len(found) > 1:
        raise UnalikeError(f"{name}: the sheets {a_few(found)} could each be meant. Keep one.")
    if found:
        return next(iter(found.values()))
    cells = next(iter(sheets.values()))  # The error will list this sheet's headers.
    skipped = 0 if header.by_position else title_rows(cells.head(HEADER_SEARCH_ROWS).rows())
    return _below(name, cells, skipped)


def _below(name: str, cells: pl.DataFrame, header_index: int) -> Grid:
    headers = [(cell or "").strip() for cell in cells.row(header_index)]
    return Grid(name, cells[header_index + 1 :], headers, header_index + 2)


def _sheets(raw: bytes, name: str) -> dict[str, pl.DataFrame]:
    import fastexcel

    damage = (zipfile.BadZipFile, zlib.error, ElementTree.ParseError)
    try:
        if raw.startswith(ZIP):
            _check_size(raw, name)
        book = fastexcel.read_excel(raw)
        return {
            title: book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for title in book.sheet_names
        }
    except (fastexcel.FastExcelError, *damage) as error:
        raise UnalikeError(f"{name} is not a whole workbook, or has a password.") from error


def _check_size(raw: bytes, name: str) -> None:
    packed = zipfile.ZipFile(io.BytesIO(raw))
    check_compression_ratio(name, len(raw), sum(member.file_size for member in packed.infolist()))
    for part in fnmatch.filter(packed.namelist(), "xl/worksheets/*.xml"):
        _check_span(packed.read(part), name)
    if "content.xml" in packed.namelist():
        _check_repeats(packed.read("content.xml"), name)


def _check_repeats(content: bytes, name: str) -> None:
    """Refuse a huge OpenDocument sheet. Its runs of equal cells are expanded on reading."""
    row = column = width = height = stored = 0
    is_filled = False
    for _, element in ElementTree.iterparse(io.BytesIO(content)):
        kind = element.tag.removeprefix(_ODS)
        if kind in ("table-cell", "covered-table-cell"):
            column += _repeats(element, "columns")
            if len(element) or any(key.endswith("value-type") for key in element.attrib):
                is_filled = True
                width = max(width, column)
                stored += 1
        elif kind == "table-row":
            row += _repeats(element, "rows")
            height = row if is_filled else height
            column, is_filled = 0, False
            element.clear()
        elif kind == "table":
            if width * height - stored > _MOST_EMPTY_CELLS:
                raise UnalikeError(
                    f"{name} has values as far as column {width:,} and row {height:,}, with over "
                    f"{_MOST_EMPTY_CELLS:,} empty or repeated cells between. Delete the stray ones."
                )
            row = width = height = stored = 0


def _repeats(element: ElementTree.Element, of: str) -> int:
    count = element.get(f"{_ODS}number-{of}-repeated", "")
    return int(count) if count.isdecimal() else 1


def _check_span(sheet: bytes, name: str) -> None:
    """Refuse a huge, sparse xlsx sheet. fastexcel allocates every cell, and may abort."""
    columns = re.findall(rb'<c r="([A-Z]{1,3})\d+"[^>/]*>', sheet)
    if last := re.match(rb'(?s).*<c r="[A-Z]{1,3}(\d{1,9})"[^>/]*>', sheet):
        column = max(set(columns), key=lambda letters: (len(letters), letters))
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))
        if width * int(last[1]) - len(columns) > _MOST_EMPTY_CELLS:
            raise UnalikeError(
                f"{name} has values as far as column {column.decode()} and row {int(last[1]):,}, "
                f"with over {_MOST_EMPTY_CELLS:,} empty cells between. Delete the stray ones."
            )
