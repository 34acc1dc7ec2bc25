"""Reads tables of items, and joins further columns onto them."""

import hashlib
from pathlib import Path

import numpy as np
import polars as pl

from unalike.catalog.folder import IMAGES
from unalike.catalog.ids import Ids, lost_zeros
from unalike.catalog.labels import holds_several
from unalike.errors import UnalikeError, a_few, counted, verbatim
from unalike.preparation.dataset import ITEM_COLUMNS, Dataset, is_filled, plain_ids
from unalike.preparation.html_text import plain_text
from unalike.preparation.labels import Separators, read_labels
from unalike.tables import Columns, Table, TableSource, read_table
from unalike.tables.grid import clashing

ITEM_ROLES = (*ITEM_COLUMNS, "author")  # A catalog always has the first six as columns.
_URL = r"(?i)^https?://"
_IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".gif", ".avif", ".bmp", ".tif", ".tiff")


def read_items(source: TableSource, columns: Columns | None = None) -> Table:
    table = read_table(source, "items", ["item_id"], ITEM_ROLES, columns, keep_others=True)
    return table.with_rows()


def item_columns(table: Table, separators: Separators | None = None) -> pl.DataFrame:
    """Return one row for each item. If an item has several rows, their labels are pooled."""
    parsed = {"item_id": plain_ids(table.ids("item_id"))}
    separators = separators or Separators()
    labelled = [name for name in table.frame.columns if _holds_labels(table, name, separators)]
    for name in table.frame.columns:
        if name in labelled:
            parsed[name] = read_labels(table, name, separators)
        elif name in ("title", "image"):
            parsed[name] = table.texts(name)
        elif name == "text":
            texts = [plain_text(text or "") or None for text in table.texts(name)]
            parsed[name] = pl.Series(texts, dtype=pl.String)
        elif name == "year":
            parsed[name] = _years(table.texts(name))
        elif name != "item_id" and table.frame[name].dtype != pl.Object:
            parsed[name] = table.frame[name]
    items = pl.DataFrame(parsed)
    return items if items["item_id"].is_unique().all() else _merge_repeats(items, table, labelled)


def _holds_labels(table: Table, name: str, separators: Separators) -> bool:
    if name == "item_id" or name in ITEM_COLUMNS:
        return name in ("genres", "tags")
    is_text = table.frame[name].dtype in (pl.String, pl.Categorical, pl.Enum, pl.List(pl.String))
    return separators.of(table, name) is not None or (is_text and holds_several(name))


def _years(cells: pl.Series) -> pl.Series:
    """Read each year as a number, or else as the first four digits of a text such as a date."""
    numbers = cells.cast(pl.Float64, strict=False).cast(pl.Int16, strict=False).cast(pl.Int32)
    return numbers.fill_null(cells.str.extract(r"(\d{4})").cast(pl.Int32, strict=False))


def _merge_repeats(items: pl.DataFrame, table: Table, labelled: list[str]) -> pl.DataFrame:
    merged = []
    for name in items.columns[1:]:
        column = pl.col(name)
        if name in labelled:
            pooled = column.explode().drop_nulls()
            # Genres and tags keep their repeats until `tidy_labels` has counted their spellings.
            merged.append(pooled if name in ITEM_COLUMNS else pooled.unique(maintain_order=True))
            continue
        first = column.drop_nulls().first()
        differs = items.select((column != first.over("item_id")).fill_null(False)).to_series()
        if name in ITEM_COLUMNS and differs.any():
            table.refuse("item_id", differs, f"came before, with another {table.header(name)}")
        merged.append(first)
    return items.group_by("item_id", maintain_order=True).agg(merged)


def join_items(dataset: Dataset, further: pl.DataFrame, name: str) -> None:
    """Add columns by item_id. Where both have a value, the new one wins."""
    positions = Ids(further["item_id"]).find_column(dataset.items["item_id"])
    matched = np.count_nonzero(positions >= 0)
    unmatched = further["item_id"].filter(~np.isin(np.arange(len(further)), positions))
    if hint := lost_zeros(unmatched, dataset.items["item_id"].filter(positions < 0)):
        raise UnalikeError(f"{name} has ids that the items lack. {hint}")
    if not matched:
        refuse_unmatched(name, further["item_id"], dataset.items["item_id"])
    if further.width == 1:
        raise UnalikeError(f"{name} has no column besides the ids.")
    rows = pl.Series(positions).replace(-1, None)
    for column in further.drop("item_id"):
        values = column.gather(rows)
        if column.name in dataset.items:
            values = _overlaid(values, dataset.items[column.name], name)
        dataset.items = dataset.items.with_columns(values)
    unused = len(further) - matched
    leftover = f"; {unused:,} of its ids matched none" if unused else ""
    dataset.report.append(
        f"Joined {', '.join(map(verbatim, further.columns[1:]))} from "
        f"{verbatim(Path(name).name)} onto {counted(matched, dataset.noun)}{leftover}."
    )


def _overlaid(new: pl.Series, old: pl.Series, table_name: str) -> pl.Series:
    """Return the new values, with the old ones where the new column has none."""
    if new.dtype != old.dtype:
        if not (is_filled(old) & ~is_filled(new)).any():
            return new
        frames = [new.to_frame(), old.to_frame()]
        if clashing(frames):
            raise UnalikeError(
                f"{table_name}: {new.name!r} holds {new.dtype} values, and the items' own column "
                f"of that name holds {old.dtype}. Rename one, or give both the same type."
            )
        both = pl.concat(frames, how="vertical_relaxed").to_series()
        new, old = both.head(len(new)), both.tail(len(old))
    return new.zip_with(is_filled(new), old)


def refuse_unmatched(name: str, theirs: pl.Series, ours: pl.Series) -> None:
    raise UnalikeError(
        f"{name} shares no id with the items. Its ids start {a_few(theirs.head(3))}, and the "
        f"items' ids start {a_few(ours.head(3))}."
    )


def refuse_mostly_unlisted(name: str, unlisted: pl.Series, n_rated: int) -> None:
    """Refuse ratings if most of their items are unlisted: the few matches are probably chance."""
    if 2 * len(unlisted) > n_rated:
        raise UnalikeError(
            f"{name} does not match the items: they lack {len(unlisted):,} of its {n_rated:,} "
            f"item ids ({a_few(unlisted, 3)}). If another column has these ids, name it with "
            "`columns={'item_id': HEADER}`. If the table is meant to describe only some of the "
            "rated items, give it as `join`, with `ratings` alone."
        )


def locate_images(items: pl.DataFrame, folder: Path, dataset: Dataset) -> pl.DataFrame:
    """Note each image file for copying into the catalog, and point its item at the copy."""
    if "image" not in items.columns:
        return items
    root = folder.resolve()
    images = items["image"]
    renamed: dict[str, str | None] = {}
    for image in images.filter(~images.str.contains(_URL)).unique(maintain_order=True):
        file = (root / image.replace("\\", "/").replace("\0", "")).resolve()
        renamed[image] = None
        if file.suffix.lower() in _IMAGE_SUFFIXES and file.is_file():
            if not file.is_relative_to(root):
                raise UnalikeError(
                    f"The image {image!r} lies outside {folder}. Name its folder with `images`."
                )
            digest = hashlib.sha256(file.read_bytes()).hexdigest()[:20]
            copy = f"{IMAGES}/{digest}{file.suffix.lower()}"
            renamed[image] = copy
            dataset.image_files[copy] = file
    if lost := [image for image, copy in renamed.items() if copy is None]:
        dataset.report.append(
            f"Found no image file for {a_few(lost, 3)}; if they are in another folder, name it "
            "with `prepare(images=...)`."
        )
    return items.with_columns(pl.col("image").replace(renamed)) if renamed else items
