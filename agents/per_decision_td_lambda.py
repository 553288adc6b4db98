"""Off-policy TD(λ) with per-decision importance sampling (Sutton & Barto 2018, section 12.9)."""

from gluerl import compiled
from gluerl.agents.off_policy_agent import OffPolicyAgent


@compiled
class PerDecisionTDLambda(OffPolicyAgent):
    """The plain off-policy method. With function approximation it can diverge, whatever α.

        δ = r + γV(s′) − V(s);   e ← ρ(e + φ(s));   θ += αδe;   e ← γλ(s′)e

    It takes the parameters of `OffPolicyAgent`.
    """

    accepts_tuples = property(OffPolicyAgent.parts_accept_tuples)

    def learn(self, reward: float, gamma: float, next_value: float, lambda_: float) -> None:
        delta = reward + gamma * next_value - self.learner.value_and_mark(self.x)
        self.learner.decay(self.rho)
        self.learner.update(self.step_size() * delta)
        self.learner.decay(gamma * lambda_)
