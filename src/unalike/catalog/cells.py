"""Reads a column as labels, numbers or vectors. It avoids polars, to be fast within a request."""

import re
from collections import ChainMap
from collections.abc import Iterable, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import count
from numbers import Real
from operator import itemgetter
from typing import Any, Literal, NamedTuple

import numpy as np

from unalike.catalog.labels import (
    NO_VALUE,
    holds_several,
    is_printed_list,
    printed_list,
    split_labels,
)
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array, frozen, is_positions, is_sparse

Kind = Literal["labels", "numbers", "vectors"]

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)
_PRINTED_NOTHING = ("None", "nan", "<NA>", "NaT", "")
# Excludes leading zeros, which mark a code, and a comma that may separate thousands.
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(\.\d*|,(?!\d{3}$)\d+)?|\.\d+)([eE][-+]?\d+)?")
# How JSON, pandas, spreadsheets and databases write a boolean.
_TRUE = ("true", "True", "TRUE")
_FALSE = ("false", "False", "FALSE")
_BOOLEAN_SYNONYMS = {
    **dict.fromkeys(_TRUE, (*_TRUE, "1", "1.0")),
    **dict.fromkeys(_FALSE, (*_FALSE, "0", "0.0")),
    **dict.fromkeys(("1", "1.0"), _TRUE),
    **dict.fromkeys(("0", "0.0"), _FALSE),
}
_MOST_BOOLEAN_LABELS = 3  # True, false, and a word such as NA.
_ID_COLUMN = re.compile(r"(^|[\W_])(?i:ids?)$|[a-z]I[dD]s?$")


class Cells(NamedTuple):
    name: str
    values: Any  # A list, or an array of numbers with one or two dimensions.
    rows: Array | None = None  # If `values` are the distinct values, each row's index into them.
    untyped: bool = False  # Whether text may stand for numbers, as in a CSV file.
    categorical: bool = False
    may_have_thousands: bool = False  # Whether it has text such as 1.200 beside 950.

    def kind(self) -> Kind | None:
        """Infer what the column holds. Return None if no row has a value."""
        values = self.values
        if self.categorical or _is_id_column(self.name):
            return "labels"
        if not isinstance(values, list):
            return "vectors" if values.ndim > 1 else "numbers"
        first = next((value for value in values if not _is_missing(value)), None)
        if first is None:
            return None
        if isinstance(first, _COLLECTIONS):
            return "vectors" if _is_number(next(iter(first))) else "labels"
        if self.untyped and isinstance(first, str):
            filled = [text for text in values if text and text.lower() not in NO_VALUE]
            return "numbers" if filled and all(map(_NUMBER.fullmatch, filled)) else "labels"
        return "numbers" if _is_number(first) and str not in map(type, values) else "labels"


class Labels(NamedTuple):
    """Each row's distinct labels as integers. Row i has `codes[starts[i] : starts[i + 1]]`."""

    starts: Array
    codes: Array
    code_of: Mapping[str, int]  # Keyed by each label's `text_of`.
    n_codes: int  # Every code is below it.

    def code(self, text: str) -> int | None:
        """Find a label's code. In a column of booleans, any usual spelling finds it."""
        code = self.code_of.get(text)
        if code is None and self.n_codes <= _MOST_BOOLEAN_LABELS:
            for synonym in _BOOLEAN_SYNONYMS.get(text, ()):
                if synonym in self.code_of:
                    return self.code_of[synonym]
        return code

    def take(self, rows: Array) -> "Labels":
        """Select these rows. Row −1 has no labels."""
        if is_positions(rows) and len(rows) == len(self.starts) - 1:
            return self
        sizes = np.where(rows >= 0, self.starts[rows + 1] - self.starts[rows], 0)
        starts = starts_of(sizes)
        places = np.repeat(self.starts[rows] - starts[:-1], sizes) + np.arange(starts[-1])
        return self._replace(starts=starts, codes=self.codes[places])

    def coded_like(self, other: "Labels") -> "Labels":
        """Renumber the labels to match `other`. Labels that it lacks get new codes."""
        recoded = np.empty(self.n_codes, np.int64)
        new: dict[str, int] = {}
        may_be_boolean = self.n_codes <= _MOST_BOOLEAN_LABELS
        find = other.code if may_be_boolean else other.code_of.get
        for text, code in self.code_of.items():
            known = find(text)
            recoded[code] = (
                new.setdefault(text, other.n_codes + len(new)) if known is None else known
            )
        code_of = ChainMap(new, other.code_of)  # type: ignore[arg-type]
        return Labels(self.starts, recoded[self.codes], code_of, other.n_codes + len(new))


def cells_of(name: str, column: Any, size: int) -> Cells:
    """Wrap a list, an array, or a pandas or polars column, which must have `size` values."""
    if type(column) is list and len(column) == size:
        return Cells(name, column)
    if is_sparse(column):
        length = column.shape[0]
    elif hasattr(column, "__len__") and not isinstance(column, str | dict | set):
        length = len(column)
    else:
        length = None
    if length != size:
        raise UnalikeError(f"{name} must have a value for each of the {size:,} candidates.")
    if is_sparse(column):
        return Cells(name, column)
    type_name = type(getattr(column, "dtype", None)).__name__
    if hasattr(type(column), "to_list") and type_name != "Array":
        values = column.tolist() if hasattr(type(column), "tolist") else column.to_list()
        return Cells(name, values, categorical=type_name.startswith(("Categ", "Enum")))
    if not hasattr(column, "__array__"):
        return Cells(name, list(column))
    array = np.asarray(column)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    is_numeric = array.dtype.kind in ("fiu" if array.ndim == 1 else "fiub")
    return Cells(name, array if is_numeric else array.tolist())


def labels_of(cells: Cells) -> Labels:
    """Encode values that are each a label, a list of labels, or missing."""
    values = cells.values
    if not isinstance(values, list):
        values = (values.toarray() if is_sparse(values) else values).tolist()
    values = _as_lists(cells.name, values)
    try:
        places = dict(zip(dict.fromkeys(values), count(), strict=False))
    except TypeError:
        return _labels_of_lists(values)
    kinds = set(map(type, places))
    if any(issubclass(kind, _COLLECTIONS) for kind in kinds):
        return _labels_of_lists(values)
    if len(places) <= 256 and len(values) > 1:  # NumPy converts bytes much faster than integers.
        codes = np.frombuffer(bytes(itemgetter(*values)(places)), np.uint8).astype(np.int64)
    else:
        codes = np.fromiter(map(places.__getitem__, values), np.int64, len(values))
    if kinds == {str} and "" not in places:
        return Labels(one_each(len(codes)), codes, places, len(places))
    if kinds == {int}:
        by_text = dict(zip(map(str, places), count(), strict=False))
        return Labels(one_each(len(codes)), codes, by_text, len(places))
    code_of: dict[str, int] = {}
    texts = map(_label_text, places)
    recoded = [code_of.setdefault(text, len(code_of)) if text else -1 for text in texts]
    codes = np.array(recoded, np.int64)[codes]
    return Labels(starts_of(codes >= 0), codes[codes >= 0], code_of, len(code_of))


def numbers_of(cells: Cells) -> Array:
    """Read the values as floats, with NaN for a missing value."""
    if cells.may_have_thousands:
        example = next(text for text in cells.values if text and "." in text)
        raise UnalikeError(
            f"{cells.name}: {example!r} may have a decimal or a thousands point. Write the column "
            "without thousands marks, or with the same number of decimals in every row."
        )
    try:
        numbers = np.asarray(cells.values, np.float64)
    except (TypeError, ValueError):
        numbers = np.array([_number(cells.name, value) for value in cells.values])
    if numbers.ndim != 1:
        raise UnalikeError(f"{cells.name} must hold one number for each item.")
    if np.isinf(numbers).any():
        raise UnalikeError(f"{cells.name} holds an infinite number.")
    return numbers


def vectors_of(cells: Cells) -> Any:
    """Read the values as a dense or sparse matrix. A missing vector becomes zeros."""
    values = cells.values
    if not isinstance(values, list):
        if values.ndim != 2:
            raise UnalikeError(f"{cells.name} must hold a vector for each item.")
        return values
    filled = [row for row, value in enumerate(values) if not _is_missing(value)]
    vectors = [values[row] for row in filled]
    if not all(isinstance(vector, _COLLECTIONS) for vector in vectors):
        raise UnalikeError(f"{cells.name} must hold a vector for each item.")
    widths = sorted(set(map(len, vectors))) or [0]
    if len(widths) > 1:
        raise UnalikeError(
            f"{cells.name} has vectors of {widths[0]} and of {widths[-1]} numbers. If they are "
            "lists of labels, give those as text."
        )
    matrix = np.zeros((len(values), widths[0]), np.float32)
    try:
        matrix[filled] = vectors
    except (TypeError, ValueError) as error:
        raise UnalikeError(f"{cells.name} must hold vectors of numbers: {error}.") from error
    return matrix


def text_of(value: Any) -> str:
    """Return the text by which a label is compared. Flags and settings files give only text."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def starts_of(sizes: Array) -> Array:
    starts = np.zeros(len(sizes) + 1, np.int64)
    sizes.cumsum(out=starts[1:])
    return starts


@lru_cache(64)
def one_each(size: int) -> Array:
    """Return the `starts` of rows that have exactly one label each."""
    return frozen(np.arange(size + 1), np.int64)


def _labels_of_lists(values: Iterable[Any]) -> Labels:
    code_of: dict[str, int] = {}
    starts = [0]
    codes: list[int] = []
    for own in values:
        for label in own if isinstance(own, _COLLECTIONS) else [own]:
            if text := label if type(label) is str else _label_text(label):
                code = code_of.setdefault(text, len(code_of))
                if code not in codes[starts[-1] :]:
                    codes.append(code)
        starts.append(len(codes))
    return Labels(np.array(starts), np.array(codes, np.int64), code_of, len(code_of))


@lru_cache(256)
def _is_id_column(name: str) -> bool:
    return bool(_ID_COLUMN.search(name))


def _as_lists(name: str, values: list[Any]) -> list[Any]:
    """Replace each text that holds several labels with those labels."""
    if holds_several(name):
        labels = split_labels([value for value in values if type(value) is str], name).labels
        return [labels[value] if type(value) is str else value for value in values]
    first = next((value for value in values[:8] if type(value) is str and value), "")
    if not first.startswith(("['", '["', "[]")):
        return values
    return [
        printed_list(value) if type(value) is str and is_printed_list(value) else value
        for value in values
    ]


def _label_text(label: Any) -> str:
    """Return a label's text, or "" if it is missing."""
    if isinstance(label, str | int) and not isinstance(label, bool):
        return str(label)
    text = text_of(label)
    return "" if text in _PRINTED_NOTHING else text


def _is_missing(value: Any) -> bool:
    return len(value) == 0 if isinstance(value, _COLLECTIONS) else not _label_text(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal) and not isinstance(value, bool)


def _number(name: str, value: Any) -> float:
    text = str(value).strip()
    if _is_missing(value) or text.lower() in NO_VALUE:
        return np.nan
    if not _is_number(value) and not _NUMBER.fullmatch(text):
        raise UnalikeError(f"{name} must hold numbers, and {text[:60]!r} is not a number.")
    return float(text.replace(",", "."))
