"""Reads JSON Lines, an array of objects, and the layouts that pandas writes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import polars as pl

from unalike.errors import UnalikeError
from unalike.tables.grid import CONVERSION_ERRORS, Grid, Header, as_text, positions

_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*[\[\]{])')
_TWO_LINES = re.compile(r"\s*\{[^\n]*\}[ \t]*\n\s*\S")


def is_json(text: str) -> bool:
    return bool(_OPENING.match(text))


def is_json_lines(text: str) -> bool:
    return bool(_TWO_LINES.match(text))


def read_json_lines(pieces: Iterator[str], name: str) -> Iterator[Grid]:
    row = 1
    for piece in pieces:
        if piece := piece.strip():
            cells = _lines(piece, name, row)
            yield Grid(name, cells, first_row=row)
            row += len(cells)


def read_json(text: str, name: str, header: Header) -> Grid:
    if re.match(r"\s*\[\s*\{", text):
        with suppress(*CONVERSION_ERRORS):
            return Grid(name, pl.read_json(text.encode(), infer_schema_length=None))
    return Grid(name, _of_document(_parsed(text, name, 1), name, header))


def _lines(text: str, name: str, first_row: int) -> pl.DataFrame:
    """Parse JSON Lines. Inferring the columns from the first rows is tried first, for speed."""
    raw = text.encode()
    with suppress(*CONVERSION_ERRORS):
        frame = pl.read_ndjson(raw)
        # Polars drops keys that first appear later, and may misread a later list. If every
        # colon is accounted for by a scalar cell, neither has happened.
        flat_cells = sum(column.count() for column in frame if not column.dtype.is_nested())
        if flat_cells == raw.count(b":"):
            return frame
    with suppress(*CONVERSION_ERRORS):
        return pl.read_ndjson(raw, infer_schema_length=None)
    lines = enumerate(text.split("\n"), first_row)
    return _of_records([_parsed(line, name, row) for row, line in lines if line.strip()], name)


def _parsed(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text, parse_constant=lambda word: None if word == "NaN" else float(word))
    except json.JSONDecodeError as error:
        line = text.split("\n")[error.lineno - 1]
        where = f"{name}, line {first_line + error.lineno - 1}"
        raise UnalikeError(f"{where}: {line[:60]!r} is not JSON.") from error
    except (RecursionError, ValueError) as error:
        raise UnalikeError(f"{name} is not a table in JSON: {error}.") from None


def _of_document(document: Any, name: str, header: Header) -> pl.DataFrame:
    """Turn parsed JSON into a frame. The comments name the `orient` of pandas' `to_json`."""
    match document:
        case [list(), *_] if _all_are(list, document):  # values
            return _of_rows(positions(len(document[0])), document, name)
        case list():  # records
            return _of_records(document, name)
        case {"columns": list(headers), "data": list(rows)} if _all_are(list, rows):  # split
            return _of_rows(list(map(str, headers)), rows, name)
        case {"schema": dict(), "data": list(records)}:  # table
            return _of_records(records, name)
    values = list(document.values())
    if values and _all_are(list, values) and len(set(map(len, values))) == 1:
        return pl.DataFrame([_column(key, cells) for key, cells in document.items()])
    if not values or not _all_are(dict, values):
        return _of_records([document], name)
    if header.test(list(values[0])) and not header.test(list(document)):  # index
        return _of_records(values, name)
    index = list(dict.fromkeys(key for column in values for key in column))  # columns
    columns = {key: list(map(column.get, index)) for key, column in document.items()}
    if not header.test(list(columns)):  # The ids may be in the index.
        columns.setdefault("index", index)
    return pl.DataFrame([_column(key, cells) for key, cells in columns.items()])


def _all_are(kind: type, values: list[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)


def _of_rows(headers: list[str], rows: list[list[Any]], name: str) -> pl.DataFrame:
    if any(len(row) != len(headers) for row in rows):
        raise UnalikeError(f"{name} is not a table in JSON: its rows differ in length.")
    return _of_records([dict(zip(headers, row, strict=True)) for row in rows], name)


def _of_records(records: list[Any], name: str) -> pl.DataFrame:
    if not _all_are(dict, records):
        raise UnalikeError(f"{name} is not a table in JSON: not every row is an object.")
    keys = dict.fromkeys(key for record in records for key in record)
    return pl.DataFrame([_column(key, [record.get(key) for record in records]) for key in keys])


def _column(name: str, cells: list[Any]) -> pl.Series:
    kinds = set(map(type, cells)) - {type(None)}
    with suppress(*CONVERSION_ERRORS):
        if kinds == {int, float}:
            return pl.Series(name, cells, pl.Float64)
        if kinds in ({list}, {dict}):  # This parser finds a type for all of the cells.
            wrapped = json.dumps([{name: cell} for cell in cells]).encode()
            return pl.read_json(wrapped, infer_schema_length=None).to_series()
        if len(kinds) <= 1:
            return pl.Series(name, cells)
    return as_text(name, cells)
