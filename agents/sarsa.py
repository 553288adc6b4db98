"""One-step Sarsa (Rummery & Niranjan 1994; Sutton & Barto 2018, section 6.4)."""

from typing import Any

from gluerl import compiled
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO
from gluerl.agents.one_step_agent import OneStepAgent


@compiled
class Sarsa(OneStepAgent):
    """On-policy control: learns the values of the exploring policy that it follows.

        θ += α(r + γQ(s′, a′) − Q(s, a))φ(s, a)

    It takes the parameters of `ActionValueAgent`, but for those of the trace.
    """

    accepts_tuples = AS_ITS_FEATURES_DO

    def agent_step(self, reward: float, observation: Any) -> int:
        action = self.choose(observation)
        self.move_towards(reward + self.gamma * self.q_next[action])
        return self.take(action)
