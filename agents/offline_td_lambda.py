"""Off-line TD(λ) (Sutton 1988)."""

from typing import Any

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.forward_view_agent import ForwardViewAgent
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.episode_store import EpisodeStore
from gluerl.agents.traces.per_state import Lambda

LAMBDA, STEP = 0, 1


@compiled
class OfflineTDLambda(ForwardViewAgent):
    """TD(λ) with V held still through the episode, and the sum of its increments αδe added at the end.

    With accumulating traces the sum is that of `LambdaReturn`. It takes the parameters of `TDLambda`, and its default α
    is ten times smaller.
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
    ) -> None:
        super().__init__(features, alpha, lambda_, gamma, policy, initial_value, initial_weights, traces)

    def default_alpha(self) -> Any:
        return self.cautious_alpha()

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.store = EpisodeStore(self.encoder, notes=2)

    def remember(self, observation: Any) -> None:
        self.store.push(self.x)
        self.store.set_note(self.store.count - 1, self.lambda_at(observation), LAMBDA)

    def learn_the_rest(self) -> None:
        store, learner, alpha = self.store, self.learner, self.step_size()
        value = store.value(learner, 0)
        for t in range(store.paid):
            next_value = store.value(learner, t + 1)
            store.set_note(t, alpha * (store.reward(t) + self.gamma * next_value - value), STEP)
            value = next_value
        for t in range(store.paid):
            learner.decay(self.gamma * store.note(t, LAMBDA))
            learner.mark(store.phi(t))
            learner.update(store.note(t, STEP))
