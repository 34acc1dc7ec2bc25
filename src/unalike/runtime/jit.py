"""Decorators that compile functions with numba.

A *kernel* is a compiled function that Python calls. A *helper* is a function that kernels call, and
is compiled as part of them. With `NUMBA_DISABLE_JIT=1`, both run as plain Python.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload, register_jitable

from unalike.runtime.arrays import Array
from unalike.runtime.compiler import HelperCompiler, KernelCompiler
from unalike.runtime.kernel_cache import keep_between_runs

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels are serial and release the GIL. numba's parallel mode is unsafe with threads and forks.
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
    """Let kernels call a function. With no Python wrapper, it compiles faster than a kernel."""
    return cast(Function, register_jitable(**_HELPER)(function))


def inner_helper(function: Function) -> Function:
    """A helper that is compiled without reference counting. It must not allocate arrays."""
    return cast(Function, register_jitable(**_INNER)(function))


def summing_helper(function: Function) -> Function:
    """An inner helper whose sums may be reordered, so that they use vector instructions."""
    return cast(Function, register_jitable(fastmath={"reassoc", "contract"}, **_INNER)(function))


def method(name: str, inner: bool = False) -> Callable[..., Any]:
    """Make a function that calls the method `name` of its first argument, in Python or a kernel.

    For example, after `add = method("add")`, a kernel can write `add(tracker, item)` to mean
    `tracker.add(item)`. numba can pass named tuples around but cannot call their methods. The
    method is looked up at compile time, so a kernel is compiled once for each combination of tuple
    types.

    An `inner` method is inlined, and must not allocate arrays.
    """

    def call(self: Any, *arguments: Any) -> Any:
        return getattr(self, name)(*arguments)

    def implementation(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name)

    options = _INNER | {"forceinline": True} if inner else _HELPER
    overload(call, jit_options=options, strict=False)(implementation)
    return call


def unless_none(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap `function` so that it returns None if its first argument is None.

    The choice is made at compile time. An `if` in the kernel would give the result an optional
    type, and numba would then compile both cases.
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
    """A kernel as plain Python. Like machine code, it ignores overflow and division by zero."""
    return np.errstate(all="ignore")(getattr(compiled, "py_func", compiled))


@helper
def counter() -> Array:
    """A mutable integer for a field of a named tuple, used as `count[0] += 1`."""
    return np.zeros(1, np.int64)
