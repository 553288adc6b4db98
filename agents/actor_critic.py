"""Actor-critic with eligibility traces (Barto, Sutton & Anderson 1983; Sutton & Barto 2018, section 13.5)."""

from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import ParameterError, TaskSpec, compiled
from gluerl.agents.action_values import ActionValues, rows_of_weights
from gluerl.agents.defaults import Chosen
from gluerl.agents.features import Features
from gluerl.agents.features.state_action import StateActionFeatures
from gluerl.agents.linear_agent import ALPHA_LIMIT, LinearAgent, features_parameter
from gluerl.agents.policies.epsilon_greedy import largest, share_equally
from gluerl.agents.policies.fixed import count_actions
from gluerl.agents.policies.softmax import draw, softmax
from gluerl.agents.schedules import Scheduled, scheduled
from gluerl.agents.traces import LinearLearner
from gluerl.checked import accepts_tuples
from gluerl.parameters import Setting, left_out, optional
from gluerl.spaces import Floats


@compiled
class ActorCritic(LinearAgent):
    """The critic is TD(λ). The actor π is a softmax over the preferences uᵀφ(s, a) of the allowed actions.

        δ = r + γV(s′) − V(s)
        e += φ(s);   θ += αδe;   e ← γλe
        z += φ(s, a) − Σ π(b | s)φ(s, b);   u += α_u δz;   z ← γλz

    As is usual in practice, z lacks the textbook's factor γᵗ. Frozen, it takes the most probable action.

    Args:
        features: The critic's. Tabular for a Discrete task and tile coding for a Box, unless given.
        actor_features: Of the state, or of (state, action). The critic's, unless given.
        alpha, actor_alpha: α and α_u: 0.1 and 0.01 divided by the number of active features, unless given.
        gamma: The task's discount, unless given.
        initial_value: Where V starts.
    """

    actor_features: Setting[Features | None] = Setting(features_parameter)
    actor_alpha: Setting[Any] = Setting(optional, scheduled, ALPHA_LIMIT)

    def __init__(
        self,
        features: Features | None = None,
        *,
        actor_features: Features | None = None,
        alpha: Scheduled | None = None,
        actor_alpha: Scheduled | None = None,
        lambda_: Scheduled = 0.9,
        gamma: float | None = None,
        initial_value: float = 0.0,
    ) -> None:
        super().__init__(features, alpha, gamma, lambda_, initial_value)
        self.actor_features, self.actor_alpha = actor_features, actor_alpha
        if isinstance(features, StateActionFeatures):
            raise ParameterError("The critic needs features of the state alone. Pass these as actor_features.")

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder) and accepts_tuples(self.preferences.encoder)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        actions = count_actions(type(self).__name__, task)
        super().agent_init(task, rng)
        encoder = self.encoder if self.actor_features is None else self.actor_features.fitted(task.observations)
        self.learner = self.new_learner(1, "accumulating")
        self.actor = LinearLearner(encoder, rows_of_weights(encoder, actions))
        self.preferences = ActionValues(encoder, self.actor, task, actions)
        self.x_actor, self.h, self.pi = encoder.vector(), np.zeros(actions), np.zeros(actions)
        if left_out(self.actor_alpha):
            self.actor_alpha = Chosen(0.01 / encoder.active)

    def agent_start(self, observation: Any) -> int:
        self.begin_episode()
        self.actor.cut()
        self.encoder.encode(observation, self.x)
        return self.act(observation)

    def agent_step(self, reward: float, observation: Any) -> int:
        self.encoder.encode(observation, self.x_next)
        self.learn(reward + self.gamma * self.learner.value(self.x_next))
        self.move_on()
        return self.act(observation)

    def agent_end(self, reward: float) -> None:
        self.learn(reward)

    def act(self, observation: Any) -> int:
        """Draw a from π, and add ∇ ln π(a | s) to z."""
        self.fill_policy(observation, self.pi)
        action = draw(self.pi, self.preferences.actions, self.rng)
        for other in range(self.preferences.actions):
            if self.learning and self.pi[other] > 0.0:
                self.preferences.select(observation, other, self.x_actor)
                self.actor.mark(self.x_actor, self.preferences.row(other), float(other == action) - self.pi[other])
        return action

    def learn(self, target: float) -> None:
        if self.learning:
            delta, decay = target - self.learner.value_and_mark(self.x), self.gamma * self.trace_decay()
            self.learner.update(self.step_size() * delta)
            self.learner.decay(decay)
            self.actor.update(self.clock.read(self.actor_alpha, ALPHA_LIMIT) * delta)
            self.actor.decay(decay)
            self.clock.steps += 1

    def fill_policy(self, observation: Any, pi: Floats) -> None:
        h, actions = self.h, self.preferences.actions
        self.actor.require_sound()
        self.preferences.evaluate(observation, self.x_actor, h)
        if self.learning:
            softmax(h, actions, 1.0, pi)
        else:
            best = largest(h, actions)
            share_equally(h, actions, best - self.actor.tolerance(best), pi)

    def value(self, observation: Any) -> float:
        """V(observation)."""
        x = self.phi(observation)
        return self.learner.value(x)

    def action_probabilities(self, observation: Any) -> Floats:
        """π(· | observation)."""
        observation, pi = self.admit(observation), np.empty(self.preferences.actions)
        self.fill_policy(observation, pi)
        return pi
