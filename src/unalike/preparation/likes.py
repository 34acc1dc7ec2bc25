"""Decides which ratings count as liked, and says so in the catalog's report."""

import numpy as np
import polars as pl

from unalike.errors import UnalikeError
from unalike.preparation.dataset import Dataset
from unalike.tables import Table
from unalike.tables.roles import COUNT_SPELLINGS, spelling
from unalike.tables.verdicts import LIKE


def has_count_header(table: Table) -> bool:
    return spelling(table.headers["rating"]) in COUNT_SPELLINGS


def holds_counts(table: Table, values: np.ndarray) -> bool:
    """Whether the values are counts, judged by their header or by a long tail."""
    if "rating" not in table:
        return False
    low, high = values.min(), values.max()
    long_tailed = low >= 0 and high > 10 and np.mean(values >= (low + high) / 2) < 0.1
    return has_count_header(table) or bool(long_tailed)


def _refuse_outliers(table: Table, values: np.ndarray) -> None:
    """Refuse a value such as 55 among stars from 1 to 5, which would move the scale's middle."""
    if len(values) < 100 or "rating" not in table or has_count_header(table):
        return
    trimmed = 1 + len(values) // 1000
    low, high = np.partition(values, [trimmed, -1 - trimmed])[[trimmed, -1 - trimmed]]
    # Skip counts, which crowd at their low end and so have a long tail by nature.
    if low < high and np.mean(values >= (low + high) / 2) > 0.25:
        reach = max(high - low, abs(high))
        if (outliers := (values >= high + reach) | (values < low - reach)).any():
            problem = (
                f"is far outside the others' {low:g} to {high:g}. Correct it, drop it with "
                "`missing`, or pass `min_rating`"
            )
            table.refuse("rating", pl.Series(outliers), problem)


def threshold_of_verdicts(table: Table, values: np.ndarray, dataset: Dataset) -> float:
    share = np.mean(values == LIKE)
    if share == 0:
        raise UnalikeError(
            f"{table.name}: no row is a like by {table.header('rating')}. If every row is one, "
            "pass `columns={'rating': None}`."
        )
    dataset.report.append(
        f"Liked means that {table.header('rating')} says so: {share:.0%} of them."
    )
    return LIKE


def threshold_of_numbers(
    table: Table, values: np.ndarray, are_counts: bool, min_rating: float | None, dataset: Dataset
) -> float | None:
    """Return the lowest value that counts as liked, or None if every row does."""
    if min_rating is None:
        _refuse_outliers(table, values)
    low, high = float(values.min()), float(values.max())
    if min_rating is not None:
        if "rating" not in table:
            raise UnalikeError(f"`min_rating` needs a rating column, and {table.name} has none.")
        if not np.float32(min_rating) <= high:
            raise UnalikeError(
                f"`min_rating={min_rating:g}` leaves nothing liked: the highest is {high:g}."
            )
        least = float(min_rating)
        reason = "as asked"
    elif are_counts and low <= 0 < high:
        least = float(values[values > 0].min())
        reason = "the values are counts"
    elif are_counts or low == high:
        why = f"the values ({low:g} to {high:g}) are counts" if are_counts else "there is no scale"
        dataset.report.append(
            f"Every row counts as liked, since {why}. `prepare(min_rating=...)` changes that."
        )
        return None
    else:
        least = (low + high) / 2
        reason = f"the upper half of {low:g} to {high:g}"
    share = np.mean(values >= np.float32(least))
    dataset.report.append(
        f"Liked means a rating of {least:g} or more ({reason}): {share:.0%} of them."
    )
    return least
