"""Small inputs that several test files use."""

import polars as pl
import pytest

import unalike


def genre_catalog(genres, **options):
    """A catalog of items 0, 1, ... whose genres are the letters of each string."""
    items = {"item_id": range(len(genres)), "genres": ["|".join(own) for own in genres]}
    return unalike.prepare(items=pl.DataFrame(items), **options)


def candidates(rows, user=1):
    schema = {"item_id": pl.Int64, "score": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row").with_columns(user_id=pl.lit(user))


def ratings(rows):
    return pl.DataFrame(
        rows, ["user_id", "item_id", "rating", "timestamp"][: len(rows[0])], orient="row"
    )


def picks(lists):
    return lists.select("item_id", "diverse").rows()


def refused(message):
    return pytest.raises(unalike.UnalikeError, match=message)
