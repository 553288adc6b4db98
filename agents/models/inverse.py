"""Inverse models: which action brings a change about."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Discrete, ParameterError, TaskSpec, Transitions
from gluerl.agents.models.base import RegressionModel, axes, blank, paired, rows
from gluerl.agents.regression import Regressor


class InverseModel(RegressionModel):
    """Regresses the action on (s, s′ − s). For `Discrete` actions it regresses each one's indicator, and takes the top.

    It averages the actions that make the same change, so it suits tasks in which only one does. Steps that end an
    episode are left out, since no agent sees where they lead.

    Args:
        regressor: Left out, it is `Ridge()`, and the model is linear.
        observed: The axes of s that the action depends on. Left out, all.
        controlled: The axes whose change is asked for. Left out, all; but name no more than can be chosen freely.
        wrap: The axes, such as angles, whose ends meet.
    """

    def __init__(
        self,
        regressor: Regressor | None = None,
        observed: Sequence[int] | None = None,
        controlled: Sequence[int] | None = None,
        wrap: Sequence[int] = (),
    ) -> None:
        super().__init__(regressor, wrap)
        self.observed, self.controlled = observed, controlled

    def setup(self, task: TaskSpec) -> None:
        super().setup(task)
        self._observed = axes("observed", self.observed, self.size)
        self._controlled = axes("controlled", self.controlled, self.size)
        if not len(self._controlled):
            raise ParameterError("controlled must name at least one axis of the observation.")
        self.fitted = blank(self.regressor)

    def add(self, transitions: Transitions) -> None:
        if len(live := transitions[~transitions.terminal]):
            inputs = np.hstack([live.observation[:, self._observed], self.changes(live)[:, self._controlled]])
            space = self.task.actions
            targets = live.action[:, None] == np.arange(space.n) if isinstance(space, Discrete) else live.action
            self.fitted.update(inputs, targets)

    def refresh(self) -> None:
        if not self.fitted.samples:
            raise ParameterError("Every transition ends an episode, so none shows what an action changes.")
        self.fitted.refresh()

    def predict(self, observations: ArrayLike, changes: ArrayLike) -> Any:
        """The action that changes the controlled axes by this much in one step, for one pair or for rows of them."""
        self.require_fitted()
        self.refresh()
        states, wanted = rows("observations", observations, self.size), rows("changes", changes, len(self._controlled))
        actions = self.fitted.predict(np.hstack(paired(states[:, self._observed], wanted)))
        single = len(actions) == 1 and max(np.ndim(observations), np.ndim(changes)) <= 1
        if isinstance(self.task.actions, Discrete):
            return int(actions[0].argmax()) if single else actions.argmax(axis=1)
        return actions[0] if single else actions
