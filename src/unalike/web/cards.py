"""Renders an item's card: its cover, title, genres and plot."""

from collections.abc import Mapping
from functools import lru_cache

import polars as pl
from django.utils.html import format_html
from django.utils.safestring import SafeString

from unalike.catalog import Catalog
from unalike.catalog.labels import split_labels
from unalike.catalog.titles import natural_title
from unalike.study.design.genres import GenreNames, genre_name

_CREDITS = ("author", "authors", "artist")
_MOST_KEPT = 20_000
_LONGEST_PLOT = 520


def _first_names(credits: pl.Series) -> pl.Series:
    if credits.dtype == pl.List:
        return credits.list.first()
    names = split_labels(credits.drop_nulls(), "authors").labels
    return pl.Series([next(iter(names.get(cell, ())), None) for cell in credits], dtype=pl.String)


class Cards:
    def __init__(
        self, catalog: Catalog, covers: Mapping[int, str], genres: GenreNames = True
    ) -> None:
        items = catalog.items
        credits = [
            _first_names(items[name])
            for name, kind in items.schema.items()
            if name.lower() in _CREDITS and kind in (pl.String, pl.List(pl.String))
        ]
        self._items = items.select(
            title=natural_title(pl.col("title")).fill_null(pl.col("item_id").cast(pl.String)),
            byline=pl.coalesce(*credits, pl.col("year").cast(pl.String), pl.lit("")),
            genres=pl.col("genres"),
            plot=pl.col("text").fill_null(""),
        )
        self._find = catalog.item_ids.find
        self._covers = covers
        self._genre_names = genres
        self.html = lru_cache(_MOST_KEPT)(self._html)

    def warm(self, catalog: Catalog) -> None:
        """Render the most popular items' cards now, so that early participants need not wait."""
        for item in (-catalog.popularity).argsort()[:_MOST_KEPT]:
            self.html(str(catalog.item_ids.values[item]))

    def _html(self, item_id: str) -> SafeString:
        item = int(self._find([item_id])[0])
        title, byline, genres, plot = self._items.row(item)
        names = dict.fromkeys(genre_name(genre, self._genre_names) for genre in genres or ())
        if len(plot) > _LONGEST_PLOT:
            plot = plot[:_LONGEST_PLOT].rsplit(" ", 1)[0] + "…"
        cover = self._covers.get(item)
        # Text covers all have one look, since colours of their own would make a list look varied.
        look = "pictured" if cover else "typographic"
        return format_html(
            '<span class="card {}{}" data-item="{}">{}<span class="card-text">'
            '<span class="card-title" dir="auto">{}</span> <span class="card-byline" '
            'dir="auto">{}</span></span>'
            '<span class="card-details"><b dir="auto">{}</b> <i dir="auto">{}</i> <span '
            'dir="auto">{}</span></span></span>',
            look,
            " long" if len(title) > 34 else "",
            item_id,
            format_html('<img src="/covers/{}" alt="">', cover) if cover else "",
            title,
            byline,
            title,
            " · ".join(filter(None, names)),
            plot,
        )
