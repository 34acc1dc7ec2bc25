"""Compiles a large helper once, for all the kernels that call it.

numba copies a callee into each caller, and optimises it again there. For the rules' search, that
would take longer than compiling the method itself. A shared helper is instead called by its
address, like a function in a C library. It has exactly one signature, with which `link` must be
called before any caller is compiled or loaded from the cache.
"""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite.binding import add_symbol
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from unalike.runtime.jit import KERNEL_OPTIONS, Function
from unalike.runtime.kernel_cache import keep_between_runs

_dispatchers: dict[Callable[..., Any], Any] = {}


def shared_helper(function: Function) -> Function:
    return _share(function, allocates=True)


def shared_inner_helper(function: Function) -> Function:
    return _share(function, allocates=False)


def link(function: Callable[..., Any], *argument_types: Any) -> Any:
    """Compile or load a shared helper, and return its result type. Link its callees first."""
    dispatcher = _dispatchers[function]
    dispatcher.compile(argument_types)
    [compiled] = dispatcher.overloads.values()
    address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
    add_symbol(_symbol(function), address)
    return compiled.signature.return_type


def _share(function: Function, allocates: bool) -> Function:
    if numba.config.DISABLE_JIT:
        return function
    options = KERNEL_OPTIONS | {"no_cpython_wrapper": True, "_nrt": allocates}
    _dispatchers[function] = dispatcher = numba.njit(**options)(function)
    keep_between_runs(dispatcher)

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            [signature] = dispatcher.nopython_signatures
            return signature

    infer_global(function, numba.types.Function(Template))

    @lower_builtin(function, numba.types.VarArg(numba.types.Any))  # type: ignore[untyped-decorator]
    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        convention = context.call_conv
        types = (signature.return_type, signature.args)
        function_type = convention.get_function_type(*types)
        callee = cgutils.get_or_insert_function(builder.module, function_type, _symbol(function))
        status, result = convention.call_function(builder, callee, *types, arguments)
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return function


def _symbol(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"
