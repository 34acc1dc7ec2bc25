"""The catalog. Opening one reads next to nothing: its parts load when first used."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from unalike.catalog.folder import IMAGES, Info, read_folder, write_folder
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.runtime.files import PathLike

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import csr_array

    from unalike.catalog.ids import Ids
    from unalike.catalog.titles import Titles


class Catalog:
    """Items, who interacted with them, and the features behind each metric. It never changes.

    Make one with `unalike.prepare`, and open a stored one with `Catalog.load`. Those two call the
    constructor for you. `items` is a polars frame, and `len(catalog)` counts its rows.

    Args:
        info: The counts and settings, and the report on what was read and dropped.
        arrays: The ratings, model and features, by the names of their files.
        tables: The "items" and "users", as frames or as the bytes of Parquet files.
        path: The folder that it was opened from. By default it lives in memory.
        image_files: For a catalog in memory, the file behind each image that is no URL.
    """

    def __init__(
        self,
        info: Info,
        arrays: Mapping[str, Array],
        tables: Mapping[str, Any],
        path: Path | None = None,
        image_files: Mapping[str, Path] | None = None,
    ) -> None:
        self.info = info
        self.arrays = arrays
        self.path = path
        self.label = "The catalog" if path is None else str(path)
        self._folder = path and path.resolve()
        self._tables = tables
        self._image_files = image_files or {}

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a stored catalog. Its files are memory-mapped, so this reads next to nothing.

        Args:
            path: The folder that `prepare` wrote.

        Returns:
            The catalog.
        """
        return cls(*read_folder(Path(path)), Path(path))

    def save(self, path: PathLike, streamed: Iterable[tuple[str, Array]] = ()) -> None:
        """Write the catalog as a folder, whole or not at all.

        Args:
            path: The folder. A catalog that is there is replaced, and anything else is an error.
            streamed: Further names and arrays to store, which are too large to hold at once.
        """
        tables = {"items": self.items, "users": self._table("users")}
        write_folder(Path(path), self.info, tables, self.arrays, self.image_files, streamed)

    def __len__(self) -> int:
        return self.info.n_items

    def __repr__(self) -> str:
        return f"<Catalog of {len(self):,} {self.info.noun}s and {self.info.n_users:,} users>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Send another process the path, so that both map the same files."""
        if self._folder:
            return type(self).load, (self._folder,)
        return type(self), (self.info, self.arrays, self._tables, None, self._image_files)

    @cached_property
    def items(self) -> pl.DataFrame:
        """item_id, title, year, genres, tags, text and image, then any further columns."""
        return self._table("items")

    @cached_property
    def item_ids(self) -> Ids:
        from unalike.catalog.ids import Ids

        return Ids(self._table("items", ["item_id"]).to_series())

    @cached_property
    def user_ids(self) -> Ids:
        from unalike.catalog.ids import Ids

        return Ids(self._table("users").to_series())

    @cached_property
    def titles(self) -> Titles:
        from unalike.catalog.titles import Titles

        return Titles(self._table("items", ["title", "year"]), self.item_ids, self.popularity)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the items, ratings, vectors and settings, but not of what is derived from them.

        Study databases store it, so its definition must not change.
        """
        shown = self.items.select("item_id", "title", "year", "genres", "tags", "text", "image")
        settings = (self.info.min_rating, self.info.l2, self.info.text_model)
        digest = hashlib.sha256(repr((settings, shown.rows())).encode())
        derived = ("latent.vectors", "text.vectors" if self.info.text_model else "")
        for name in sorted(self.arrays):
            is_features = name.endswith((".vectors", ".values", ".axes")) and name not in derived
            if name.startswith("history.") or is_features:
                digest.update(self.arrays[name].data)
        return digest.hexdigest()[:16]

    @property
    def popularity(self) -> Array:
        """How many users interacted with each item."""
        return self.arrays["popularity"]

    @cached_property
    def ratings(self) -> csr_array:
        """Users × items. Every interaction has an entry, even a rating of 0."""
        from scipy.sparse import csr_array

        parts = self.arrays_of("history")
        shape = (self.info.n_users, len(self))
        return csr_array((parts["ratings"], parts["items"], parts["starts"]), shape=shape)

    @property
    def image_files(self) -> Mapping[str, Path]:
        """The file behind each value of the `image` column that is no URL."""
        if self._folder is None:
            return self._image_files
        return {f"{IMAGES}/{file.name}": file for file in (self._folder / IMAGES).glob("*")}

    def histories(self, users: Array) -> csr_array:
        """Ones for what each user interacted with; nothing for −1, a user the catalog lacks."""
        from scipy.sparse import csr_array

        rows = self.ratings[users[users >= 0]]
        starts = rows.indptr[np.cumsum(np.append(0, users >= 0))]
        return csr_array((np.ones(rows.nnz), rows.indices, starts), (len(users), len(self)))

    def likes(self, users: Array | slice = slice(None)) -> csr_array:
        """Ones for what each user liked."""
        return liked_only(self.ratings[users], self.info.min_rating)

    def warm(self) -> None:
        """Map the arrays into memory now, if they fit, so that no request waits for a page."""
        from unalike.runtime.memory import available_bytes

        if sum(array.nbytes for array in self.arrays.values()) < available_bytes() / 2:
            for array in self.arrays.values():
                array.reshape(-1)[:: 4096 // array.itemsize].sum()
        self.titles.warm()

    def arrays_of(self, group: str) -> dict[str, Array]:
        """The arrays that are named "group.part", by part."""
        parts = {}
        for name, array in self.arrays.items():
            owner, _, part = name.partition(".")
            if owner == group:
                parts[part] = array
        return parts

    def _table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        import polars as pl

        table = self._tables[name]
        if isinstance(table, pl.DataFrame):
            return table.select(columns or pl.all())
        try:
            return pl.read_parquet(table[:], columns=columns)
        except (OSError, pl.exceptions.PolarsError) as error:
            raise UnalikeError(f"{self.label} is damaged: {name}.parquet is unreadable.") from error


def liked_only(ratings: csr_array, min_rating: float | None) -> csr_array:
    liked = ratings.copy()
    least = -np.inf if min_rating is None else min_rating
    liked.data = (liked.data >= np.float32(least)).astype(np.float32)
    liked.eliminate_zeros()
    return liked


def as_catalog(catalog: Catalog | PathLike) -> Catalog:
    if isinstance(catalog, Catalog):
        return catalog
    if not isinstance(catalog, str) and not hasattr(catalog, "__fspath__"):
        raise UnalikeError(f"Expected a Catalog or its path, not a {type(catalog).__name__}.")
    return Catalog.load(catalog)
