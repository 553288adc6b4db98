"""Watkins's Q(λ) (Watkins 1989; Sutton & Barto 2018, section 12.10)."""

from typing import Any

from gluerl import compiled
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO


@compiled
class WatkinsQLambda(ActionValueAgent):
    """Off-policy control: learns the values of the greedy policy while it explores.

        δ = r + γ max Q(s′, ·) − Q(s, a);   mark φ(s, a);   θ += αδe;   e ← γλe if a′ is greedy, else 0

    Whether a′ is greedy is judged before the update. An exploratory draw that ties for the best does not cut.
    It takes the parameters of `ActionValueAgent`. With λ = 0 it is one-step Q-learning.
    """

    accepts_tuples = AS_ITS_FEATURES_DO

    def agent_step(self, reward: float, observation: Any) -> int:
        action = self.choose(observation)
        greedy = self.q_next[action] >= self.greedy_threshold(self.q_next)
        decay = self.gamma * self.trace_decay() if greedy else 0.0
        self.learn(target=reward + self.gamma * self.best_value(), decay=decay)
        return self.take(action)
