"""Sarsa(λ) (Rummery & Niranjan 1994; Sutton & Barto 2018, section 12.7)."""

from typing import Any

from gluerl import compiled
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO


@compiled
class SarsaLambda(ActionValueAgent):
    """On-policy control: learns the values of the exploring policy that it follows.

        δ = r + γQ(s′, a′) − Q(s, a);   mark φ(s, a);   θ += αδe;   e ← γλe

    It takes the parameters of `ActionValueAgent`. With λ = 0 it is one-step Sarsa.
    """

    accepts_tuples = AS_ITS_FEATURES_DO

    def agent_step(self, reward: float, observation: Any) -> int:
        action = self.choose(observation)
        self.learn(target=reward + self.gamma * self.q_next[action], decay=self.gamma * self.trace_decay())
        return self.take(action)
