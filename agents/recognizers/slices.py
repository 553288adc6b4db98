"""Regions in which to count, for observations that cannot be tiled."""

from typing import Any

import numpy as np

from gluerl import Box, compiled
from gluerl.agents.features import Features, FeatureVector
from gluerl.agents.features.inputs import UNBOUNDED, widths
from gluerl.spaces import Space

SLICES = 32


@compiled
class Slices(Features):
    """Each axis of a Box, cut up on its own. One with no bounds is first squeezed by s / (1 + |s|)."""

    accepts_tuples = binary = full = True

    def setup(self, space: Space) -> None:
        assert isinstance(space, Box)
        self.unbounded = np.maximum(-space.low, space.high) > UNBOUNDED
        box = Box(np.where(self.unbounded, -1.0, space.low), np.where(self.unbounded, 1.0, space.high))
        self.low, self.width, self.active, self.size = box.low.copy(), widths(box), space.size, SLICES * space.size

    def encode(self, observation: Any, x: FeatureVector) -> None:
        x.clear()
        for axis in range(len(self.low)):
            number = observation[axis]
            share = (number / (1 + abs(number) * self.unbounded[axis]) - self.low[axis]) / self.width[axis]
            x.add(SLICES * axis + int(min(max(SLICES * share, 0.0), SLICES - 1.0)))
