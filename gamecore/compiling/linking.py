"""A shorter compiler pipeline for functions that only other compiled code calls.

Numba optimises every function and turns it into machine code, then does both again for each
caller that links it in. Rules written as many small functions would pay for that at every level.
The short cut leans on Numba's internals, whose minor version is pinned.
"""

from typing import Any

from numba.core import codegen, compiler


class WithoutEnvironments:
    """A code generator that binds no Python objects to a function: there is no machine code to bind to."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: object) -> None:
        pass


class LinkOnlyLibrary(codegen.JITCodeLibrary):
    """Holds a function's LLVM code for its callers to link in. It is never run by itself."""

    @property
    def codegen(self) -> Any:
        return WithoutEnvironments(self._codegen)

    def _optimize_final_module(self) -> None:
        """Left to the kernel, which sees the whole program."""

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class LinkOnlyCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.flags.noalias = self.state.flags.forceinline  # what `inlined` promises
        return super().compile_extra(function)
