"""Expected Sarsa (van Seijen, van Hasselt, Whiteson & Wiering 2009; Sutton & Barto 2018, section 6.6)."""

from typing import Any

from gluerl import compiled
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO
from gluerl.agents.one_step_agent import OneStepAgent


@compiled
class ExpectedSarsa(OneStepAgent):
    """Sarsa without the variance that comes from drawing a′.

        θ += α(r + γ Σ π(b | s′)Q(s′, b) − Q(s, a))φ(s, a)

    It takes the parameters of `ActionValueAgent`, but for those of the trace.
    """

    accepts_tuples = AS_ITS_FEATURES_DO

    def agent_step(self, reward: float, observation: Any) -> int:
        action = self.choose(observation)
        self.move_towards(reward + self.gamma * self.expected_value())
        return self.take(action)

    def expected_value(self) -> float:
        if self.temperature is None:  # Otherwise `choose` has filled it in.
            self.fill_policy(self.q_next, self.pi_next)
        total = 0.0
        for action in range(self.q.actions):
            if self.pi_next[action] > 0.0:  # An action that is not allowed would give 0 · −∞.
                total += self.pi_next[action] * self.q_next[action]
        return total
