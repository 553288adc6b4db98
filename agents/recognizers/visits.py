"""How often a log has each feature with each action, and the behaviour that this suggests."""

from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import TaskSpec, Transitions, compiled
from gluerl.agents.features import Features, FeatureVector
from gluerl.agents.policies.fixed import Policy
from gluerl.checked import accepts_tuples
from gluerl.spaces import Floats

ROWS_AT_ONCE = 2**17
PRIOR = 0.01  # Added to each count, so that no action is impossible.


def action_counts(encoder: Features, log: Transitions, actions: int) -> Floats:
    """n[a, i] = Σ |φᵢ(s)| over the rows that take a."""
    counts = np.zeros(actions * encoder.size)
    for start in range(0, len(log), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        phi = encoder.matrix(log.observation[rows], sparse=True).tocoo()
        np.add.at(counts, log.action[rows][phi.row] * encoder.size + phi.col, np.abs(phi.data))
    return counts.reshape(actions, -1)


@compiled
class Visits:
    """Which features have at least `fewest` samples, for each action or option."""

    def __init__(self, counts: Floats, fewest: float) -> None:
        self.enough = counts >= fewest

    def suffice(self, row: int, x: FeatureVector) -> bool:
        enough = True
        for k in range(x.count):
            enough &= x.value(k) == 0.0 or self.enough[row, x.index(k)]
        return enough


@compiled
class LoggedBehaviour(Policy):
    """b̂(s, a) ∝ Σᵢ |φᵢ(s)| n[a, i] / n[i]. With tabular features it is each state's frequencies."""

    def __init__(self, encoder: Features, counts: Floats) -> None:
        self.encoder, self.x, self.totals = encoder, encoder.vector(), np.zeros(len(counts))
        self.shares = (counts + PRIOR) / (counts + PRIOR).sum(axis=0)

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder) and self.allowed is None

    def setup(self, task: TaskSpec) -> None:
        self.allowed = task.allowed

    def act(self, observation: Any, rng: Generator) -> int:
        x, total = self.x, 0.0
        self.encoder.encode(observation, x)
        for action in range(len(self.totals)):
            share = 1e-12  # For a state with no features.
            for k in range(x.count):
                share += abs(x.value(k)) * self.shares[action, x.index(k)]
            if self.allowed is not None and not self.allowed(observation, action):
                share = 0.0
            total += share
            self.totals[action] = total
        return int(np.searchsorted(self.totals, (1.0 - rng.random()) * total))
