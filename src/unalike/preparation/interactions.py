"""Reads ratings, matches them to items, and merges repeats."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from unalike.catalog.ids import Ids, lost_zeros
from unalike.errors import UnalikeError, a_few, counted
from unalike.preparation.codes import suspected_codes
from unalike.preparation.dataset import Dataset, plain_ids
from unalike.preparation.items import refuse_mostly_unlisted, refuse_unmatched
from unalike.preparation.likes import (
    has_count_header,
    holds_counts,
    threshold_of_numbers,
    threshold_of_verdicts,
)
from unalike.runtime.progress import notices
from unalike.tables import Columns, Table, TableSource, read_table
from unalike.tables.roles import OPINION_SPELLINGS, ROLES, spelling
from unalike.tables.times import read_times
from unalike.tables.verdicts import as_grade_points, as_verdicts

_LARGEST_RATING = 1e15  # Its square must fit float32.


class Interactions(NamedTuple):
    frame: pl.DataFrame  # The columns user and item (as positions), rating and perhaps time.
    user_ids: pl.Series
    min_rating: float | None


def read_ratings(
    source: TableSource,
    columns: Columns | None = None,
    what: str = "ratings",
    further_roles: Sequence[str] = (),
) -> Table:
    columns = columns or Columns()
    optional = ["rating", "timestamp", *further_roles]
    table = read_table(source, what, ["user_id", "item_id"], optional, columns, keep_others=True)
    roles = [role for role in ("user_id", "item_id", *optional) if not columns.is_off(role)]
    if "rating" in roles:
        _refuse_overlooked_ratings(table, columns)
    table.headers = {role: table.headers[role] for role in roles if role in table}
    table.frame = table.frame.select(list(table.headers))
    return table.with_rows()


def _refuse_overlooked_ratings(table: Table, columns: Columns) -> None:
    """Refuse an unused column that looks like ratings, since dislikes would count as likes."""
    chosen = table.headers.get("rating")
    if chosen is not None and (spelling(chosen) == "rating" or columns.is_named("rating", chosen)):
        return
    for header in [key for key in table.headers if key not in ROLES]:
        if chosen is not None and spelling(header) not in OPINION_SPELLINGS:
            continue
        cells = table.frame[header]
        if _looks_like_stars(cells) or _looks_like_verdicts(cells, header):
            otherwise = (
                "If every row is a like" if chosen is None else f"If {chosen!r} has the ratings"
            )
            raise UnalikeError(
                f"{table.name}: {header!r} looks like ratings. If so, pass "
                f"`columns={{'rating': {header!r}}}`. {otherwise}, pass "
                f"`columns={{'rating': {chosen!r}}}`."
            )


def _looks_like_stars(cells: pl.Series) -> bool:
    if not (cells.dtype.is_numeric() or cells.dtype == pl.String):
        return False
    distinct = cells.drop_nulls().unique().cast(pl.String).str.replace(",", ".", literal=True)
    numbers = distinct.cast(pl.Float64, strict=False)
    return 2 <= len(numbers) <= 21 and numbers.is_between(-10, 10).sum() == len(numbers)


def _looks_like_verdicts(cells: pl.Series, header: str) -> bool:
    verdicts = None if cells.dtype == pl.Object else as_verdicts(cells, header)
    return verdicts is not None and verdicts.drop_nulls().n_unique() > 1


def read_values(table: Table) -> tuple[pl.Series, bool]:
    """Read the ratings as numbers. Also return whether they are likes and dislikes."""
    cells, header = table.frame["rating"], table.headers["rating"]
    verdicts = as_verdicts(cells, header)
    in_words = as_grade_points(cells) if verdicts is None else verdicts
    if in_words is not None:
        if in_words.has_nulls():
            table.refuse(
                "rating", in_words.is_null(), "is empty. `prepare(missing='')` drops those"
            )
        return in_words, verdicts is not None
    try:
        return table.numbers("rating"), False
    except UnalikeError as error:
        if spelling(header) not in OPINION_SPELLINGS:
            raise
        raise UnalikeError(
            f"{error} Write numbers, or likes and dislikes such as yes and no. If every row is a "
            "like, pass `columns={'rating': None}`."
        ) from error


def drop_unrated(dataset: Dataset, missing: Sequence[float | str]) -> None:
    """Drop the rows whose rating is one of the `missing` codes, as a number or as text."""
    table = dataset.ratings
    if table is None or "rating" not in table or table.frame["rating"].dtype.is_nested():
        raise UnalikeError("`missing` needs ratings with a rating column.")

    def plain(cells: pl.Series) -> pl.Series:
        text = cells.cast(pl.String).str.strip_chars().str.to_lowercase().fill_null("")
        return text.str.replace("−", "-").str.replace(",", ".").str.replace(r"\.0{1,2}$", "")

    codes = pl.Series(list(map(str, missing)))
    unrated = plain(table.frame["rating"]).is_in(plain(codes).to_list())
    if unrated.all():
        raise UnalikeError(f"`missing` leaves no rating in {table.name}.")
    dataset.ratings = table.filtered(~unrated)
    dataset.report.append(
        f"Dropped {counted(unrated.sum(), 'row')} with {a_few(codes)} for no rating."
    )


def codes_in(table: Table, values: np.ndarray) -> list[float]:
    """List the values that look like codes for a missing rating. Counts have none."""
    return [] if has_count_header(table) else suspected_codes(values)


def _check_missing_codes(table: Table, values: np.ndarray, min_rating: float | None) -> None:
    """Refuse a suspected code. If `min_rating` is given, only warn if the code counts as liked."""
    codes = codes_in(table, values)
    if not codes:
        return
    listed = ", ".join(f"{code:g}" for code in codes)
    is_code = np.isin(values, codes)
    rest = values[~is_code]
    doubt = f"is far outside the others' {rest.min():g} to {rest.max():g}"
    if codes == [0]:
        doubt = f"is in most rows, below the others' {rest.min():g} to {rest.max():g}"
    fix = f"If it means no rating, pass `prepare(missing=[{listed}])`"
    if min_rating is None:
        problem = f"{doubt}. {fix}. If it is a real rating, say what is liked with `min_rating`"
        table.refuse("rating", pl.Series(is_code), problem)
    if codes[-1] >= min_rating and codes[-1] > 0:
        notices.warning(f"{table.name}: {codes[-1]:g} counts as liked, but {doubt}. {fix}.")


def add_rated_items(dataset: Dataset, table: Table) -> None:
    """Add the items that are rated but not listed. They have an id and nothing else."""
    listed = dataset.items["item_id"]
    rated = plain_ids(table.ids("item_id").unique(maintain_order=True))
    unlisted = rated.filter(Ids(listed).find_column(rated) < 0)
    if hint := lost_zeros(unlisted, listed):
        raise UnalikeError(f"{table.name} rates items that the table of items lacks. {hint}")
    if len(unlisted) == len(rated):
        refuse_unmatched(table.name, rated, listed)
    refuse_mostly_unlisted(table.name, unlisted, len(rated))
    if len(unlisted):
        added = unlisted.to_frame()
        if added.dtypes != [listed.dtype]:
            dataset.items = dataset.items.cast({"item_id": pl.String})
            added = added.cast({"item_id": pl.String})
        dataset.items = pl.concat([dataset.items, added], how="diagonal")
        dataset.report.append(
            f"Kept {counted(len(unlisted), 'rated item')} that no table of items lists."
        )


def index_ratings(dataset: Dataset, min_rating: float | None, with_times: bool) -> Interactions:
    """Return one row for each pair of user and item, sorted by user and then by item."""
    table = dataset.ratings
    if table is None:
        if min_rating is not None:
            raise UnalikeError("`min_rating` needs ratings.")
        schema = {"user": pl.Int32, "item": pl.Int32, "rating": pl.Float32}
        return Interactions(pl.DataFrame(schema=schema), pl.Series("user_id", [], pl.Int64), None)
    users = plain_ids(table.ids("user_id"))
    user_ids = users.unique(maintain_order=True)
    ratings, are_verdicts = _values(table)
    frame = pl.DataFrame(
        {
            "user": Ids(user_ids).find_column(users),
            "item": Ids(dataset.items["item_id"]).find_column(table.ids("item_id")),
            "rating": ratings,
        }
    )
    dataset.report.append(
        f"Read {counted(len(frame), 'rating' if 'rating' in table else 'interaction')} by "
        f"{counted(len(user_ids), 'user')}."
    )
    values = frame["rating"].to_numpy()
    are_counts = holds_counts(table, values)
    if "rating" in table:
        _check_missing_codes(table, values, min_rating)
    if min_rating is None and are_verdicts:
        min_rating = threshold_of_verdicts(table, values, dataset)
    else:
        min_rating = threshold_of_numbers(table, values, are_counts, min_rating, dataset)
    frame = _merge_repeats(frame, table, are_counts, with_times, dataset)
    return Interactions(frame, user_ids, min_rating)


def _merge_repeats(
    frame: pl.DataFrame, table: Table, are_counts: bool, with_times: bool, dataset: Dataset
) -> pl.DataFrame:
    """Sort by user and item. Keep each pair's latest rating, or the sum of its counts."""
    pair = pl.col("user").cast(pl.Int64) * len(dataset.items) + pl.col("item")
    frame = frame.with_columns(pair=pair)
    repeats = len(frame) - frame["pair"].n_unique()
    latest_must_be_found = repeats > 0 and "rating" in table and not are_counts
    if "timestamp" in table and (with_times or latest_must_be_found):
        frame = frame.with_columns(time=read_times(table, "timestamp"))
    if repeats:
        if "time" in frame.columns:
            frame = frame.sort("time", maintain_order=True)
        if are_counts:
            frame = frame.with_columns(pl.col("rating").sum().over("pair"))
        rule = "counts add up" if are_counts else "the latest is kept"
        dataset.report.append(f"Merged {counted(repeats, 'repeat')} of a user and item: {rule}.")
    is_last = pl.col("pair").ne_missing(pl.col("pair").shift(-1))
    return frame.sort("pair", maintain_order=True).filter(is_last).drop("pair")


def _values(table: Table) -> tuple[pl.Series, bool]:
    if "rating" not in table:
        return pl.ones(len(table), pl.Float32, eager=True), False
    values, are_verdicts = read_values(table)
    values = values.cast(pl.Float32)
    if (huge := values.abs() > _LARGEST_RATING).any():
        table.refuse("rating", huge, "is too large")
    return values, are_verdicts
