"""Compiles a helper only as far as code that a kernel can link in.

numba optimises every function and makes machine code of it, and then does both again in each
caller, so code that is split into small steps would compile slowly. Python never calls a helper,
so it gets only the passes over its own code, which its loops need in order to vectorise. The
kernel does the rest, once.
"""

from copy import copy
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class HelperCompiler(Compiler):  # type: ignore[misc]
    """For numba's `pipeline_class`, which is documented. The library's methods below are not."""

    def compile_extra(self, function: Any) -> Any:
        codegen = copy(self.state.targetctx.codegen())
        codegen.set_env = lambda *_: None  # It would write into machine code, and there is none.
        self.state.library = _UnfinishedLibrary(codegen, function.__qualname__)
        return super().compile_extra(function)


class _UnfinishedLibrary(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
