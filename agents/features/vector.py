"""The sparse vector that feature maps write and learners read."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gluerl import ProtocolError, compiled
from gluerl.spaces import Floats


def index_type(size: int) -> Any:
    """Unsigned spares compiled code the test for a[-1]. Only what is about to be hashed needs more than 32 bits."""
    return np.uint32 if size <= 2**32 else np.int64


@compiled(boundscheck=False, constants=("capacity", "binary", "full"))
class FeatureVector:
    """φ(s), as its non-zero entries. Write it with `clear` and `add`; read entry k with `index` and `value`.

    An index may come twice, as when hashed tiles collide. Its entries then add up.

    Args:
        size: The number of features.
        capacity: The most that are non-zero at once.
        binary: All non-zero features are 1.
        full: Exactly `capacity` are non-zero, always. Loops over them then have a fixed length.
    """

    def __init__(self, size: int, capacity: int, binary: bool = False, full: bool = False) -> None:
        self.size, self.capacity, self.binary, self.full = size, capacity, binary, full
        self.indices = np.zeros(capacity, index_type(size))
        self.values = np.ones(capacity)
        self.filled = 0

    @property
    def count(self) -> int:
        return self.capacity if self.full else self.filled

    def index(self, k: int) -> int:
        return int(self.indices[k])

    def value(self, k: int) -> float:
        return 1.0 if self.binary else float(self.values[k])

    def active_indices(self) -> NDArray[np.int64]:
        """The indices of the non-zero features, as a new array that is safe to keep."""
        return self.indices[: self.count].astype(np.int64)

    def dot(self, weights: Floats) -> float:
        """wᵀφ."""
        if len(weights) != self.size:
            raise ProtocolError("There are {} weights for {} features.", len(weights), self.size)
        total = 0.0
        for k in range(self.count):
            total += weights[self.index(k)] * self.value(k)
        return float(total)

    def norm(self) -> float:
        """‖φ‖₁."""
        total = 0.0
        for k in range(self.count):
            total += abs(self.value(k))
        return total

    def clear(self) -> None:
        self.filled = 0

    def add(self, index: int, value: float = 1.0) -> None:
        if not 0 <= index < self.size:
            raise ProtocolError("A feature map gave the index {}, but declares size = {}.", index, self.size)
        if self.filled == self.capacity:
            raise ProtocolError("A feature map gave more features than the active = {} it declares.", self.capacity)
        if not (value == 1.0 if self.binary else math.isfinite(value)):
            raise ProtocolError("A feature map gave the value {}: values are finite, and 1 if it is binary.", value)
        self.indices[self.filled], self.values[self.filled] = index, value
        self.filled += 1

    def dense(self) -> Floats:
        count = self.count
        return np.bincount(self.indices[:count], self.values[:count], self.size).astype(np.float64)
