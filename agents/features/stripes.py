"""Single tilings whose tiles are not a regular grid (Sutton & Barto 2018, figure 9.12). Add several to overlap them."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import ParameterError, TaskError, compiled
from gluerl.agents.features.base import MOST_WEIGHTS, Features
from gluerl.agents.features.inputs import MOST_DENSE, Inputs, dimensions, ranges
from gluerl.agents.features.vector import FeatureVector
from gluerl.arrays import finite_array
from gluerl.parameters import real, whole
from gluerl.spaces import Floats, Space


@compiled(boundscheck=False)
class IrregularTiling(Features):
    """A grid with borders of your choosing. On each axis, the cell is the number of cuts at or below the input.

    Args:
        cuts: For each axis, its rising cut points. An axis with none is ignored. With one axis, a flat list will do.
    """

    accepts_tuples = True
    active, binary, full = 1, True, True

    def __init__(self, cuts: Sequence[float] | Sequence[Sequence[float]]) -> None:
        given: list[Any] = list(cuts) if isinstance(cuts, Iterable) else [cuts]
        axes = given if any(isinstance(axis, Iterable) for axis in given) else [given]
        self.cuts = [np.atleast_1d(finite_array("Each axis's cuts", axis, 1)).copy() for axis in axes]
        for axis in self.cuts:
            if (np.diff(axis) <= 0).any():
                raise ParameterError(f"Each axis's cuts must rise; got {axis.tolist()}.")

    def setup(self, space: Space) -> None:
        self.lay_out(self.cuts, space)

    def lay_out(self, cuts: list[Floats], space: Space) -> None:
        if len(cuts) != dimensions(space):
            raise TaskError(
                f"IrregularTiling was given cuts for {len(cuts)} axes, but the task has {dimensions(space)}. "
                "Give a list for each axis, and [] to ignore one."
            )
        self.inputs, self.size = Inputs(space), math.prod(len(axis) + 1 for axis in cuts)
        self.borders, self.first = np.concatenate(cuts), np.cumsum([0, *map(len, cuts)])

    def encode(self, observation: Any, x: FeatureVector) -> None:
        point, index = self.inputs.read(observation), 0
        for axis in range(self.inputs.dimensions):
            borders = self.borders[self.first[axis] : self.first[axis + 1]]
            index = index * (len(borders) + 1) + int(np.searchsorted(borders, point[axis], side="right"))
        x.clear()
        x.add(index)


@compiled
class LogStripes(IrregularTiling):
    """n stripes across one axis, each `base` times as wide as the one before. Other axes are ignored.

    The cuts are at low + (high − low)(bⁱ − 1)/(bⁿ − 1), for i = 1 … n − 1.

    Args:
        stripes: n.
        base: b. Below 1, the narrow stripes are at the high end.
        low, high: The ranges, in place of the task's.
    """

    accepts_tuples = True

    def __init__(
        self,
        stripes: int = 8,
        axis: int = 0,
        base: float = 2.0,
        *,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        self.stripes, self.axis = whole("stripes", stripes, 1, MOST_DENSE), whole("axis", axis, 0)
        self.base, self.low, self.high = real("base", base, 0, above=True), low, high
        if self.stripes * abs(math.log(self.base)) > math.log(1e15):
            raise ParameterError(f"With base {base}, the narrowest of {stripes} stripes has no width. Use fewer.")

    def setup(self, space: Space) -> None:
        axes = np.arange(dimensions(space))
        if self.axis not in axes:
            raise TaskError(f"LogStripes cannot cross axis {self.axis}: the task's axes are 0 to {axes[-1]}.")
        box = ranges(self, space, margin=0.5, needed=axes == self.axis)
        ends = np.cumsum(self.base ** np.arange(self.stripes))
        low, high = box.low[self.axis], box.high[self.axis]
        self.cuts = [low + (high - low) * ends[:-1] / ends[-1] if axis == self.axis else np.zeros(0) for axis in axes]
        self.lay_out(self.cuts, space)


@compiled(boundscheck=False)
class DiagonalStripes(Features):
    """The stripes ⌊(uᵀs − offset)/width⌋, numbered from the first in range. Values generalise at right angles to u.

    Args:
        direction: u, with one number for each axis.
        width: How much uᵀs grows across a stripe.
        offset: The uᵀs of any one border. Unless given, the least in range.
        low, high: The ranges, in place of the task's. Inputs beyond them fall in the outer stripes.
    """

    accepts_tuples = True
    active, binary, full = 1, True, True

    def __init__(
        self,
        direction: ArrayLike,
        width: float,
        offset: float | None = None,
        *,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        self.direction = np.atleast_1d(finite_array("direction", direction, 1)).copy()
        if not self.direction.any():
            raise ParameterError(f"direction needs a number other than 0; got {direction!r}.")
        self.width, self.low, self.high = real("width", width, 0, above=True), low, high
        self.offset = None if offset is None else real("offset", offset)

    def setup(self, space: Space) -> None:
        u = self.direction
        if len(u) != dimensions(space):
            raise TaskError(f"DiagonalStripes' direction has {len(u)} axes, but the task has {dimensions(space)}.")
        box = ranges(self, space, margin=0.5, needed=u != 0)
        least, most = np.sort(np.array([box.low, box.high])[:, u != 0] * u[u != 0], axis=0).sum(axis=1).tolist()
        if most - least > MOST_WEIGHTS * self.width:
            raise TaskError(f"Stripes of width {self.width} are too many for memory: uᵀs spans {most - least}.")
        offset = least if self.offset is None else self.offset
        self.border = offset + self.width * math.floor(round((least - offset) / self.width, 9))
        self.inputs, self.size = Inputs(space), max(1, math.ceil(round((most - self.border) / self.width, 9)))

    def encode(self, observation: Any, x: FeatureVector) -> None:
        point, along = self.inputs.read(observation), 0.0
        for axis in range(self.inputs.dimensions):
            along += self.direction[axis] * point[axis]
        x.clear()
        x.add(int(min(max((along - self.border) / self.width, 0.0), self.size - 1.0)))
