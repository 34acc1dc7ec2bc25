"""Replacements for `min`, `max`, `np.empty` and `np.zeros` that emit LLVM IR directly.

numba implements these in Python, and so compiles up to three more functions for each combination of
argument types, which is a large part of the compile time. Kernels keep the usual names in their
source, and `with_primitives` substitutes these versions. Here `min` and `max` take two or three
numbers, and no iterable.
"""

import operator
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

_ALIGNMENT = 32


def with_primitives(function: Any) -> FunctionType:
    """A copy of a function in whose globals `min`, `max` and `np` refer to the replacements."""
    names = function.__globals__ | _PRIMITIVES
    changed = FunctionType(
        function.__code__, names, None, function.__defaults__, function.__closure__
    )
    changed.__module__ = function.__module__
    return changed


def _primitive(typer: Callable[..., Any], emit: Callable[..., Any]) -> Callable[..., Any]:
    def primitive(*arguments: Any) -> None:
        """Never runs. numba uses it as the key under which it finds `typer` and `emit`."""

    type_callable(primitive)(typer)
    lower_builtin(primitive, types.VarArg(types.Any))(emit)
    return primitive


def _extreme(beats: Callable[[Any, Any], bool]) -> Callable[..., Any]:
    def typer(context: Any) -> Any:
        def common_type(first: Any, second: Any, third: Any = None) -> Any:
            return context.unify_types(*map(types.unliteral, (first, second, third or second)))

        return common_type

    def emit(context: Any, builder: Any, signature: Any, numbers: Any) -> Any:
        kind = signature.return_type
        compare = context.get_function(beats, types.boolean(kind, kind))
        pairs = zip(numbers, signature.args, strict=True)
        best, *others = (context.cast(builder, number, own, kind) for number, own in pairs)
        for other in others:
            best = builder.select(compare(builder, (other, best)), other, best)
        return best

    return _primitive(typer, emit)


def _allocation(zeroed: bool) -> Callable[..., Any]:
    def typer(context: Any) -> Any:
        def array_type(shape: Any, dtype: Any = None) -> Any:
            n_axes = len(shape) if isinstance(shape, types.BaseTuple) else 1
            return types.Array(types.float64 if dtype is None else dtype.dtype, n_axes, "C")

        return array_type

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = signature.return_type
        shape = _lengths(context, builder, signature.args[0], arguments[0])
        entry = context.get_data_type(kind.dtype)
        strides = [cgutils.intp_t(context.get_abi_sizeof(entry))]
        is_impossible = cgutils.false_bit
        for length in reversed(shape):
            # Read as unsigned, a negative length is too large.
            product = builder.umul_with_overflow(strides[0], length)
            strides.insert(0, builder.extract_value(product, 0))
            is_impossible = builder.or_(is_impossible, builder.extract_value(product, 1))
        n_bytes = strides.pop(0)
        is_impossible = builder.or_(is_impossible, cgutils.is_neg_int(builder, n_bytes))
        with cgutils.if_unlikely(builder, is_impossible):
            context.call_conv.return_user_exc(builder, ValueError, ("No array has this size.",))
        memory = context.nrt.meminfo_alloc_aligned(builder, n_bytes, _ALIGNMENT)
        start = context.nrt.meminfo_data(builder, memory)
        if zeroed:
            cgutils.memset(builder, start, n_bytes, 0)
        array = context.make_array(kind)(context, builder)
        entries = builder.bitcast(start, entry.as_pointer())
        context.populate_array(
            array, data=entries, shape=shape, strides=strides, itemsize=strides[-1], meminfo=memory
        )
        return array._getvalue()

    return _primitive(typer, emit)


def _lengths(context: Any, builder: Any, kind: Any, shape: Any) -> list[Any]:
    if not isinstance(kind, types.BaseTuple):
        return [context.cast(builder, shape, kind, types.intp)]
    pairs = zip(cgutils.unpack_tuple(builder, shape), kind, strict=True)
    return [context.cast(builder, length, own, types.intp) for length, own in pairs]


_numpy = ModuleType("numpy")
vars(_numpy).update(vars(np), empty=_allocation(zeroed=False), zeros=_allocation(zeroed=True))
_PRIMITIVES = {"min": _extreme(operator.lt), "max": _extreme(operator.gt), "np": _numpy}
