"""Compiles kernels with numba, and keeps the machine code between runs."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload, register_jitable

from unalike.runtime.files import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Serial and without the GIL: numba's own thread pool survives neither threads nor a fork.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_INNER = _OPTIONS | {"_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    compiled = numba.njit(**_OPTIONS)(function)
    if folder := _kernel_folder():
        # Numba has only a global setting for this, and reads it just here.
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = previous
        compiled._cache.save_overload = _one_at_a_time(compiled._cache.save_overload, folder)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Let kernels call a function. It compiles sooner than a kernel, having no Python wrapper."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inner_helper(function: Function) -> Function:
    """A helper that allocates nothing, and so can leave out the counting of references."""
    return cast(Function, register_jitable(**_INNER)(function))


def summing_helper(function: Function) -> Function:
    """An inner helper whose sums may be reordered, so that they use vector instructions."""
    return cast(Function, register_jitable(fastmath={"reassoc", "contract"}, **_INNER)(function))


def method(name: str, inner: bool = False) -> Callable[..., Any]:
    """A function that calls the method `name` of its first argument, in Python or in a kernel.

    Numba passes named tuples but cannot call their methods. With this, a named tuple is an object,
    and one loop is compiled for each combination of objects that it is given. An `inner`
    method allocates nothing, and is inlined.
    """

    def call(self: Any, *arguments: Any) -> Any:
        return getattr(self, name)(*arguments)

    def implementation(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name)

    options = _INNER | {"forceinline": True} if inner else _OPTIONS
    overload(call, jit_options=options, strict=False)(implementation)
    return call


def interpreted(compiled: Function) -> Function:
    """A kernel's Python source, for arguments that cannot be compiled."""
    return cast(Function, getattr(compiled, "py_func", compiled))


def _one_at_a_time(save: Callable[..., None], folder: Path) -> Callable[..., None]:
    """Two processes could give one file name to different code, and a full disk is no error."""

    def locked(*arguments: Any) -> None:
        from filelock import FileLock

        with suppress(OSError), FileLock(folder / "lock"):
            save(*arguments)

    return locked


@cache
def _kernel_folder() -> Path | None:
    """A folder for this exact source, since numba misses changes to a callee in another file."""
    digest = hashlib.sha256(numba.__version__.encode())
    sources = {path: path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py"))}
    compiled = {path.parent for path, source in sources.items() if __name__.encode() in source}
    for path, source in sources.items():
        digest.update(source if path.parent in compiled else b"")
    folder = cache_folder() / "kernels" / digest.hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None
