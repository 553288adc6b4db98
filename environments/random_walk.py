"""Random walks: prediction tasks whose true values are known."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Discrete, Environment, FiniteModel, ProtocolError, Step, TaskSpec, compiled
from gluerl.environments.drawing import GOAL, INK, axes_or_new, columns, draw_walk
from gluerl.environments.settings import Source
from gluerl.parameters import Setting, optional, real, whole
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@compiled(boundscheck=False)
class RandomWalk(Environment):
    """Drift at random along a row of states, until falling off either end.

    Observations: The state, 0 to `states` − 1. On leaving the row, the state at that end.
    Actions: Only 0. Each step moves left or right by 1 to `jump` states, all equally likely.
    Rewards: `left_reward` or `right_reward` on leaving the row, and otherwise 0.
    Start: The middle state (the left one, if there are two), or `start`.
    End: On leaving the row. There is no discount.
    Source: Sutton & Barto's walks of 5, 19 and 1000 states, as in Hendrich's lecture slides and Shangtong Zhang's
        replication. They number the states from 1.

    Args:
        states: How many there are.
        start: The state in which every episode begins.
        jump: The longest move. Left out, it is 1, or 100 for walks of 1000 states and more.
        left_reward: Left out, it is −1, or 0 for the walk of 5 states.
        right_reward: The reward for leaving on the right.
    """

    states = Source(whole)
    start = Source(optional, whole, 0)
    jump = Setting(whole, 1, 2**31)
    left_reward = Setting(real)
    right_reward = Setting(real)

    def __init__(
        self,
        states: int = 19,
        start: int | None = None,
        jump: int | None = None,
        left_reward: float | None = None,
        right_reward: float = 1.0,
    ) -> None:
        self.states, self.start, self.right_reward = states, start, right_reward
        self.jump = (100 if self.states >= 1000 else 1) if jump is None else jump
        self.left_reward = (0.0 if self.states == 5 else -1.0) if left_reward is None else left_reward
        self._derive()

    def _derive(self) -> None:
        last = self.states - 1
        self.first_state = last // 2 if self.start is None else whole("start", self.start, 0, last)

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng = rng
        self.state = 0
        return TaskSpec(Discrete(self.states), Discrete(1))

    def env_start(self) -> int:
        self.state = self.first_state
        return self.state

    def env_step(self, action: int) -> Step:
        if action != 0:
            raise ProtocolError("RandomWalk's only action is 0; got {}.", action)
        move = int(self.rng.random() * (2 * self.jump)) - self.jump
        target = self.state + (move + 1 if move >= 0 else move)  # The walk never stays put.
        self.state = min(max(target, 0), self.states - 1)
        reward = self.left_reward if target < 0 else self.right_reward if target >= self.states else 0.0
        return Step(reward, self.state, target != self.state, False)

    def model(self) -> FiniteModel:
        reach = min(self.jump, self.states)  # All longer moves leave the row, just as these do.
        moves = np.r_[-reach:0, 1 : reach + 1].astype(np.int32)
        state = np.arange(self.states, dtype=np.int32)[:, None]
        target = state + moves
        return FiniteModel.from_outcomes(
            self.states,
            1,
            state=state,
            action=0,
            probability=np.where(abs(moves) == reach, self.jump - reach + 1, 1) / (2 * self.jump),
            next_state=target.clip(0, self.states - 1),
            reward=np.select([target < 0, target >= self.states], [self.left_reward, self.right_reward]),
            terminal=(target < 0) | (target >= self.states),
            discount=1.0,
            start=self.first_state,
        )

    def true_values(self) -> Floats:
        """The expected return from each state."""
        return self.model().values(np.ones((self.states, 1)))

    def draw(self, axes: "Axes | None" = None, trajectory: ArrayLike | None = None) -> "Axes":
        """Draw the row of states between its exits, and a sequence of observations running down from it."""
        (visited,) = columns(trajectory, 1)
        axes = axes_or_new(axes)
        margin = max(1, self.states / 25)
        exits = -margin, self.states - 1 + margin
        axes.plot(exits, (0, 0), "s-", color=INK, markerfacecolor=GOAL, markeredgewidth=0, markersize=12, linewidth=1)
        for x, reward in zip(exits, (self.left_reward, self.right_reward), strict=True):
            axes.annotate(f"{reward:+g}" if reward else "0", (x, 0), (0, 10), textcoords="offset points", ha="center")
        draw_walk(axes, self.states, visited)
        return axes
