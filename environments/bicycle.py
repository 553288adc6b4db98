"""Balancing a bicycle, and riding it to a goal."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, Environment, ProtocolError, Step, TaskSpec, compiled
from gluerl.engine import NEVER
from gluerl.environments.drawing import GOAL, axes_or_new, columns, draw_path
from gluerl.environments.geometry import along, clip, wrap
from gluerl.environments.settings import Source, State, box, exactly, state
from gluerl.parameters import Setting, choice, optional, real, whole
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Randløv & Alstrøm's symbols, in metres, kilograms and seconds.
TICK, V, G = 0.01, 10 / 3.6, 9.82
H, D_CM = 0.94, 0.3  # The height of the centre of mass, and of the rider's above the bicycle's.
L, C, R = 1.11, 0.66, 0.34  # The wheelbase, from the front tyre back to the centre of mass, and a tyre's radius.
M_C, M_D, M_P = 15.0, 1.7, 60.0  # The bicycle, a tyre and the rider.
M, SIGMA_DOT = M_C + M_P, V / R
I_BICYCLE = 13 / 3 * M_C * H**2 + M_P * (H + D_CM) ** 2
I_DC, I_DV, I_DL = M_D * R**2, 3 / 2 * M_D * R**2, 1 / 2 * M_D * R**2

LOCK, FALL = 1.3963, math.pi / 15
GOAL_X, GOAL_RADIUS = 1000.0, 10.0
TORQUES = (0.0, -2.0, 2.0, 0.0, 0.0)
DISPLACEMENTS = (0.0, 0.0, 0.0, -0.02, 0.02)

RANGES = {  # Nothing clips the rates or the tilt: a bicycle that starts upright falls before it leaves these.
    "handlebar angle": (-LOCK, LOCK),
    "handlebar rate": (-25.0, 25.0),
    "tilt": (-0.25, 0.25),
    "tilt rate": (-3.0, 3.0),
    "tilt acceleration": (-10.0, 10.0),
    "angle to the goal": (-math.pi, math.pi),
}
UPRIGHT = (0.0, 0.0, 0.0, 0.0, 0.0, math.pi / 2)
RANDOM_START = (*[(-0.01, 0.01)] * 4, (0.0, 0.0), (-math.pi, math.pi))

Observation = tuple[float, float, float, float, float, float]


def random_or_state(name: str, value: object) -> State | str:
    if isinstance(value, str):
        return choice(name, value, ["random"])
    return state(name, value, RANGES | {"tilt": (-FALL, FALL)})


@compiled(boundscheck=False)
class Bicycle(Environment):
    """Keep a bicycle upright at 10 km/h, and ride it to a goal 1 km away. A step lasts 0.01 s.

    Observations: (θ, θ̇, ω, ω̇, ω̈, ψ), in radians and seconds: the handlebar's angle, the tilt from the vertical, and
        the heading less the bearing of the goal. The position is not observed; `path` recovers it.
    Actions: 0 does nothing; 1 and 2 turn the handlebar with a torque of −2 and 2 N m; 3 and 4 move the rider by
        −2 and 2 cm.
    Rewards: The fall in (15ω/π)², plus 0.01 for each metre that the front tyre gains towards the goal.
    Start: Upright at the origin, with the goal at (1000, 0) square to the right; or `start`.
    End: On falling, at |ω| > π/15, or when the front tyre is within 10 m of the goal. The discount is 0.8.
    Source: Randløv & Alstrøm's model, as Lagoudakis & Parr (2003, section 9.3) use it.

    Args:
        start: The observation with which every episode begins, at the origin. "random" draws θ, θ̇, ω and ω̇ from
            ±0.01 and the heading from the whole circle, which suits collecting samples.
        noise: The rider's displacement is off by up to this many metres, uniformly.
        cutoff: Cut off each episode after this many steps. Lagoudakis & Parr's rides last at most 72,000.
    """

    start = Source(optional, random_or_state)
    noise = Setting(real, 0)
    cutoff = Source(optional, whole)

    def __init__(self, start: ArrayLike | str | None = None, noise: float = 0.02, cutoff: int | None = None) -> None:
        self.start, self.noise, self.cutoff = start, noise, cutoff
        self._derive()

    def _derive(self) -> None:
        self.start_ranges = RANDOM_START if isinstance(self.start, str) else exactly(self.start or UPRIGHT)
        self.step_limit = self.cutoff or NEVER

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        self.theta = self.theta_dot = self.omega = self.omega_dot = self.omega_ddot = 0.0
        self.x = self.y = self.heading = 0.0  # Of the rear tyre.
        self.distance = GOAL_X  # Of the front tyre.
        self.steps = 0
        return TaskSpec(box(RANGES), Discrete(5), discount=0.8)

    def env_start(self) -> Observation:
        self.theta = along(self.start_ranges[0], self.rng.random())
        self.theta_dot = along(self.start_ranges[1], self.rng.random())
        self.omega = along(self.start_ranges[2], self.rng.random())
        self.omega_dot = along(self.start_ranges[3], self.rng.random())
        self.omega_ddot = along(self.start_ranges[4], self.rng.random())
        self.heading = along(self.start_ranges[5], self.rng.random())
        self.x = self.y = 0.0
        self.distance, self.steps = self._front_distance(), 0
        return self._observation()

    def env_step(self, action: int) -> Step:
        if not 0 <= action < 5:
            raise ProtocolError("Bicycle's actions are 0 to 4; got {}.", action)
        lean_before, distance_before = self.omega / FALL, self.distance
        self._balance(TORQUES[action], DISPLACEMENTS[action] + along((-self.noise, self.noise), self.rng.random()))
        self._roll()
        self.steps += 1

        lean = self.omega / FALL
        reward = lean_before * lean_before - lean * lean + 0.01 * (distance_before - self.distance)
        terminal = abs(self.omega) > FALL or self.arrived
        return Step(reward, self._observation(), terminal, self.steps >= self.step_limit and not terminal)

    def _balance(self, torque: float, displacement: float) -> None:
        # The curvatures 1/r of the front tyre's, the rear tyre's and the centre of mass's paths, signed as θ is.
        front, rear = math.sin(self.theta) / L, math.tan(self.theta) / L
        centre = rear / math.sqrt(1.0 + (L - C) * (L - C) * rear * rear)
        phi = self.omega + math.atan(displacement / H)
        righting = I_DC * SIGMA_DOT * self.theta_dot + V * V * (M_D * R * (front + rear) + M * H * centre)
        self.omega_ddot = (M * H * G * math.sin(phi) - math.cos(phi) * righting) / I_BICYCLE
        theta_ddot = (torque - I_DV * SIGMA_DOT * self.omega_dot) / I_DL

        self.omega_dot += TICK * self.omega_ddot
        self.omega += TICK * self.omega_dot
        self.theta_dot += TICK * theta_ddot
        self.theta = clip(self.theta + TICK * self.theta_dot, -LOCK, LOCK)

    def _roll(self) -> None:
        self.heading = wrap(self.heading + TICK * V * math.tan(self.theta) / L)
        self.x += TICK * V * math.cos(self.heading)
        self.y += TICK * V * math.sin(self.heading)
        self.distance = self._front_distance()

    def _front_distance(self) -> float:
        east, north = self.x + L * math.cos(self.heading) - GOAL_X, self.y + L * math.sin(self.heading)
        return math.sqrt(east * east + north * north)

    def _observation(self) -> Observation:
        psi = wrap(self.heading - math.atan2(-self.y, GOAL_X - self.x))
        return self.theta, self.theta_dot, self.omega, self.omega_dot, self.omega_ddot, psi

    @property
    def arrived(self) -> bool:
        """Whether the latest ride has reached the goal."""
        return self.distance <= GOAL_RADIUS

    @staticmethod
    def path(trajectory: ArrayLike | None) -> Floats:
        """The rear tyre's (x, y) at each of an episode's observations, which must begin with its first."""
        theta, *_, psi = columns(trajectory, 6)
        heading = psi[:1] + np.cumsum(TICK * V * np.tan(theta[1:]) / L)
        moves = TICK * V * np.column_stack([np.cos(heading), np.sin(heading)])
        return np.cumsum(np.vstack([np.zeros((len(psi[:1]), 2)), moves]), axis=0)

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the goal from above, and the ride through an episode's observations."""
        x, y = self.path(trajectory).T
        axes = axes_or_new(axes)
        rim = np.linspace(0, math.tau, 60)
        axes.fill(GOAL_X + GOAL_RADIUS * np.cos(rim), GOAL_RADIUS * np.sin(rim), color=GOAL, label="goal")
        draw_path(axes, x, y)
        axes.update_datalim([(0.0, -50.0), (GOAL_X, 150.0)])
        axes.autoscale_view()
        axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")
        return axes
