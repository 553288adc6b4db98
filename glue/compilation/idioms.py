"""What compiled code runs in the place of functions that Numba lacks, or that it lets fail silently."""

import math
from typing import Any

import numpy as np
from numba.core import types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr

from gluerl import values
from gluerl.compilation.kinds import Kind, RngType
from gluerl.compilation.objects import Method
from gluerl.compilation.sources import Source, source_of
from gluerl.interfaces import Step


def _recast(wanted: Kind, given: Kind) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[0] if isinstance(given, RngType) else context.cast(builder, arguments[0], given, wanted)
        return impl_ret_borrowed(context, builder, wanted, value)

    return wanted(given), generate


@intrinsic
def _floats(typing_context: Any, value: Kind) -> Any:
    """A tuple of numbers as floats; anything else as it is."""
    numeric = isinstance(value, types.BaseAnonymousTuple) and all(
        isinstance(item, types.Integer | types.Float | types.Boolean) for item in value
    )
    return _recast(types.UniTuple(types.float64, len(value)) if numeric else value, value)


@intrinsic
def _numbas(typing_context: Any, rng: Kind) -> Any:
    return _recast(types.NumPyRandomGeneratorType("rng"), rng)


def step(reward: Any, observation: Any, terminal: Any, truncated: Any = False) -> Step:
    """One type for `Step(0, ...)` and `Step(-1.0, ...)`."""
    return Step(float(reward), _floats(observation), bool(terminal), bool(truncated))


def numbers(vector: Any) -> Any:
    if isinstance(vector, tuple):
        return _floats(vector[:])
    if isinstance(vector, int | float):
        return (float(vector),)
    return np.asarray(vector, np.float64)


def fresh_array(vector: Any) -> Any:
    array = np.empty(len(vector))
    for index in range(len(vector)):
        array[index] = vector[index]
    return array


def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    if isinstance(a, int | float):
        raised = a if a_min is None else max(a, a_min)
        return raised if a_max is None else min(raised, a_max)
    return np.clip(a, a_min, a_max)


def sqrt(x: Any) -> float:
    if x < 0:
        raise ValueError("math domain error")
    return math.sqrt(x)


def log(x: Any, base: Any = None) -> float:
    if x <= 0:
        raise ValueError("math domain error")
    return math.log(x) if base is None else math.log(x) / math.log(base)


def check_power(base: Any, exponent: Any) -> None:
    if isinstance(base, int) and isinstance(exponent, int) and exponent < 0:
        raise ValueError("compiled code cannot raise an int to a negative power: make the base a float, as in 2.0 ** n")


def integers(
    rng: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: Any = False
) -> Any:
    if high is None:
        return _numbas(rng).integers(0, low, size, dtype, endpoint)
    return _numbas(rng).integers(low, high, size, dtype, endpoint)


def choice(rng: Any, a: Any, size: Any = None, p: Any = None) -> Any:
    """Draws as `Generator.choice` does, with replacement."""
    index = _draw_index(rng, a if isinstance(a, int) else len(a), size, p)
    if isinstance(a, int):
        return index
    return a[index] if size is None else np.asarray(a)[index]


def _draw_index(rng: Any, count: int, size: Any, p: Any) -> Any:
    if count <= 0:
        raise ValueError("a cannot be empty")
    if p is None:
        return _numbas(rng).integers(0, count, size)
    probabilities = np.asarray(p, np.float64)
    if len(probabilities) != count:
        raise ValueError("a and p must have same size")
    cumulative = np.cumsum(probabilities)
    if not (abs(cumulative[-1] - 1.0) <= 2.0**-26 and probabilities.min() >= 0.0):
        raise ValueError("probabilities must be non-negative and sum to 1")
    return np.searchsorted(cumulative / cumulative[-1], rng.random(size), side="right")


RNG_METHODS: dict[str, Any] = {"integers": integers, "choice": choice}
ALWAYS: dict[Any, Any] = {Step: step, values.numbers: numbers, values.fresh_array: fresh_array, np.clip: clip}
CHECKED: dict[Any, Any] = {math.sqrt: sqrt, math.log: log}


def is_idiom(source: Source) -> bool:
    return source.function.__module__ == __name__


def replacement(value: Any, user: Source) -> Any:
    """What a function gets in the place of a value that it captured."""
    function = value.function if isinstance(value, Source) else value
    if is_idiom(user) or not callable(function):
        return value
    idiom = ALWAYS.get(function) or (user.boundscheck and CHECKED.get(function))
    return source_of(idiom) if idiom else value


@infer_getattr
class RngAttributes(AttributeTemplate):  # type: ignore[misc]
    key = RngType

    def generic_resolve(self, rng: Kind, name: str) -> Kind | None:
        return Method(source_of(RNG_METHODS[name]).digest, rng) if name in RNG_METHODS else None


for _name in RNG_METHODS:
    lower_getattr(RngType, _name)(lambda context, builder, rng, value: impl_ret_borrowed(context, builder, rng, value))
