"""The agent that LSPI returns."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Agent, TaskSpec, compiled
from gluerl.agents.action_values import ActionValues, rows_of_weights
from gluerl.agents.features import Features, FeatureVector
from gluerl.agents.policies.fixed import count_actions, require_alike
from gluerl.agents.traces import LinearLearner
from gluerl.checked import accepts_tuples, observation_check
from gluerl.spaces import Floats


@compiled
class GreedyAgent(Agent):
    """Takes the first of the best actions under Q(s, a) = wᵀφ(s, a), and learns nothing. It is a `policy=` too.

    Args:
        encoder: A feature map that has been set up for the task.
    """

    def __init__(self, encoder: Features, task: TaskSpec, weights: ArrayLike = 0.0) -> None:
        self.encoder, self.task, actions = encoder, task, count_actions("LSPI", task)
        self.learner = LinearLearner(encoder, rows_of_weights(encoder, actions))
        self.learner.weights = weights
        self.values = ActionValues(encoder, self.learner, task, actions)
        self.x, self.q = encoder.vector(), np.zeros(actions)

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder)

    @property
    def weights(self) -> Floats:
        """A read-only copy of w, one row an action."""
        return self.learner.weights

    def setup(self, task: TaskSpec) -> None:
        require_alike(self.task, task)
        self.values = ActionValues(self.encoder, self.learner, task, len(self.q))

    def best(self, observation: Any, x: FeatureVector) -> int:
        """π(s), leaving φ(s, π(s)) in x."""
        self.values.evaluate(observation, x, self.q)
        action = int(self.q.argmax())
        self.values.select(observation, action, x)
        return action

    def act(self, observation: Any, rng: Generator) -> int:
        return self.best(observation, self.x)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.setup(task)

    def agent_start(self, observation: Any) -> int:
        return self.best(observation, self.x)

    def agent_step(self, reward: float, observation: Any) -> int:
        return self.best(observation, self.x)

    def agent_end(self, reward: float) -> None:
        pass

    def agent_freeze(self, frozen: bool) -> None:
        pass

    def action_values(self, observation: Any) -> Floats:
        """Q(observation, ·)."""
        check, q = observation_check(self.task.observations, "Asked about the observation", False), self.q.copy()
        self.values.evaluate(check.admit(observation), self.encoder.vector(), q)
        return q
