"""Splits cells of text into labels, for catalogs, candidates and item cards. It avoids polars."""

import ast
import re
import unicodedata
import warnings
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from unalike.catalog.names import names_in, surname_share

NO_VALUE = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "-"])
NO_LABEL = NO_VALUE | {"<na>", "(no genres listed)"}
WHOLE = ""  # The separator that keeps each cell as one label.

_MARKS = "|;,"  # Separators, from the least to the most likely to occur within a label.
# Full-width separators, and HTML entities, whose semicolons must not be taken for separators.
PLAIN_FORMS = {
    "\uff5c": "|",
    "\uff1b": ";",
    "\uff0c": ",",
    "\u3001": ",",
    "&#39;": "'",
    "&#039;": "'",
    "&apos;": "'",
    "&quot;": '"',
    "&nbsp;": " ",
    "&amp;": "&",
}
BRACKETED = r"^(\[|\{|c?\()"  # How every printed list starts.
_PRINTED = re.compile(r"""\[.*\]|\{.*\}|c?\(\s*['"].*\)|\(\)""", re.DOTALL)
_QUOTED = r"""u?'(?:[^'\\]|\\.)*'|u?"(?:[^"\\]|\\.)*\""""
_ENTRY = re.compile(rf"""{_QUOTED}|[^\[\]{{}},'"\s][^\[\]{{}},]*""")
_NAME_ENTRY = re.compile(rf"""['"]name['"]: *({_QUOTED})""")


class Split(NamedTuple):
    labels: dict[str, tuple[str, ...]]  # The labels of each distinct cell.
    marks: list[str]  # The separators that were used.
    has_lists: bool = False  # Whether any cell is a printed list.


def holds_several(column: str) -> bool:
    """Whether a column of this name is split into labels by default."""
    return column.lower() in ("genres", "genre", "tags", "authors")


def split_labels(cells: Iterable[str], column: str, separator: str | None = None) -> Split:
    """Split each cell at `separator`. By default, detect the separators from the whole column."""
    distinct = dict.fromkeys(cells)
    if separator == WHOLE:
        return Split({cell: _cleaned([cell]) for cell in distinct}, [])
    if separator is not None:
        return Split({cell: _cleaned(cell.split(separator)) for cell in distinct}, [separator])
    printed = {cell: printed_list(cell) for cell in distinct if is_printed_list(cell)}
    joined = {cell: _plain(cell) for cell in distinct if cell not in printed}
    split = _name_splitter if column.lower() == "authors" else _label_splitter
    parts_of, marks = split(joined.values())
    labels = {cell: parts_of(text) for cell, text in joined.items()}
    return Split(labels | printed, marks, bool(printed))


def is_printed_list(cell: str) -> bool:
    return _PRINTED.fullmatch(cell.strip()) is not None


@lru_cache(4096)
def printed_list(cell: str) -> tuple[str, ...]:
    """The labels of a list as Python, NumPy, JSON, R or PostgreSQL prints it."""
    inside = cell.strip().removeprefix("c")[1:-1].replace("&amp;", "&")
    return _cleaned(map(_unquoted, _NAME_ENTRY.findall(inside) or _ENTRY.findall(inside)))


def _unquoted(entry: str) -> str:
    if not re.fullmatch(_QUOTED, entry):
        return entry
    if "\\" in entry:
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            text: str = ast.literal_eval(entry.replace("\\/", "/"))
            return text.encode("utf-16", "surrogatepass").decode("utf-16")  # Joins surrogates.
    return entry.removeprefix("u")[1:-1]


def _plain(cell: str) -> str:
    if cell.isascii() and "&" not in cell:
        return cell
    for form, plain in PLAIN_FORMS.items():
        cell = cell.replace(form, plain)
    return cell


def _cleaned(parts: Iterable[str]) -> tuple[str, ...]:
    labels = [unicodedata.normalize("NFC", part).strip() for part in parts]
    return tuple([label for label in labels if label.lower() not in NO_LABEL])


Splitter = tuple[Callable[[str], tuple[str, ...]], list[str]]


def _label_splitter(cells: Collection[str]) -> Splitter:
    marks = marks_in(cells)
    return lambda cell: _split_at(marks, cell), list(marks)


def marks_in(cells: Collection[str]) -> str:
    """Detect the separators in a column's distinct cells, after `PLAIN_FORMS` has been applied."""
    everything = "".join(cells)
    marks = ""
    for mark in _MARKS:
        if mark in everything and (not marks or _also_separates(mark, marks, cells)):
            marks += mark
    return marks


@lru_cache(4096)
def _split_at(marks: str, cell: str) -> tuple[str, ...]:
    for mark in marks[1:]:
        cell = cell.replace(mark, marks[0])
    return _cleaned(cell.split(marks[0]) if marks else [cell])


def _also_separates(mark: str, surer: str, cells: Collection[str]) -> bool:
    """Whether `mark` also separates labels in a column that is already split at `surer` marks.

    It does if at least as many cells rely on it, or if it mostly joins labels that occur elsewhere.
    It never does if some cell has it beside a bar.
    """
    by_surer = {cell for cell in cells if any(each in cell for each in surer)}
    if any("|" in cell and mark in cell for cell in by_surer):
        return False
    between = {label for cell in by_surer for label in _split_at(surer, cell)}
    doubtful = [cell for cell in cells if mark in cell and cell not in by_surer]
    doubtful = [cell for cell in doubtful if cell.strip() not in between]
    if len(doubtful) >= len(by_surer):
        return True
    known = between.union(cells)
    of_known_labels = sum(known.issuperset(_split_at(mark, cell)) for cell in doubtful)
    return 2 * of_known_labels > len(doubtful)


def _name_splitter(cells: Collection[str]) -> Splitter:
    """Split authors at bars and semicolons. In a cell with neither, commas may separate them."""
    marked = {cell: _split_at("|;", cell) for cell in cells if "|" in cell or ";" in cell}
    share = surname_share(part for cell in cells for part in marked.get(cell, (cell,)))
    alone = set(cells)
    names = marked | {
        cell: _names_between_commas(cell, share, cell.rpartition(",")[2].strip() in alone)
        for cell in cells
        if cell not in marked
    }
    several = [cell for cell in cells if len(names[cell]) > 1]
    marks = {"|" if "|" in cell else ";" if ";" in cell else "," for cell in several}
    return names.__getitem__, [mark for mark in _MARKS if mark in marks]


@lru_cache(4096)
def _names_between_commas(cell: str, share: float, last_occurs_alone: bool) -> tuple[str, ...]:
    return _cleaned(names_in(cell, share, last_occurs_alone))
