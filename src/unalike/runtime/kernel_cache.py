"""Caches compiled kernels on disk, with one file for each kernel and signature.

numba's own cache does not suit this package. It keeps stale code when a callee in another file
changes, never recovers from a truncated file, and is tied to one writable folder, one source path
and one processor.
"""

import hashlib
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from unalike.errors import UnalikeError
from unalike.runtime.files import cache_folder, staged
from unalike.runtime.processors import level_name, runnable_levels, target_name

# Where `unalike compile` writes, so that every user of the installation finds its kernels.
INSTALLATION_FOLDER = Path(sys.prefix, "share", "unalike")
_COMPILES = b"unalike.runtime.jit"  # A folder has kernels if one of its files imports this.
_only_folder: list[Path] = []


class KernelCache(NullCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        file_name = self._file_name(signature)
        for folder in _folders(context.codegen()):
            with suppress(OSError):
                if code := _unless_damaged((folder / file_name).read_bytes()):
                    rtsys.initialize(context)
                    return CompileResult._rebuild(context, *pickle.loads(code))
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Write a kernel's file. A failed write is ignored, since it only means compiling again."""
        if compiled.library.has_dynamic_globals:  # It holds addresses of this process.
            return
        code = dumps(compiled._reduce())
        file = _folders(compiled.codegen)[0] / self._file_name(signature)
        with suppress(UnalikeError, OSError), staged(file) as draft:
            draft.write_bytes(hashlib.sha256(code).digest() + code)

    def _file_name(self, signature: Any) -> str:
        return f"{self._name}-{hashlib.sha256(str(tuple(signature)).encode()).hexdigest()[:16]}"


def keep_between_runs(dispatcher: Any) -> None:
    # numba has no documented way to give a function a cache of another class.
    dispatcher._cache = KernelCache(dispatcher.py_func)


def keep_only_in(folder: Path) -> None:
    """Use only this folder from now on, so that every kernel that it lacks is compiled into it."""
    _only_folder[:] = [folder]


def kernel_folder(root: Path, target: str) -> Path:
    return root / "kernels" / _source_digest / target


def _unless_damaged(content: bytes) -> bytes | None:
    checksum, code = content[:32], content[32:]
    return code if hashlib.sha256(code).digest() == checksum else None


def _folders(codegen: Any) -> list[Path]:
    """Where to look, with the folder for new kernels first."""
    if _only_folder:
        return _only_folder
    targets = [target_name(codegen), *map(level_name, runnable_levels())]
    roots = [cache_folder(), INSTALLATION_FOLDER]
    return [kernel_folder(root, target) for target in targets for root in roots]


def _digest_of_source() -> str:
    """A hash of the source in every folder that has kernels, and of the compiler's versions."""
    way = (numba.__version__, numba.config.BOUNDSCHECK, sys.implementation.cache_tag, sys.platform)
    digest = hashlib.sha256(repr(way).encode())
    package = Path(__file__).parents[1]
    sources = {path: path.read_bytes() for path in sorted(package.rglob("*.py"))}
    with_kernels = {path.parent for path, source in sources.items() if _COMPILES in source}
    for path, source in sources.items():
        if path.parent in with_kernels:
            digest.update(source)
    return digest.hexdigest()[:16]


_source_digest = _digest_of_source()  # At import, since an upgrade may replace the files later.
