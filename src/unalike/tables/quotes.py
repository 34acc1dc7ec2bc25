"""Rewrites the rows of delimited text whose quotes do not follow RFC 4180.

Each row is judged by itself, so a file gives the same cells whether it is read whole or in pieces.
"""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import polars as pl

from unalike.tables.grid import has_number

_MOST_LINES_IN_A_VALUE = 10_000
_LONGEST_VALUE = 2**30


class _CutOffError(Exception):
    """The piece ends before the row can be judged."""


class UnclosedQuoteError(Exception):
    """A quoted value never ends. The argument is the number of rows before it."""


def requoted(text: str, delimiter: str, width: int, is_last: bool) -> tuple[str, str]:
    """Return the text with standard quoting, and any incomplete row for the next piece."""
    if '"' not in text:
        return text, ""
    mark = rf"\x{ord(delimiter):02x}"
    # A quoted value that holds one of these may be stray quotes instead, and needs a closer look.
    unusual = r"\n" if delimiter in ",;| " else rf"\n{mark}"
    cell = rf'(?:"(?:[^"{unusual}]|"")*"|[^"\n{mark}]*)'
    plain = rf"\A{cell}(?:[\n{mark}]{cell})*\z"
    whole = pl.Series([text])
    if whole.str.contains(plain).item():
        return text, ""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_VALUE))
    lines = whole.str.strip_suffix("\n").str.split("\n").explode()
    piece = _Piece(lines.to_list(), delimiter, width, is_last)
    rows: list[str] = []
    done = 0
    for start in lines.str.contains(plain).not_().arg_true():
        if start < done:
            continue
        rows += piece.lines[done:start]
        try:
            cells, n_lines = piece.row_at(start)
        except _CutOffError:
            return "\n".join([*rows, ""]), "\n".join([*piece.lines[start:], ""])
        if cells is None:
            raise UnclosedQuoteError(len(rows))
        rows.append(delimiter.join(map(_quoted, cells)))
        done = start + n_lines
    return "\n".join([*rows, *piece.lines[done:], ""]), ""


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if cell else ""


@dataclass
class _Piece:
    lines: list[str]
    delimiter: str
    width: int
    is_last: bool

    def row_at(self, start: int) -> tuple[list[str] | None, int]:
        """The cells of the row that starts at this line, and how many lines it takes."""
        readings = []
        for cells, n_lines in self._quoted_readings(start):
            if n_lines == 1 or not self._are_rows(self.lines[start : start + n_lines]):
                if len(cells) == self.width:
                    return cells, n_lines
                readings.append((cells, n_lines))
        bare = self._bare(self.lines[start])
        if len(bare) == self.width and not self._is_left_open(bare, start):
            return bare, 1
        return readings[0] if readings else (None, 1)

    def _quoted_readings(self, start: int) -> Iterator[tuple[list[str], int]]:
        """Parse the row in both dialects: with doubled quotes, and with backslash escapes."""
        for escape in ("\\", None) if '\\"' in self.lines[start] else (None, "\\"):
            lines = self._lines_from(start)
            reader = csv.reader(
                map(_other_backslashes_kept, lines) if escape else lines,
                delimiter=self.delimiter,
                escapechar=escape,
                skipinitialspace=True,
                strict=True,
            )
            with suppress(csv.Error):
                yield next(reader), reader.line_num

    def _lines_from(self, start: int) -> Iterator[str]:
        end = start + _MOST_LINES_IN_A_VALUE
        for number in range(start, min(end, len(self.lines))):
            yield self.lines[number] + "\n"
        if end > len(self.lines) and not self.is_last:
            raise _CutOffError

    def _bare(self, line: str) -> list[str]:
        """Split one line into cells. Quotes are plain text unless they enclose a whole cell."""
        mark = re.escape(self.delimiter)
        within = f'[^"{mark}]' if self.delimiter == "\t" else '[^"]'
        cells = re.findall(f'(?:"((?:{within}|"")*)"|([^{mark}]*)){mark}', line + self.delimiter)
        return [enclosed.replace('""', '"') or bare for enclosed, bare in cells]

    def _are_rows(self, lines: list[str]) -> bool:
        """Whether these lines are separate full rows, rather than one value with line breaks."""
        rows = [self._bare(line) for line in lines if line.strip()]
        if self.width == 1 or len(rows) == 1 or any(len(row) != self.width for row in rows):
            return False
        if self.delimiter == "\t":
            return True
        is_prose = any(cell.startswith(" ") for row in rows[1:] for cell in row)
        return not is_prose and len({has_number(row[:1]) for row in rows}) == 1

    def _is_left_open(self, cells: list[str], start: int) -> bool:
        """Whether a value opens with a quote, and no full row follows, as in a file cut short."""
        is_open = any(cell.startswith('"') and cell.count('"') % 2 for cell in cells)
        if self.delimiter == "\t" or not is_open:
            return False
        following = (line[:-1] for line in self._lines_from(start + 1) if line.strip())
        return len(self._bare(next(following, ""))) != self.width


def _other_backslashes_kept(line: str) -> str:
    return re.sub(r'(\\["\\])|\\', lambda found: found[1] or "\\\\", line)
