"""A shorter way from Python to machine code, for rules that are written as many small functions.

Numba optimises every function and turns it into machine code, then does both again for each caller
that links it in. Here only a kernel is optimised, once, with all that it calls. The short cut leans
on Numba's internals, whose minor version is pinned.
"""

from types import CodeType
from typing import Any

from llvmlite import binding
from numba.core import codegen, compiler, typed_passes, untyped_passes

from gamecore.compiling import progress

FOR_OTHER_CODE = (typed_passes.NopythonRewrites, typed_passes.AnnotateTypes, typed_passes.DumpParforDiagnostics)
FOR_INNER_FUNCTIONS = (untyped_passes.InlineClosureLikes, untyped_passes.MakeFunctionToJitFunction)


class WithoutEnvironments:
    """A code generator that binds no Python objects to a function: there is no machine code to bind to."""

    def __init__(self, codegen: Any) -> None:
        self._codegen = codegen

    def __getattr__(self, name: str) -> Any:
        return getattr(self._codegen, name)

    def set_env(self, name: str, environment: object) -> None:
        pass


class Library(codegen.JITCodeLibrary):
    def add_llvm_module(self, module: Any) -> None:
        """Numba would optimise each of its functions here."""
        self._final_module.link_in(module)


class LinkOnlyLibrary(Library):
    """Holds one function's LLVM code, as Numba wrote it, for a kernel to link in. It is never run by itself."""

    _shared_module: Any

    @property
    def codegen(self) -> Any:
        return WithoutEnvironments(self._codegen)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    def _get_module_for_linking(self) -> Any:
        if self._shared_module is None:
            whole, needed = self._final_module.clone(), list(dict.fromkeys(self._linking_libraries))
            for library in needed:  # it grows as it is read
                if isinstance(library, LinkOnlyLibrary):
                    whole.link_in(library._final_module, preserve=True)
                    needed += [one for one in dict.fromkeys(library._linking_libraries) if one not in needed]
            for library in needed:  # Numba's own functions are linked only if a call to them is there already
                if not isinstance(library, LinkOnlyLibrary):
                    whole.link_in(library._get_module_for_linking(), preserve=True)
            _change_linkage(whole, binding.Linkage.external, binding.Linkage.linkonce_odr)
            self._shared_module = whole
        return self._shared_module


class KernelLibrary(Library):
    def _optimize_final_module(self) -> None:
        """Once LLVM knows that nothing else calls a function, it may change how it is called, or drop it."""
        _change_linkage(self._final_module, binding.Linkage.linkonce_odr, binding.Linkage.internal)
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


def _change_linkage(module: Any, old: Any, new: Any) -> None:
    for function in module.functions:
        if not function.is_declaration and function.linkage == old:
            function.linkage = new


class KernelCompiler(compiler.Compiler):
    library_class = KernelLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        result = super().compile_extra(function)
        progress.note_compiled({function})
        return result

    def define_pipelines(self) -> Any:
        """Leave out the passes that could find nothing to do."""
        (pipeline,) = super().define_pipelines()
        has_inner = any(isinstance(constant, CodeType) for constant in self.state.func_id.code.co_consts)
        needless = FOR_OTHER_CODE if has_inner else FOR_OTHER_CODE + FOR_INNER_FUNCTIONS
        pipeline.passes = [(step, title) for step, title in pipeline.passes if step not in needless]
        pipeline.finalize()
        return [pipeline]


class LinkOnlyCompiler(KernelCompiler):
    library_class = LinkOnlyLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.flags.noalias = self.state.flags.forceinline  # what `inlined` promises
        return super().compile_extra(function)
