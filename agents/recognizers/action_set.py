"""Recognizers: functions c(observation, action) that say which actions belong to a way of behaving."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Box, ParameterError, TaskError, TaskSpec, compiled
from gluerl.agents.policies.fixed import count_actions
from gluerl.parameters import Configurable, real, whole


@compiled
class ActionSet(Configurable):
    """Recognizes the same Discrete actions in every state: wholly, or each to its degree in `grades`."""

    accepts_tuples = True

    def __init__(self, actions: Iterable[int], grades: Iterable[float] | None = None) -> None:
        if not isinstance(actions, Iterable):
            raise ParameterError(f"ActionSet needs a list of actions, such as [0, 1]; got {actions!r}.")
        listed = [whole("Each action of an ActionSet", action, 0, 2**24) for action in actions]
        degrees = [1.0] * len(listed)
        if grades is not None:
            degrees = [real("Each grade", grade, 0, 1) for grade in grades] if isinstance(grades, Iterable) else []
            if not len(degrees) == len(listed) == len(set(listed)):
                raise ParameterError(f"An ActionSet needs one grade for each action, listed once; got {grades!r}.")
        if not any(degrees):
            raise ParameterError("An ActionSet that is empty recognizes nothing. Give it at least one action.")
        self.actions = sorted(set(listed))
        self.member = np.zeros(self.actions[-1] + 2)
        self.member[listed] = degrees
        self.grades = None if grades is None else self.member[self.actions].tolist()

    def setup(self, task: TaskSpec) -> None:
        if self.actions[-1] >= (count := count_actions("ActionSet", task)):
            raise TaskError(f"The ActionSet holds {self.actions[-1]}, but the task's actions are 0 to {count - 1}.")

    def __call__(self, observation: Any, action: int) -> float:
        return float(self.member[min(action, len(self.member) - 1)])


@compiled
class ActionInterval(Configurable):
    """Recognizes the continuous actions from `low` to `high`: numbers, or one for each axis of the actions."""

    accepts_tuples = True

    def __init__(self, low: ArrayLike, high: ArrayLike) -> None:
        box = Box(low, high)
        self.low, self.high = box.low.copy(), box.high.copy()

    def setup(self, task: TaskSpec) -> None:
        actions = task.actions
        if not isinstance(actions, Box) or actions.size != len(self.low):
            raise TaskError(
                f"This ActionInterval needs actions of {len(self.low)} real number(s), but the task's are {actions}. "
                "Give a low and a high for each axis, or use an ActionSet for Discrete actions."
            )
        if (self.low > actions.high).any() or (self.high < actions.low).any():
            raise TaskError(f"The ActionInterval recognizes nothing: it lies outside the task's actions, {actions}.")

    def __call__(self, observation: Any, action: Any) -> float:
        return inside(self.low, self.high, action)


def inside(low: Any, high: Any, action: Any) -> float:
    result = 1.0
    for axis in range(len(low)):
        result *= (low[axis] <= action[axis]) & (action[axis] <= high[axis])
    return result
