"""A torque-controlled arm with two joints."""

import math
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Box, Environment, ProtocolError, Step, TaskSpec, compiled
from gluerl.engine import NEVER
from gluerl.environments.drawing import GOAL, INK, axes_or_new, columns, draw_path
from gluerl.environments.geometry import Point, clip, wrap
from gluerl.environments.settings import Source, box, state
from gluerl.parameters import Setting, optional, real, whole
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Motion: TypeAlias = tuple[float, float, float, float]

LENGTH, MASS = 0.5, 1.0  # Of each link, a uniform rod: m and kg.
TOP_TORQUE = 30.0, 15.0
TOP_SPEED = 50.0
TICK, TICKS_A_STEP = 0.0025, 8
CENTRE, SWING = (0.4, 1.0), (0.6, 0.5)  # Of the path: the shoulder swings once a lap, and the elbow twice.
ANGLE, SPEED = (-math.pi, math.pi), (-TOP_SPEED, TOP_SPEED)
JOINTS = {"shoulder": ANGLE, "elbow": ANGLE, "shoulder speed": SPEED, "elbow speed": SPEED}


@compiled(boundscheck=False)
class TwoLinkArm(Environment):
    """Follow a closed path in joint space with an arm that swings in a vertical plane.

    Observations: (shoulder, elbow, their speeds, phase). The angles wrap in [−π, π), and are 0 when the arm hangs
        straight down; the elbow's is relative to the upper arm. Speeds are held within ±50 rad/s. The phase, in
        [0, 1), is how far through its lap the target is.
    Actions: The two torques, within ±30 and ±15 N·m. Each holds for `step_seconds`, 0.02 s.
    Rewards: Minus the squared distance between the angles and the target's.
    Start: On the target and moving with it; or `start`.
    End: Never. The discount is 0.95.
    Source: The rigid-body equations M(q)q̈ + c(q, q̇) + g(q) + friction · q̇ = τ for two rods of 0.5 m and 1 kg,
        integrated by the classical Runge-Kutta method. The sizes and the path are ours.

    Args:
        payload: A point mass in the hand, of up to 5 kg.
        friction: Each joint's viscous friction, up to 2 N·m·s/rad.
        gravity: In m/s². With 0 the arm lies in a horizontal plane.
        lap: The seconds that the target takes to go round.
        start: The angles and speeds with which every episode begins.
        cutoff: Cut off each episode after this many steps.
    """

    step_seconds = TICK * TICKS_A_STEP
    payload = Setting(real, 0, 5)
    friction = Setting(real, 0, 2)  # More would make the equations too stiff for the tick.
    gravity = Setting(real, 0, 100)
    lap = Setting(real, 0.5)
    start = Source(optional, state, JOINTS)
    cutoff = Source(optional, whole)

    def __init__(
        self,
        payload: float = 0.5,
        friction: float = 0.3,
        gravity: float = 9.81,
        lap: float = 3.0,
        start: ArrayLike | None = None,
        cutoff: int | None = None,
    ) -> None:
        self.payload, self.friction, self.gravity, self.lap = payload, friction, gravity, lap
        self.start, self.cutoff = start, cutoff
        self._derive()

    def _derive(self) -> None:
        self.starts_on_target = self.start is None
        self.given_start: Any = self.start or (0.0, 0.0, 0.0, 0.0)
        self.step_limit = self.cutoff or NEVER

    def env_init(self, rng: Generator) -> TaskSpec:
        self.motion: Motion = 0.0, 0.0, 0.0, 0.0
        self.phase, self.steps = 0.0, 0
        torques = Box(np.negative(TOP_TORQUE), TOP_TORQUE)
        return TaskSpec(box(JOINTS | {"phase": (0.0, 1.0)}), torques, discount=0.95, episodic=False)

    def env_start(self) -> tuple[float, ...]:
        self.motion = self.target(0.0) if self.starts_on_target else self.given_start
        self.phase, self.steps = 0.0, 0
        q1, q2, v1, v2 = self.motion
        return q1, q2, v1, v2, self.phase

    def env_step(self, action: Any) -> Step:
        if isinstance(action, (int, np.integer)):
            raise ProtocolError("TwoLinkArm's actions are arrays of two torques; got {}.", action)
        if len(action) != 2 or math.isnan(action[0]) or math.isnan(action[1]):
            raise ProtocolError("TwoLinkArm's actions are arrays of two torques; got {}.", action)
        first, second = TOP_TORQUE
        torques = clip(float(action[0]), -first, first), clip(float(action[1]), -second, second)
        for _ in range(TICKS_A_STEP):
            self._tick(torques)
        self.phase = (self.phase + self.step_seconds / self.lap) % 1.0
        self.steps += 1

        (q1, q2, v1, v2), target = self.motion, self.target(self.phase)
        miss1, miss2 = wrap(q1 - target[0]), wrap(q2 - target[1])
        return Step(
            -(miss1 * miss1 + miss2 * miss2), (q1, q2, v1, v2, self.phase), False, self.steps >= self.step_limit
        )

    def target(self, phase: float) -> Motion:
        """The path's angles and speeds at this fraction of a lap."""
        angle, rate = math.tau * phase, math.tau / self.lap
        return (
            CENTRE[0] + SWING[0] * math.sin(angle),
            CENTRE[1] + SWING[1] * math.sin(2.0 * angle),
            SWING[0] * rate * math.cos(angle),
            SWING[1] * 2.0 * rate * math.cos(2.0 * angle),
        )

    def inverse_dynamics(self, observation: Any, accelerations: Any) -> Floats:
        """The torques that give the joints these accelerations now. Only the angles and speeds are read."""
        m11, m12, m22, load1, load2 = self._terms(observation)
        a1, a2 = accelerations
        return np.array([m11 * a1 + m12 * a2 + load1, m12 * a1 + m22 * a2 + load2])

    def _terms(self, motion: Any) -> tuple[float, float, float, float, float]:
        """M's three entries, and each joint's c + g + friction."""
        q1, q2, v1, v2 = motion[0], motion[1], motion[2], motion[3]
        moment = (MASS / 2.0 + self.payload) * LENGTH  # The forearm's, with its load, about the elbow.
        m22 = (MASS / 3.0 + self.payload) * LENGTH * LENGTH
        upper = (MASS / 3.0 + MASS + self.payload) * LENGTH * LENGTH
        coupling, twist = moment * LENGTH * math.cos(q2), moment * LENGTH * math.sin(q2)
        weight2 = self.gravity * moment * math.sin(q1 + q2)
        weight1 = self.gravity * (MASS / 2.0 + MASS + self.payload) * LENGTH * math.sin(q1) + weight2
        load1 = weight1 - twist * v2 * (2.0 * v1 + v2) + self.friction * v1
        load2 = weight2 + twist * v1 * v1 + self.friction * v2
        return upper + m22 + 2.0 * coupling, m22 + coupling, m22, load1, load2

    def _rates(self, motion: Motion, torques: Point) -> Motion:
        m11, m12, m22, load1, load2 = self._terms(motion)
        net1, net2, determinant = torques[0] - load1, torques[1] - load2, m11 * m22 - m12 * m12
        return motion[2], motion[3], (m22 * net1 - m12 * net2) / determinant, (m11 * net2 - m12 * net1) / determinant

    def _tick(self, torques: Point) -> None:
        k1 = self._rates(self.motion, torques)
        k2 = self._rates(moved(self.motion, k1, TICK / 2.0), torques)
        k3 = self._rates(moved(self.motion, k2, TICK / 2.0), torques)
        k4 = self._rates(moved(self.motion, k3, TICK), torques)
        q1, q2, v1, v2 = moved(self.motion, moved(moved(moved(k1, k2, 2.0), k3, 2.0), k4, 1.0), TICK / 6.0)
        self.motion = wrap(q1), wrap(q2), clip(v1, -TOP_SPEED, TOP_SPEED), clip(v2, -TOP_SPEED, TOP_SPEED)

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the paths of the target's hand and of the arm's, and the arm as it is in the last observation."""
        shoulder, elbow, *_ = columns(trajectory, 5)
        axes = axes_or_new(axes)
        target = np.array([self.target(phase)[:2] for phase in np.linspace(0, 1, 200)])
        axes.plot(*places(*target.T)[:, 2], color=GOAL, linewidth=4, alpha=0.5, label="target")
        pose = (shoulder[-1], elbow[-1]) if len(shoulder) else target[0]
        axes.plot(*places(*pose), "o-", color=INK, linewidth=3)
        draw_path(axes, *places(shoulder, elbow)[:, 2])
        axes.set(aspect="equal", xlabel="x (m)", ylabel="y (m)")
        return axes


def moved(motion: Motion, rates: Motion, time: float) -> Motion:
    q1, q2, v1, v2 = motion
    return q1 + time * rates[0], q2 + time * rates[1], v1 + time * rates[2], v2 + time * rates[3]


def places(shoulder: Any, elbow: Any) -> Floats:
    """The x and the y of the shoulder, the elbow and the hand."""
    angles = np.array([shoulder, shoulder + elbow])
    ends: Floats = LENGTH * np.cumsum([np.sin(angles), -np.cos(angles)], axis=1)
    return np.insert(ends, 0, 0.0, axis=1)
