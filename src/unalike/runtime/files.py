"""Writes files atomically, so that a reader sees either the old file or the complete new one."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from unalike.errors import UnalikeError

PathLike = str | os.PathLike[str]


def cache_folder() -> Path:
    """Where compiled kernels and downloads are kept."""
    return Path(os.environ.get("UNALIKE_CACHE_DIR") or user_cache_path("unalike"))


@contextmanager
def staged(
    destination: Path, when_in_use: Callable[[Path, Path], None] | None = None
) -> Iterator[Path]:
    """Yield a temporary path for a file or folder, and move it to `destination` on success.

    If the system refuses to rename an existing folder, `when_in_use(draft, destination)` is called
    to finish the job.
    """
    target = destination.resolve()
    token = os.urandom(4).hex()
    draft = target.with_name(f".{token}.draft.{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        _flush(draft)
        if target.exists():
            shutil.copymode(target, draft)
        if draft.is_dir() and target.is_dir():
            try:
                _swap_folders(draft, target, target.with_name(f".{token}.old.{target.name}"))
            except PermissionError:
                if when_in_use is None:
                    raise
                when_in_use(draft, target)
        else:
            draft.replace(target)
    except OSError as error:
        raise UnalikeError(f"Cannot write {destination}: {error.strerror or error}.") from error
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()


def write_together(folder: Path, files: Mapping[str, bytes | Iterable[bytes]]) -> None:
    """Replace these files once all are written, and leave any others in the folder alone."""
    if folder.is_file():
        raise UnalikeError(f"{folder} is a file. Name a folder.")
    with ExitStack() as drafts:
        for name, content in files.items():
            with drafts.enter_context(staged(folder / name)).open("wb") as file:
                file.writelines([content] if isinstance(content, bytes) else content)


def _flush(draft: Path) -> None:
    for path in (draft, *draft.rglob("*")):
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file.fileno())


def _swap_folders(draft: Path, target: Path, aside: Path) -> None:
    try:
        target.rename(aside)
        draft.rename(target)
    finally:
        if not target.exists():
            aside.rename(target)
    shutil.rmtree(aside, ignore_errors=True)
