"""The least-squares form of the recognizer update, after LSTD(λ) (Boyan 2002)."""

from typing import Any

import numpy as np

from gluerl import compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.least_squares.system import EMPTY, LinearSystem
from gluerl.agents.recognizers.option_weights import OptionWeights
from gluerl.spaces import Floats

MOST_DENSE = 2**25  # Entries: 256 MB, of which only the touched pages are used.
CHUNK = 2**21
REWARD, DURATION, ENDING = 0, 1, 2


@compiled(boundscheck=False)
class Matrices(LinearSystem):
    """Square matrices, one under another, in the table of a `LinearSystem`."""

    def __init__(self, size: int, count: int) -> None:
        self.size, self.dense, self.filled = size, count * size * size <= MOST_DENSE, 0
        self.entries = np.zeros(count * size * size if self.dense else 2**16)
        self.keys = np.full(0 if self.dense else len(self.entries), EMPTY, np.int64)

    def add(self, matrix: int, row: int, weight: float, y: FeatureVector) -> None:
        """M[row] += weight · y."""
        first = (matrix * self.size + row) * self.size
        if self.dense:
            entries = self.entries
            for k in range(y.count):
                entries[first + y.index(k)] += weight * y.value(k)
            return
        while 4 * (self.filled + y.count) > 3 * len(self.keys):
            self.grow()
        for k in range(y.count):
            self.entries[self.slot(first + y.index(k))] += weight * y.value(k)

    def block(self, matrix: int) -> Any:
        """A sparse copy of one. It is gathered in pieces, since whole index arrays would outweigh the table."""
        from scipy.sparse import csr_array

        shape, first, end = (self.size, self.size), matrix * self.size**2, (matrix + 1) * self.size**2
        if self.dense:
            return csr_array(self.entries[first:end].reshape(shape))
        total: Any = csr_array(shape)
        for start in range(0, len(self.keys), step := max(CHUNK, len(self.keys) // 16)):
            keys = self.keys[start : start + step]
            places = np.flatnonzero((first <= keys) & (keys < end))
            rows, columns = np.array(np.divmod(keys[places] - first, self.size), np.int32)
            total += csr_array((self.entries[start + places], (rows, columns)), shape=shape)
        return total


@compiled(boundscheck=False)
class LeastSquares:
    """For each option, A += ρe(φ − γ′φ′)ᵀ. Every part of its model is (A + εI)⁻¹ times a sum of ρe times a signal:

    the reward, r;   the duration, 1;   the chance of ending, 1 − γ′;   the features at termination, γβ(s′)φ′ᵀ.
    """

    def __init__(self, size: int, options: int, full: bool) -> None:
        self.a, self.stops, self.full = Matrices(size, options), Matrices(size, options * full), full
        self.b = np.zeros((options, size, 3))
        self.batch = -1  # From 0 on, the data are being read again, to sum each batch's ρδe at the solution `theta`.
        self.theta, self.residuals = np.zeros((0, size)), np.zeros((0, size, 0))

    def accumulate(
        self,
        traces: OptionWeights,
        o: int,
        rho: float,
        reward: float,
        x: FeatureVector,
        gamma: float,
        stop: float,
        x_next: FeatureVector,
    ) -> None:
        if self.batch >= 0:
            delta = rho * (reward + gamma * dot(self.theta[o], x_next) - dot(self.theta[o], x))
            for n in range(traces.traced_count[o]):
                i, trace = traces.trace(o, n)
                self.residuals[o, i, self.batch] += delta * trace
            return
        for n in range(traces.traced_count[o]):
            i, trace = traces.trace(o, n)
            weight = rho * trace
            traces.require_finite(weight)
            self.b[o, i, REWARD] += weight * reward
            self.b[o, i, DURATION] += weight
            self.b[o, i, ENDING] += weight * (1.0 - gamma)
            self.a.add(o, i, weight, x)
            if gamma > 0.0:
                self.a.add(o, i, -weight * gamma, x_next)
            if self.full and stop > 0.0:
                self.stops.add(o, i, weight * stop, x_next)


def dot(weights: Floats, x: FeatureVector) -> float:
    total = 0.0
    for k in range(x.count):
        total += weights[x.index(k)] * x.value(k)
    return float(total)
