"""Fits tables to a printed page or a terminal, without dropping any cell."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from unalike.report.document import Document, Table
from unalike.report.wording import listed

# Widths are counted in digits. These follow from page.html, for A4, which is narrower than Letter.
_PAGE_WIDTH = 121
_CELL_PADDING = 1.5
_WIDEST_TEXT = 30  # A longer word is broken.
_ROWS_KEPT_TOGETHER = 12
_LONG_NOTE = 100

ColumnWidth = Callable[[str, list[str], bool], float]  # From the header, the cells, and is_numeric.


def for_page(table: Table) -> list[Table]:
    return _split(table, _PAGE_WIDTH, _width_on_page)


def for_terminal(table: Table, width: int) -> list[Table]:
    return _split(table, width, _width_in_terminal)


def _split(table: Table, width: float, column_width: ColumnWidth) -> list[Table]:
    """Continue a table that is too wide in further tables, which repeat the rows' labels."""
    rows = table.written()
    numeric = table.numeric()
    widths = [
        column_width(header, [row[place] for row in rows], numeric[place])
        for place, header in enumerate(table.columns)
    ]
    n_labels = numeric.index(True) if any(numeric) else 1
    labels = list(range(n_labels))
    parts: list[list[int]] = [[]]
    for place in range(n_labels, len(widths)):
        if parts[-1] and sum(widths[each] for each in [*labels, *parts[-1], place]) > width:
            parts.append([])
        parts[-1].append(place)
    return [_with_columns(table, labels + part) for part in parts]


def _with_columns(table: Table, places: list[int]) -> Table:
    return replace(
        table,
        columns=[table.columns[place] for place in places],
        rows=[[row[place] for place in places] for row in table.rows],
    )


def _width_on_page(header: str, cells: list[str], is_numeric: bool) -> float:
    """Text wraps between words. An interval can move below its estimate, but stays whole."""
    pieces = header.split()
    for cell in cells:
        pieces += split_interval(cell) if is_numeric else cell.split()
    widest = max((sum(map(_letter_width, piece)) for piece in pieces), default=0)
    return min(widest, _WIDEST_TEXT) + _CELL_PADDING


def _letter_width(letter: str) -> float:
    if letter in "[](),. fijlrt":
        return 0.6
    return 1.5 if letter.isupper() or letter in "%mw" else 1


def _width_in_terminal(header: str, cells: list[str], is_numeric: bool) -> float:
    widest = max(map(len, [*header.split(), *cells]), default=0)
    return (widest if is_numeric else min(widest, 20)) + 3


def split_interval(cell: str) -> tuple[str, str]:
    """Split "0.5 [0.4, 0.6]" into "0.5" and "[0.4, 0.6]"."""
    value, bracket, rest = cell.partition("[")
    return value.strip(), bracket + rest


def row_groups(table: Table) -> Iterator[list[list[str]]]:
    """Yield runs of rows that share their first cell, each short enough to stay on one page."""
    if table.numeric()[0]:
        yield from ([row] for row in table.written())
        return
    for _, group in groupby(table.written(), key=lambda row: row[0]):
        rows = list(group)
        for start in range(0, len(rows), _ROWS_KEPT_TOGETHER):
            yield rows[start : start + _ROWS_KEPT_TOGETHER]


def notes_by_table(document: Document) -> dict[int, str]:
    """Return each table's notes by its number. A long note is given once, and then referred to."""
    first_given: dict[str, int] = {}
    notes = {}
    for number, _, table in document.numbered(Table):
        own = [note for note in table.notes() if note not in first_given]
        earlier = sorted({first_given[note] for note in table.notes() if note in first_given})
        if not table.folded:
            first_given |= {note: number for note in own if len(note) > _LONG_NOTE}
        if earlier:
            own.append(f"See the notes to {listed(f'Table {each}' for each in earlier)}.")
        notes[number] = " ".join(own)
    return notes
