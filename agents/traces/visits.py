"""What Monte Carlo methods remember about states, or about state-action pairs."""

import numpy as np

from gluerl import compiled


@compiled
class Visits:
    """For each of `size` keys: whether this episode has been there, and how many returns it has averaged."""

    def __init__(self, size: int) -> None:
        self.last_episode, self.returns = np.zeros(size, np.int64), np.zeros(size, np.int64)
        self.episode = 1

    def next_episode(self) -> None:
        self.episode += 1

    def first(self, key: int) -> bool:
        """Record a visit, and say whether it is this episode's first."""
        first = self.last_episode[key] != self.episode
        self.last_episode[key] = self.episode
        return bool(first)

    def averaging_step(self, key: int) -> float:
        """Count one more return, and give the step size 1/N that keeps their mean."""
        self.returns[key] += 1
        return 1.0 / int(self.returns[key])
