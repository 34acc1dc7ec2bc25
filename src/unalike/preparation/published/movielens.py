"""MovieLens (Harper and Konstan 2015), in its three layouts."""

import polars as pl

from unalike.errors import UnalikeError
from unalike.preparation.dataset import Dataset
from unalike.preparation.interactions import read_ratings
from unalike.preparation.items import item_columns, join_items, read_items
from unalike.preparation.published.genome import read_genome
from unalike.tables import Table, read_table
from unalike.tables.decoding import decode
from unalike.tables.unpacking import File, read_bytes

_RATING_FIELDS = ["user_id", "item_id", "rating", "timestamp"]
_ITEM_FIELDS_100K = ["item_id", "title", "released", "on video", "url"]


def read_csv_layout(folder: File) -> Dataset:
    """The small set, 20M, 25M, 32M and the latest."""
    items = item_columns(read_items(folder / "movies.csv"))
    dataset = Dataset(items, read_ratings(folder / "ratings.csv"), noun="film")
    if (folder / "genome-scores.csv").exists():
        genome = read_genome(folder / "genome-scores.csv", "tagId")
        dataset.vectors["tags"] = genome
        dataset.report.append(f"Read a genome of {genome.matrix.shape[1]:,} tags.")
    elif (folder / "tags.csv").exists():
        table = read_table(folder / "tags.csv", "tags", ["item_id", "tags"])
        # A tag may hold commas, so it is not split as a list would be.
        tags = pl.DataFrame([table.ids("item_id"), table.texts("tags")]).drop_nulls()
        if len(tags):
            join_items(dataset, tags.group_by("item_id").all(), table.name)
    return dataset


def read_dat_layout(folder: File) -> Dataset:
    """1M and 10M, and sets that copy their layout, such as MovieTweetings."""
    items = item_columns(
        _read_without_header(folder / "movies.dat", "::", ["item_id", "title", "genres"])
    )
    return Dataset(
        items, _read_without_header(folder / "ratings.dat", "::", _RATING_FIELDS), noun="film"
    )


def read_100k_layout(folder: File) -> Dataset:
    genres = _read_without_header(folder / "u.genre", "|", ["name", "index"])
    names = genres.texts("name")[genres.numbers("index").arg_sort()].to_list()
    table = _read_without_header(folder / "u.item", "|", [*_ITEM_FIELDS_100K, *names])
    flagged = [
        pl.when(pl.col(name) == "1").then(pl.lit(name)) for name in names if name != "unknown"
    ]
    table.frame = table.frame.select(
        "item_id", "title", genres=pl.concat_list(flagged).list.drop_nulls()
    )
    return Dataset(
        item_columns(table),
        _read_without_header(folder / "u.data", "\t", _RATING_FIELDS),
        noun="film",
    )


def _read_without_header(file: File, separator: str, fields: list[str]) -> Table:
    lines = pl.Series([decode(read_bytes(file), str(file))]).str.split("\n").explode()
    found = lines.str.count_matches(separator, literal=True) + 1
    if (wrong := (found != len(fields)) & (lines.str.strip_chars() != "")).any():
        row = wrong.arg_true()[0]
        raise UnalikeError(f"{file}, row {row + 1}: {found[row]} values, not {len(fields)}.")
    cells = lines.str.split_exact(separator, len(fields) - 1).struct.rename_fields(fields)
    headers = {field: field for field in fields}
    return Table.of_text(str(file), cells.struct.unnest(), headers).with_rows()
