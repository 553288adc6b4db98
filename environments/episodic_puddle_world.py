"""The classic PuddleWorld, which ends at the goal."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, Environment, ProtocolError, Step, TaskSpec, compiled
from gluerl.environments.geometry import Point, along, clip, row
from gluerl.environments.puddles import GOAL_EDGE, RANGES, STRIDE, depths, draw_puddles, in_goal
from gluerl.environments.settings import Source, box, exactly, state
from gluerl.parameters import Setting, optional, real

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOVES = ((STRIDE, 0.0), (-STRIDE, 0.0), (0.0, STRIDE), (0.0, -STRIDE))
RANDOM_START = ((0.0, GOAL_EDGE), (0.0, GOAL_EDGE))


@compiled(boundscheck=False)
class EpisodicPuddleWorld(Environment):
    """Reach the upper right corner of a unit square quickly, going around two puddles.

    Observations: (x, y), each in [0, 1].
    Actions: 0 to 3 move 0.05 along +x, −x, +y and −y. Each axis then gets its own normal noise.
    Rewards: For the state arrived at. −1, less 400 times the distance inside each puddle's rim: −41 on a centre
        line, and −81 where the two cross. 0 in the goal.
    Start: Uniform on [0, 0.95)², or `start`.
    End: In the goal, where x and y are at least 0.95. There is no discount.
    Source: RL-Library's PuddleWorld (Tanner), except that the goal includes the edges x = 1 and y = 1.

    Args:
        start: The (x, y) at which every episode begins.
        noise: The standard deviation of the noise on each axis.
    """

    start = Source(optional, state, RANGES)
    noise = Setting(real, 0)

    def __init__(self, start: ArrayLike | None = None, noise: float = 0.01) -> None:
        self.start, self.noise = start, noise
        self._derive()

    def _derive(self) -> None:
        self.start_ranges = RANDOM_START if self.start is None else exactly(self.start)

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        self.x = self.y = 0.0
        self.moves = np.array(MOVES)  # Compiled code indexes a tuple by branching, which is slower.
        return TaskSpec(box(RANGES), Discrete(len(MOVES)))

    def env_start(self) -> Point:
        self.x = along(self.start_ranges[0], self.rng.random())
        self.y = along(self.start_ranges[1], self.rng.random())
        return self.x, self.y

    def env_step(self, action: int) -> Step:
        if not 0 <= action < len(MOVES):
            raise ProtocolError("EpisodicPuddleWorld's actions are 0 to 3; got {}.", action)
        dx, dy = row(self.moves, action)
        self.x = x = clip(self.x + dx + self.noise * self.rng.standard_normal(), 0.0, 1.0)
        self.y = y = clip(self.y + dy + self.noise * self.rng.standard_normal(), 0.0, 1.0)
        return Step(reward_at(x, y), (x, y), in_goal(x, y), False)

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the puddles, the goal, and the path through a sequence of observations."""
        return draw_puddles(axes, trajectory)


def reward_at(x: float, y: float) -> float:
    if in_goal(x, y):
        return 0.0
    first, second = depths(x, y)
    return -1.0 - 400.0 * (max(first, 0.0) + max(second, 0.0))
