"""One-step Q-learning (Watkins 1989; Sutton & Barto 2018, section 6.5)."""

from typing import Any

from gluerl import compiled
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO
from gluerl.agents.one_step_agent import OneStepAgent


@compiled
class QLearning(OneStepAgent):
    """Off-policy control: learns the values of the greedy policy while it explores.

        θ += α(r + γ max Q(s′, ·) − Q(s, a))φ(s, a)

    It takes the parameters of `ActionValueAgent`, but for those of the trace.
    """

    accepts_tuples = AS_ITS_FEATURES_DO

    def agent_step(self, reward: float, observation: Any) -> int:
        action = self.choose(observation)
        self.move_towards(reward + self.gamma * self.best_value())
        return self.take(action)
