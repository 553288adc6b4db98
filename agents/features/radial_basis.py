"""Radial basis functions (Sutton & Barto 2018, section 9.5.5)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import compiled
from gluerl.agents.features.fields import Fields
from gluerl.agents.features.inputs import dimensions
from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import flag
from gluerl.spaces import Space


@compiled(boundscheck=False)
class RadialBasis(Fields):
    """φᵢ(s) = exp(−‖(s − cᵢ)/σ‖²/2). None is cut off, so a step costs as much as there are centres.

    Args:
        grid: How many centres lie evenly from one end of the range to the other, on all axes or on each.
            The default is 8, or 4 with more than two axes.
        sigma: In the observations' units: a number, one for each axis, or a row for each centre.
            The default is 0.75 spacings of the grid.
        centres: Your own, one a row, in place of a grid.
        normalise: Divide the features by their sum.
        low, high: The grid's ranges, in place of the task's.
    """

    accepts_tuples = True

    def __init__(
        self,
        grid: int | Sequence[int] | None = None,
        sigma: ArrayLike | None = None,
        *,
        centres: ArrayLike | None = None,
        normalise: bool = False,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        super().__init__(grid, centres, ("sigma", sigma), low, high)
        self.normalise = flag("normalise", normalise)

    def setup(self, space: Space) -> None:
        self.place(space, grid=8 if dimensions(space) <= 2 else 4, spacings=0.75)
        self.capacity, self.heights = self.size, np.zeros(self.size)
        probes = (np.exp(-distances / 2) for distances in self.probed_distances())
        self.active = max(float(np.square(phi / phi.sum() if self.normalise else phi).sum()) for phi in probes)

    def encode(self, observation: Any, x: FeatureVector) -> None:
        point, heights = self.inputs.read(observation), self.heights
        nearest = math.inf
        for i in range(self.size):
            heights[i] = self.squared_distance(point, i)
            nearest = min(nearest, heights[i])
        shift = nearest if self.normalise else 0.0  # It cancels, and keeps the sum from vanishing far from all centres.
        total = 0.0
        for i in range(self.size):
            heights[i] = math.exp(0.5 * (shift - heights[i]))
            total += heights[i]
        x.clear()
        for i in range(self.size):
            if heights[i] != 0.0:
                x.add(i, heights[i] / total if self.normalise else heights[i])
