"""The features that make a linear learner tabular."""

from gluerl import Discrete, ProtocolError, TaskError, compiled
from gluerl.agents.features.base import Features
from gluerl.agents.features.vector import FeatureVector
from gluerl.spaces import Space


@compiled(boundscheck=False)
class OneHot(Features):
    """One feature for each state of a Discrete space."""

    accepts_tuples = True
    active, binary, full = 1, True, True

    def setup(self, space: Space) -> None:
        if not isinstance(space, Discrete):
            raise TaskError(f"OneHot needs Discrete observations, but the task has {space}. Use TileCoding.")
        self.size = space.n

    def encode(self, observation: int, x: FeatureVector) -> None:
        if not 0 <= observation < min(self.size, x.size):
            raise ProtocolError("The state {} is outside 0 to {}.", observation, self.size - 1)
        x.indices[0] = observation
