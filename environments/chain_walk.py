"""Lagoudakis & Parr's chain walk."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, Environment, FiniteModel, ProtocolError, Step, TaskSpec, compiled
from gluerl.arrays import indices
from gluerl.environments.drawing import GOAL, INK, axes_or_new, columns, draw_walk
from gluerl.environments.settings import Source
from gluerl.finite_model import MOST_PAIRS
from gluerl.parameters import Setting, optional, real, whole

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PUBLISHED_GOALS = {4: (1, 2), 20: (0, 19)}


def _states(name: str, value: Any) -> tuple[int, ...]:
    return tuple(indices(name, value, MOST_PAIRS).ravel().tolist())


@compiled(boundscheck=False)
class ChainWalk(Environment):
    """Walk along a row of states, sometimes slipping, and stay near those that pay.

    Observations: The state, 0 to `states` − 1.
    Actions: 0 is left and 1 is right. With probability `slip` the move goes the other way. The ends are walls.
    Rewards: 1 for leaving one of the `goals`, and otherwise 0.
    Start: Any state, all equally likely, or `start`.
    End: None.
    Source: Lagoudakis & Parr 2003, section 9.1, with 4, 20 and 50 states. They number the states from 1.

    Args:
        states: How many there are.
        goals: Left out, they are the middle two of 4 states, the ends of 20, and otherwise a fifth of the way in
            from each end, which is 9 and 40 of 50.
        slip: The probability of moving the wrong way.
        discount: γ.
        start: The state in which every episode begins.
    """

    states = Source(whole, 1, MOST_PAIRS // 2)
    goals = Source(optional, _states)
    start = Source(optional, whole, 0)
    slip = Setting(real, 0, 1)
    discount = Setting(real, 0, 1)

    def __init__(
        self,
        states: int = 4,
        goals: Sequence[int] | None = None,
        slip: float = 0.1,
        discount: float = 0.9,
        start: int | None = None,
    ) -> None:
        self.states, self.goals, self.slip, self.discount, self.start = states, goals, slip, discount, start
        self.state = 0
        self._derive()

    def _derive(self) -> None:
        last, fifth = self.states - 1, max(self.states // 5 - 1, 0)
        goals = PUBLISHED_GOALS.get(self.states, (fifth, last - fifth)) if self.goals is None else self.goals
        self.first_state = -1 if self.start is None else whole("start", self.start, 0, last)
        self.pay = np.zeros(self.states)
        self.pay[indices("goals", goals, self.states)] = 1.0
        self.state = min(self.state, last)

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng, self.state = rng, 0
        return TaskSpec(Discrete(self.states), Discrete(2), self.discount, episodic=False)

    def env_start(self) -> int:
        self.state = int(self.rng.random() * self.states) if self.first_state < 0 else self.first_state
        return self.state

    def env_step(self, action: int) -> Step:
        if action != 0 and action != 1:
            raise ProtocolError("ChainWalk's actions are 0 (left) and 1 (right); got {}.", action)
        reward = float(self.pay[self.state])
        goes_right = (action == 1) != (self.rng.random() < self.slip)
        self.state = min(max(self.state + (1 if goes_right else -1), 0), self.states - 1)
        return Step(reward, self.state, False, False)

    def model(self) -> FiniteModel:
        state, action, move = np.ix_(np.arange(self.states), np.arange(2), np.array([-1, 1]))
        return FiniteModel.from_outcomes(
            self.states,
            2,
            state=state,
            action=action,
            probability=np.where(move == 2 * action - 1, 1 - self.slip, self.slip),
            next_state=np.clip(state + move, 0, self.states - 1),
            reward=self.pay[state],
            discount=self.discount,
            start=np.full(self.states, 1 / self.states) if self.start is None else self.start,
        )

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the row of states with its goals, and a sequence of observations running down from it."""
        (visited,) = columns(trajectory, 1)
        axes = axes_or_new(axes)
        goals = np.flatnonzero(self.pay)
        axes.plot((0, self.states - 1), (0, 0), color=INK, linewidth=1)
        axes.plot(goals, np.zeros(len(goals)), "s", color=GOAL, markersize=12)
        draw_walk(axes, self.states, visited)
        return axes
