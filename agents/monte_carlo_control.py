"""On-policy Monte Carlo control (Sutton & Barto 2018, section 5.4)."""

from typing import Any

from numpy.random import Generator

from gluerl import Discrete, ParameterError, TaskError, TaskSpec, compiled
from gluerl.agents.action_value_agent import ActionValueAgent
from gluerl.agents.features import Features
from gluerl.agents.features.base import MOST_WEIGHTS
from gluerl.agents.linear_agent import AS_ITS_FEATURES_DO
from gluerl.agents.monte_carlo import state_number
from gluerl.agents.schedules import Scheduled
from gluerl.agents.traces.episode_store import EpisodeStore
from gluerl.agents.traces.visits import Visits
from gluerl.parameters import choice, flag


@compiled(constants=("first_only",))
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
        self.visits, self.average = choice("visits", visits, ("every", "first")), flag("average", average)
        if self.average and alpha is not None:
            raise ParameterError("With average=True the step size is 1/N. Leave out alpha, or average.")

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        super().agent_init(task, rng)
        self.first_only, self.store = self.visits == "first", EpisodeStore(self.encoder)
        pairs = task.observations.n * self.q.actions if isinstance(task.observations, Discrete) else 0
        if self.first_only and not 0 < pairs <= MOST_WEIGHTS:
            raise TaskError(
                f"First visits need Discrete observations and at most {MOST_WEIGHTS:,} pairs, "
                f'but the task has {task.observations}. Use visits="every".'
            )
        if self.average and not (self.x.binary and self.x.full and self.x.capacity == 1):
            raise ParameterError("average=True needs tabular features or aggregated states. Give an alpha instead.")
        self.pairs = Visits(pairs if self.first_only else 0)
        self.means = Visits(self.encoder.size * self.learner.actions if self.average else 0)

    def agent_start(self, observation: Any) -> int:
        self.begin_episode()
        self.store.clear()
        return self.act(observation)

    def agent_step(self, reward: float, observation: Any) -> int:
        self.pay(reward)
        return self.act(observation)

    def agent_end(self, reward: float) -> None:
        self.pay(reward)
        self.learn_from_returns()

    def agent_cutoff(self) -> None:
        self.learn_from_returns()

    def act(self, observation: Any) -> int:
        action = self.take(self.choose(observation))
        if self.learning:
            self.store.push(
                self.x, self.row, state_number(observation) * self.q.actions + action if self.first_only else 0
            )
        return action

    def pay(self, reward: float) -> None:
        if self.learning:
            self.store.pay(reward)
            self.clock.steps += 1

    def learn_from_returns(self) -> None:
        store, alpha = self.store, self.step_size()
        store.note_returns(self.learner, self.gamma)
        self.pairs.next_episode()
        for t in range(store.paid):
            if not self.first_only or self.pairs.first(store.key(t)):
                if self.average and store.phi(t).count:
                    alpha = self.means.averaging_step(store.phi(t).index(0) * self.learner.actions + store.action(t))
                store.learn(self.learner, t, store.note(t), alpha)
        store.clear()
