"""The forms of `numpy.random.Generator`'s methods that Numba lacks. They draw the same stream as NumPy."""

from typing import Any

import numpy as np
from numba.core import types
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr

from gluerl.compilation.kinds import Kind, RngType
from gluerl.compilation.objects import Method
from gluerl.compilation.sources import source_of


@intrinsic
def _numbas(typing_context: Any, rng: Kind) -> Any:
    """The generator with Numba's own methods."""
    theirs = types.NumPyRandomGeneratorType("rng")
    return theirs(rng), lambda context, builder, _, arguments: impl_ret_borrowed(context, builder, theirs, arguments[0])


def uniform(rng: Any, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
    if isinstance(low, int | float) and isinstance(high, int | float):
        return _numbas(rng).uniform(low, high, size)
    width = np.asarray(high) - np.asarray(low)
    return np.asarray(low) + width * rng.random(width.shape if size is None else size)


def integers(
    rng: Any, low: Any, high: Any = None, size: Any = None, dtype: Any = np.int64, endpoint: Any = False
) -> Any:
    if high is None:
        return _numbas(rng).integers(0, low, size, dtype, endpoint)
    return _numbas(rng).integers(low, high, size, dtype, endpoint)


def choice(rng: Any, a: Any, size: Any = None, replace: Any = None, p: Any = None) -> Any:
    """`replace` is None by default, so that the usual call compiles none of the code for it."""
    count = a if isinstance(a, int) else len(a)
    index = _draw_index(rng, count, size, p) if replace is None else _draw_if(rng, count, size, replace, p)
    if isinstance(a, int):
        return index
    return a[index] if size is None else np.asarray(a)[index]


def _draw_if(rng: Any, count: int, size: Any, replace: bool, p: Any) -> Any:
    if size is None:  # One item cannot repeat, and NumPy draws it in the same way.
        return _draw_index(rng, count, size, p)
    if replace:
        return _draw_index(rng, count, size, p)
    if p is not None:
        raise ValueError("compiled code cannot draw with both p and replace=False: draw one item at a time")
    return _draw_distinct(rng, count, size)


def _draw_distinct(rng: Any, count: int, size: int) -> Any:
    """As NumPy does: the tail of a shuffle for a large share of many items, and otherwise Floyd's algorithm."""
    if not 0 <= size <= count:
        raise ValueError("Cannot take a larger sample than population when replace is False")
    tail = count > 10000 and size > count // 50
    drawn = np.arange(count if tail else size)
    for index in range(0 if tail else size):
        value = rng.integers(count - size + index + 1)
        drawn[index] = count - size + index if value in drawn[:index] else value
    for index in range(len(drawn) - 1, max(len(drawn) - size, 1) - 1, -1):
        other = rng.integers(index + 1)
        drawn[index], drawn[other] = drawn[other], drawn[index]
    return drawn[len(drawn) - size :]


def _draw_index(rng: Any, count: int, size: Any, p: Any) -> Any:
    if count <= 0:
        raise ValueError("rng.choice has nothing to choose from. If it was given the best actions, are the values NaN?")
    if p is None:
        return _numbas(rng).integers(0, count, size)
    probabilities = np.asarray(p, np.float64)
    if len(probabilities) != count:
        raise ValueError("a and p must have same size")
    cumulative = np.cumsum(probabilities)
    if not (abs(cumulative[-1] - 1.0) <= 2.0**-26 and probabilities.min() >= 0.0):
        raise ValueError("probabilities must be non-negative and sum to 1")
    return np.searchsorted(cumulative / cumulative[-1], rng.random(size), side="right")


def shuffle(rng: Any, x: Any, axis: int = 0) -> None:
    if isinstance(x, list):
        x[:] = [x[index] for index in rng.permutation(len(x))]
    else:
        _numbas(rng).shuffle(x, axis)


RNG_METHODS: dict[str, Any] = {"choice": choice, "integers": integers, "shuffle": shuffle, "uniform": uniform}


@infer_getattr
class RngAttributes(AttributeTemplate):  # type: ignore[misc]
    key = RngType

    def generic_resolve(self, rng: Kind, name: str) -> Kind | None:
        return Method(source_of(RNG_METHODS[name]).digest, rng) if name in RNG_METHODS else None


for _name in RNG_METHODS:
    lower_getattr(RngType, _name)(lambda context, builder, rng, value: impl_ret_borrowed(context, builder, rng, value))
