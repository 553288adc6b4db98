"""Compiles one function for one set of argument types.

Typing comes first, and alone: it may show that an attribute needs a wider type, and then the work starts again.
Machine code is made only for what the final types call, and only entry points are optimised and loaded.
"""

from functools import cached_property
from types import CellType, FunctionType
from typing import Any

from numba.core import compiler, types, typing
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack
from numba.core.typed_passes import NopythonTypeInference, PartialTypeInference
from numba.core.untyped_passes import InlineClosureLikes

from gluerl.compilation import refusals
from gluerl.compilation.kinds import Kind
from gluerl.compilation.libraries import EntryPoint, InlineOnly, Unaliased
from gluerl.compilation.objects import Object, Widths
from gluerl.compilation.sources import MISSING, SOURCES, Source

BULKY = ("gluerl.compilation.idioms_dict", "gluerl.compilation.idioms_sequences")
"""A copy of their functions at every call would take several times as long to compile."""


class Unit:
    def __init__(self, source: Source, arguments: tuple[Kind, ...], entry: bool = False, gil: bool = True) -> None:
        self.source, self.arguments, self.entry = source, arguments, entry
        self.wanted: Widths = {}
        """The wider attribute types that it, or what it calls, has turned out to need."""
        self.refusal: refusals.Refusal | None = None
        self.flags = flags = compiler.Flags()
        flags.nrt, flags.boundscheck, flags.no_cfunc_wrapper = True, source.boundscheck, True
        flags.no_compile = flags.no_cpython_wrapper = not entry
        flags.forceinline = not entry and source.function.__module__ not in BULKY
        flags.release_gil, flags.noalias = not gil, hasattr(source.function, "unaliased")
        contexts = cpu_target.typing_context, cpu_target.target_context
        self.state: Any = compiler.CompilerBase(*contexts, None, arguments, None, flags, {}).state
        _typing.append(self)
        try:
            self._infer_types()
        except Exception as error:
            self.refusal = self._explain(error)
        finally:
            _typing.pop()

    @cached_property
    def signature(self) -> Any:
        if self.refusal:
            raise refusals.from_callee(self.refusal)
        signature = typing.signature(self.state.return_type, *self.arguments)
        return signature.replace(pysig=self.source.signature)

    def lower(self) -> Any:
        """Make the machine code, and return Numba's record of it."""
        if not self.state.cr and not self.refusal:
            library = EntryPoint if self.entry else Unaliased if self.flags.noalias else InlineOnly
            self.state.library = library(self.source.digest)
            builder = compiler.DefaultPassBuilder
            typed = builder.define_typed_pipeline(self.state).passes[1:]
            try:
                self._run(typed + builder.define_nopython_lowering_pipeline(self.state).passes)
            except Exception as error:
                self.refusal = self._explain(error)
            else:
                cpu_target.target_context.insert_user_function(self, self.state.cr.fndesc, [self.state.library])
        if self.refusal:
            raise refusals.from_callee(self.refusal)
        return self.state.cr

    def linked(self) -> "Unit":
        """The key under which Numba finds its implementation."""
        self.lower()
        return self

    def call(self, context: Any, builder: Any, arguments: list[Any]) -> Any:
        return context.get_function(self.linked(), self.signature)(builder, arguments)

    def _infer_types(self) -> None:
        from gluerl.compilation import front_end, rewrites, widening

        state = self.state
        state.lifted, state.lifted_from, state.source, state.cr = (), None, self.source, None
        front_end.translate(state, _stand_in(self.source))
        untyped = compiler.DefaultPassBuilder.define_untyped_pipeline(state)
        untyped.add_pass_after(rewrites.RewriteIdioms, InlineClosureLikes)
        if not self.source.built_in:  # Numba's inliner drops assignments to items that it wrongly takes for dead.
            untyped.passes = [entry for entry in untyped.passes if entry[0] is not InlineClosureLikes]
        self._run(untyped.passes)
        try:
            self._run([(NopythonTypeInference, "type")])
        except Exception:
            # What could be typed may still show that an attribute which is None today will hold a number.
            self._run([(PartialTypeInference, "type what can be")])
            widening.Needs(state, self.wanted).gather()
            raise
        widening.Needs(state, self.wanted).gather()

    def _run(self, passes: list[Any]) -> None:
        manager = PassManager("gluerl")
        manager.passes.extend(passes)
        manager.finalize()
        with ConfigStack().enter(self.flags.copy()):
            manager.run(self.state)

    def _explain(self, error: Exception) -> refusals.Refusal:
        code, ours = self.source.code, self.source.built_in
        promised = not ours and any(isinstance(this, Object) and this.promised for this in self.arguments[:1])
        return refusals.explain(error, None if ours else code.co_filename, code.co_firstlineno, promised)


_typing: list[Unit] = []
_units: dict[tuple[str, tuple[Kind, ...]], Unit] = {}


def unit(source: str, arguments: tuple[Kind, ...]) -> Unit:
    from gluerl.compilation import widening

    key = source, tuple(arguments)
    if key not in _units:
        if any((caller.source.digest, caller.arguments) == key for caller in _typing):
            raise refusals.because("recursion does not compile. Write it as a loop")
        _units[key] = Unit(SOURCES[source], key[1])
    if _typing:
        widening.merge(_typing[-1].wanted, _units[key].wanted)
    return _units[key]


def forget_refusals() -> None:
    """The same code may since have moved to another line."""
    for key in [key for key, known in _units.items() if known.refusal]:
        del _units[key]


def signature(source: str, this: Kind | None, positional: Any, keywords: Any) -> Any:
    """Numba's signature for a call, with keywords and defaults put in their places."""
    function = SOURCES[source].function
    try:
        bound = SOURCES[source].signature.bind(*[this] * (this is not None), *positional, **keywords)
    except TypeError as error:
        raise refusals.because(f"the call to {function.__name__} does not fit its parameters: {error}") from None
    arguments = []
    for name, parameter in bound.signature.parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            raise refusals.because(f"{function.__name__} takes **{name}, which does not compile. Name its parameters")
        if parameter.kind is parameter.VAR_POSITIONAL:
            arguments.append(types.StarArgTuple(tuple(map(types.unliteral, bound.arguments.get(name, ())))))
        elif name in bound.arguments:
            arguments.append(types.unliteral(bound.arguments[name]))
        elif isinstance(parameter.default, int | float | str | tuple | type | None):
            arguments.append(cpu_target.typing_context.resolve_value_type(parameter.default))
        else:
            raise refusals.because(f"the default of {function.__name__}'s `{name}` is not a number, string or tuple")
    result = unit(source, tuple(arguments)).signature
    return result if this is None else result.as_method()


def _stand_in(source: Source) -> FunctionType:
    """The function as it was when its digest was taken, under a name that no other machine code has."""
    code = source.code
    roots = {name: value for name, value in source.roots.items() if value is not MISSING}
    cells = tuple(CellType(roots.get(name)) for name in code.co_freevars)
    function = FunctionType(code, roots | {"__name__": __package__}, code.co_name, source.function.__defaults__, cells)
    function.__qualname__ = f"{code.co_name}_{source.digest}"
    function.__kwdefaults__ = source.function.__kwdefaults__
    return function
