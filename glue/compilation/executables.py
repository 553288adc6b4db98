"""Machine code that Python can call: from memory, from the cache, or newly compiled."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning, TypingError
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from gluerl.compilation import cache
from gluerl.compilation.bytecode import digest
from gluerl.compilation.kinds import Kind
from gluerl.compilation.refusals import Refusal
from gluerl.compilation.sources import SOURCES

if TYPE_CHECKING:
    from gluerl.compilation.units import Unit


class RefusedError(Exception):
    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


class Entry(NamedTuple):
    """A function to call from Python. Nothing checks the arguments against these types."""

    source: str
    arguments: tuple[Kind, ...]
    gil: bool = True

    @property
    def key(self) -> str:
        return digest(self.source, [kind.name for kind in self.arguments], self.gil)


_loaded: dict[Entry, Callable[..., Any]] = {}


@contextmanager
def compiling() -> Iterator[None]:
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", NumbaWarning)  # They speak of code that users did not write.
        yield


def typed(entry: Entry) -> "Unit":
    from gluerl.compilation import rewrites, units  # noqa: F401  (It registers our types with Numba.)

    return units.Unit(SOURCES[entry.source], entry.arguments, entry=True, gil=entry.gil)


def executable(entry: Entry, unit: "Unit | None" = None) -> Callable[..., Any]:
    if entry not in _loaded:
        with compiling():
            stored = None if unit else cache.load(entry.key)
            _loaded[entry] = _load(*stored) if stored else _compile(entry, unit or typed(entry))
    return _loaded[entry]


def _compile(entry: Entry, unit: "Unit") -> Callable[..., Any]:
    try:
        result = unit.lower()
    except TypingError:
        raise RefusedError(unit.refusal) from None  # type: ignore[arg-type]
    environments = result._find_referenced_environments()
    for environment in environments:
        result.library.codegen.set_env(environment.env_name, environment)
    if not result.library.has_dynamic_globals:  # Those are addresses in this process.
        wrapper = result.fndesc.llvm_cpython_wrapper_name
        cache.save(entry.key, (result.library.serialize_using_object_code(), wrapper, result.environment, environments))
    _kept.append(unit)
    return result.entry_point  # type: ignore[no-any-return]


def _load(code: Any, wrapper: str, own_environment: Any, environments: list[Any]) -> Callable[..., Any]:
    """As Numba's own cache loads, but without first importing its compiler, which takes most of a second."""
    from numba import _dynfunc

    context = cpu_target.target_context
    rtsys.initialize(context)
    library = context.codegen().unserialize_library(code)
    for environment in environments:
        library.codegen.set_env(environment.env_name, environment)
    address = library.get_pointer_to_function(wrapper)
    return _dynfunc.make_function(cache, "compiled", "", address, own_environment, (library, environments))  # type: ignore[no-any-return]


_kept: list["Unit"] = []
"""Machine code points into its unit's constants."""
