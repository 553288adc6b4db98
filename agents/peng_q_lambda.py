"""Peng's Q(λ) (Peng & Williams 1996)."""

from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO
from gluerl.agents.policies.epsilon_greedy import largest


@compiled
class PengQLambda(ActionValueAgent):
    """Never cuts its trace. With V(s) = max Q(s, ·), earlier steps learn from δ and the latest from δ′:

        δ = r + γV(s′) − V(s);   δ′ = r + γV(s′) − Q(s, a)
        mark φ(s, a);   θ += αδe + α(δ′ − δ)φ(s, a);   e ← γλe

    Its forward target is G = r + γ[(1 − λ)V(s′) + λG′]. While it explores with λ > 0, it learns neither the values of
    its policy nor the optimal ones. It takes the parameters of `ActionValueAgent`. With λ = 0 it is Q-learning.
    """

    accepts_tuples = AS_ITS_FEATURES_DO

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.v = 0.0
        self.x_spare, self.q_spare = self.encoder.vector(), np.zeros(self.q.actions)

    def agent_start(self, observation: Any) -> int:
        action = super().agent_start(observation)
        self.v = self.best_value()
        return action

    def agent_step(self, reward: float, observation: Any) -> int:
        action = self.choose(observation)
        self.learn(target=reward + self.gamma * self.best_value(), decay=self.gamma * self.trace_decay())
        self.q.evaluate(observation, self.x_spare, self.q_spare)  # The next δ needs V under the new weights.
        self.v = largest(self.q_spare, self.q.actions)
        return self.take(action)

    def learn(self, target: float, decay: float) -> None:
        if self.learning:
            alpha, q = self.step_size(), self.learner.value(self.x, self.row)
            self.learner.mark(self.x, self.row)
            self.learner.add(self.x, self.row, alpha * (self.v - q))
            self.learner.update(alpha * (target - self.v))
            self.learner.decay(decay)
            self.clock.steps += 1
