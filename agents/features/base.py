"""What a feature map provides."""

from abc import ABC, abstractmethod
from typing import Any

from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import Configurable, whole
from gluerl.spaces import Space

MOST_WEIGHTS = 2**28
"""The limit on features × actions: 4 GB of weights and traces, if a run touches them all."""


class Features(Configurable, ABC):
    """Turns an observation into a sparse vector φ(s). Each action gets its own copy of the features."""

    size: int
    """The number of features."""
    active: int
    """The most that are non-zero at once."""
    binary: bool = False
    """Whether all non-zero features are 1, which replacing traces need."""

    @abstractmethod
    def setup(self, space: Space) -> None:
        """Fit the observation space, setting `size` and `active`. Raise `TaskError` if it does not suit."""

    @abstractmethod
    def encode(self, observation: Any, x: FeatureVector) -> None:
        """Write φ(observation) into x: `x.clear()`, then `x.add(index, value)` for each non-zero feature."""

    def vector(self) -> FeatureVector:
        """A new vector for `encode` to write into."""
        return FeatureVector(whole("size", self.size, 1, MOST_WEIGHTS), whole("active", self.active), bool(self.binary))
