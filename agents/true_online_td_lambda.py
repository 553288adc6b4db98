"""True online TD(λ) (van Seijen & Sutton 2014; Sutton & Barto 2018, section 12.5)."""

from typing import Any

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.dutch_trace import DutchTrace
from gluerl.agents.traces.per_state import Lambda


@compiled
class TrueOnlineTDLambda(PredictionAgent):
    """After every step, θ is what redoing the episode so far with λ-returns would give, at the cost of TD(λ).

    The update is `DutchTrace`'s. It takes the parameters of `PredictionAgent`.
    """

    accepts_tuples = property(PredictionAgent.parts_accept_tuples)

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        lambda_: Lambda = 0.8,
        gamma: float | None = None,
        policy: Any = None,
        initial_value: float = 0.0,
        initial_weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(features, alpha, lambda_, gamma, policy, initial_value, initial_weights)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.dutch = DutchTrace()

    def learn(self, reward: float, gamma: float, next_value: float, lambda_: float) -> None:
        target = reward + gamma * next_value
        self.dutch.learn(self.learner, self.x, 0, target, next_value, self.step_size(), gamma * lambda_)
