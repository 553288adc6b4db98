"""How much data lies behind each weight."""

import numpy as np

from gluerl import TaskError, compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.features.base import MOST_WEIGHTS

FEWEST_SAMPLES = 30  # For a weight to be trusted.


@compiled(boundscheck=False)
class Census:
    """`visits[i]` is Σ|φᵢ| over all steps, and `samples[o, i]` is Σc|φᵢ|."""

    def __init__(self, size: int, options: int) -> None:
        self.visits, self.samples = np.zeros(size), np.zeros((options, size))

    def visit(self, x: FeatureVector) -> None:
        for k in range(x.count):
            self.visits[x.index(k)] += abs(x.value(k))

    def sample(self, o: int, x: FeatureVector, c: float) -> None:
        for k in range(x.count):
            self.samples[o, x.index(k)] += c * abs(x.value(k))


def require_room(size: int, options: int) -> None:
    if size * options > MOST_WEIGHTS // 2:
        raise TaskError(
            f"{size:,} features × {options:,} options are too large for memory: "
            f"the limit is {MOST_WEIGHTS // 2:,} weights. Use fewer features."
        )


def unsigned(index: int) -> int:
    """The same index, below 2³². Seeing the mask, the compiler drops its test for a[-1] at each use."""
    return index & 0xFFFFFFFF
