"""Equivalence margins: the largest differences that are too small to matter."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import polars as pl

from unalike.errors import UnalikeError, check_choice

SMALL_EFFECT = 0.2  # In standard deviations, after Cohen.


@dataclass(frozen=True)
class Margins:
    """A margin that is None gets a default that depends on the measure's scale."""

    ratings: float | None = None
    choices: float | None = None
    picks: float | None = None
    relevance: float | None = None
    correlation: float | None = None
    concordance: float | None = None

    @classmethod
    def of(cls, given: Mapping[str, float]) -> Self:
        for name, margin in given.items():
            check_choice("name in `margins`", name, [field.name for field in fields(cls)])
            most = math.inf if name in ("ratings", "picks") else 1
            if not 0 < margin < most:
                below = "" if most > 1 else " and below 1"
                raise UnalikeError(
                    f"In `margins`, {name} must lie above 0{below}, not at {margin}."
                )
        return cls(**given)


def small_difference(rows: pl.DataFrame, column: str) -> float:
    """The margin for a measure with no fixed scale: 0.2 of its deviation within conditions."""
    rows = rows.drop_nulls(column)
    deviations = pl.col(column) - pl.mean(column).over("condition")
    squares: float = rows.select((deviations**2).sum()).item()
    degrees_of_freedom = len(rows) - rows["condition"].n_unique()
    return SMALL_EFFECT * math.sqrt(squares / max(1, degrees_of_freedom))
