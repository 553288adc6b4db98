"""Monte Carlo prediction (Sutton & Barto 2018, sections 5.1 and 9.3)."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, ParameterError, TaskError, TaskSpec, compiled
from gluerl.agents.features import Features
from gluerl.agents.features.base import MOST_WEIGHTS
from gluerl.agents.forward_view_agent import ForwardViewAgent
from gluerl.agents.prediction_agent import PredictionAgent
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.episode_store import EpisodeStore
from gluerl.agents.traces.visits import Visits
from gluerl.parameters import choice, flag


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
        self.visits, self.average = choice("visits", visits, ("every", "first")), flag("average", average)
        if self.average and alpha is not None:
            raise ParameterError("With average=True the step size is 1/N. Leave out alpha, or average.")

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.first_only, states = self.visits == "first", 1
        if self.first_only:
            if not isinstance(task.observations, Discrete) or task.observations.n > MOST_WEIGHTS:
                raise TaskError(
                    f"First visits need at most {MOST_WEIGHTS:,} Discrete states, but the task has "
                    f'{task.observations}. Use visits="every".'
                )
            states = task.observations.n
        if self.average and not (self.x.binary and self.x.full and self.x.capacity == 1):
            raise ParameterError("average=True needs tabular features or aggregated states. Give an alpha instead.")
        self.store = EpisodeStore(self.encoder)
        self.states, self.means = Visits(states), Visits(self.encoder.size if self.average else 1)

    def remember(self, observation: Any) -> None:
        self.store.push(self.x, key=state_number(observation) if self.first_only else 0)

    def learn_the_rest(self) -> None:
        store, alpha = self.store, self.step_size()
        store.note_returns(self.learner, self.gamma)
        self.states.next_episode()
        for t in range(store.paid):
            if not self.first_only or self.states.first(store.key(t)):
                if self.average and store.phi(t).count:
                    alpha = self.means.averaging_step(store.phi(t).index(0))
                store.learn(self.learner, t, store.note(t), alpha)


def state_number(observation: Any) -> int:
    """A Discrete observation. The other branch is never taken, but has to compile for a Box."""
    return int(observation) if isinstance(observation, (int, np.int64)) else 0
