"""The continuing PuddleWorld of the recognizer study."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, Environment, ProtocolError, Step, TaskSpec, compiled
from gluerl.environments.geometry import Point, clip, row
from gluerl.environments.puddles import RANGES, STRIDE, depths, draw_puddles, in_goal
from gluerl.environments.settings import box, state
from gluerl.parameters import Setting, real
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HEADINGS = 16


@compiled(boundscheck=False)
class PuddleWorld(Environment):
    """Wander a unit square for ever, keeping out of two puddles and near the goal in its upper right corner.

    Observations: (x, y), each in [0, 1].
    Actions: 16. Action i moves 0.05 along the heading (i + ½)·2π/16, anticlockwise from +x, so 0 to 3 lead up and
        to the right. Noise then moves the agent a normally distributed distance in a uniformly random direction.
    Rewards: For the state arrived at. +100 in the goal, where x and y are at least 0.95. In a puddle, from 0 at
        the rim to −100 on the centre line. −1 elsewhere.
    Start: `start`.
    End: None. The discount is 0.95.
    Source: Frank & Precup's study of recognizers, on the map of RL-Library's PuddleWorld.

    Args:
        start: The first (x, y).
        noise: The standard deviation of the distance that noise adds.
    """

    start = Setting(state, RANGES)
    noise = Setting(real, 0)

    def __init__(self, start: ArrayLike = (0.2, 0.5), noise: float = 0.01) -> None:
        self.start, self.noise = start, noise

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        self.x = self.y = 0.0
        self.moves = STRIDE * compass(HEADINGS)
        return TaskSpec(box(RANGES), Discrete(HEADINGS), discount=0.95, episodic=False)

    def env_start(self) -> Point:
        self.x, self.y = self.start
        return self.x, self.y

    def env_step(self, action: int) -> Step:
        if not 0 <= action < HEADINGS:
            raise ProtocolError("PuddleWorld's actions are 0 to 15; got {}.", action)
        dx, dy = row(self.moves, action)
        slip = self.noise * self.rng.standard_normal()
        slip_x, slip_y = random_direction(self.rng)
        self.x = x = clip(self.x + dx + slip * slip_x, 0.0, 1.0)
        self.y = y = clip(self.y + dy + slip * slip_y, 0.0, 1.0)
        return Step(reward_at(x, y), (x, y), False, False)

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the puddles, the goal, and the path through a sequence of observations."""
        return draw_puddles(axes, trajectory)


def compass(points: int) -> Floats:
    """Evenly spaced unit vectors, anticlockwise from half a space above +x."""
    angles = [(i + 0.5) * math.tau / points for i in range(points)]
    return np.array([(math.cos(angle), math.sin(angle)) for angle in angles])


def random_direction(rng: Generator) -> Point:
    """(cos u, sin u) for a uniform u, by doubling the angle of a point in a half disc (von Neumann 1951).

    A sine and a cosine would cost more than all the rest of a step.
    """
    while True:
        x, y = 2.0 * rng.random() - 1.0, rng.random()
        square = x * x + y * y
        if 0.0 < square <= 1.0:
            return (x * x - y * y) / square, 2.0 * x * y / square


def reward_at(x: float, y: float) -> float:
    if in_goal(x, y):
        return 100.0
    first, second = depths(x, y)
    depth = max(first, second)
    return -1000.0 * depth if depth >= 0.0 else -1.0
