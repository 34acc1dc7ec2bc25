"""The catalog folder: `catalog.json`, Parquet tables, NumPy arrays and images."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from unalike.errors import UnalikeError, a_few
from unalike.runtime.arrays import Array
from unalike.runtime.files import staged

FORMAT = 1
MANIFEST = "catalog.json"
IMAGES = "images"
# The first rows of a distance matrix. Like a whole one, it is left out of the fingerprint.
POPULAR_DISTANCES = "popular.distances"
_KIND = "unalike catalog"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Info:
    """A catalog's counts and settings, as stored in `catalog.json`."""

    n_items: int
    n_users: int = 0
    noun: str = "item"
    credit: str = ""
    genres: list[str] = field(default_factory=list)
    spaces: dict[str, str] = field(default_factory=dict)  # Each metric's kind of vector storage.
    min_rating: float | None = None  # None where every interaction is a like.
    l2: float | None = None  # None where there is no model.
    text_model: str | None = None
    report: list[str] = field(default_factory=list)  # What was read and dropped.


def read_folder(folder: Path) -> tuple[Info, dict[str, Array], dict[str, bytes]]:
    """Map or read every file now, so that replacing the folder cannot affect an open catalog."""
    manifest = _read_manifest(folder)
    try:
        if manifest["format"] > FORMAT:
            raise UnalikeError(
                f"{folder} is in catalog format {manifest['format']}, and this version of unalike "
                f"reads up to format {FORMAT}. Upgrade unalike."
            )
        for name, size in manifest["sizes"].items():
            if not name.startswith(f"{IMAGES}/") and (folder / name).stat().st_size != size:
                raise ValueError(f"{name} is cut short")
        files = {
            name: np.asarray(np.load(folder / name, mmap_mode="r", allow_pickle=False))
            for name in set(manifest["arrays"].values())
        }
        arrays = {name: files[file] for name, file in manifest["arrays"].items()}
        tables = {name: (folder / f"{name}.parquet").read_bytes() for name in ("items", "users")}
        info = Info(**manifest["info"])
        if arrays["popularity"].shape != (info.n_items,):
            raise ValueError("popularity.npy does not fit the rest")
        return info, arrays, tables
    except UnalikeError:
        raise
    except (OSError, ValueError, KeyError, TypeError, SyntaxError, TokenError) as error:
        raise damaged(folder, error) from error


def damaged(folder: Path, cause: object) -> UnalikeError:
    return UnalikeError(f"{folder} is damaged ({cause}). Copy or prepare it again.")


def write_folder(
    folder: Path,
    info: Info,
    tables: Mapping[str, Any],
    arrays: Mapping[str, Array],
    images: Mapping[str, Path],
    streamed: Iterable[tuple[str, Array]] = (),
) -> None:
    """Write all or nothing. `streamed` gives further arrays, too large to hold at once."""
    check_destination(folder, "path")
    with staged(folder, when_in_use=_move_in) as draft:
        draft.mkdir()
        for name, table in tables.items():
            table.write_parquet(draft / f"{name}.parquet")
        files: dict[str, str] = {}
        by_memory: dict[str, str] = {}  # An array with two names is stored once.
        for name, array in arrays.items():
            files[name] = by_memory.setdefault(str(array.__array_interface__), f"{name}.npy")
            if not (draft / files[name]).exists():
                np.save(draft / files[name], array, allow_pickle=False)
        for name, array in streamed:
            files[name] = f"{name}.npy"
            np.save(draft / files[name], array, allow_pickle=False)
            del array
        for name, source in images.items():
            (draft / IMAGES).mkdir(exist_ok=True)
            shutil.copyfile(source, draft / name)
        sizes = {name: (draft / name).stat().st_size for name in _files_in(draft)}
        manifest = {"kind": _KIND, "format": FORMAT, "info": asdict(info)}
        _write_manifest(draft, {**manifest, "arrays": files, "sizes": sizes})


def _move_in(draft: Path, folder: Path) -> None:
    """Replace an open catalog. Windows cannot replace mapped files, so arrays get new names."""
    manifest = _read_manifest(draft)
    earlier = _files_in(folder)
    prefix = os.urandom(4).hex()
    renamed = {name: f"{prefix}.{name}" for name in manifest["arrays"].values()}
    manifest["arrays"] = {name: renamed[file] for name, file in manifest["arrays"].items()}
    sizes = manifest["sizes"]
    manifest["sizes"] = {renamed.get(name, name): size for name, size in sizes.items()}
    manifest["stale"] = sorted(set(earlier) - {MANIFEST, *manifest["sizes"]})
    _write_manifest(draft, manifest)
    # The tables and the manifest keep their names, so they are replaced last.
    for name in [*sorted(sizes, key=lambda name: name.endswith(".parquet")), MANIFEST]:
        destination = folder / renamed.get(name, name)
        destination.parent.mkdir(exist_ok=True)
        (draft / name).replace(destination)
    for name in manifest["stale"]:
        with suppress(OSError):  # It is still mapped. The next replacement tries again.
            (folder / name).unlink()


def _write_manifest(folder: Path, manifest: dict[str, Any]) -> None:
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def check_destination(folder: Path, keyword: str) -> None:
    """Only an empty folder, or one that holds just a catalog, may be replaced."""
    if Path.cwd().is_relative_to(folder.resolve()):
        raise UnalikeError(
            f"{folder} is the folder that you are in. Name a new one with `{keyword}`."
        )
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        manifest = _read_manifest(folder)
    except UnalikeError:
        raise UnalikeError(
            f"{folder} exists and is not a catalog. Choose another `{keyword}`."
        ) from None
    catalog_files = {MANIFEST, *manifest.get("sizes", ()), *manifest.get("stale", ())}
    if foreign := [name for name in _files_in(folder) if name not in catalog_files]:
        raise UnalikeError(
            f"{folder} also holds {a_few(foreign)}, which replacing it would delete. Move that "
            f"away, or choose another `{keyword}`."
        )


def _files_in(folder: Path) -> list[str]:
    files = (path for path in folder.rglob("*") if not path.is_dir() and path.name not in _LITTER)
    return sorted(path.relative_to(folder).as_posix() for path in files)


def _read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        manifest = None
    except (OSError, ValueError) as error:
        raise UnalikeError(f"Cannot read {folder / MANIFEST}: {error}.") from error
    if not isinstance(manifest, dict) or manifest.get("kind") != _KIND:
        problem = "is not a catalog" if folder.exists() else "does not exist"
        raise UnalikeError(f"{folder} {problem}. Make a catalog with `prepare()`.")
    return manifest
