"""Checks for constructor parameters, shared by everything that users configure."""

import inspect
import math
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, TypeVar

import numpy as np

from gluerl.errors import ParameterError, UnknownParameterError, suggestion

Value = TypeVar("Value")
Arguments = ParamSpec("Arguments")


def real(name: str, value: object, low: float = -math.inf, high: float = math.inf, *, above: bool = False) -> float:
    """The value as a finite float in [low, high], or in (low, high] with `above`."""
    if isinstance(value, Real) and not isinstance(value, bool):
        try:
            number = float(value)
        except OverflowError:
            value = number = -math.inf if value < 0 else math.inf  # Python may refuse to print so many digits.
        if math.isfinite(number) and low <= number <= high and not (above and number == low):
            return number
    limits = [f"above {low:g}" if above else f"at least {low:g}"] * (low > -math.inf)
    limits += [f"at most {high:g}"] * (high < math.inf)
    raise ParameterError(f"{name} must be a finite number{', ' * bool(limits)}{' and '.join(limits)}; got {value!r}.")


def whole(name: str, value: object, low: int = 1, high: int = 2**62) -> int:
    """The value as an int in [low, high]. Floats such as 1e6 count as whole."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if is_whole and not isinstance(value, bool) and low <= (number := int(value)) <= high:  # type: ignore[call-overload]
        return int(number)
    is_too_large = is_whole and int(value) > high  # type: ignore[call-overload]
    limits = f"of at least {low}" if high >= 2**62 and not is_too_large else f"from {low:,} to {high:,}"
    raise ParameterError(f"{name} must be a whole number {limits}; got {value!r}.")


def flag(name: str, value: object) -> bool:
    if isinstance(value, bool | np.bool_ | int) and value in (0, 1):
        return bool(value)
    raise ParameterError(f"{name} must be True or False; got {value!r}.")


def choice(name: str, value: object, choices: Sequence[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    raise ParameterError(f"{name} cannot be {value!r}. {suggestion(str(value), choices)}")


def left_out(value: Any) -> bool:
    """Whether a parameter is None, or holds what the library chose in its place."""
    return value is None or getattr(value, "left_out", False)


def optional(name: str, value: Any, check: Any, *limits: Any) -> Any:
    """Check a parameter, unless it was left out."""
    return value if left_out(value) else check(name, value, *limits)


def require_function(name: str, value: Any, *arguments: str) -> Any:
    """The value, if it can be called with these arguments."""
    try:
        if isinstance(value, type):
            raise TypeError
        inspect.signature(value).bind(*arguments)
    except ValueError:  # Many functions written in C do not tell their parameters.
        pass
    except TypeError:
        raise ParameterError(f"{name} must be a function of ({', '.join(arguments)}); got {value!r}.") from None
    return value


class Setting(Generic[Value]):
    """An attribute that is checked whenever it is assigned: `epsilon = Setting(real, 0, 1)`.

    It has no `__get__`, so reading it costs no more than reading any attribute, compiled or not.
    """

    def __init__(self, check: Callable[..., Value], *limits: Any, **options: Any) -> None:
        self.check, self.limits, self.options = check, limits, options

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, instance: object, value: object) -> None:
        vars(instance)[self.name] = self.check(self.name, value, *self.limits, **self.options)

    if TYPE_CHECKING:

        def __get__(self, instance: object, owner: type) -> Value: ...


def check_keywords(owner: str, function: Callable[..., Any], names: Iterable[str]) -> None:
    """Refuse a keyword that the function does not take, offering the nearest that it does."""
    parameters = inspect.signature(function).parameters
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
        known = [name for name in parameters if name != "self"]
        for name in names:
            if name not in known:
                raise UnknownParameterError(f"{owner} has no parameter {name!r}. {suggestion(name, known)}") from None


def suggesting(function: Callable[Arguments, Value]) -> Callable[Arguments, Value]:
    """Make a function or constructor answer a misspelt keyword with the nearest name."""

    @wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Value:
        try:
            return function(*arguments, **keywords)
        except TypeError:
            owner = function.__qualname__.removesuffix(".__init__")
            if function.__name__ == "__init__" and type(arguments[0]).__init__ is call:
                owner = type(arguments[0]).__name__  # It may have inherited the constructor.
            check_keywords(owner, function, keywords)
            raise

    return call


class Configurable:
    """A base class whose subclasses' constructors answer a misspelt parameter with the nearest name."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "__init__" in vars(cls):
            cls.__init__ = suggesting(cls.__init__)  # type: ignore[method-assign]
