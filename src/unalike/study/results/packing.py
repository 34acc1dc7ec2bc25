"""Saves memory in an export: its two large tables are held as compressed Parquet, in parts."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace

import polars as pl

from unalike.study.folder import Study
from unalike.study.results.reading import completed
from unalike.study.results.scores import with_scores
from unalike.study.results.tables import Results

_LARGE = ("answers", "list_items")


def packed_together(groups: Iterable[Results], study: Study) -> Results:
    """Join the tables of one or more groups of participants, which are not yet `completed`."""
    participants, lists = [], []
    packed: dict[str, list[bytes]] = {name: [] for name in _LARGE}
    for group in groups:
        participants.append(group.participants)
        lists.append(group.lists)
        scored = with_scores(replace(group, scores=study.scores))
        for name in _LARGE:
            getattr(scored, name).write_parquet(file := io.BytesIO())
            packed[name].append(file.getvalue())
    whole = replace(
        group,
        participants=pl.concat(participants, how="diagonal"),
        lists=pl.concat(lists, how="diagonal"),
        answers=group.answers.clear(),
        list_items=group.list_items.clear(),
        packed=packed,
    )
    return completed(whole, study)


def parts_of(results: Results, name: str, table: pl.DataFrame) -> Iterator[pl.LazyFrame]:
    """All the rows of a table: those in `table`, then its packed parts."""
    yield table.lazy()
    yield from map(pl.scan_parquet, results.packed.get(name, ()))
