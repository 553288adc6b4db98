"""TD(λ), the backward view (Sutton 1988; Sutton & Barto 2018, section 12.2)."""

from typing import Any

from numpy.typing import ArrayLike

from gluerl import compiled
from gluerl.agents.approximators import Approximator
from gluerl.agents.features import Features
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.per_state import Lambda


@compiled
class TDLambda(PredictionAgent):
    """Learns the state values of a fixed policy.

        δ = r + γV(s′) − V(s);   e += φ(s);   θ += αδe;   e ← γλ(s′)e

    It takes the parameters of `PredictionAgent`, and `traces`: "accumulating" or "replacing".
    A non-linear `approximator` may replace the features. Its gradient then stands for φ, and alpha is 0.01.
    """

    accepts_tuples = property(PredictionAgent.parts_accept_tuples)

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Lambda = 0.8,
        gamma: float | None = None,
        traces: str = "accumulating",
        policy: Any = None,
        initial_value: float = 0.0,
        initial_weights: ArrayLike | None = None,
        approximator: Approximator | None = None,
    ) -> None:
        super().__init__(features, alpha, lambda_, gamma, policy, initial_value, initial_weights, traces)
        self.approximator = approximator

    def learn(self, reward: float, gamma: float, next_value: float, lambda_: float) -> None:
        delta = reward + gamma * next_value - self.learner.value_and_mark(self.x)
        self.learner.update(self.step_size() * delta)
        self.learner.decay(gamma * lambda_)
