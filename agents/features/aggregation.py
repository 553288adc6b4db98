"""State aggregation (Sutton & Barto 2018, section 9.3)."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Discrete, ParameterError, ProtocolError, TaskError, compiled
from gluerl.agents.features.base import MOST_WEIGHTS, Features
from gluerl.agents.features.inputs import dimensions, each_axis, entries, ranges
from gluerl.agents.features.tile_coding import TileCoding
from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import whole
from gluerl.spaces import Space


@compiled
class StateAggregation(Features):
    """One feature for each group of states.

    Args:
        groups: How many equal groups of neighbouring states there are. For a Box, along all axes or along each.
        labels: Instead, the group of each Discrete state. States with equal labels share a feature.
        low, high: The ranges, in place of the task's.
    """

    accepts_tuples = True
    active, binary, full = 1, True, True

    def __init__(
        self,
        groups: int | Sequence[int] | None = None,
        *,
        labels: ArrayLike | None = None,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        if (groups is None) == (labels is None) or not (labels is None or (low is None and high is None)):
            raise ParameterError("StateAggregation takes either a number of groups and any ranges, or labels alone.")
        self.groups = None if groups is None else [whole("groups", n, 1, MOST_WEIGHTS) for n in entries(groups)]
        self.labels, self.low, self.high = labels, low, high

    def setup(self, space: Space) -> None:
        self.partition: Labelled | TileCoding
        if self.groups is None:
            self.partition = Labelled(self.labels, space)
        else:
            box, groups = ranges(self, space, margin=0.5), each_axis(self, "groups", self.groups, dimensions(space))
            self.partition = TileCoding(1, groups, low=box.low, high=box.high).fitted(space)
        self.size = self.partition.size

    def encode(self, observation: Any, x: FeatureVector) -> None:
        self.partition.encode(observation, x)


@compiled
class Labelled:
    """Numbers the groups in the order of their labels."""

    def __init__(self, labels: Any, space: Space) -> None:
        try:
            names, self.group = np.unique(np.ravel(labels), return_inverse=True)
        except (TypeError, ValueError):
            raise ParameterError("labels must be a list of numbers or of words, one for each state.") from None
        if space != Discrete(max(len(self.group), 1)) or not len(names):
            raise TaskError(f"StateAggregation has labels for {len(self.group)} states, but the task has {space}.")
        self.size = len(names)

    def encode(self, observation: int, x: FeatureVector) -> None:
        if not 0 <= observation < len(self.group):
            raise ProtocolError("The state {} is outside 0 to {}.", observation, len(self.group) - 1)
        x.clear()
        x.add(self.group[observation])
