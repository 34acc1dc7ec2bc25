"""Recognises a published data set by its files, and reads it."""

import zipfile
from collections.abc import Callable
from pathlib import Path

from unalike.errors import UnalikeError
from unalike.preparation.dataset import Dataset
from unalike.preparation.published import goodbooks, movielens, tag_genome
from unalike.preparation.published.download import DOWNLOADS, download
from unalike.runtime.files import PathLike
from unalike.tables.unpacking import File

# The file that marks each layout, and its reader.
READERS: dict[str, Callable[[File], Dataset]] = {
    "movies.csv": movielens.read_csv_layout,
    "movies.dat": movielens.read_dat_layout,
    "u.item": movielens.read_100k_layout,
    "raw/metadata.json": tag_genome.read,
    "books.csv": goodbooks.read,
    goodbooks.EXTENDED: goodbooks.read,
}
_DEPTH = 3


def read_published(source: PathLike) -> Dataset:
    path = Path(source)
    if not path.exists():
        if str(source) not in DOWNLOADS:
            raise UnalikeError(
                f"{source} is not a folder, a zip or a known data set ({', '.join(DOWNLOADS)})."
            )
        path = download(str(source))
    if path.name == goodbooks.EXTENDED:
        return goodbooks.read(path.parent)
    if path.is_dir():
        return _read_shallowest(path, source)
    try:
        with zipfile.ZipFile(path) as archive:
            return _read_shallowest(zipfile.Path(archive), source)
    except zipfile.BadZipFile as error:
        raise UnalikeError(
            f"{source} is not a folder or a whole zip. For a table of your own, use `ratings` or "
            "`items`."
        ) from error


def _read_shallowest(root: File, source: PathLike) -> Dataset:
    """Read the data set nearest the root. An archive may hold samples of it in deeper folders."""
    level = [root]
    for _ in range(_DEPTH):
        found = [
            (folder, read)
            for folder in level
            for read in {read for marker, read in READERS.items() if (folder / marker).exists()}
        ]
        if len(found) > 1:
            names = ", ".join(sorted(folder.name for folder, _ in found))
            raise UnalikeError(f"{source} holds several data sets ({names}). Name one.")
        if found:
            [(folder, read)] = found
            return read(folder)
        children = (child for folder in level for child in folder.iterdir())
        level = [child for child in children if child.is_dir() and child.name[0] not in "._"]
    raise UnalikeError(
        f"{source} holds no MovieLens, Tag Genome 2021 or Goodbooks-10k files. For tables of your "
        "own, use `ratings` and `items`."
    )
