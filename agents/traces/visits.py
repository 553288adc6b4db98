"""The Monte Carlo update, for the values of states or of state-action pairs."""

from typing import Any

import numpy as np

from gluerl import Discrete, ParameterError, TaskError, compiled
from gluerl.agents.features.base import MOST_WEIGHTS
from gluerl.agents.traces.episode_store import EpisodeStore
from gluerl.agents.traces.linear_learner import LinearLearner
from gluerl.parameters import choice, flag
from gluerl.spaces import Space


def visit_parameters(visits: str, average: bool, alpha: Any) -> tuple[str, bool]:
    if flag("average", average) and alpha is not None:
        raise ParameterError("With average=True the step size is 1/N. Leave out alpha, or average.")
    return choice("visits", visits, ("every", "first")), bool(average)


@compiled
class Visits:
    """Learns from the returns of every visit or of each episode's first, by a given step size or by their mean.

    Args:
        actions: 1 for state values.
    """

    def __init__(
        self, store: EpisodeStore, learner: LinearLearner, space: Space, actions: int, visits: str, average: bool
    ) -> None:
        self.store, self.learner, self.actions = store, learner, actions
        self.first_only, self.average = visits == "first", average
        keys = space.n * actions if isinstance(space, Discrete) else 0
        if self.first_only and not 0 < keys <= MOST_WEIGHTS:
            raise TaskError(
                f"First visits need Discrete observations, and at most {MOST_WEIGHTS:,} values to learn, "
                f'but the task has {space}. Use visits="every".'
            )
        if average and not (store.x.binary and store.x.full and store.x.capacity == 1):
            raise ParameterError("average=True needs tabular features or aggregated states. Give an alpha instead.")
        self.episode, self.last_episode = 0, np.zeros(keys * self.first_only, np.int64)
        self.returns = np.zeros(learner.size * learner.actions * average, np.int64)  # N, for each weight.

    def key(self, observation: Any, action: int = 0) -> int:
        """What to store a step under. Only first visits read it, and they have Discrete observations."""
        return int(observation) * self.actions + action if isinstance(observation, (int, np.int64)) else 0

    def learn(self, alpha: float, gamma: float) -> None:
        """θ += α(G − θᵀφ)φ, for the stored steps in order."""
        store, learner = self.store, self.learner
        store.note_returns(learner, gamma)
        self.episode += 1
        for t in range(store.paid):
            if self.first_only:
                if self.last_episode[store.key(t)] == self.episode:
                    continue
                self.last_episode[store.key(t)] = self.episode
            if self.average:
                weight = store.phi(t).index(0) * learner.actions + store.action(t)
                self.returns[weight] += 1
                alpha = 1.0 / int(self.returns[weight])
            store.learn(learner, t, store.note(t), alpha)
