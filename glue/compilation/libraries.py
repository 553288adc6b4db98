"""How LLVM treats our functions: held back until an entry point inlines them, and then optimised once, together."""

from typing import Any

from llvmlite import binding
from numba.core.codegen import JITCodeLibrary
from numba.core.registry import cpu_target

from gluerl.compilation import runtime


class InlineOnly(JITCodeLibrary):  # type: ignore[misc]
    """Numba would optimise and assemble a function again at every level of calls."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class Unaliased(InlineOnly):
    """Inlining keeps `noalias` only for accesses that it can trace to an argument, so these are optimised first."""

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class EntryPoint(JITCodeLibrary):  # type: ignore[misc]
    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.enable_object_caching()

    def _optimize_final_module(self) -> None:
        module, ours = self._final_module, binding.parse_assembly(runtime.RUNTIME)
        ours.triple, ours.data_layout = module.triple, module.data_layout
        module.link_in(ours)
        for name in runtime.FUNCTIONS:
            module.get_function(name).linkage = "internal"  # Other Numba code keeps the atomic ones.
        inlining = {"loop_vectorize": False, "opt": 0, "cost": "cheap"}
        for options in (inlining, {}):
            passes, builder = self._codegen._module_pass_manager(**options)
            passes.run(module, builder)
