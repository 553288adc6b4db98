"""The `@compiled` decorator. It only marks a class: compilation happens when a run needs it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar, overload

from gluerl.errors import ParameterError

Class = TypeVar("Class", bound=type)
Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Options:
    boundscheck: bool = True
    constants: tuple[str, ...] = ()


@overload
def compiled(cls: Class, /) -> Class: ...
@overload
def compiled(*, boundscheck: bool = True, constants: tuple[str, ...] = ()) -> Callable[[Class], Class]: ...
def compiled(
    cls: Class | None = None, /, *, boundscheck: bool = True, constants: tuple[str, ...] = ()
) -> Class | Callable[[Class], Class]:
    """Let runs execute this class as machine code. It stays an ordinary class; subclasses need their own mark.

    Args:
        boundscheck: False drops the index checks from the methods that this class defines. A bad index then
            corrupts memory, so it is for code that has validated its inputs.
        constants: Whole-number or boolean attributes, such as sizes, to build into the machine code.
            Each new value costs a compilation.
    """

    def mark(cls: Class) -> Class:
        if not isinstance(cls, type):
            raise ParameterError("@compiled goes on classes. The functions that they call compile without it.")
        cls._compiled = Options(boundscheck, tuple(constants))  # type: ignore[attr-defined]
        return cls

    return mark if cls is None else mark(cls)


def unaliased(method: Function) -> Function:
    """Promise that what a method writes through one argument, it reaches by no other path. It saves reading again."""
    method.unaliased = True  # type: ignore[attr-defined]
    return method


def options(cls: type) -> Options | None:
    """How the class itself was marked, or None if it was not."""
    return vars(cls).get("_compiled")


def constants(cls: type) -> set[str]:
    return {name for base in cls.__mro__ if (marked := options(base)) for name in marked.constants}


def is_compiled(plugin: object) -> bool:
    return options(type(plugin)) is not None
