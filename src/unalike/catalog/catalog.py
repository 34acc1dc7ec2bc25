"""The catalog. Its tables are parsed and its arrays are paged in when they are first used."""

from __future__ import annotations

import hashlib
import io
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self
from weakref import WeakSet

import numpy as np

from unalike.catalog.folder import IMAGES, Info, damaged, read_folder, write_folder
from unalike.catalog.integrity import faulty_parts
from unalike.errors import UnalikeError
from unalike.runtime.arrays import Array
from unalike.runtime.files import PathLike
from unalike.runtime.forks import polars_is_stranded, require_polars, with_polars

if TYPE_CHECKING:
    import polars as pl
    from scipy.sparse import csr_array

    from unalike.catalog.cells import Cells
    from unalike.catalog.ids import Ids
    from unalike.catalog.titles import Titles

_opened: WeakSet[Catalog] = WeakSet()  # Unpickling reuses a catalog that is already open.


class Catalog:
    """An immutable set of items, their ratings, and the features that each metric uses.

    Make one with `unalike.prepare`, and open a stored one with `Catalog.load`. Those two call the
    constructor for you. `items` is a polars frame, and `len(catalog)` counts its rows.

    Args:
        info: The counts and settings, and the report on what was read and dropped.
        arrays: The ratings, model and features, by the names of their files.
        tables: The "items" and "users", as frames or as the bytes of Parquet files.
        path: The folder that it was opened from. By default it lives in memory.
        image_files: For a catalog in memory, the file of each image that is not a URL.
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
        self.folder = path and path.resolve()
        self._tables = tables
        self._image_files = image_files or {}
        self._checked: set[str] = set()
        self._columns: dict[str, Cells] = {}

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Open a stored catalog. Its arrays are memory-mapped, so this is fast.

        Args:
            path: The folder that `prepare` wrote.

        Returns:
            The catalog.
        """
        catalog = cls(*read_folder(Path(path)), Path(path))
        _opened.add(catalog)
        return catalog

    def save(self, path: PathLike, streamed: Iterable[tuple[str, Array]] = ()) -> None:
        """Write the catalog as a folder. If writing fails, the destination is left unchanged.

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
        if self.folder:
            return _reopened, (self.folder, self._checksum)
        # As Parquet, since a forked process could not unpickle a frame.
        tables = {name: self._parquet(name) for name in self._tables}
        return type(self), (self.info, self.arrays, tables, None, self._image_files)

    @cached_property
    def items(self) -> pl.DataFrame:
        """item_id, title, year, genres, tags, text and image, then any further columns."""
        return self._table("items")

    @cached_property
    def item_ids(self) -> Ids:
        return self._ids("items", "item_id")

    @cached_property
    def user_ids(self) -> Ids:
        return self._ids("users", "user_id")

    @cached_property
    def column_names(self) -> list[str]:
        """The columns of `items`. Like the ids and `column`, this is safe to read after a fork."""
        return self._read(_column_names, "items") if self._tables else []

    def column(self, name: str) -> Cells:
        if name not in self._columns:
            self._columns[name] = self._read(_cells, "items", name)
        return self._columns[name]

    @cached_property
    def titles(self) -> Titles:
        from unalike.catalog.titles import Titles

        return Titles(self._table("items", ["title", "year"]), self.item_ids, self.popularity)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the items, ratings, vectors and settings. Derived arrays are left out.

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
        """The file for each value of the `image` column that is not a URL."""
        if self.folder is None:
            return self._image_files
        return {f"{IMAGES}/{file.name}": file for file in (self.folder / IMAGES).glob("*")}

    def histories(self, users: Array) -> csr_array:
        """A 0/1 matrix of what these users interacted with. User −1 gets an empty row."""
        from scipy.sparse import csr_array

        rows = self.ratings[users[users >= 0]]
        starts = rows.indptr[np.cumsum(np.append(0, users >= 0))]
        return csr_array((np.ones(rows.nnz), rows.indices, starts), (len(users), len(self)))

    def likes(self, users: Array | slice = slice(None)) -> csr_array:
        """A 0/1 matrix of what these users liked."""
        return liked_only(self.ratings[users], self.info.min_rating)

    def warm(self) -> None:
        """Map the arrays into memory now, if they fit, so that no request waits for a page."""
        from unalike.runtime.memory import available_bytes

        if sum(array.nbytes for array in self.arrays.values()) < available_bytes() / 2:
            for array in self.arrays.values():
                array.reshape(-1)[:: 4096 // array.itemsize].sum()
        self.titles.warm()

    def arrays_of(self, group: str) -> dict[str, Array]:
        """Return the arrays named "group.part", keyed by part. Raise an error if one is damaged."""
        parts = {}
        for name, array in self.arrays.items():
            owner, _, part = name.partition(".")
            if owner == group:
                parts[part] = array
        if self.path is not None and group not in self._checked:
            if faulty := faulty_parts(group, parts, self.info):
                raise damaged(self.path, f"{group}.{faulty[0]}.npy does not fit the rest")
            self._checked.add(group)
        return parts

    @cached_property
    def _checksum(self) -> str:
        """A hash of everything stored, except the large arrays that derive from the rest."""
        digest = hashlib.sha256(repr(replace(self.info, report=[])).encode())
        for name in sorted(self._tables):
            digest.update(self._tables[name])
        for name in sorted(self.arrays):
            if not name.startswith(("ease.", "latent.")) and not name.endswith(".distances"):
                digest.update(self.arrays[name].data)
        return digest.hexdigest()

    def _ids(self, table: str, column: str) -> Ids:
        from unalike.catalog.ids import Ids

        if not self._tables:
            return Ids.none()
        if polars_is_stranded():
            return self._read(_detached_ids, table, column)  # type: ignore[no-any-return]
        return Ids(self._table(table, [column]).to_series())

    def _read(self, reader: Callable[..., Any], table: str, *arguments: str) -> Any:
        stored = self._parquet(table) if polars_is_stranded() else self._tables[table]
        return with_polars(reader, _Stored(stored, table, self.label), *arguments)

    def _parquet(self, name: str) -> bytes:
        table = self._tables[name]
        if not hasattr(table, "write_parquet"):
            return bytes(table[:])
        require_polars()
        table.write_parquet(buffer := io.BytesIO())
        return buffer.getvalue()

    def _table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return _Stored(self._tables[name], name, self.label).read(columns)


class _Stored(NamedTuple):
    table: Any  # A frame, or the bytes of a Parquet file.
    name: str
    label: str

    def read(self, columns: list[str] | None = None, n_rows: int | None = None) -> pl.DataFrame:
        import polars as pl

        require_polars()
        if isinstance(self.table, pl.DataFrame):
            return self.table.select(columns or pl.all())
        try:
            return pl.read_parquet(self.table[:], columns=columns, n_rows=n_rows)
        except (OSError, pl.exceptions.PolarsError) as error:
            problem = f"{self.name}.parquet is unreadable"
            raise UnalikeError(f"{self.label} is damaged: {problem}.") from error


def _column_names(stored: _Stored) -> list[str]:
    return stored.read(n_rows=0).columns


def _cells(stored: _Stored, name: str) -> Cells:
    from unalike.catalog.series import cells_of_series

    # A catalog that was prepared from a text file has its further columns as text.
    return cells_of_series(stored.read([name]).to_series(), untyped=True)


def _detached_ids(stored: _Stored, name: str) -> Ids:
    from unalike.catalog.ids import Ids

    return Ids(stored.read([name]).to_series()).detached()


def _reopened(folder: Path, checksum: str) -> Catalog:
    for catalog in list(_opened):
        if catalog.folder == folder and catalog._checksum == checksum:
            return catalog
    catalog = Catalog.load(folder)
    if catalog._checksum != checksum:
        raise UnalikeError(
            f"{folder} has changed since this was pickled. Call reload() on the original "
            "Diversifier and pickle it again, or build a new one from the folder."
        )
    return catalog


def liked_only(ratings: csr_array, min_rating: float | None) -> csr_array:
    liked = ratings.copy()
    least = -np.inf if min_rating is None else min_rating
    liked.data = (liked.data >= np.float32(least)).astype(np.float32)
    liked.eliminate_zeros()
    return liked


def as_catalog(catalog: Catalog | PathLike | None) -> Catalog:
    """Accept a catalog or its path. None gives an empty catalog."""
    if catalog is None:
        history = {"starts": np.zeros(1, int), "items": np.zeros(0, int), "ratings": np.zeros(0)}
        arrays = {f"history.{part}": array for part, array in history.items()}
        return Catalog(Info(0), arrays | {"popularity": np.zeros(0, int)}, {})
    if isinstance(catalog, Catalog):
        return catalog
    if not isinstance(catalog, str) and not hasattr(catalog, "__fspath__"):
        raise UnalikeError(f"Expected a Catalog or its path, not a {type(catalog).__name__}.")
    return Catalog.load(catalog)
