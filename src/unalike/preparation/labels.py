"""Turns a table's columns into lists of labels, and reports how it split them."""

from collections.abc import Mapping

import polars as pl

from unalike.catalog.labels import (
    BRACKETED,
    NO_LABEL,
    PLAIN_FORMS,
    WHOLE,
    Split,
    marks_in,
    split_labels,
)
from unalike.errors import UnalikeError, a_few
from unalike.tables import Table
from unalike.tables.roles import spelling

_IN_WORDS = {"none": WHOLE, "space": " ", "tab": "\t"}
_GLUE = "\x1f"
_EXAMPLES = 1000


class Separators:
    """The separators that the user named, and a note for the report on each split column."""

    def __init__(self, by_column: Mapping[str, str | None] | None = None) -> None:
        self._named: dict[str, str] = {}
        if not isinstance(by_column, Mapping | None):
            raise UnalikeError("`separators` takes one for each column, as in {'genres': '/'}.")
        for column, separator in (by_column or {}).items():
            if not isinstance(separator, str | None):
                raise UnalikeError(f"`separators`: {separator!r} is neither text nor None.")
            self._named[column] = _IN_WORDS.get(separator or "none", separator or WHOLE)
        self._unused = set(self._named)
        self.notes: list[str] = []

    def of(self, table: Table, role: str) -> str | None:
        """The separator that was named for a column, by its header or else by its role."""
        for name in (table.headers.get(role, role), role):
            for column, separator in self._named.items():
                if spelling(column) == spelling(name):
                    self._unused.discard(column)
                    return separator
        return None

    def check_used(self) -> None:
        if self._unused:
            raise UnalikeError(
                f"`separators` names {a_few(sorted(self._unused))}, and no table of `items` or "
                "`join` has such a column of labels."
            )


def read_labels(
    table: Table, role: str, separators: Separators | None = None, default: str | None = None
) -> pl.Series:
    """A list of labels for each row. `default` is the separator where the user names none."""
    separators = separators or Separators()
    named = separators.of(table, role)
    if isinstance(table.frame[role].dtype, pl.List | pl.Array):
        return _from_lists(table, role)
    cells = table.texts(role).fill_null("")
    separator = default if named is None else named
    if separator is None and role.lower() != "authors" and not cells.str.contains(BRACKETED).any():
        lists, split = _split_by_polars(cells)
    else:
        lists, split = _split_each(cells, role, separator)
    if note := _described(split, table.headers.get(role, role), was_asked=named is not None):
        separators.notes.append(note)
    return lists


def _split_by_polars(cells: pl.Series) -> tuple[pl.Series, Split]:
    """Split plainly joined labels, which is the fast path. The `Split` has only the first cells."""
    plain = cells.str.replace_many(PLAIN_FORMS)
    marks = list(marks_in(plain.unique().to_list()))
    glued = plain.str.replace_many(marks, [_GLUE] * len(marks)) if marks else plain
    lists = _tidied(glued.str.split(_GLUE))
    examples = zip(cells.head(_EXAMPLES), lists.head(_EXAMPLES).to_list(), strict=True)
    return lists, Split({cell: tuple(labels) for cell, labels in examples}, marks)


def _split_each(cells: pl.Series, role: str, separator: str | None) -> tuple[pl.Series, Split]:
    distinct = cells.unique(maintain_order=True).to_list()
    split = split_labels(distinct, role, separator)
    # Polars splits joined text much faster than it converts Python's lists.
    glued = [_GLUE.join(split.labels[cell]) or None for cell in distinct]
    lists = cells.replace_strict(distinct, glued, return_dtype=pl.String).str.split(_GLUE)
    return lists.fill_null([]), split


def _from_lists(table: Table, role: str) -> pl.Series:
    lists = table.frame[role]
    inner = lists.dtype.inner  # type: ignore[attr-defined]
    if isinstance(inner, pl.Struct) and "name" in dict(inner):
        lists = lists.list.eval(pl.element().struct.field("name"))
    elif inner.is_nested():
        raise UnalikeError(f"{table.name}: {table.header(role)} must hold lists of names.")
    return _tidied(lists)


def _tidied(lists: pl.Series) -> pl.Series:
    label = pl.element().str.normalize("NFC").str.strip_chars()
    labels = label.filter(~label.str.to_lowercase().is_in(list(NO_LABEL)))
    return lists.cast(pl.List(pl.String)).list.eval(labels).fill_null([])


def _described(split: Split, header: str, was_asked: bool) -> str:
    """Write the report's note on a column. A column of plain single labels gets none."""
    ways = [f"at {' and '.join(map(repr, split.marks))}"] if split.marks else []
    ways += ["as printed lists"] * split.has_lists
    rows = split.labels.items()
    several = next((labels for _, labels in rows if len(labels) > 1), None)
    with_comma = next((label for _, labels in rows for label in labels if "," in label), None)
    if ways:
        note = f"Split {header!r} {' and '.join(ways)}"
        note += f", for example into {a_few(several, 3)}." if several else "."
    elif was_asked or with_comma:
        note = f"Kept each cell of {header!r} whole."
    else:
        return ""
    if with_comma:
        note += f" {a_few([with_comma])} is one label."
    if not was_asked and (with_comma or "," in split.marks):
        other, effect = ("none", "keeps cells whole") if ways else (",", "splits at commas")
        note += f" `prepare(separators={{{header!r}: {other!r}}})` {effect}."
    return note
