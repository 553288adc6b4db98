"""Polynomials (Sutton & Barto 2018, section 9.5.1)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import compiled
from gluerl.agents.features.base import Features
from gluerl.agents.features.inputs import MOST_DENSE, Inputs, ranges, require_few
from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import whole
from gluerl.spaces import Space


@compiled(boundscheck=False)
class Polynomial(Features):
    """The monomials up to a total degree, of inputs scaled to [−1, 1]. With two axes: 1, x, y, x², xy, y², …

    Args:
        low, high: The ranges, in place of the task's. Inputs beyond them are not clipped.
    """

    accepts_tuples = True
    full = True

    def __init__(self, degree: int = 2, *, low: ArrayLike | None = None, high: ArrayLike | None = None) -> None:
        self.degree, self.low, self.high = whole("degree", degree, 0, MOST_DENSE), low, high

    def setup(self, space: Space) -> None:
        box = ranges(self, space)
        self.inputs = Inputs(space, box, start=-1.0, length=2.0)
        self.size = self.active = require_few(self, math.comb(self.degree + box.size, box.size), "Lower the degree.")
        # Each monomial is an earlier one, its parent, times an input no earlier than the parent's last.
        parents, factors, parent = [0], [0], 0
        while len(parents) < self.size:
            parents += [parent] * (box.size - factors[parent])
            factors += range(factors[parent], box.size)
            parent += 1
        self.parents, self.factors, self.terms = np.array(parents), np.array(factors), np.ones(self.size)

    def encode(self, observation: Any, x: FeatureVector) -> None:
        point, terms = self.inputs.read(observation), self.terms
        x.clear()
        x.add(0, 1.0)
        for i in range(1, self.size):
            terms[i] = terms[self.parents[i]] * point[self.factors[i]]
            x.add(i, terms[i])
