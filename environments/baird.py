"""Baird's counterexample: the task on which off-policy TD with linear features diverges."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, Environment, FiniteModel, ProtocolError, Step, TaskSpec, compiled
from gluerl.environments.drawing import INK, axes_or_new, columns, draw_path
from gluerl.environments.settings import Source
from gluerl.parameters import optional, whole
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DASHED, SOLID = 0, 1
LOWER, STATES = 6, 7
DISCOUNT = 0.99


@compiled(boundscheck=False)
class Baird(Environment):
    """Six upper states and a lower one, where nothing is ever earned. The example's other parts come with it:
    `feature_matrix`, `initial_weights`, and the probabilities `target` and `behaviour`.

    Observations: The state: 0 to 5 above, and 6 below.
    Actions: 0, "dashed", leads to any upper state, all equally likely. 1, "solid", leads to the lower state.
    Rewards: Always 0, so every policy's values are 0.
    Start: Any state, all equally likely, or `start`.
    End: Never. The discount is 0.99.
    Source: Baird 1995, in the form of Sutton & Barto 2018, section 11.2.

    Args:
        start: The state in which every episode begins.
    """

    start = Source(optional, whole, 0, LOWER)

    def __init__(self, start: int | None = None) -> None:
        self.start = start
        self._derive()

    def _derive(self) -> None:
        self.first_state = -1 if self.start is None else self.start

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        return TaskSpec(Discrete(STATES), Discrete(2), DISCOUNT, episodic=False)

    def env_start(self) -> int:
        return int(self.rng.random() * STATES) if self.first_state < 0 else self.first_state

    def env_step(self, action: int) -> Step:
        if action != DASHED and action != SOLID:
            raise ProtocolError("Baird's actions are 0 (dashed) and 1 (solid); got {}.", action)
        return Step(0.0, LOWER if action == SOLID else int(self.rng.random() * LOWER), False, False)

    @staticmethod
    def target(observation: int, action: int) -> float:
        """The policy to evaluate: always solid."""
        return 1.0 if action == SOLID else 0.0

    @staticmethod
    def behaviour(observation: int, action: int) -> float:
        """Solid one time in seven, so that all states are equally common."""
        return 1 / STATES if action == SOLID else LOWER / STATES

    @staticmethod
    def feature_matrix() -> Floats:
        """One row a state. Upper state i is worth 2θᵢ + θ₇, and the lower one θ₆ + 2θ₇."""
        return np.column_stack([np.diag([2.0] * LOWER + [1.0]), [1.0] * LOWER + [2.0]])

    @staticmethod
    def initial_weights() -> Floats:
        return np.array([1.0] * LOWER + [10.0, 1.0])

    def model(self) -> FiniteModel:
        transitions = np.zeros((STATES, 2, STATES))
        transitions[:, DASHED, :LOWER], transitions[:, SOLID, LOWER] = 1 / LOWER, 1.0
        start = np.full(STATES, 1 / STATES) if self.start is None else self.start
        return FiniteModel(transitions, np.zeros(STATES), DISCOUNT, start)

    def true_values(self) -> Floats:
        return np.zeros(STATES)

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the states with their values and the solid action's arrows, and a sequence of observations."""
        (visited,) = columns(trajectory, 1)
        axes = axes_or_new(axes)
        x, y = np.array([*range(LOWER), 2.5]), np.array([2.0] * LOWER + [0.0])
        axes.plot(x, y, "o", color=INK, markerfacecolor="white", markersize=18)
        arrow = {"arrowstyle": "->", "color": INK, "shrinkA": 10, "shrinkB": 10}
        for state in range(LOWER):
            axes.annotate("", (x[LOWER], y[LOWER]), (x[state], y[state]), arrowprops=arrow)
            axes.text(x[state], 2.3, f"$2θ_{state} + θ_7$", ha="center")
        axes.text(x[LOWER], -0.45, "$θ_6 + 2θ_7$", ha="center")
        states = visited.astype(int)
        draw_path(axes, x[states], y[states])
        axes.set(xlim=(-0.6, 5.6), ylim=(-0.7, 2.7), xticks=(), yticks=())
        return axes
