"""From a data set or tables to a catalog."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from unalike.catalog import Catalog
from unalike.catalog.folder import check_destination
from unalike.catalog.titles import title_year
from unalike.errors import UnalikeError, a_few, counted
from unalike.preparation.assembly import assemble
from unalike.preparation.dataset import ITEM_COLUMNS, Dataset, is_filled, plain_ids
from unalike.preparation.distances import with_distances
from unalike.preparation.features import tidy_labels
from unalike.preparation.filters import apply_filters, make_filters
from unalike.preparation.interactions import add_rated_items, index_ratings, read_ratings
from unalike.preparation.items import (
    ITEM_ROLES,
    item_columns,
    join_items,
    locate_images,
    read_items,
)
from unalike.preparation.published import read_published
from unalike.preparation.text import TFIDF, text_encoder
from unalike.preparation.vectors import add_vectors
from unalike.relevance.ease import EASE
from unalike.runtime.files import PathLike
from unalike.tables import Columns, TableSource
from unalike.tables.roles import ROLES


def prepare(
    source: PathLike | None = None,
    out: PathLike | None = None,
    *,
    ratings: TableSource = None,
    items: TableSource = None,
    join: TableSource | Sequence[TableSource] = (),
    vectors: Any = None,
    columns: Mapping[str, str | Sequence[str]] | None = None,
    images: PathLike | None = None,
    preset: str | None = None,
    require: Sequence[str] | None = None,
    min_year: int | None = None,
    active_since: int | None = None,
    min_item_ratings: int | None = None,
    top_genres: int | None = None,
    min_rating: float | None = None,
    model: bool = True,
    l2: float = 500,
    text_model: str | None = None,
    distances_gb: float = 5,
    noun: str | None = None,
    credit: str | None = None,
) -> Catalog:
    """Build a catalog, in the folder `out` or else in memory.

    `source` is the folder, zip or name of a published data set. Your own `ratings`, `items` and
    tables to `join` are files or frames. `vectors` is a file, frame, array or `Vectors` for the
    `text` metric, or a dict of them by metric name. The rest are the options of `unalike prepare`.
    """
    filters = make_filters(
        preset,
        require=require,
        min_year=min_year,
        active_since=active_since,
        min_item_ratings=min_item_ratings,
        top_genres=top_genres,
    )
    ease = EASE(l2) if model else None
    if not distances_gb >= 0:
        raise UnalikeError(f"`distances_gb` must be 0 or more, not {distances_gb}.")
    if out is not None:
        check_destination(Path(out), "out")
    roles = Columns(columns)
    encoder = text_encoder(text_model)

    dataset = _read(source, ratings, items, roles, images)
    dataset.noun, dataset.credit = noun or dataset.noun, credit or dataset.credit
    dataset.report.insert(0, f"Read {counted(len(dataset.items), dataset.noun)}.")
    details = [is_filled(column) for column in dataset.items.drop("item_id")]
    if details and len(bare := dataset.items.filter(~pl.any_horizontal(details))):
        dataset.report.append(f"Nothing but an id is given for {a_few(bare['item_id'], 3)}.")
    if vectors is not None:
        for name, given in (vectors if isinstance(vectors, dict) else {"text": vectors}).items():
            add_vectors(
                dataset, name, given, roles, in_order=source is not None or items is not None
            )
    if dataset.ratings is not None:
        add_rated_items(dataset, dataset.ratings)
    for given in join if isinstance(join, list | tuple) else [join]:
        table = read_items(given, roles)
        further = locate_images(item_columns(table), _image_folder(given, images), dataset)
        join_items(dataset, further, table.name)
    roles.check_used()
    if source is None:
        _report_columns_without_a_role(dataset)
    dataset.items = _completed(dataset.items)
    if text_model and ("text" in dataset.vectors or dataset.items["text"].is_null().all()):
        raise UnalikeError("`text_model` needs a text column (`join`), and no text `vectors`.")

    interactions = index_ratings(dataset, min_rating, with_times=filters.active_since > 0)
    interactions = apply_filters(dataset, interactions, filters)
    catalog = assemble(dataset, interactions, ease, encoder, text_model or TFIDF)
    return with_distances(catalog, distances_gb * 1e9, None if out is None else Path(out))


def _read(
    source: PathLike | None,
    ratings: TableSource,
    items: TableSource,
    roles: Columns,
    images: PathLike | None,
) -> Dataset:
    if source is not None and items is not None:
        raise UnalikeError("Give a data set or `items`, not both. To add columns, use `join`.")
    own_ratings = None if ratings is None else read_ratings(ratings, roles)
    if source is not None:
        dataset = read_published(source)
    elif items is not None:
        dataset = Dataset(item_columns(read_items(items, roles)))
        dataset.items = locate_images(dataset.items, _image_folder(items, images), dataset)
    elif own_ratings is not None:
        dataset = Dataset(
            plain_ids(own_ratings.ids("item_id")).unique(maintain_order=True).to_frame()
        )
    else:
        raise UnalikeError("Give a data set, or your own tables with `ratings` and `items`.")
    if own_ratings is not None:
        dataset.ratings = own_ratings
    return dataset


def _image_folder(table: TableSource, given: PathLike | None) -> Path:
    if given is not None and not Path(given).is_dir():
        raise UnalikeError(f"`images` {given} is not a folder.")
    return Path(given or (Path(table).parent if isinstance(table, str | os.PathLike) else "."))


def _report_columns_without_a_role(dataset: Dataset) -> None:
    others = [name for name in dataset.items.columns if name not in ROLES]
    free = [role for role in ITEM_ROLES if role not in dataset.items]
    if others and free:
        dataset.report.append(
            f"Kept {a_few(others, 8)} with no role. If one holds any of {', '.join(free)}, name it "
            "with `prepare(columns={ROLE: HEADER})`."
        )


def _completed(items: pl.DataFrame) -> pl.DataFrame:
    absent = {name: pl.lit(None, kind) for name, kind in ITEM_COLUMNS.items() if name not in items}
    items = items.with_columns(**absent)
    return items.with_columns(
        pl.col("year").fill_null(title_year(pl.col("title"))),
        tidy_labels(items["genres"]),
        tidy_labels(items["tags"]),
    )
