"""The sets that observations and actions are drawn from."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gluerl.errors import ParameterError
from gluerl.parameters import whole

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Discrete:
    """The whole numbers 0 … n − 1."""

    n: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", whole("Discrete's n", self.n))

    def __contains__(self, value: object) -> bool:
        return isinstance(value, int | np.integer | np.bool_) and 0 <= int(value) < self.n

    def __repr__(self) -> str:
        return f"Discrete({self.n})"


class Box:
    """Float vectors between `low` and `high`, both included. A bound may be infinite, or one number for all axes."""

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        try:
            bounds = np.array(np.broadcast_arrays(np.atleast_1d(low), high), dtype=np.float64)
        except (TypeError, ValueError):
            raise ParameterError(f"Box needs two equally long lists of numbers; got {low!r} and {high!r}.") from None
        if bounds.ndim != 2 or bounds.size == 0:
            raise ParameterError(f"Box holds flat vectors, but its bounds have the shape {bounds.shape[1:]}.")
        if not np.all(bounds[0] <= bounds[1]):
            raise ParameterError(f"Box needs low <= high on every axis; got low={low!r} and high={high!r}.")
        bounds.flags.writeable = False
        self.low: Floats = bounds[0]
        self.high: Floats = bounds[1]
        self.size: int = len(self.low)

    @property
    def bounded(self) -> bool:
        return bool(np.isfinite(self.low).all() and np.isfinite(self.high).all())

    def __contains__(self, value: Any) -> bool:
        try:
            vector = np.atleast_1d(np.asarray(value, dtype=np.float64))
        except (TypeError, ValueError):
            return False
        return vector.shape == self.low.shape and bool(np.all((self.low <= vector) & (vector <= self.high)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Box) and np.array_equal([self.low, self.high], [other.low, other.high])

    def __hash__(self) -> int:
        return hash((*self.low, *self.high))

    def __repr__(self) -> str:
        return f"Box({self.low.tolist()}, {self.high.tolist()})"


Space: TypeAlias = Discrete | Box


def alike(one: Space, other: Space) -> bool:
    """Whether they are the same but for a Box's ranges, so that what was learned in one carries over to the other."""
    return one.size == other.size if isinstance(one, Box) and isinstance(other, Box) else one == other
