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
from gluerl.spaces import Floats, Space


@compiled(boundscheck=False, constants=("factors",))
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
        self.counts = np.array(self.place(space, grid=8 if dimensions(space) <= 2 else 4, spacings=0.75))
        self.capacity, self.factors = self.size, len(self.counts)
        self.heights, self.bells = np.zeros(self.size), np.zeros(self.counts.max())
        probes = (np.exp(-distances / 2) for distances in self.probed_distances())
        self.active = max(float(np.square(phi / phi.sum() if self.normalise else phi).sum()) for phi in probes)

    def encode(self, observation: Any, x: FeatureVector) -> None:
        """A grid of Gaussians is an outer product, with a factor for each axis. Other layouts are a single factor."""
        point, heights = self.inputs.read(observation), self.heights
        heights[0], known = 1.0, 1
        for factor in range(self.factors - 1, -1, -1):
            bells = self.gaussians(point, factor, known)
            for j in range(self.counts[factor] - 1, -1, -1):  # Backwards, since block 0 overwrites what all read.
                for i in range(known):
                    heights[j * known + i] = bells[j] * heights[i]
            known *= self.counts[factor]
        x.clear()
        for i in range(self.size):
            if heights[i] != 0.0:
                x.add(i, heights[i])

    def gaussians(self, point: Floats, factor: int, stride: int) -> Floats:
        """One factor: the Gaussians of every `stride`-th centre, along the factor's own axes."""
        bells, count, axes = self.bells, self.counts[factor], self.inputs.dimensions // self.factors
        nearest = math.inf
        for j in range(count):
            bells[j] = self.squared_distance(point, j * stride, factor, axes)
            nearest = min(nearest, bells[j])
        shift = nearest if self.normalise else 0.0  # It cancels, and keeps the sum from vanishing far from all centres.
        total = 0.0
        for j in range(count):
            bells[j] = math.exp(0.5 * (shift - bells[j]))
            total += bells[j]
        if self.normalise:
            for j in range(count):
                bells[j] /= total
        return bells
