"""What the action-value control agents have in common. Each algorithm adds its own `agent_step`."""

from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents.action_values import ActionValues, rows_of_weights
from gluerl.agents.approximators import Approximator
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import LinearAgent
from gluerl.agents.policies.epsilon_greedy import blend_in_uniform, epsilon_greedy, largest, share_equally
from gluerl.agents.policies.fixed import count_actions
from gluerl.agents.policies.softmax import draw, softmax
from gluerl.agents.schedules import Scheduled, scheduled
from gluerl.agents.traces.linear_learner import TRACES
from gluerl.parameters import Setting, choice, optional
from gluerl.spaces import Floats

TEMPERATURE_LIMIT = 1e100


@compiled
class ActionValueAgent(LinearAgent):
    """Acts on Q = θᵀφ(s, a) among the allowed actions, breaking ties at random. Frozen, it neither learns nor explores.

    Args:
        features: Tabular for a Discrete task and tile coding for a Box, unless given.
        alpha: The step size of each weight: 0.1 divided by the number of active features, unless given.
        epsilon: The probability of drawing from all allowed actions: 0.1 unless given, or 0 with a temperature.
        temperature: τ. If it is given, actions are drawn in proportion to exp(Q / τ) in place of the greedy one.
        gamma: The task's discount, unless given.
        traces: "accumulating", "replacing" or "clearing".
        initial_value: Where Q starts. An optimistic value makes even a greedy agent explore.
        approximator: A non-linear Q, in place of the features. Its gradient then stands for φ, and alpha is 0.01.
    """

    epsilon: Setting[Scheduled] = Setting(scheduled, 1)
    temperature: Setting[Scheduled | None] = Setting(optional, scheduled, TEMPERATURE_LIMIT)

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Scheduled = 0.9,
        epsilon: Scheduled | None = None,
        temperature: Scheduled | None = None,
        gamma: float | None = None,
        traces: str = "accumulating",
        initial_value: float = 0.0,
        approximator: Approximator | None = None,
    ) -> None:
        super().__init__(features, alpha, gamma, lambda_, initial_value, approximator)
        self.epsilon = (0.1 if temperature is None else 0.0) if epsilon is None else epsilon
        self.temperature, self.traces = temperature, choice("traces", traces, TRACES)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        actions = count_actions(type(self).__name__, task)
        super().agent_init(task, rng)
        self.learner = self.new_learner(rows_of_weights(self.encoder, actions), self.traces)
        self.q = ActionValues(self.encoder, self.learner, task, actions)
        self.q_next, self.pi_next = np.zeros(actions), np.zeros(actions)
        self.row = 0  # With x, it stands for φ(s, a).

    def agent_start(self, observation: Any) -> int:
        self.begin_episode()
        return self.take(self.choose(observation))

    def agent_end(self, reward: float) -> None:
        self.learn(reward, 0.0)

    def choose(self, observation: Any) -> int:
        """Choose a′ in s′, leaving Q(s′, ·) in `q_next`."""
        self.q.evaluate(observation, self.x_next, self.q_next)
        action = self.explore()
        self.q.select(observation, action, self.x_next)
        return action

    def explore(self) -> int:
        if self.temperature is not None:
            self.fill_policy(self.q_next, self.pi_next)
            return draw(self.pi_next, self.q.actions, self.rng)
        good_enough = self.greedy_threshold(self.q_next)
        return epsilon_greedy(self.q_next, self.q.actions, good_enough, self.exploration(), self.rng, self.q.restricted)

    def exploration(self) -> float:
        return self.clock.read(self.epsilon, 1.0) if self.learning else 0.0

    def fill_policy(self, q: Floats, pi: Floats) -> None:
        """Write π(· | s), given Q(s, ·)."""
        temperature = 0.0
        if self.temperature is not None and self.learning:
            temperature = self.clock.read(self.temperature, TEMPERATURE_LIMIT)
        if temperature > 0.0:
            softmax(q, self.q.actions, temperature, pi)
        else:
            share_equally(q, self.q.actions, self.greedy_threshold(q), pi)
        blend_in_uniform(q, self.q.actions, self.exploration(), pi)

    def best_value(self) -> float:
        """max Q(s′, ·)."""
        return largest(self.q_next, self.q.actions)

    def greedy_threshold(self, q: Floats) -> float:
        """An action is greedy if its value is at least this."""
        best = largest(q, self.q.actions)
        return best - self.learner.tolerance(best)

    def learn(self, target: float, decay: float) -> None:
        """δ = target − Q(s, a);   mark φ(s, a);   θ += αδe;   e ← decay · e."""
        if self.learning:
            learner = self.learner
            if decay or learner.traced_count:
                learner.update(self.step_size() * (target - learner.value_and_mark(self.x, self.row)))
                learner.decay(decay)
            else:  # e is φ(s, a) now, and 0 afterwards.
                learner.add(self.x, self.row, self.step_size() * (target - learner.value(self.x, self.row)))
            self.clock.steps += 1

    def take(self, action: int) -> int:
        """s ← s′, a ← a′."""
        self.move_on()
        self.row = self.q.row(action)
        return action

    def action_values(self, observation: Any) -> Floats:
        """Q(observation, ·), with −∞ for an action that is not allowed there."""
        observation, q = self.admit(observation), np.empty(self.q.actions)
        self.q.evaluate(observation, self.encoder.vector(), q)
        return q

    def action_probabilities(self, observation: Any) -> Floats:
        """π(· | observation), with the exploration now in force."""
        q, pi = self.action_values(observation), np.empty(self.q.actions)
        self.fill_policy(q, pi)
        return pi
