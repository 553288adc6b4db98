"""What the studies of recognizers under several behaviours share: PuddleWorld's policies, and their true models."""

import copy
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import TaskSpec, compiled
from gluerl.agents import ActionSet, Policy, RolloutValues, TileCoding, rollout_values
from gluerl.environments import PuddleWorld
from gluerl.environments.puddle_world import HEADINGS, compass

RECOGNIZED = [0, 1, 2, 3]
BETA = 0.05
TILES = TileCoding(tilings=8, tiles=7.125)


@compiled
class Wandering(Policy):
    """b(s, a) ∝ sharesₐ (1 + swirl [(0.5 − y) cos h + (x − 0.5) sin h] + lean cos(2h − turn · t)), at heading h.

    Args:
        shares: One for each action, or for each of a quadrant's four. A swirl or a lean needs the latter.
        lean: It favours two opposite headings, so the agent still goes everywhere.
        turn: In radians a step.
    """

    accepts_tuples = True

    def __init__(
        self, shares: Sequence[float] = (1, 1, 1, 1), swirl: float = 0.0, lean: float = 0.0, turn: float = 0.0
    ) -> None:
        self.shares, self.swirl, self.lean, self.turn = shares, swirl, lean, turn
        self.base, self.moves = np.resize(shares, HEADINGS) / np.resize(shares, HEADINGS).sum(), compass(HEADINGS)
        self.ceiling = self.base.max() * (1 + swirl * math.sqrt(0.5) + lean)
        self.start = self.angle = 0.0

    def setup(self, task: TaskSpec) -> None:
        self.angle = self.start

    def probability(self, observation: Any, action: int) -> float:
        x, y = self.swirl * (0.5 - observation[1]), self.swirl * (observation[0] - 0.5)
        lean = self.lean * math.cos((2 * action + 1) * math.tau / HEADINGS - self.angle) if self.lean else 0.0
        return float(self.base[action] * (1.0 + x * self.moves[action, 0] + y * self.moves[action, 1] + lean))

    def act(self, observation: Any, rng: Generator) -> int:
        self.angle += self.turn
        while True:
            action = int(rng.random() * HEADINGS)
            if rng.random() * self.ceiling < self.probability(observation, action):
                return action

    def frozen(self, step: int) -> "Wandering":
        """The policy that this is at one step."""
        policy = copy.copy(self)
        policy.start = policy.angle = self.turn * step
        policy.turn = 0.0
        return policy


def centres(grid: int) -> list[tuple[float, float]]:
    return [((i + 0.5) / grid, (j + 0.5) / grid) for j in range(grid) for i in range(grid)]


def truth(behaviour: Wandering, grid: int, rollouts: int, seed: int) -> RolloutValues:
    """The reward model of the behaviour's recognized actions."""
    settings: dict[str, Any] = {"beta": BETA, "behaviour": behaviour, "rollouts": rollouts, "seed": seed}
    return rollout_values(PuddleWorld(), ActionSet(RECOGNIZED), centres(grid), **settings)
