"""Goodbooks-10k (Zając 2017). Its genres and tags both come from readers' shelves.

The extended set has genres and descriptions of its own, in one table that replaces books.csv.
"""

import polars as pl

from unalike.errors import UnalikeError
from unalike.preparation.dataset import ITEM_COLUMNS, Dataset
from unalike.preparation.interactions import read_ratings
from unalike.preparation.items import item_columns, join_items, read_items
from unalike.tables import Columns, read_table
from unalike.tables.unpacking import File

EXTENDED = "books_enriched.csv"
MIN_BOOKS_PER_SHELF = 200
_MOST_GENRES = 3
_LEAST_SHARE = 0.1  # A genre needs this share of the uses of the book's top genre.
_GENRE_SHELVES = {
    "Adventure": "adventure",
    "Biography": "biography memoir memoirs autobiography biographies",
    "Business": "business economics",
    "Chick Lit": "chick-lit",
    "Children": "childrens children children-s children-s-books picture-books middle-grade kids",
    "Classics": "classics classic",
    "Comics": "comics graphic-novels graphic-novel manga",
    "Contemporary": "contemporary contemporary-fiction literary-fiction realistic-fiction",
    "Cooking": "cookbooks cooking",
    "Crime": "crime true-crime",
    "Fantasy": "fantasy urban-fantasy high-fantasy epic-fantasy",
    "Historical Fiction": "historical-fiction",
    "History": "history",
    "Horror": "horror",
    "Humor": "humor humour",
    "Mystery": "mystery mysteries",
    "Nonfiction": "nonfiction non-fiction",
    "Paranormal": "paranormal vampires supernatural",
    "Philosophy": "philosophy",
    "Plays": "plays",
    "Poetry": "poetry",
    "Psychology": "psychology",
    "Religion": "religion christian spirituality",
    "Romance": "romance contemporary-romance historical-romance paranormal-romance",
    "Science": "science",
    "Science Fiction": "science-fiction sci-fi scifi dystopia dystopian",
    "Self-Help": "self-help",
    "Thriller": "thriller thrillers suspense",
    "Travel": "travel",
    "Young Adult": "young-adult ya",
}


def read(folder: File) -> Dataset:
    is_extended = (folder / EXTENDED).exists()
    file = folder / (EXTENDED if is_extended else "books.csv")
    books = item_columns(read_items(file, Columns({"item_id": "book_id"})))
    if "goodreads_book_id" not in books.columns:
        raise UnalikeError(
            f"{file} lacks Goodbooks' column goodreads_book_id. For tables of your "
            "own, use `ratings` and `items`."
        )
    kept = ["item_id", *ITEM_COLUMNS, "authors", "goodreads_book_id"]
    books = books.select(name for name in kept if name in books.columns)
    if "image" in books.columns:  # A third of the books point at one grey placeholder.
        books = books.with_columns(
            pl.when(~pl.col("image").str.contains("/nophoto/")).then("image")
        )
    if is_extended and "authors" in books.columns:  # A name may keep an inner list's bracket.
        books = books.with_columns(pl.col("authors").list.eval(pl.element().str.strip_chars("[]")))
    dataset = Dataset(books, noun="book")
    if (folder / "ratings.csv").exists() or not is_extended:
        dataset.ratings = read_ratings(folder / "ratings.csv")
    if (folder / "book_tags.csv").exists():
        ids = books.select("item_id", "goodreads_book_id")
        shelves = _read_shelves(folder).join(ids, on="goodreads_book_id")
        labels = _genres(shelves).join(_tags(shelves), on="item_id", how="full", coalesce=True)
        if is_extended:
            labels = labels.drop("genres")
        join_items(dataset, labels, "book_tags.csv")
    if (folder / "descriptions.csv").exists():
        table = read_table(folder / "descriptions.csv", "descriptions", ["item_id", "text"])
        join_items(dataset, item_columns(table), table.name)
    return dataset


def _read_shelves(folder: File) -> pl.DataFrame:
    roles = Columns(
        {"item_id": "goodreads_book_id", "tags": "tag_id", "title": "tag_name", "score": "count"}
    )
    uses = read_table(
        folder / "book_tags.csv", "shelves", ["item_id", "tags", "score"], columns=roles
    )
    names = read_table(folder / "tags.csv", "shelves", ["tags", "title"], columns=roles)
    return (
        uses.frame.with_columns(count=uses.numbers("score"))
        .join(names.frame, on="tags")
        .filter(pl.col("count") > 0)
        .group_by(goodreads_book_id="item_id", shelf="title")
        .agg(pl.col("count").max())
    )


def _genres(shelves: pl.DataFrame) -> pl.DataFrame:
    genre_of = {shelf: genre for genre, names in _GENRE_SHELVES.items() for shelf in names.split()}
    count = pl.col("count")
    return (
        shelves.with_columns(genres=pl.col("shelf").replace_strict(genre_of, default=None))
        .drop_nulls("genres")
        .group_by("item_id", "genres")
        .agg(count.sum())
        .filter(count >= _LEAST_SHARE * count.max().over("item_id"))
        .sort(-count, "genres")
        .group_by("item_id")
        .agg(pl.col("genres").head(_MOST_GENRES))
    )


def _tags(shelves: pl.DataFrame) -> pl.DataFrame:
    common = shelves.filter(pl.len().over("shelf") >= MIN_BOOKS_PER_SHELF)
    return common.sort(-pl.col("count"), "shelf").group_by("item_id").agg(tags="shelf")
