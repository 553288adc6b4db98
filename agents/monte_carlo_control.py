"""On-policy Monte Carlo control (Sutton & Barto 2018, section 5.4)."""

from typing import Any

from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.features import Features
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.episode_store import EpisodeStore
from gluerl.agents.traces.visits import Visits, visit_parameters


@compiled
class MonteCarloControl(ActionValueAgent):
    """When an episode stops, moves each step's Q towards its return G, in order:

        θ += α(G − Q(s, a))φ(s, a)

    After a cut-off the returns bootstrap from the last pair. Nothing is learned within an episode, so limit their
    length where a poor policy can circle. It takes the parameters of `ActionValueAgent`, but for those of the trace.

    Args:
        visits: "every", or "first" to learn only from an episode's first visit to each pair of a Discrete task.
        average: Keep the mean of each pair's returns, so that α is 1/N. One feature must be active at a time.
    """

    accepts_tuples = AS_ITS_FEATURES_DO

    def __init__(
        self,
        features: Features | None = None,
        *,
        visits: str = "every",
        average: bool = False,
        alpha: Scheduled | None = None,
        epsilon: Scheduled | None = None,
        temperature: Scheduled | None = None,
        gamma: float | None = None,
        initial_value: float = 0.0,
    ) -> None:
        super().__init__(
            features, alpha=alpha, epsilon=epsilon, temperature=temperature, gamma=gamma, initial_value=initial_value
        )
        self.visits, self.average = visit_parameters(visits, average, alpha)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.store = EpisodeStore(self.encoder)
        self.returns = Visits(self.store, self.learner, task.observations, self.q.actions, self.visits, self.average)

    def agent_start(self, observation: Any) -> int:
        self.begin_episode()
        self.store.clear()
        return self.act(observation)

    def agent_step(self, reward: float, observation: Any) -> int:
        self.pay(reward)
        return self.act(observation)

    def agent_end(self, reward: float) -> None:
        self.pay(reward)
        self.agent_cutoff()

    def agent_cutoff(self) -> None:
        self.returns.learn(self.step_size(), self.gamma)
        self.store.clear()

    def agent_freeze(self, frozen: bool) -> None:
        if frozen:
            self.agent_cutoff()
        super().agent_freeze(frozen)

    def act(self, observation: Any) -> int:
        action = self.take(self.choose(observation))
        if self.learning:
            self.store.push(self.x, self.row, self.returns.key(observation, action))
        return action

    def pay(self, reward: float) -> None:
        if self.store.count:
            self.store.pay(reward)
            self.clock.steps += 1
