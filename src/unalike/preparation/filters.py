"""Drops items and users, in the order of Dokoupil et al. (2024, section 3.1)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog.ids import Ids
from unalike.errors import UnalikeError, check_choice, check_whole, counted
from unalike.preparation.dataset import ITEM_COLUMNS, Dataset, is_filled
from unalike.preparation.interactions import Interactions
from unalike.runtime.arrays import Array


@dataclass(frozen=True)
class Filters:
    """The filters to apply. A value of 0, or an empty `require`, turns one off."""

    require: Sequence[str] = ()
    min_year: int = 0
    active_since: int = 0
    min_item_ratings: int = 0
    top_genres: int = 0

    def __post_init__(self) -> None:
        for name in ("min_year", "active_since", "min_item_ratings", "top_genres"):
            check_whole(f"`{name}`", getattr(self, name), 0)


_SHOWABLE = ("title", "genres", "text", "image")
PRESETS = {
    "paper-movies": Filters(_SHOWABLE, min_year=1985, active_since=2017, min_item_ratings=10),
    "paper-books": Filters(_SHOWABLE, top_genres=1),
}


def make_filters(preset: str | None, **options: Any) -> Filters:
    if preset is not None:
        check_choice("preset", preset, PRESETS)
    if isinstance(options["require"], str):
        options["require"] = [options["require"]]
    overrides = {name: value for name, value in options.items() if value is not None}
    return replace(PRESETS[preset] if preset else Filters(), **overrides)


def apply_filters(dataset: Dataset, interactions: Interactions, filters: Filters) -> Interactions:
    """Trim the dataset's items, and return the interactions that remain, renumbered."""
    items = dataset.items
    frame = interactions.frame
    kept = np.ones(len(items), bool)

    def keep(passing: Array, reason: str) -> None:
        dropped = np.count_nonzero(kept & ~passing)
        kept[~passing] = False
        if not kept.any():
            raise UnalikeError(f"No {dataset.noun} is left after dropping those {reason}.")
        dataset.report.append(f"Dropped {counted(dropped, dataset.noun)} {reason}.")

    for field in filters.require:
        having = _items_with(dataset, field, f"`require={[field]}`", "require fewer fields")
        keep(having, f"with no {field}")
    if filters.min_year:
        _items_with(dataset, "year", "`min_year`", "pass `min_year=0`")
        recent = (items["year"] >= filters.min_year).fill_null(False)
        keep(recent.to_numpy(), f"from before {filters.min_year} or of no known year")
    if filters.active_since:
        frame = _of_active_users(frame, filters.active_since, dataset)
    if filters.min_item_ratings:
        if dataset.ratings is None:
            raise UnalikeError("`min_item_ratings` needs ratings.")
        enough = np.bincount(frame["item"], minlength=len(items)) >= filters.min_item_ratings
        keep(enough, f"with fewer than {counted(filters.min_item_ratings, 'rating')}")
    if filters.top_genres:
        _items_with(dataset, "genres", "`top_genres`", "pass `top_genres=0`")
        items = items.with_columns(pl.col("genres").list.head(filters.top_genres))
        dataset.report.append(f"Kept the first {counted(filters.top_genres, 'genre')} of each.")

    dataset.items = items.filter(kept)
    if kept.all() and len(frame) == len(interactions.frame):
        dataset.report.append("Dropped nothing.")
        return interactions
    frame = frame.filter(kept[frame["item"].to_numpy()])
    active = np.bincount(frame["user"], minlength=len(interactions.user_ids)) > 0
    dataset.report.append(
        f"That leaves {counted(len(dataset.items), dataset.noun)}, "
        f"{counted(int(active.sum()), 'user')} and {counted(len(frame), 'rating')}."
    )
    frame = frame.with_columns(
        user=(np.cumsum(active) - 1)[frame["user"].to_numpy()],
        item=(np.cumsum(kept) - 1)[frame["item"].to_numpy()],
    )
    return interactions._replace(frame=frame, user_ids=interactions.user_ids.filter(active))


def _items_with(dataset: Dataset, field: str, option: str, way_out: str) -> Array:
    """Return a mask of the items that have the field. Raise an error if no item has it."""
    fields = dict.fromkeys([*ITEM_COLUMNS, *dataset.items.columns, *dataset.vectors])
    check_choice("field", field, fields)
    having = np.zeros(len(dataset.items), bool)
    if field in dataset.items.columns:
        having |= is_filled(dataset.items[field]).to_numpy()
    if field in dataset.vectors:
        having |= Ids(dataset.vectors[field].ids).find_column(dataset.items["item_id"]) >= 0
    if not having.any():
        raise UnalikeError(
            f"The filter {option} needs a {field} column, and no {dataset.noun} has one. Add it "
            f"with `join=FILE`, or {way_out}."
        )
    return having


def _of_active_users(frame: pl.DataFrame, year: int, dataset: Dataset) -> pl.DataFrame:
    if "time" not in frame.columns:
        raise UnalikeError(
            "The filter `active_since` needs timestamps, and these ratings have none. Give ratings "
            "that have them with `ratings=FILE`, or pass `active_since=0`."
        )
    active = frame.filter(pl.col("time").max().over("user").dt.year() >= year)
    if active.is_empty():
        raise UnalikeError(f"`active_since={year}` leaves no user.")
    dropped = frame["user"].n_unique() - active["user"].n_unique()
    dataset.report.append(f"Dropped {counted(dropped, 'user')} last active before {year}.")
    return active
