"""Mountain Car."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, Environment, ProtocolError, Step, TaskSpec, compiled
from gluerl.engine import NEVER
from gluerl.environments.drawing import GOAL, GROUND, INK, axes_or_new, columns, draw_path
from gluerl.environments.geometry import along, clip
from gluerl.environments.settings import Source, box, exactly, state
from gluerl.parameters import Setting, choice, optional, real, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

WALL, SUMMIT = -1.2, 0.5
TOP_SPEED = 0.07
ENGINE, GRAVITY = 0.001, 0.0025
RANGES = {"position": (WALL, SUMMIT), "velocity": (-TOP_SPEED, TOP_SPEED)}
RANDOM_START = ((-0.6, -0.4), (0.0, 0.0))


@compiled(boundscheck=False, constants=("moves_by_old_velocity",))
class MountainCar(Environment):
    """Drive out of a valley, in a car too weak to climb the hill without a run-up.

    Observations: (position, velocity), in [−1.2, 0.5] and [−0.07, 0.07]. The wall on the left stops the car dead.
    Actions: 0 reverses, 1 coasts and 2 drives forward.
    Rewards: −1 a step, and `summit_reward` for the last.
    Start: At rest, uniform on [−0.6, −0.4]; or `start`.
    End: At the summit, position 0.5. There is no discount.
    Source: Sutton & Barto's task, as in Shangtong Zhang's replication. The variant in Hendrich's lecture slides is
        `MountainCar(update_order="lecture", summit_reward=100, cutoff=1000)`.

    Args:
        start: The (position, velocity) at which every episode begins.
        update_order: "standard" moves the car by its new velocity. "lecture" moves it by the old one, which feeds
            energy into the swing: constant full throttle then reaches the summit.
        summit_reward: The reward for the step that reaches the summit.
        cutoff: Cut off each episode after this many steps.
    """

    start = Source(optional, state, RANGES)
    update_order = Source(choice, ("standard", "lecture"))
    summit_reward = Setting(real)
    cutoff = Source(optional, whole)

    def __init__(
        self,
        start: ArrayLike | None = None,
        update_order: str = "standard",
        summit_reward: float = -1.0,
        cutoff: int | None = None,
    ) -> None:
        self.start, self.update_order, self.summit_reward, self.cutoff = start, update_order, summit_reward, cutoff
        self._derive()

    def _derive(self) -> None:
        self.start_ranges = RANDOM_START if self.start is None else exactly(self.start)
        self.moves_by_old_velocity = self.update_order == "lecture"
        self.step_limit = self.cutoff or NEVER

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        self.position = self.velocity = 0.0
        self.steps = 0
        return TaskSpec(box(RANGES), Discrete(3))

    def env_start(self) -> tuple[float, float]:
        self.position = along(self.start_ranges[0], self.rng.random())
        self.velocity = along(self.start_ranges[1], self.rng.random())
        self.steps = 0
        return self.position, self.velocity

    def env_step(self, action: int) -> Step:
        if not 0 <= action < 3:
            raise ProtocolError("MountainCar's actions are 0, 1 and 2; got {}.", action)
        slope, throttle = math.cos(3.0 * self.position), float(action) - 1.0
        velocity = clip(self.velocity + ENGINE * throttle - GRAVITY * slope, -TOP_SPEED, TOP_SPEED)
        position = clip(self.position + (self.velocity if self.moves_by_old_velocity else velocity), WALL, SUMMIT)
        if position == WALL and velocity < 0.0:
            velocity = 0.0
        self.position, self.velocity = position, velocity
        self.steps += 1

        terminal = position == SUMMIT
        reward = self.summit_reward if terminal else -1.0
        return Step(reward, (position, velocity), terminal, self.steps >= self.step_limit and not terminal)

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the valley, and a sequence of observations above it.

        Each is drawn at the height to which its speed could lift the car, so the swings lie apart, and meet the
        ground where the car turns.
        """
        position, velocity = columns(trajectory, 2)
        axes = axes_or_new(axes)
        road = np.linspace(WALL, SUMMIT, 200)
        axes.fill_between(road, -1.2, np.sin(3 * road), color=GROUND)
        axes.plot(road, np.sin(3 * road), color=INK)
        axes.plot(SUMMIT, math.sin(3 * SUMMIT), "*", color=GOAL, markersize=16, clip_on=False, label="goal")
        draw_path(axes, position, np.sin(3 * position) + 3 * velocity**2 / (2 * GRAVITY))
        label = "height (for the car, plus its kinetic energy)" if len(position) else "height"
        axes.set(xlim=(WALL, SUMMIT), ylim=(-1.2, None), xlabel="position", ylabel=label)
        return axes
