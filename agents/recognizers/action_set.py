"""Recognizers: functions c(observation, action) that say which actions belong to a way of behaving."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gluerl import ParameterError, TaskError, TaskSpec, compiled
from gluerl.agents.policies.fixed import count_actions
from gluerl.parameters import Configurable, whole


@compiled
class ActionSet(Configurable):
    """Recognizes the same Discrete actions in every state."""

    accepts_tuples = True

    def __init__(self, actions: Iterable[int]) -> None:
        if not isinstance(actions, Iterable):
            raise ParameterError(f"ActionSet needs a list of actions, such as [0, 1]; got {actions!r}.")
        self.actions = sorted({whole("Each action of an ActionSet", action, 0, 2**24) for action in actions})
        if not self.actions:
            raise ParameterError("An ActionSet that is empty recognizes nothing. Give it at least one action.")
        self.member = np.isin(np.arange(self.actions[-1] + 2), self.actions).astype(np.float64)

    def setup(self, task: TaskSpec) -> None:
        if self.actions[-1] >= (count := count_actions("ActionSet", task)):
            raise TaskError(f"The ActionSet holds {self.actions[-1]}, but the task's actions are 0 to {count - 1}.")

    def __call__(self, observation: Any, action: int) -> float:
        return float(self.member[min(action, len(self.member) - 1)])
