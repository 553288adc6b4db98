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


RNG_METHODS: dict[str, Any] = {"choice": choice, "integers": integers, "uniform": uniform}


@infer_getattr
class RngAttributes(AttributeTemplate):  # type: ignore[misc]
    key = RngType

    def generic_resolve(self, rng: Kind, name: str) -> Kind | None:
        return Method(source_of(RNG_METHODS[name]).digest, rng) if name in RNG_METHODS else None


for _name in RNG_METHODS:
    lower_getattr(RngType, _name)(lambda context, builder, rng, value: impl_ret_borrowed(context, builder, rng, value))
