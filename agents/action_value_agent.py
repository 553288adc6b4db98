"""What the ε-greedy control agents have in common. Each algorithm adds its own `agent_step`."""

from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import LinearAgent
from gluerl.agents.policies.epsilon_greedy import epsilon_greedy, largest
from gluerl.agents.policies.fixed import count_actions
from gluerl.agents.schedules import Scheduled, scheduled
from gluerl.agents.traces.linear_learner import TRACES
from gluerl.parameters import Setting, choice
from gluerl.spaces import Floats


@compiled
class ActionValueAgent(LinearAgent):
    """Acts ε-greedily on Q = θᵀφ(s, a), breaking ties at random. Frozen, it neither learns nor explores.

    Args:
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        alpha: The step size of each weight: 0.1 divided by the number of active features, unless given.
        epsilon: The probability of drawing from all actions.
        gamma: The task's discount, unless given.
        traces: "accumulating", "replacing" or "clearing".
        initial_value: Where Q starts.
    """

    epsilon: Setting[Scheduled] = Setting(scheduled, 1)

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Scheduled = 0.9,
        epsilon: Scheduled = 0.1,
        gamma: float | None = None,
        traces: str = "accumulating",
        initial_value: float = 0.0,
    ) -> None:
        super().__init__(features, alpha, gamma, lambda_, initial_value)
        self.epsilon, self.traces = epsilon, choice("traces", traces, TRACES)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        actions = count_actions(type(self).__name__, task)
        super().agent_init(task, rng)
        self.learner = self.new_learner(actions, self.traces)
        self.q_next = np.zeros(actions)
        self.action = 0

    def agent_start(self, observation: Any) -> int:
        self.begin_episode()
        return self.take(self.choose(observation))

    def agent_end(self, reward: float) -> None:
        self.learn(reward, 0.0)

    def choose(self, observation: Any) -> int:
        """Choose a′ in s′, leaving Q(s′, ·) in `q_next`."""
        self.encoder.encode(observation, self.x_next)
        self.learner.values(self.x_next, self.q_next)
        epsilon = self.clock.read(self.epsilon, 1.0) if self.learning else 0.0
        return epsilon_greedy(self.q_next, self.learner.actions, self.greedy_threshold(), epsilon, self.rng)

    def best_value(self) -> float:
        """max Q(s′, ·)."""
        return largest(self.q_next, self.learner.actions)

    def greedy_threshold(self) -> float:
        """An action is greedy in s′ if its value is at least this."""
        best = self.best_value()
        return best - self.learner.tolerance(best)

    def learn(self, target: float, decay: float) -> None:
        """δ = target − Q(s, a);   mark φ(s, a);   θ += αδe;   e ← decay · e."""
        if self.learning:
            delta = target - self.learner.value(self.x, self.action)
            self.learner.mark(self.x, self.action)
            self.learner.update(self.step_size() * delta)
            self.learner.decay(decay)
            self.clock.steps += 1

    def take(self, action: int) -> int:
        """s ← s′, a ← a′."""
        self.move_on()
        self.action = action
        return action

    def action_values(self, observation: Any) -> Floats:
        """Q(observation, ·)."""
        x = self.phi(observation)
        values = np.empty(self.learner.actions)
        self.learner.values(x, values)
        return values
