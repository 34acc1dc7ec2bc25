"""A trimmed numba compiler pipeline, which compiles the kernels faster.

numba optimises each function and generates its machine code, and then does both again inside each
caller. Code that is split into many small functions therefore compiles slowly. Python never calls a
helper directly, so here a helper gets only the per-function passes, which its loops need in order
to vectorise. Whole-module optimisation and code generation happen once, for the kernel.
"""

from copy import copy
from typing import Any

from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder

from unalike.runtime.garbage import garbage_collection_paused
from unalike.runtime.primitives import with_primitives

# These serve closures, `with` blocks and whole-array expressions, which no kernel has.
_UNNEEDED_PASSES = {"with_lifting", "inline_closure_likes", "inline_overloads", "nopython_rewrites"}


class KernelCompiler(Compiler):  # type: ignore[misc]
    """Passed to numba as `pipeline_class`.

    That option is documented, but the library methods that are overridden below are not.
    """

    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [
            step for step in pipeline.passes if step[0].name() not in _UNNEEDED_PASSES
        ]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.new_library(function.__qualname__)
        with garbage_collection_paused():
            return super().compile_extra(with_primitives(function))

    def new_library(self, name: str) -> Any:
        library = _Library(self.state.targetctx.codegen(), name)
        library.enable_object_caching()
        return library


class HelperCompiler(KernelCompiler):
    def new_library(self, name: str) -> Any:
        codegen = copy(self.state.targetctx.codegen())
        codegen.set_env = lambda *_: None  # It would write into machine code, and there is none.
        return _UnfinishedLibrary(codegen, name)


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Skip declarations, for each of which numba would needlessly set up LLVM's passes."""
        module.data_layout = self.codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self.codegen._function_pass_manager(opt=1)
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        """Give the helpers internal linkage, so that LLVM can drop their unused arguments."""
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        passes, builder = self.codegen._module_pass_manager(opt=2)
        passes.run(self._final_module, builder)


class _UnfinishedLibrary(_Library):
    """A helper's code, which stays LLVM IR until it is linked into a kernel."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
