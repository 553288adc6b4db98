"""Monte Carlo prediction (Sutton & Barto 2018, sections 5.1 and 9.3)."""

from typing import Any

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.forward_view_agent import ForwardViewAgent
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.episode_store import EpisodeStore
from gluerl.agents.traces.visits import Visits, visit_parameters


@compiled
class MonteCarlo(ForwardViewAgent):
    """When an episode stops, moves each of its states' values towards the return that followed, in time order.

        θ += α(G − V(s))φ(s)

    With features other than tabular ones, this is gradient Monte Carlo.
    It takes the parameters of `PredictionAgent` but `lambda_`, and:

    Args:
        visits: "every", or "first" to learn only from an episode's first visit to each Discrete state.
        average: Keep the mean of each state's returns, so that α is 1/N. One feature must be active at a time.
    """

    accepts_tuples = property(PredictionAgent.parts_accept_tuples)

    def __init__(
        self,
        features: Features | None = None,
        *,
        alpha: Scheduled | None = None,
        gamma: float | None = None,
        visits: str = "every",
        average: bool = False,
        policy: Any = None,
        initial_value: float = 0.0,
        initial_weights: ArrayLike | None = None,
    ) -> None:
        super().__init__(features, alpha, 1.0, gamma, policy, initial_value, initial_weights)
        self.visits, self.average = visit_parameters(visits, average, alpha)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.store = EpisodeStore(self.encoder)
        self.returns = Visits(self.store, self.learner, task.observations, 1, self.visits, self.average)

    def remember(self, observation: Any) -> None:
        self.store.push(self.x, key=self.returns.key(observation))

    def learn_the_rest(self) -> None:
        self.returns.learn(self.step_size(), self.gamma)
