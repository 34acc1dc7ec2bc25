"""From a data set or tables to a catalog."""

from __future__ import annotations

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
from unalike.preparation.distances import DEFAULT_GB, with_distances, worth_storing
from unalike.preparation.features import tidy_labels
from unalike.preparation.filters import apply_filters, make_filters
from unalike.preparation.interactions import (
    add_rated_items,
    drop_unrated,
    index_ratings,
    read_ratings,
)
from unalike.preparation.items import (
    ITEM_ROLES,
    item_columns,
    join_items,
    locate_images,
    read_items,
)
from unalike.preparation.joins import read_joins
from unalike.preparation.labels import Separators
from unalike.preparation.published import read_published
from unalike.preparation.text import TFIDF, text_encoder
from unalike.preparation.vectors import add_vectors
from unalike.relevance.ease import EASE
from unalike.runtime.arrays import as_list
from unalike.runtime.files import PathLike
from unalike.tables import ColumnRoles, Columns, TableSource
from unalike.tables.roles import ROLES

VectorSource = Any  # A file, a frame, an array or `Vectors`.


def prepare(
    source: PathLike | None = None,
    out: PathLike | None = None,
    *,
    ratings: TableSource = None,
    items: TableSource = None,
    join: TableSource | Sequence[TableSource] = (),
    vectors: VectorSource | dict[str, VectorSource] = None,
    columns: ColumnRoles | None = None,
    decimal: str = "auto",
    separators: Mapping[str, str | None] | None = None,
    images: PathLike | None = None,
    preset: str | None = None,
    require: Sequence[str] | None = None,
    min_year: int | None = None,
    active_since: int | None = None,
    min_item_ratings: int | None = None,
    top_genres: int | None = None,
    min_rating: float | None = None,
    missing: float | str | Sequence[float | str] | None = None,
    model: bool = True,
    l2: float = 500,
    text_model: str | None = None,
    distances_gb: float | None = None,
    noun: str | None = None,
    credit: str | None = None,
) -> Catalog:
    """Build a catalog from a published data set or your own tables.

    A table is a file, or a pandas or polars frame. Give a `source`, `ratings` or `items`. Nothing
    is dropped unless you set a filter.

    Args:
        source: A folder or zip of MovieLens, Tag Genome 2021 or Goodbooks-10k, or a name to
            download: "ml-latest-small", "ml-100k", "ml-1m", "ml-25m", "tag-genome-2021" or
            "goodbooks-10k".
        out: The folder to write. By default the catalog stays in memory.
        ratings: A table of user_id, item_id, and optionally rating and timestamp. It replaces the
            ratings of a `source`.
        items: A table of item_id, and any of title, year, genres, tags, text and image. Other
            columns are kept.
        join: A table, or a list of them, with further item columns to match by item_id. A table
            with a row for each user, item and tag gives the items their tags. If it has tag ids,
            add a second table with the tags' names.
        vectors: Item vectors for the "text" metric, or a dict of them by metric name. Each is a
            table with item_id, a .npz file of ids and vectors, a `Vectors`, or an array or .npy
            file in the order of the items.
        columns: Which header has which role, such as `{"item_id": "isbn"}`. Common headers are
            recognised without it.
        decimal: The decimal mark of numbers written as text, "." or ",". The other mark may then
            separate thousands. By default it is detected, and an ambiguous column is an error.
        separators: What separates the labels in a column of `items` or `join`, such as
            `{"genres": "/"}`. None or "none" keeps each cell whole. By default the separator
            is detected for genres, tags and authors.
        images: The folder of the image files. By default it is the folder of their table.
        preset: The filters of Dokoupil et al., "paper-movies" or "paper-books". The next five
            arguments override the preset. Without a preset, they are off by default.
        require: Drop the items that lack any of these fields, such as "text".
        min_year: Drop the items from before this year, and those with no year.
        active_since: Drop the users whose last rating is from before this year.
        min_item_ratings: Drop the items with fewer ratings than this.
        top_genres: Keep only each item's first N genres.
        min_rating: The lowest rating that counts as liked. By default, the middle of the scale.
        missing: A code for a missing rating, such as 99 or 0, or a list of codes. Rows with such
            a rating are dropped.
        model: Whether to fit EASE, which `recommend` and the "latent" metric need.
        l2: The strength of EASE's regularisation.
        text_model: The name or folder of a sentence-transformers or CLIP model, which needs the
            text extra. By default texts become vectors by TF-IDF and SVD.
        distances_gb: The most gigabytes to spend on stored distances, which make lists faster.
            By default up to 5 GB go to the metrics that would be slow without them.
        noun: The English word for an item, such as "film". By default it is the data set's word,
            or else "item".
        credit: Where the data is from, to be kept with the catalog.

    Returns:
        The catalog. Its `info.report` says what was read and dropped.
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
    if distances_gb is not None and not distances_gb >= 0:
        raise UnalikeError(f"`distances_gb` must be 0 or more, not {distances_gb}.")
    if out is not None:
        check_destination(Path(out), "out")
    roles = Columns(columns, decimal, noun)
    splitting = Separators(separators)
    encoder = text_encoder(text_model)

    dataset = _read(source, ratings, items, roles, splitting, images)
    dataset.noun = noun or dataset.noun
    dataset.credit = credit or dataset.credit
    dataset.report.insert(0, f"Read {counted(len(dataset.items), dataset.noun)}.")
    _report_items_without_details(dataset)
    if vectors is not None:
        by_metric = vectors if isinstance(vectors, dict) else {"text": vectors}
        items_have_an_order = source is not None or items is not None
        for name, vector_source in by_metric.items():
            add_vectors(dataset, name, vector_source, roles, in_order=items_have_an_order)
    if dataset.ratings is not None:
        add_rated_items(dataset, dataset.ratings)
    joins = join if isinstance(join, list | tuple) else [join]
    for table_source, name, further in read_joins(joins, roles, splitting):
        folder_of_images = _image_folder(table_source, images)
        join_items(dataset, locate_images(further, folder_of_images, dataset), name)
    dataset.report += splitting.notes
    splitting.check_used()
    roles.check_used()
    if source is None:
        _report_columns_without_a_role(dataset)
    dataset.items = _completed(dataset.items)
    if text_model and ("text" in dataset.vectors or dataset.items["text"].is_null().all()):
        raise UnalikeError("`text_model` needs a text column (`join`), and no text `vectors`.")

    if codes := as_list(missing):
        drop_unrated(dataset, codes)
    interactions = index_ratings(dataset, min_rating, with_times=filters.active_since > 0)
    interactions = apply_filters(dataset, interactions, filters)
    catalog = assemble(dataset, interactions, ease, encoder, text_model or TFIDF)
    folder = None if out is None else Path(out)
    if distances_gb is None:
        return with_distances(catalog, DEFAULT_GB * 1e9, folder, worth_storing(catalog))
    return with_distances(catalog, distances_gb * 1e9, folder)


def _read(
    source: PathLike | None,
    ratings: TableSource,
    items: TableSource,
    roles: Columns,
    separators: Separators,
    images: PathLike | None,
) -> Dataset:
    if source is not None and items is not None:
        raise UnalikeError("Give a data set or `items`, not both. To add columns, use `join`.")
    ratings_table = None if ratings is None else read_ratings(ratings, roles)
    if source is not None:
        dataset = read_published(source)
    elif items is not None:
        dataset = Dataset(item_columns(read_items(items, roles), separators))
        dataset.items = locate_images(dataset.items, _image_folder(items, images), dataset)
    elif ratings_table is not None:
        rated = plain_ids(ratings_table.ids("item_id")).unique(maintain_order=True)
        dataset = Dataset(rated.to_frame())
    else:
        raise UnalikeError("Give a data set, or your own tables with `ratings` and `items`.")
    if ratings_table is not None:
        dataset.ratings = ratings_table
    return dataset


def _image_folder(table: TableSource, images: PathLike | None) -> Path:
    if images is not None and not Path(images).is_dir():
        raise UnalikeError(f"`images` {images} is not a folder.")
    if images:
        return Path(images)
    return Path(table).parent if isinstance(table, str | os.PathLike) else Path()


def _report_items_without_details(dataset: Dataset) -> None:
    details = [is_filled(column) for column in dataset.items.drop("item_id")]
    if not details:
        return
    bare = dataset.items.filter(~pl.any_horizontal(details))
    if len(bare):
        dataset.report.append(f"Nothing but an id is given for {a_few(bare['item_id'], 3)}.")


def _report_columns_without_a_role(dataset: Dataset) -> None:
    others = [name for name in dataset.items.columns if name not in (*ROLES, "authors")]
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
