"""A policy's return as a function of its parameters, under common random numbers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.random import Generator, SeedSequence

from gluerl import TaskSpec, compiled
from gluerl.agents.random_agent import RandomAgent
from gluerl.checked import accepts_tuples
from gluerl.engine import NEVER, checked_engine
from gluerl.initialisation import generators
from gluerl.spaces import Floats

STRETCH = 2**16  # Steps, after which Ctrl-C is heard.


@compiled
class Scorer(RandomAgent):
    """Follows a policy, and adds up its discounted reward in an array that Python can read while machine code runs."""

    def __init__(self, policy: Any, gamma: float) -> None:
        super().__init__(policy)
        self.gamma, self.weight, self.total = gamma, 1.0, np.zeros(1)

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.actor)

    def agent_start(self, observation: Any) -> Any:
        self.weight = 1.0
        return self.actor.act(observation, self.rng)

    def agent_step(self, reward: float, observation: Any) -> Any:
        self.agent_end(reward)
        return self.actor.act(observation, self.rng)

    def agent_end(self, reward: float) -> None:
        self.total[0] += self.weight * reward
        self.weight *= self.gamma


class Rollouts:
    """Runs episodes on the usual loop, rewinding both generators before each.

    So episode i meets the same random numbers whatever θ is, even if the episodes before it took other courses.
    """

    def __init__(
        self, agent: Scorer, environment: Any, task: TaskSpec, rngs: tuple[Generator, ...], compile: bool
    ) -> None:
        self.engine = checked_engine(agent, environment, task, compile=compile)
        self.theta, self.total, self.rngs = agent.actor.theta, agent.total, rngs
        self.steps = self.episodes = 0
        self.streams: list[list[Any]] = []

    def redraw(self, episodes: int, seeds: SeedSequence) -> None:
        """Choose new random numbers for this many episodes."""
        self.streams = [[rng.bit_generator.state for rng in generators(seeds)] for _ in range(episodes)]

    @contextmanager
    def objective(self, limit: int) -> Iterator[Callable[[Floats], float]]:
        """J(θ), the mean over the episodes drawn, each of at most `limit` steps."""

        def mean_return(theta: Floats) -> float:
            self.theta[...], self.total[0] = theta, 0.0
            for states in self.streams:
                for rng, state in zip(self.rngs, states, strict=True):
                    rng.bit_generator.state = state
                target = self.episodes + 1
                while self.episodes < target:
                    self.steps, self.episodes = advance(self.steps + STRETCH, target, limit)
            return float(self.total[0]) / len(self.streams)

        with self.engine.engaged() as advance:
            # Some environments, such as Gymnasium's, use their generator differently in their first episode.
            self.steps, self.episodes = advance(NEVER, 1, 1)
            yield mean_return
