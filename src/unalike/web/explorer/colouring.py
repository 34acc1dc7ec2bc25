"""Chooses the labels that the items show, and colours them for one person's lists."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import NamedTuple

import polars as pl

from unalike.diversity.registry import METRICS
from unalike.errors import check_choice, plural
from unalike.web.explorer.colours import N_COLOURS, colours_of
from unalike.web.explorer.columns import ItemColumns
from unalike.web.explorer.comparison import Comparison
from unalike.web.explorer.groups import SimilarityGroups

BY_SIMILARITY = "similarity"


class Chip(NamedTuple):
    label: str
    colour: str


class Colouring(NamedTuple):
    noun: str  # What the labels are, in the plural.
    labels: Callable[[pl.DataFrame], list[list[str]]]
    colours: dict[str, str]

    def chips(self, rows: pl.DataFrame) -> list[list[Chip]]:
        return [[Chip(each, self.colours[each]) for each in item] for item in self.labels(rows)]


def colour_choices(columns: ItemColumns) -> list[str]:
    return columns.of_kind("labels") + ([BY_SIMILARITY] if columns.vector_names else [])


def colour_choice(columns: ItemColumns, metric: str, chosen: str = "") -> str | None:
    """The default is the metric if that is a column of labels, or else the genres."""
    choices = colour_choices(columns)
    if chosen:
        check_choice("colouring", chosen, choices)
        return chosen
    preferred = ["genres", *choices] if metric in METRICS else [metric, "genres", *choices]
    return next((name for name in preferred if name in choices), None)


def colouring(columns: ItemColumns, choice: str, metric: str, comparison: Comparison) -> Colouring:
    """Genres, and the labels of a column that has few, keep their colours for every user.

    A column such as the author has more labels than there are colours. Those are coloured in the
    order of this user's candidates, so that the labels in view differ and no option changes them.
    """
    if choice == BY_SIMILARITY:
        name = metric if metric in columns.vector_names else columns.vector_names[0]
        groups = SimilarityGroups(columns, name, comparison.ranked)
        return Colouring("similarity groups", groups.labels, colours_of(groups.names))
    labels = partial(columns.labels, choice)
    vocabulary = columns.vocabulary(choice)
    fixed = vocabulary if choice == "genres" or len(vocabulary) <= N_COLOURS else []
    colours = colours_of(chain(fixed, *labels(comparison.ranked), *labels(comparison.diverse)))
    return Colouring(choice if choice.endswith("s") else plural(choice), labels, colours)
