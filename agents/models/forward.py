"""Forward models: what an action leads to."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Discrete, TaskError, TaskSpec, Transitions
from gluerl.agents.models.base import RegressionModel, UndeterminedError, blank, paired, regressor_parameter, rows
from gluerl.agents.regression import Regressor, Ridge
from gluerl.arrays import indices
from gluerl.finite_model import Ints
from gluerl.spaces import Floats


class ForwardModel(RegressionModel):
    """Regresses s′ − s, the reward and the ending on (s, a). Each `Discrete` action has regressors of its own.

    A step that ends an episode teaches only the reward and the ending, since no agent sees where it leads.

    Args:
        regressor: Left out, it is `Ridge()`, and the model is linear.
        reward_regressor: For the reward and the ending, if they need another than the change does.
        wrap: The axes, such as angles, whose ends meet.
    """

    def __init__(
        self, regressor: Regressor | None = None, reward_regressor: Regressor | None = None, wrap: Sequence[int] = ()
    ) -> None:
        super().__init__(regressor, wrap)
        self.reward_regressor = regressor_parameter("reward_regressor", reward_regressor or self.regressor)

    def setup(self, task: TaskSpec) -> None:
        super().setup(task)
        self.dynamics: dict[int, Regressor] = {}
        self.payoffs: dict[int, Regressor] = {}

    def _split(self, observations: Floats, actions: Any) -> list[tuple[int, Ints, Floats]]:
        """For each regressor: its number, which rows are its own, and their inputs."""
        if isinstance(self.task.actions, Discrete):
            owners = {int(a): np.flatnonzero(actions == a) for a in np.unique(actions)}
            return [(a, own, observations.take(own, axis=0)) for a, own in owners.items()]
        return [(0, np.arange(len(actions)), np.hstack([observations, actions]))]

    def add(self, transitions: Transitions) -> None:
        changes, payoffs = self.changes(transitions), np.column_stack([transitions.reward, transitions.terminal])
        for key, own, inputs in self._split(transitions.observation, transitions.action):
            if (live := ~transitions.terminal[own]).any():
                if key not in self.dynamics:
                    self.dynamics[key] = blank(self.regressor)
                self.dynamics[key].update(inputs[live], changes[own][live])
            if key not in self.payoffs:
                self.payoffs[key] = blank(self.reward_regressor)
            self.payoffs[key].update(inputs, payoffs[own])

    def refresh(self) -> None:
        for regressor in self.dynamics.values():
            regressor.refresh()

    def _pairs(self, observations: ArrayLike, actions: ArrayLike) -> tuple[Floats, Any, bool]:
        """Both as rows, and whether a single pair was asked about."""
        self.require_fitted()
        space, states = self.task.actions, rows("observations", observations, self.size)
        if isinstance(space, Discrete):
            moves, most_axes = np.ravel(indices("actions", actions, space.n)), 0
        else:
            moves, most_axes = rows("actions", actions, space.size), 1
        states, moves = paired(states, moves)
        return states, moves, len(states) == 1 and np.ndim(observations) <= 1 and np.ndim(actions) <= most_axes

    def predict(self, observations: ArrayLike, actions: ArrayLike) -> Floats:
        """The next observation, if the episode goes on, for one pair or for rows of them."""
        states, moves, single = self._pairs(observations, actions)
        following = states.copy()
        for key, own, inputs in self._split(states, moves):
            if key in self.dynamics:
                following[own] += self.dynamics[key].predict(inputs)
            else:
                self._require_taken(key)  # If so it has always ended the episode, and leads nowhere.
        if len(self._wrapped):
            following[:, self._wrapped] = (following[:, self._wrapped] - self._low) % self._period + self._low
        return following[0] if single else following

    def outcomes(self, observations: ArrayLike, actions: ArrayLike) -> tuple[Floats, Floats]:
        """The expected reward, and the chance that the episode ends, for one pair or for rows of them."""
        states, moves, single = self._pairs(observations, actions)
        payoffs = np.empty((len(states), 2))
        for key, own, inputs in self._split(states, moves):
            self._require_taken(key)
            payoffs[own] = self.payoffs[key].predict(inputs)
        reward, ending = payoffs[0] if single else payoffs.T
        return reward, np.clip(ending, 0, 1)

    def _require_taken(self, action: int) -> None:
        if action not in self.payoffs:
            raise UndeterminedError(
                f"No transition takes action {action}, so the model knows nothing of it. Explore for longer."
            )

    def matrices(self) -> tuple[Floats, Floats, Floats]:
        """A, B and c of s′ = As + Bu + c."""
        self.require_fitted()
        fit = self.dynamics.get(0, self.regressor)
        if isinstance(self.task.actions, Discrete) or not isinstance(fit, Ridge) or fit.features is not None:
            raise TaskError(
                "A linear model needs Box actions, and Ridge with no features: ForwardModel(). "
                "Plan with any other by LookAhead."
            )
        if 0 not in self.dynamics or fit.rank < len(fit.weights):
            raise UndeterminedError(
                "The linear model is singular: the transitions are too few, or an observation or action is constant "
                "or follows from the others. Record more, with noise on the actions."
            )
        c, a, b = np.split(fit.weights.T.copy(), [1, 1 + self.size], axis=1)
        return np.eye(self.size) + a, b, c[:, 0]
