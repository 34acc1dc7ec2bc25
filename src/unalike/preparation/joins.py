"""Reads the tables to join: further item columns, or a row for each use of a tag."""

from collections.abc import Iterator, Sequence

import polars as pl

from unalike.catalog.ids import Ids
from unalike.catalog.labels import WHOLE
from unalike.errors import UnalikeError, a_few
from unalike.preparation.dataset import plain_ids
from unalike.preparation.items import item_columns, read_items
from unalike.preparation.labels import Separators, read_labels
from unalike.tables import Columns, Table, TableSource, read_table
from unalike.tables.roles import spelling

_TAG_NAMES = ("tag", "tags", "tagname", "tagvalue", "name", "value", "label")


def read_joins(
    sources: Sequence[TableSource], roles: Columns, separators: Separators
) -> Iterator[tuple[TableSource, str, pl.DataFrame]]:
    """Yield each source with its name and item columns.

    A table of tag names is not yielded. It supplies the names for the other tables' tag ids.
    """
    tables: dict[int, Table] = {}
    errors: dict[int, UnalikeError] = {}  # A table of tag names has no item_id.
    for place, source in enumerate(sources):
        try:
            tables[place] = read_items(source, roles)
        except UnalikeError as error:
            errors[place] = error
    names = None
    if any(map(_tag_id_column, tables.values())):
        unsure = [place for place, table in tables.items() if _may_name_tags(table)]
        for place in [*errors, *unsure]:
            if (names := _read_tag_names(sources[place])) is not None:
                errors.pop(place, None)
                tables.pop(place, None)
                break
    if errors:
        raise errors[min(errors)]
    for place, table in tables.items():
        if _is_tagging(table, roles, has_names=names is not None):
            yield sources[place], table.name, _pooled_tags(table, names, separators)
        else:
            yield sources[place], table.name, item_columns(table, separators)


def _column_spelt(table: Table, spellings: Sequence[str] | set[str]) -> str | None:
    columns = (name for name, header in table.headers.items() if spelling(header) in spellings)
    return next((name for name in columns if name != "item_id"), None)


def _tag_id_column(table: Table) -> str | None:
    return _column_spelt(table, ["tagid"])


def _may_name_tags(table: Table) -> bool:
    return spelling(table.headers["item_id"]) in ("id", "tagid") and table.frame.width == 2


def _read_tag_names(source: TableSource) -> Table | None:
    """Read tag ids as item_id and their names as tags. Return None if it is no such table."""
    columns = Columns({"item_id": ["tag_id", "id"], "tags": _TAG_NAMES})
    try:
        return read_table(source, "tag names", ["item_id", "tags"], columns=columns)
    except UnalikeError:
        return None


def _is_tagging(table: Table, roles: Columns, has_names: bool) -> bool:
    """Whether each row is one use of a tag. Other columns then describe the use, not the item."""
    if any(role in table for role in ("title", "genres", "text", "image")):
        return False
    has_users = _column_spelt(table, roles.spellings("user_id")) is not None
    if _tag_id_column(table):
        return has_users or has_names
    return has_users and "tags" in table and table.frame["item_id"].is_duplicated().any()


def _pooled_tags(table: Table, names: Table | None, separators: Separators) -> pl.DataFrame:
    """Each item's tags, the most used first."""
    if weight := _column_spelt(table, ["relevance"]):
        raise UnalikeError(
            f"{table.name} scores each tag by {table.header(weight)}. Keep only the rows of tags "
            "that apply, without that column, or give the scores as `vectors`."
        )
    tag_ids = _tag_id_column(table)
    if tag_ids and names is not None:
        tags = _named(table.ids(tag_ids), table, names)
    elif tag_ids and "tags" not in table:
        tags = table.ids(tag_ids).cast(pl.String)
        separators.notes.append(
            f"Took {table.headers[tag_ids]!r} for the tags. To name them, add their table with "
            "`prepare(join=...)`."
        )
    else:  # A single tag that a person typed may contain commas.
        one_each = spelling(table.headers["tags"]) == "tag"
        tags = read_labels(table, "tags", separators, WHOLE if one_each else None)
    uses = pl.DataFrame({"item_id": plain_ids(table.ids("item_id")), "tags": tags})
    if tags.dtype == pl.List:
        uses = uses.explode("tags")
    counts = uses.drop_nulls().group_by("item_id", "tags").len()
    if counts.is_empty():
        raise UnalikeError(f"{table.name} has no tags: its column of tags is empty.")
    in_any_case = pl.col("len").sum().over("item_id", pl.col("tags").str.to_lowercase())
    ranked = counts.sort(in_any_case, "tags", descending=[True, False])
    return ranked.group_by("item_id", maintain_order=True).agg("tags")


def _named(tag_ids: pl.Series, table: Table, names: Table) -> pl.Series:
    """Look up each tag's name. A tag with no name keeps its id."""
    known = names.ids("item_id")
    if (repeated := ~known.is_first_distinct()).any():
        names.refuse("item_id", repeated, "appears more than once")
    rows = pl.Series(Ids(known).find_column(tag_ids)).replace(-1, None)
    tags = names.texts("tags").gather(rows)
    unknown = tag_ids.filter(tags.is_null()).unique(maintain_order=True)
    if 2 * len(unknown) > tag_ids.n_unique():
        raise UnalikeError(
            f"{names.name} does not name most of the tags in {table.name}: {a_few(unknown, 3)}."
        )
    return tags.fill_null(tag_ids.cast(pl.String))
