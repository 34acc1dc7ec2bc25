"""Reads an xlsx workbook into a grid of strings."""

import fnmatch
import io
import re
import zipfile
import zlib

import polars as pl

from unalike.errors import UnalikeError, a_few
from unalike.extras import require_extra
from unalike.tables.delimited import HEADER_SEARCH_ROWS, IsHeader
from unalike.tables.unpacking import check_compression_ratio

_MOST_EMPTY_CELLS = 20_000_000


def read_workbook(raw: bytes, name: str, is_header: IsHeader) -> tuple[pl.DataFrame, int]:
    """The one sheet that has the headers."""
    require_extra("app", "Reading an xlsx workbook")
    import fastexcel

    try:
        packed = zipfile.ZipFile(io.BytesIO(raw))
        check_compression_ratio(
            name, len(raw), sum(member.file_size for member in packed.infolist())
        )
        for part in fnmatch.filter(packed.namelist(), "xl/worksheets/*.xml"):
            _check_span(packed.read(part), name)
        book = fastexcel.read_excel(raw)
        sheets = {
            title: book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for title in book.sheet_names
        }
    except (fastexcel.FastExcelError, zipfile.BadZipFile, zlib.error) as error:
        raise UnalikeError(f"{name} is not a whole xlsx workbook.") from error
    found = {}
    for title, grid in sheets.items():
        for skipped, row in enumerate(grid.head(HEADER_SEARCH_ROWS).iter_rows()):
            if is_header(row):
                found[title] = grid[skipped:], skipped + 1
                break
    if len(found) > 1:
        raise UnalikeError(f"{name}: the sheets {a_few(found)} could each be meant. Keep one.")
    if found:
        return next(iter(found.values()))
    for grid in sheets.values():  # So that the error can say which headers there are.
        if len(grid):
            return grid, 1
    raise UnalikeError(f"{name} is empty.")


def _check_span(sheet: bytes, name: str) -> None:
    """The reader lays out every cell up to the furthest, and aborts if they do not fit memory."""
    columns = re.findall(rb'<c r="([A-Z]{1,3})\d+"[^>/]*>', sheet)
    if last := re.match(rb'(?s).*<c r="[A-Z]{1,3}(\d{1,9})"[^>/]*>', sheet):
        column = max(set(columns), key=lambda letters: (len(letters), letters))
        width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column)))
        if width * int(last[1]) - len(columns) > _MOST_EMPTY_CELLS:
            raise UnalikeError(
                f"{name} has values as far as column {column.decode()} and row {int(last[1]):,}, "
                f"with over {_MOST_EMPTY_CELLS:,} empty cells between. Delete the stray ones."
            )
