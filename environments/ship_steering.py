"""Ship steering."""

import math
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Box, Discrete, Environment, ProtocolError, Step, TaskSpec, compiled
from gluerl.engine import NEVER
from gluerl.environments.drawing import GOAL, WATER, axes_or_new, columns, draw_path
from gluerl.environments.geometry import Point, along, clip, segments_meet, wrap
from gluerl.environments.settings import Ranges, Source, State, box, exactly, state
from gluerl.parameters import choice, optional, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SPEED = 3.0  # Metres a second.
TOP_RATE = math.pi / 12  # Radians a second.
LAG, TICK = 5.0, 0.2  # Seconds.
TICKS_A_STEP = 3


class Field(NamedTuple):
    size: float
    gate: tuple[Point, Point]
    start: State | str


FIELDS = {
    "small": Field(150.0, gate=((100.0, 120.0), (120.0, 100.0)), start=(0.0, 0.0, math.pi / 2, 0.0)),
    "large": Field(1000.0, gate=((350.0, 400.0), (450.0, 400.0)), start="uniform"),
}


def ranges(size: float) -> Ranges:
    return {"x": (0.0, size), "y": (0.0, size), "heading": (-math.pi, math.pi), "turn rate": (-TOP_RATE, TOP_RATE)}


def uniform_or_state(name: str, value: object) -> State | str:
    return choice(name, value, ["uniform"]) if isinstance(value, str) else state(name, value, ranges(math.inf))


@compiled(boundscheck=False)
class ShipSteering(Environment):
    """Steer a ship through a gate. It sails at 3 m/s, and its turn rate lags 5 s behind the one commanded.

    Observations: (x, y, heading, turn rate), in metres, radians anticlockwise from +x, and radians a second.
    Actions: The commanded turn rate, as an array of one number in [−π/12, π/12]. Or, if they are discrete, 0 to 4
        for −2, −1, 0, 1 and 2 times π/24. A step lasts 0.6 s, in three ticks.
    Rewards: −1 a step, 0 for passing the gate, and −100 for leaving the field.
    Start: (0, 0, π/2, 0) on the small field, and uniform on the large; or `start`.
    End: On passing the gate, in either direction, or on leaving the field. The discount is 0.99.
    Source: MushroomRL's ShipSteering, which credits Ghavamzadeh & Mahadevan. The discrete actions are our own.

    Args:
        field: "small" is 150 m square, with the gate from (100, 120) to (120, 100). "large" is 1000 m square, with
            the gate from (350, 400) to (450, 400).
        actions: "continuous" or "discrete".
        start: The state in which every episode begins, or "uniform" to draw each of the four from its range.
        cutoff: Cut off each episode after this many steps. MushroomRL's horizon is 5000.
    """

    field = Source(choice, tuple(FIELDS))
    actions = Source(choice, ("continuous", "discrete"))
    start = Source(optional, uniform_or_state)
    cutoff = Source(optional, whole)

    def __init__(
        self,
        field: str = "small",
        actions: str = "continuous",
        start: ArrayLike | str | None = None,
        cutoff: int | None = None,
    ) -> None:
        self.field, self.actions, self.start, self.cutoff = field, actions, start, cutoff
        self._derive()

    def _derive(self) -> None:
        self.size, self.gate, usual_start = FIELDS[self.field]
        start, limits = self.start or usual_start, ranges(self.size)
        self.start_ranges = tuple(limits.values()) if start == "uniform" else exactly(state("start", start, limits))
        self.discrete = self.actions == "discrete"
        self.step_limit = self.cutoff or NEVER

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        self.x = self.y = self.heading = self.turn_rate = 0.0
        self.steps = 0
        actions = Discrete(5) if self.discrete else Box(-TOP_RATE, TOP_RATE)
        return TaskSpec(box(ranges(self.size)), actions, discount=0.99)

    def env_start(self) -> tuple[float, float, float, float]:
        self.x = along(self.start_ranges[0], self.rng.random())
        self.y = along(self.start_ranges[1], self.rng.random())
        self.heading = along(self.start_ranges[2], self.rng.random())
        self.turn_rate = along(self.start_ranges[3], self.rng.random())
        self.steps = 0
        return self.x, self.y, self.heading, self.turn_rate

    def env_step(self, action: Any) -> Step:
        reward, terminal = self._sail(self._command(action))
        self.steps += 1
        observation = self.x, self.y, self.heading, self.turn_rate
        return Step(reward, observation, terminal, self.steps >= self.step_limit and not terminal)

    def _command(self, action: Any) -> float:
        """The turn rate that an action asks for."""
        if isinstance(action, (int, np.integer)):
            if not self.discrete:
                raise ProtocolError("ShipSteering's continuous actions are arrays of one number; got {}.", action)
            if not 0 <= action < 5:
                raise ProtocolError("ShipSteering's discrete actions are 0 to 4; got {}.", action)
            return (float(action) - 2.0) * (TOP_RATE / 2.0)
        if self.discrete:
            raise ProtocolError("ShipSteering's discrete actions are 0 to 4; got {}.", action)
        if len(action) != 1 or math.isnan(action[0]):
            raise ProtocolError("ShipSteering's continuous actions are arrays of one number; got {}.", action)
        return clip(float(action[0]), -TOP_RATE, TOP_RATE)

    def _sail(self, command: float) -> tuple[float, bool]:
        """Move the ship for one step. Return the reward, and whether the voyage is over."""
        for _ in range(TICKS_A_STEP):
            before = self.x, self.y
            x = self.x + SPEED * TICK * math.cos(self.heading)
            y = self.y + SPEED * TICK * math.sin(self.heading)
            self.x, self.y = clip(x, 0.0, self.size), clip(y, 0.0, self.size)
            self.heading = wrap(self.heading + TICK * self.turn_rate)
            self.turn_rate += (command - self.turn_rate) * (TICK / LAG)
            if x != self.x or y != self.y:
                return -100.0, True
            if segments_meet(before, (x, y), self.gate[0], self.gate[1]):
                return 0.0, True
        return -1.0, False

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the field, the gate, and the course through a sequence of observations."""
        x, y, _, _ = columns(trajectory, 4)
        axes = axes_or_new(axes)
        axes.set_facecolor((WATER, 0.1))
        axes.plot(*np.transpose(self.gate), "s-", color=GOAL, linewidth=2, markersize=5, label="gate")
        draw_path(axes, x, y)
        axes.set(xlim=(0, self.size), ylim=(0, self.size), xlabel="x (m)", ylabel="y (m)", aspect="equal")
        return axes
