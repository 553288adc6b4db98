"""Q(s, ·), whichever kind the features are, over the actions that the task allows."""

import math
from typing import Any

from gluerl import ProtocolError, TaskSpec, compiled
from gluerl.action_sets import NO_ACTION
from gluerl.agents.features.state_action import StateActionFeatures
from gluerl.agents.features.vector import FeatureVector
from gluerl.agents.policies.epsilon_greedy import largest
from gluerl.spaces import Floats


def rows_of_weights(encoder: Any, actions: int) -> int:
    """Features of the state get a copy for each action. Those of (state, action) need only one."""
    return 1 if isinstance(encoder, StateActionFeatures) else actions


@compiled(constants=("actions", "paired", "restricted"))
class ActionValues:
    """Reads a learner that has `rows_of_weights` rows. It knows φ(s, a) as a vector x and a row."""

    def __init__(self, encoder: Any, learner: Any, task: TaskSpec, actions: int) -> None:
        self.encoder, self.learner, self.actions = encoder, learner, actions
        self.paired = isinstance(encoder, StateActionFeatures)
        self.allowed: Any = task.allowed
        self.restricted = task.allowed is not None

    def evaluate(self, observation: Any, x: FeatureVector, q: Floats) -> None:
        """Write Q(s, ·) into q, with −∞ for the actions that are not allowed. It overwrites x."""
        if not self.paired:
            self.encoder.encode(observation, x)
            self.learner.values(x, q)
        if self.paired or self.restricted:
            for action in range(self.actions):
                if not self.allows(observation, action):
                    q[action] = -math.inf
                elif self.paired:
                    self.encoder.encode_pair(observation, action, x)
                    q[action] = self.learner.value(x, 0)
            if largest(q, self.actions) == -math.inf:
                raise ProtocolError(NO_ACTION, observation)

    def allows(self, observation: Any, action: int) -> bool:
        if self.restricted:
            return bool(self.allowed(observation, action))
        return True

    def select(self, observation: Any, action: int, x: FeatureVector) -> None:
        """After `evaluate`, make x and `row(action)` stand for φ(s, a)."""
        if self.paired:
            self.encoder.encode_pair(observation, action, x)

    def row(self, action: int) -> int:
        return 0 if self.paired else action
