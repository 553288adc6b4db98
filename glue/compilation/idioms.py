"""What compiled code runs in the place of functions that Numba lacks, or that it lets fail silently."""

import math
from typing import Any

import numpy as np
from numba.core import types
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload

from gluerl import rows, values
from gluerl.compilation import idioms_numpy, idioms_rng, idioms_rows  # noqa: F401  (The second registers itself with Numba.)
from gluerl.compilation.kinds import Container, Kind
from gluerl.compilation.sources import Source, source_of
from gluerl.interfaces import Step


@intrinsic
def _floats(typing_context: Any, value: Kind) -> Any:
    """A tuple of numbers as floats; anything else as it is."""
    numeric = isinstance(value, types.BaseAnonymousTuple) and all(
        isinstance(item, types.Integer | types.Float | types.Boolean) for item in value
    )
    wanted = types.UniTuple(types.float64, len(value)) if numeric else value

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return impl_ret_borrowed(context, builder, wanted, context.cast(builder, arguments[0], value, wanted))

    return wanted(value), generate


@overload(float)
def _float_of_bool(x: Kind) -> Any:
    def convert(x: Kind) -> float:
        return 1.0 if x else 0.0

    return convert if isinstance(x, types.Boolean) else None


def step(reward: Any, observation: Any, terminal: Any, truncated: Any = False) -> Step:
    """One type for `Step(0, ...)` and `Step(-1.0, ...)`."""
    return Step(np.float64(reward), _floats(observation), bool(terminal), bool(truncated))


def numbers(vector: Any) -> Any:
    if isinstance(vector, Container):
        return np.asarray(list(vector), np.float64)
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


def backwards(sequence: Any) -> Any:
    if isinstance(sequence, range):
        last = sequence.start + (len(sequence) - 1) * sequence.step
        return range(last, sequence.start - sequence.step, -sequence.step)
    if isinstance(sequence, Container):
        return list(sequence)[::-1]
    return sequence[::-1]


def any_of(items: Any) -> bool:
    return len([1 for item in items if item]) > 0


def all_of(items: Any) -> bool:
    return len([1 for item in items if not item]) == 0


def absolute(x: Any) -> Any:
    return np.abs(x) if isinstance(x, np.ndarray) else abs(x)


def sqrt(x: Any) -> float:
    if x < 0:
        raise ValueError("math domain error")
    return math.sqrt(x)


def log(x: Any, base: Any = None) -> float:
    if x <= 0:
        raise ValueError("math domain error")
    return math.log(x) if base is None else math.log(x) / math.log(base)


def isclose(a: Any, b: Any, rel_tol: float = 1e-09, abs_tol: float = 0.0) -> bool:
    if rel_tol < 0 or abs_tol < 0:
        raise ValueError("tolerances must be non-negative")
    if a == b or math.isinf(a) or math.isinf(b):
        return bool(a == b)
    return bool(abs(a - b) <= max(rel_tol * max(abs(a), abs(b)), abs_tol))


def check_assigned(assigned: bool, message: str) -> None:
    if not assigned:
        raise UnboundLocalError(message)


def check_power(base: Any, exponent: Any) -> None:
    if isinstance(base, int) and isinstance(exponent, int) and exponent < 0:
        raise ValueError("compiled code cannot raise an int to a negative power: make the base a float, as in 2.0 ** n")


ALWAYS: dict[Any, Any] = {
    Step: step,
    values.numbers: numbers,
    values.fresh_array: fresh_array,
    rows.sum_rows: idioms_rows.sum_rows,
    reversed: backwards,
    any: any_of,
    all: all_of,
    math.isclose: isclose,
    np.clip: idioms_numpy.clip,
    np.dot: idioms_numpy.dot,
    np.ravel_multi_index: idioms_numpy.ravel_multi_index,
}
CHECKED: dict[Any, Any] = {abs: absolute, math.sqrt: sqrt, math.log: log}


def is_idiom(source: Source) -> bool:
    return str(source.function.__module__).startswith(__name__)


def replacement(value: Any, user: Source) -> Any:
    """What a function gets in the place of a value that it captured."""
    function = value.function if isinstance(value, Source) else value
    if is_idiom(user) or not callable(function):
        return value
    idiom = ALWAYS.get(function) or (user.boundscheck and CHECKED.get(function))
    return source_of(idiom) if idiom else value
