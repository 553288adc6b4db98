"""The Fourier cosine basis (Konidaris, Osentoski & Thomas 2011; Sutton & Barto 2018, section 9.5.2)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import compiled
from gluerl.agents.features.base import Features
from gluerl.agents.features.inputs import Inputs, each_axis, entries, lattice, ranges
from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import flag, whole
from gluerl.spaces import Space


@compiled(boundscheck=False)
class Fourier(Features):
    """φ(s) = cos(π cᵀs) for each c in {0, …, order}ᵈ, with s scaled to [0, 1]. `coefficients` holds the c.

    Args:
        order: The highest frequency, on all axes or on each.
        damped: Divide each feature but the constant by √‖c‖. That learns the same values as giving it the step size
            α/‖c‖, as Konidaris et al. do.
        low, high: The ranges, in place of the task's. Inputs beyond them are not clipped.
    """

    accepts_tuples = True
    full = True

    def __init__(
        self,
        order: int | Sequence[int] = 3,
        *,
        damped: bool = False,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        self.order = [whole("order", each, 0) for each in entries(order)]
        self.damped, self.low, self.high = flag("damped", damped), low, high

    def setup(self, space: Space) -> None:
        box = ranges(self, space)
        counts = [order + 1 for order in each_axis(self, "an order", self.order, box.size)]
        self.inputs = Inputs(space, box, length=math.pi)
        self.coefficients = lattice(self, counts, "Lower the order.")
        self.size = self.capacity = len(self.coefficients)
        rates = 1 / np.maximum(np.linalg.norm(self.coefficients, axis=1), 1) if self.damped else np.ones(self.size)
        self.amplitudes, self.active = np.sqrt(rates), float(rates.sum())
        self.counts, self.cosines, self.sines = np.array(counts), np.ones(self.size), np.zeros(self.size)

    def encode(self, observation: Any, x: FeatureVector) -> None:
        """One more in c on an axis adds that axis's angle, so only the axes' own angles need a cosine and a sine."""
        point, cosines, sines = self.inputs.read(observation), self.cosines, self.sines
        known = 1
        for axis in range(self.inputs.dimensions - 1, -1, -1):
            cosine, sine = math.cos(point[axis]), math.sin(point[axis])
            for i in range(known * (self.counts[axis] - 1)):
                cosines[known + i] = cosines[i] * cosine - sines[i] * sine
                sines[known + i] = sines[i] * cosine + cosines[i] * sine
            known *= self.counts[axis]
        x.clear()
        for i in range(self.size):
            x.add(i, self.amplitudes[i] * cosines[i])
