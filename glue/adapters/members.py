"""Converts between the members of our spaces and the looser values of dialects that declare none."""

import math
from typing import Any

import numpy as np

from gluerl.checked import observation_check
from gluerl.errors import ProtocolError
from gluerl.parameters import whole
from gluerl.spaces import Discrete, Space


class Grid(Discrete):
    """Tuples of whole numbers below these sizes, such as (row, column), numbered with the last changing fastest.

    Adapted Coursera and andnp code deals in the tuples. To every other plug-in it is a `Discrete`.
    """

    sizes: tuple[int, ...]

    def __init__(self, *sizes: int) -> None:
        object.__setattr__(self, "sizes", tuple(whole("Each of Grid's sizes", size) for size in sizes))
        super().__init__(math.prod(self.sizes))

    def __repr__(self) -> str:
        return f"Grid({', '.join(map(str, self.sizes))})"


class Members:
    """`role` begins a complaint, as in "Maze returned the observation"."""

    def __init__(self, space: Space, role: str) -> None:
        self.space, self.role = space, role
        self.check = observation_check(space, role, tuples=False)

    def ours(self, value: Any) -> Any:
        """An int or a new array. Arrays may have any shape, and a whole number may come as 3.0 or as [3]."""
        space = self.space
        if not isinstance(space, Discrete):
            return self.check.admit(value.ravel() if isinstance(value, np.ndarray) else value)
        if isinstance(space, Grid):
            return self._number(space, value)
        if not isinstance(value, int | np.integer) and (digits := _whole_numbers(value)):
            if len(digits) > 1:
                raise ProtocolError(
                    f"{self.role} {value!r}, but {space} holds single numbers. "
                    "Declare tuples of whole numbers by their sizes, as in Grid(4, 12)."
                )
            value = digits[0]
        return self.check.admit(value)

    def theirs(self, member: Any) -> Any:
        if isinstance(self.space, Grid):
            return tuple(map(int, np.unravel_index(member, self.space.sizes)))
        return member

    def _number(self, grid: Grid, value: Any) -> int:
        try:
            return int(np.ravel_multi_index(_whole_numbers(value), grid.sizes))
        except (TypeError, ValueError):
            raise ProtocolError(
                f"{self.role} {value!r}, but {grid} holds {len(grid.sizes)} whole number(s), from 0 to below its sizes."
            ) from None


def _whole_numbers(value: Any) -> tuple[int, ...]:
    """The value's numbers, or none if it holds anything else."""
    try:
        items = np.ravel(value).tolist()
        digits = list(map(int, items))
    except (TypeError, ValueError, OverflowError):
        return ()
    return tuple(digits) if digits == items else ()
