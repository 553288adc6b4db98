"""Parameters that the tasks share: start states and cut-offs."""

from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np

from gluerl.environments.geometry import Range
from gluerl.errors import ParameterError
from gluerl.parameters import Setting, real
from gluerl.spaces import Box

Value = TypeVar("Value")
State: TypeAlias = tuple[float, ...]
Ranges: TypeAlias = Mapping[str, Range]
"""The limits of each state variable, by name, in the order of the observation."""


class Source(Setting[Value]):
    """A setting from which its owner's `_derive()` works out what the compiled methods read.

    A setting may be None, a word or a tuple, but what is derived keeps one type, so no value costs a compilation.
    The constructor calls `_derive()` once. Assignments call it again, so that they hold in a resumed run too.
    """

    def __set__(self, instance: Any, value: object) -> None:
        before = dict(vars(instance))
        super().__set__(instance, value)
        if self.name in before:
            try:
                instance._derive()
            except ParameterError:
                vars(instance).update(before)
                raise


def state(name: str, value: Any, ranges: Ranges) -> State:
    """The value as a tuple of floats, each within its range."""
    is_sequence = isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim == 1)
    if not is_sequence or len(value) != len(ranges):
        raise ParameterError(f"{name} must be {len(ranges)} numbers, ({', '.join(ranges)}); got {value!r}.")
    return tuple(real(f"{name}'s {axis}", number, *ranges[axis]) for axis, number in zip(ranges, value, strict=True))


def exactly(start: State) -> tuple[Range, ...]:
    """The ranges that hold this state alone."""
    return tuple((number, number) for number in start)


def box(ranges: Ranges) -> Box:
    low, high = zip(*ranges.values(), strict=True)
    return Box(low, high)
