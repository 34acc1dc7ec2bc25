"""Compiles kernels with numba. With `NUMBA_DISABLE_JIT=1` they run as plain Python instead."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload, register_jitable

from unalike.runtime.arrays import Array
from unalike.runtime.compiler import HelperCompiler, KernelCompiler
from unalike.runtime.kernel_cache import keep_between_runs

Function = TypeVar("Function", bound=Callable[..., Any])

# Serial and without the GIL: numba's own thread pool survives neither threads nor a fork.
KERNEL_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "pipeline_class": KernelCompiler,
}
# `_nrt` is undocumented, and kept for its measured gain: see docs/architecture.md.
_HELPER = KERNEL_OPTIONS | {"pipeline_class": HelperCompiler, "_nrt": True}
_INNER = _HELPER | {"_nrt": False}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    if numba.config.DISABLE_JIT:
        return interpreted(function)
    compiled = numba.njit(**KERNEL_OPTIONS)(function)
    keep_between_runs(compiled)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Let kernels call a function. It compiles sooner than a kernel, having no Python wrapper."""
    return cast(Function, register_jitable(**_HELPER)(function))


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

    options = _INNER | {"forceinline": True} if inner else _HELPER
    overload(call, jit_options=options, strict=False)(implementation)
    return call


def unless_none(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that gives None if its first argument is None, and else calls `function`.

    A kernel that did this with an `if` would get an optional type, and compile both cases.
    """

    def call(first: Any, *arguments: Any) -> Any:
        return None if first is None else function(first, *arguments)

    def implementation(first: Any, *arguments: Any) -> Any:
        if isinstance(first, numba.types.NoneType):
            return lambda first, *arguments: None
        return lambda first, *arguments: function(first, *arguments)

    overload(call, jit_options=_HELPER, strict=False)(implementation)
    return call


def interpreted(compiled: Function) -> Function:
    """A kernel's Python source, which overflows and divides by zero as quietly as machine code."""
    return np.errstate(all="ignore")(getattr(compiled, "py_func", compiled))


@helper
def counter() -> Array:
    """A number that a named tuple can change, as `count[0] += 1`."""
    return np.zeros(1, np.int64)
