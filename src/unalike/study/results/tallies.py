"""Counts of answers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from unalike.study.forms.questions import Asked
from unalike.study.results.scores import OCCASION


@dataclass(frozen=True)
class Tally:
    question: str
    wording: str
    condition: str | None  # Where the question is about lists or blocks.
    answered: int
    missing: int
    median: float | None
    mean: float | None
    counts: dict[str, int]


def tally(
    questions: Sequence[Asked], answers: pl.DataFrame, conditions: Sequence[str]
) -> list[Tally]:
    tallies = []
    for asked in questions:
        rows = answers.filter(question=asked.id)
        met = set(rows["condition"].unique()) or {None}
        for condition in [name for name in (*conditions, None) if name in met]:
            about = rows.filter(pl.col("condition").eq_missing(pl.lit(condition, pl.String)))
            tallies.append(_tally(asked, condition, about))
    return tallies


def _tally(asked: Asked, condition: str | None, rows: pl.DataFrame) -> Tally:
    values = rows["value"].drop_nulls().to_numpy()
    missing = rows["missing"].count()
    answered = rows.n_unique([*OCCASION, "item_id"]) - missing
    median = mean = None
    if asked.is_on_scale and len(values):
        median, mean = float(np.median(values)), float(np.mean(values))
    counts = {
        f"{number}. {label}".strip(". "): int(np.sum(values == number))
        for number, label in enumerate(asked.options, start=1)
    }
    return Tally(asked.id, asked.wording, condition, answered, missing, median, mean, counts)
