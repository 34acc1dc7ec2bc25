"""Ties ratings to items, merges repeats, and decides what counts as liked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from unalike.catalog.ids import Ids, lost_zeros
from unalike.errors import UnalikeError, a_few, counted
from unalike.preparation.codes import suspected_codes
from unalike.preparation.dataset import Dataset, plain_ids
from unalike.preparation.items import refuse_mostly_unlisted, refuse_unmatched
from unalike.runtime.progress import notices
from unalike.tables import Columns, Table, TableSource, read_table
from unalike.tables.roles import COUNT_SPELLINGS, OPINION_SPELLINGS, ROLES, spelling
from unalike.tables.times import read_times
from unalike.tables.verdicts import LIKE, as_grade_points, as_verdicts

_LARGEST_RATING = 1e15  # Its square must fit float32.


class Interactions(NamedTuple):
    frame: pl.DataFrame  # user and item as positions, rating, and time if it was asked for.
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
        _refuse_rivals(table, columns)
    table.headers = {role: table.headers[role] for role in roles if role in table}
    table.frame = table.frame.select(list(table.headers))
    return table.with_rows()


def _refuse_rivals(table: Table, columns: Columns) -> None:
    """A column that is passed over must not be the one that tells likes from dislikes."""
    chosen = table.headers.get("rating")
    if chosen is not None and (spelling(chosen) == "rating" or columns.is_named("rating", chosen)):
        return
    for header in [key for key in table.headers if key not in ROLES]:
        if chosen is not None and spelling(header) not in OPINION_SPELLINGS:
            continue
        cells = table.frame[header]
        if _looks_like_stars(cells) or _looks_like_verdicts(cells, header):
            otherwise = "If every row is a like" if chosen is None else f"If {chosen!r} has them"
            raise UnalikeError(
                f"{table.name}: {header!r} looks like ratings. If so, pass "
                f"`columns={{'rating': {header!r}}}`. {otherwise}, pass "
                f"`columns={{'rating': {chosen!r}}}`."
            )


def _looks_like_verdicts(cells: pl.Series, header: str) -> bool:
    verdicts = None if cells.dtype == pl.Object else as_verdicts(cells, header)
    return verdicts is not None and verdicts.drop_nulls().n_unique() > 1


def read_values(table: Table) -> tuple[pl.Series, bool]:
    """The ratings as numbers, and whether they are likes and dislikes, with `LIKE` for a like."""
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
    are_counts = spelling(table.headers["rating"]) in COUNT_SPELLINGS
    return [] if are_counts else suspected_codes(values)


def _question_codes(table: Table, values: np.ndarray, min_rating: float | None) -> None:
    """With `min_rating` the scale is settled, but a code above it would still be a like."""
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
        problem = f"{doubt}. {fix}. If it is one, give the least that is liked with `min_rating`"
        table.refuse("rating", pl.Series(is_code), problem)
    if codes[-1] >= min_rating and codes[-1] > 0:
        notices.warning(f"{table.name}: {codes[-1]:g} counts as liked, but {doubt}. {fix}.")


def _looks_like_stars(cells: pl.Series) -> bool:
    if not (cells.dtype.is_numeric() or cells.dtype == pl.String):
        return False
    distinct = cells.drop_nulls().unique().cast(pl.String).str.replace(",", ".", literal=True)
    numbers = distinct.cast(pl.Float64, strict=False)
    return 2 <= len(numbers) <= 21 and numbers.is_between(-10, 10).sum() == len(numbers)


def add_rated_items(dataset: Dataset, table: Table) -> None:
    """An item that is rated but not listed is kept, with no details."""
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
    """One row for each user and item, in that order."""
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
    are_counts = _are_counts(table, values)
    if "rating" in table:
        _question_codes(table, values, min_rating)
    if min_rating is None and are_verdicts:
        min_rating = _liked_from_verdicts(table, values, dataset)
    else:
        if min_rating is None:
            _refuse_strays(table, values)
        min_rating = _liked_from(table, values, are_counts, min_rating, dataset)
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
        rule = "counts add up" if are_counts else "the latest stands"
        dataset.report.append(f"Merged {counted(repeats, 'repeat')} of a user and item: {rule}.")
    is_last = pl.col("pair").ne_missing(pl.col("pair").shift(-1))
    frame = frame.sort("pair", maintain_order=True).filter(is_last).drop("pair")
    return Interactions(frame, user_ids, min_rating)


def _values(table: Table) -> tuple[pl.Series, bool]:
    if "rating" not in table:
        return pl.ones(len(table), pl.Float32, eager=True), False
    values, are_verdicts = read_values(table)
    values = values.cast(pl.Float32)
    if (huge := values.abs() > _LARGEST_RATING).any():
        table.refuse("rating", huge, "is too large")
    return values, are_verdicts


def _are_counts(table: Table, values: np.ndarray) -> bool:
    """Counts go by their header, or by a long tail: no rating scale has so empty an upper half."""
    if "rating" not in table:
        return False
    low, high = values.min(), values.max()
    long_tailed = low >= 0 and high > 10 and np.mean(values >= (low + high) / 2) < 0.1
    return spelling(table.headers["rating"]) in COUNT_SPELLINGS or bool(long_tailed)


def _refuse_strays(table: Table, values: np.ndarray) -> None:
    """One 55 among stars from 1 to 5 would change what is liked for everybody."""
    if (
        len(values) < 100
        or "rating" not in table
        or spelling(table.headers["rating"]) in COUNT_SPELLINGS
    ):
        return
    trimmed = 1 + len(values) // 1000
    low, high = np.partition(values, [trimmed, -1 - trimmed])[[trimmed, -1 - trimmed]]
    # Counts crowd at their low end, and ratings do not.
    if low < high and np.mean(values >= (low + high) / 2) > 0.25:
        reach = max(high - low, abs(high))
        if (stray := (values >= high + reach) | (values < low - reach)).any():
            problem = (
                f"is far outside the others' {low:g} to {high:g}. Correct it, drop it with "
                "`missing`, or pass `min_rating`"
            )
            table.refuse("rating", pl.Series(stray), problem)


def _liked_from_verdicts(table: Table, values: np.ndarray, dataset: Dataset) -> float:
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


def _liked_from(
    table: Table, values: np.ndarray, are_counts: bool, min_rating: float | None, dataset: Dataset
) -> float | None:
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
