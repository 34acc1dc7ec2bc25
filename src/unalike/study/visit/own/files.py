"""Fingerprints the files of a study's own recommender, and keeps a copy of each version."""

import ast
import hashlib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field

from unalike.errors import RecommenderError, UnalikeError
from unalike.runtime.files import write_together
from unalike.study.settings import Settings
from unalike.tables.unpacking import read_bytes


class OwnRecommender(Settings):
    """A study's own recommender, as the design stores it."""

    name: str  # "mine.py:score" or "scores.csv", from the study's folder.
    fingerprint: Annotated[str, Field(pattern="^[0-9a-f]{16}$")]

    @classmethod
    def read(cls, name: str, folder: Path) -> Self:
        file, function = _split(name)
        if file.suffix == ".py" and not function.isidentifier():
            raise UnalikeError(f'Name the function too, as in "{file.as_posix()}:score".')
        return cls(name=name, fingerprint=_fingerprint(_contents(folder / file)))

    @property
    def file(self) -> Path:
        return _split(self.name)[0]

    @property
    def function(self) -> str:
        """The function's name, which is empty for a file of scores."""
        return _split(self.name)[1]

    def kept_file(self, folder: Path) -> Path:
        """Return the path of a copy of the file, made together with the modules that it imports.

        Lists are made from the copy, so that an edit never affects a participant who has begun.
        """
        kept = folder / "data" / "recommenders" / self.fingerprint / self.file.name
        if self._unchanged(kept):
            return kept
        if not (contents := self._unchanged(folder / self.file)):
            raise RecommenderError(
                f"The recommender {self.name!r} has changed since this design was read, and "
                f"{kept.parent} has no intact copy of it. Restore the earlier version."
            )
        (folder / "data").mkdir(mode=0o700, exist_ok=True)
        write_together(kept.parent, contents)
        return kept

    def _unchanged(self, file: Path) -> dict[str, bytes] | None:
        with suppress(UnalikeError):
            if _fingerprint(contents := _contents(file)) == self.fingerprint:
                return contents
        return None


def _split(name: str) -> tuple[Path, str]:
    stem, is_code, function = name.rpartition(".py:")
    return (Path(f"{stem}.py"), function) if is_code else (Path(name), "")


def _contents(file: Path) -> dict[str, bytes]:
    """Read the file and every local module that it imports, directly or not, by relative path."""
    contents: dict[str, bytes] = {}
    waiting = [file.name]
    while waiting:
        if (name := waiting.pop()) in contents:
            continue
        contents[name] = read_bytes(file.parent / name)
        if name.endswith(".py"):
            # Git may change line ends from one machine to the next.
            contents[name] = contents[name].replace(b"\r\n", b"\n")
            imported = _files_imported(contents[name], name.split("/")[:-1])
            waiting += [path for path in imported if (file.parent / path).is_file()]
    return contents


def _files_imported(source: bytes, package: list[str]) -> Iterator[str]:
    """Every path that an import statement could load."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # The worker reports the error when it imports the file.
        return
    modules = []
    for node in nodes:
        if isinstance(node, ast.Import):
            modules += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else []
            module = node.module.split(".") if node.module else []
            modules += [[*start, *module, alias.name] for alias in node.names]
    for parts in modules:
        for depth in range(1, len(parts) + 1):
            stem = "/".join(parts[:depth])
            yield from (f"{stem}.py", f"{stem}/__init__.py")


def _fingerprint(contents: Mapping[str, bytes]) -> str:
    digests = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in contents.items())
    return hashlib.sha256(repr(digests).encode()).hexdigest()[:16]
