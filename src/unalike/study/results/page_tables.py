"""Turns stored pages into the tables `lists`, `list_items` and `answers`.

A study can have millions of answers. So values are collected a column at a time, and polars' joins
repeat each page's and each list's values over its rows.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from unalike.runtime.garbage import garbage_collection_paused
from unalike.study.results.columns import COLUMNS
from unalike.study.visit.records import Page, ShownList
from unalike.study.visit.ties import tied_conditions, tied_slots

_PAGES_AT_ONCE = 2000  # Pages take far more memory as Python objects than as frames.
_TYPES = {name: dtype for columns in COLUMNS.values() for name, (dtype, _) in columns.items()}
_PAGE = " page"  # A page's number within its batch. No metric's name starts with a space.
_as_json = json.JSONEncoder(ensure_ascii=False).encode


class StoredPage(NamedTuple):
    participant: str
    position: int
    step_type: str
    page: Page
    shown_at: datetime
    answered_at: datetime | None
    active_seconds: float | None


def page_tables(pages: Iterable[StoredPage], with_items: bool) -> dict[str, pl.DataFrame]:
    """The three tables by name, and under "pages" a table with a row for each page."""
    remaining = iter(pages)
    with garbage_collection_paused():
        parts = [_tables_of(list(islice(remaining, _PAGES_AT_ONCE)), with_items)]
        while batch := list(islice(remaining, _PAGES_AT_ONCE)):
            parts.append(_tables_of(batch, with_items))
    return {name: pl.concat([part[name] for part in parts], how="diagonal") for name in parts[0]}


def column_name(table: str, name: str) -> str:
    """The column of a factor or metric. It gets a _ if one of the fixed columns has its name."""
    return f"{name}_" if name in COLUMNS[table] else name


def _tables_of(batch: Sequence[StoredPage], with_items: bool) -> dict[str, pl.DataFrame]:
    pages = _pages(batch)
    shown = [each for stored in batch for each in stored.page.lists]
    lists = _lists(batch, shown, pages)
    return {
        "pages": pages,
        "lists": lists.select(*COLUMNS["lists"]).hstack(_metrics(shown)),
        "list_items": _list_items(shown if with_items else [], lists),
        "answers": _answers(batch, pages, lists),
    }


def _pages(batch: Sequence[StoredPage]) -> pl.DataFrame:
    columns: dict[str, list[Any]] = {
        "participant": [stored.participant for stored in batch],
        "step": [stored.page.step for stored in batch],
        "step_type": [stored.step_type for stored in batch],
        "page": [stored.page.number + 1 for stored in batch],
        "block": [stored.page.content.get("block") for stored in batch],
        "condition": [stored.page.content.get("condition") for stored in batch],
        "seconds": [_seconds(stored) for stored in batch],
        "active_seconds": [stored.active_seconds for stored in batch],
        "answered_at": [stored.answered_at for stored in batch],
    }
    return _frame(columns).with_row_index(_PAGE)


def _seconds(stored: StoredPage) -> float | None:
    if stored.answered_at is None:
        return None
    return round((stored.answered_at - stored.shown_at).total_seconds(), 3)


def _lists(
    batch: Sequence[StoredPage], shown: Sequence[ShownList], pages: pl.DataFrame
) -> pl.DataFrame:
    places = [(stored, slot) for stored in batch for slot in range(len(stored.page.lists))]
    ties = [tie for stored in batch for tie in _ties(stored.page.lists)]
    columns: dict[str, list[Any]] = {
        "list_id": [f"{each.participant}-{each.position + 1}-{slot + 1}" for each, slot in places],
        "slot": [slot + 1 for _, slot in places],
        "tie": [first_slot for first_slot, _ in ties],
        "tied_with": [conditions for _, conditions in ties],
        "items": [_as_json(each.items) for each in shown],
        "k": [len(each.items) for each in shown],
    }
    columns |= _attributes(shown, "condition", "label", "seed", "relevance", "item_novelty")
    options = [name for name in COLUMNS["lists"] if name not in columns and name not in pages]
    columns |= {name: [each.options.get(name) for each in shown] for name in options}
    counts = [len(stored.page.lists) for stored in batch]
    return _repeated(pages.drop("condition"), counts).hstack(_frame(columns))


def _ties(lists: Sequence[ShownList]) -> list[tuple[int | None, str | None]]:
    """For each list of a page that is in a tie: the tie's first slot, and its other conditions."""
    if len(lists) < 2:
        return [(None, None)] * len(lists)
    return [
        (slots[0] + 1, ", ".join(tied_conditions(lists, slot))) if slots else (None, None)
        for slot, slots in enumerate(tied_slots(lists))
    ]


def _metrics(shown: Sequence[ShownList]) -> list[pl.Series]:
    names = dict.fromkeys(name for each in shown for name in each.metrics)
    return [
        _series(column_name("lists", name), [each.metrics.get(name) for each in shown], pl.Float64)
        for name in names
    ]


def _list_items(shown: Sequence[ShownList], lists: pl.DataFrame) -> pl.DataFrame:
    fields = {
        "item_id": "items",
        "title": "titles",
        "diverse": "diverse",
        "score": "scores",
        "source": "sources",
    }
    columns: dict[str, list[Any]] = {name: [] for name in ["rank", *fields]}
    for each in shown:
        size = len(each.items)
        columns["rank"] += range(1, size + 1)
        for name, field in fields.items():
            columns[name] += (getattr(each, field) or [None] * size)[:size]
    owners = _repeated(lists.select("participant", "list_id"), [len(each.items) for each in shown])
    return owners.hstack(_frame(columns)).select(*COLUMNS["list_items"])


def _answers(batch: Sequence[StoredPage], pages: pl.DataFrame, lists: pl.DataFrame) -> pl.DataFrame:
    by_page = [stored.page.answers if stored.answered_at else [] for stored in batch]
    given = [answer for answers in by_page for answer in answers]
    columns = _attributes(given, "question", "value", "text", "slot", "missing", "passed")
    columns |= _attributes(given, "question_order", "option_order")
    columns["item_id"] = [answer.item for answer in given]
    answers = _repeated(pages, [len(each) for each in by_page]).hstack(_frame(columns))
    # An answer's slot counts from 0, and the table of lists counts from 1.
    about = lists.select(_PAGE, pl.col("slot") - 1, "list_id", "tied_with", of_list="condition")
    answers = answers.join(about, on=[_PAGE, "slot"], how="left", maintain_order="left")
    condition = pl.when(pl.col("slot").is_null()).then("condition").otherwise("of_list")
    return answers.with_columns(condition=condition).select(*COLUMNS["answers"])


def _attributes(objects: Sequence[Any], *names: str) -> dict[str, list[Any]]:
    return {name: list(map(attrgetter(name), objects)) for name in names}


def _repeated(frame: pl.DataFrame, counts: Sequence[int]) -> pl.DataFrame:
    """Each row as many times as its count says."""
    return frame[np.repeat(np.arange(len(counts)), counts)]


def _frame(columns: Mapping[str, list[Any]]) -> pl.DataFrame:
    return pl.DataFrame([_series(name, values, _TYPES[name]) for name, values in columns.items()])


def _series(name: str, values: list[Any], dtype: Any) -> pl.Series:
    try:
        return pl.Series(name, values, dtype)
    except TypeError:  # A study's own step may store another type, such as an id as a number.
        return pl.DataFrame([{name: value} for value in values], {name: dtype}).to_series()
