"""Features of a state and an action together, such as the distance to the nearest ghost after a move."""

from collections.abc import Callable
from typing import Any

from gluerl import ProtocolError, TaskError, compiled
from gluerl.agents.features.base import MOST_WEIGHTS, Features
from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import flag, require_function, whole
from gluerl.spaces import Space


@compiled
class StateActionFeatures(Features):
    """φ(s, a) = function(observation, action). All actions share one set of weights.

    For sparse features, subclass it: set `size`, `active` and `binary`, and override `encode_pair`.

    Args:
        function: Returns a tuple, list or array of `size` numbers.
        binary: They are all 0 or 1, which replacing traces need.
    """

    def __init__(self, function: Callable[[Any, int], Any], size: int, *, binary: bool = False) -> None:
        self.function = require_function("StateActionFeatures' function", function, "observation", "action")
        self.size = self.active = whole("size", size, 1, MOST_WEIGHTS)
        self.binary = flag("binary", binary)

    def setup(self, space: Space) -> None:
        pass

    def encode_pair(self, observation: Any, action: int, x: FeatureVector) -> None:
        """Write φ(observation, action) into x."""
        values = self.function(observation, action)
        if len(values) != self.size:
            raise ProtocolError("The function gave {} features, but size = {}.", len(values), self.size)
        x.clear()
        for index in range(self.size):
            if values[index] != 0:
                x.add(index, float(values[index]))

    def encode(self, observation: Any, x: FeatureVector) -> None:
        raise TaskError("StateActionFeatures describe no state by itself. Here, use features of the state alone.")
