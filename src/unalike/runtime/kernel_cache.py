"""Keeps compiled kernels on disk between runs.

numba's own cache has three gaps, which this file closes. It keeps stale code when a callee in
another file changes, it fails for good once one of its files is cut short, and two processes that
save at once can give one file name to different code.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

from unalike.runtime.files import cache_folder

_COMPILES = b"unalike.runtime.jit"  # A folder has kernels if one of its files imports this.


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        self.folder = folder
        # The documented setting is global, so it holds only while numba reads it.
        previous = numba.config.CACHE_DIR
        numba.config.CACHE_DIR = str(folder)
        try:
            super().__init__(function)
        finally:
            numba.config.CACHE_DIR = previous

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            self._write(self.flush)
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._write(super().save_overload, signature, compiled)

    def _write(self, write: Callable[..., None], *arguments: Any) -> None:
        """One process writes at a time, and a full disk only means compiling again."""
        from filelock import FileLock

        with suppress(OSError), FileLock(self.folder / "lock"):
            write(*arguments)


def keep_between_runs(dispatcher: Any) -> None:
    if folder := _kernel_folder():
        # numba has no documented way to give a function a cache of another class.
        dispatcher._cache = KernelCache(dispatcher.py_func, folder)


@cache
def _kernel_folder() -> Path | None:
    """A folder for this exact source and way of compiling, or None if it cannot be written."""
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    package = Path(__file__).parents[1]
    sources = {path: path.read_bytes() for path in sorted(package.rglob("*.py"))}
    with_kernels = {path.parent for path, source in sources.items() if _COMPILES in source}
    for path, source in sources.items():
        if path.parent in with_kernels:
            digest.update(source)
    folder = cache_folder() / "kernels" / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
