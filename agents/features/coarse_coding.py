"""Coarse coding (Sutton & Barto 2018, section 9.5.3)."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import compiled
from gluerl.agents.features.fields import Fields
from gluerl.agents.features.inputs import dimensions
from gluerl.agents.features.vector import FeatureVector
from gluerl.spaces import Floats, Space

BUCKET_AXES = 3


@compiled(boundscheck=False)
class CoarseCoding(Fields):
    """φᵢ(s) = 1 if ‖(s − cᵢ)/radius‖ ≤ 1, and otherwise 0: intervals, circles or ellipses.

    Args:
        grid: How many centres lie evenly from one end of the range to the other, on all axes or on each.
            The default is 16, or 8 with four axes and 4 with more.
        radius: In the observations' units: a number for circles, one for each axis for ellipses, or a row for each
            centre. The default is 1.5 spacings of the grid, or with over 4 axes 0.75·√axes, which leaves no gaps.
        centres: Your own, one a row, in place of a grid.
        low, high: The grid's ranges, in place of the task's.
    """

    accepts_tuples = True
    binary = True

    def __init__(
        self,
        grid: int | Sequence[int] | None = None,
        radius: ArrayLike | None = None,
        *,
        centres: ArrayLike | None = None,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        super().__init__(grid, centres, ("radius", radius), low, high)

    def setup(self, space: Space) -> None:
        axes = dimensions(space)
        self.place(space, grid={1: 16, 2: 16, 3: 16, 4: 8}.get(axes, 4), spacings=0.75 * math.sqrt(max(4, axes)))
        self.buckets = Buckets(self.middles, self.scales)
        self.capacity = int(np.diff(self.buckets.first).max())
        self.active = max(int(np.count_nonzero(distances <= 1)) for distances in self.probed_distances())

    def encode(self, observation: Any, x: FeatureVector) -> None:
        point = self.inputs.read(observation)
        bucket = self.buckets.find(point)
        x.clear()
        for k in range(self.buckets.first[bucket], self.buckets.first[bucket + 1]):
            if self.squared_distance(point, self.buckets.fields[k], 0, self.inputs.dimensions) <= 1.0:
                x.add(self.buckets.fields[k])


@compiled(boundscheck=False)
class Buckets:
    """A grid over the first few axes, so that only nearby fields are tested.

    Those that may reach into bucket b are `fields[first[b]:first[b + 1]]`.
    """

    def __init__(self, centres: Floats, radii: Floats) -> None:
        centres = np.asfortranarray(centres[:, :BUCKET_AXES])  # NumPy is slow along short rows.
        radii = np.asfortranarray(radii[:, :BUCKET_AXES]) * (1 + 1e-9)  # Rounding loses no field.
        size, axes = centres.shape
        self.origin, extent = centres.min(axis=0), np.ptp(centres, axis=0)
        self.width = np.maximum(radii.max(axis=0), extent / size ** (1 / axes))
        self.counts = (extent / self.width).astype(np.int64) + 1
        low, high = (
            np.clip((ends - self.origin) / self.width, 0, self.counts - 1).astype(np.int64)
            for ends in (centres - radii, centres + radii)
        )
        keys = []
        for step in itertools.product(*map(range, (high - low).max(axis=0) + 1)):
            reaching = np.flatnonzero((low + step <= high).all(axis=1))
            keys.append(np.ravel_multi_index(tuple((low[reaching] + step).T), self.counts.tolist()) * size + reaching)
        buckets, self.fields = np.divmod(np.sort(np.concatenate(keys)), size)
        self.first = np.searchsorted(buckets, np.arange(self.counts.prod() + 1))

    def find(self, point: Floats) -> int:
        bucket = 0
        for axis in range(len(self.counts)):
            place = (point[axis] - self.origin[axis]) / self.width[axis]
            bucket = bucket * self.counts[axis] + int(min(max(place, 0.0), self.counts[axis] - 1.0))
        return bucket
