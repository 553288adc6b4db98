"""What the learned models share: taking transitions, in one batch or as they come."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Box, ParameterError, TaskError, TaskSpec, Transitions
from gluerl.agents.regression import Regressor, Ridge
from gluerl.arrays import finite_array, indices
from gluerl.parameters import Configurable
from gluerl.spaces import Floats, alike
from gluerl.transitions import checked_transitions


class UndeterminedError(TaskError):
    """The model allows no plan, though with more transitions it may."""


class LearnedModel(Configurable, ABC):
    """A model of a task, estimated from its transitions.

    Attributes:
        task: The task that was given, or else the least one that holds the first transitions.
        samples: How many transitions it has been given.
    """

    task: TaskSpec
    samples = 0
    inferred = False

    @abstractmethod
    def setup(self, task: TaskSpec) -> None:
        """Forget everything, and prepare for this task. Raise `TaskError` if it does not suit."""

    @abstractmethod
    def add(self, transitions: Transitions) -> None:
        """Learn from transitions that have been checked."""

    def refresh(self) -> None:
        """Do now the work that a prediction would find waiting."""

    def fit(self, transitions: Transitions, task: TaskSpec | None = None) -> Self:
        """Forget all earlier transitions, and learn from these. If they are refused, the model stays as it was."""
        fresh = copy.copy(self)
        fresh.samples = 0
        fresh.update(transitions, task).refresh()
        vars(self).update(vars(fresh))
        return self

    def update(self, transitions: Transitions, task: TaskSpec | None = None) -> Self:
        """Add transitions. The result is that of `fit` on all of them. Give the task with the first."""
        if self.samples:
            if task is not None:
                self.require_suits(task)
            transitions, _ = checked_transitions(transitions, task or self._limits())
            self.task, self.inferred = task or self.task, self.inferred and task is None
        else:
            self.inferred = task is None
            transitions, self.task = checked_transitions(transitions, task)
            self.setup(self.task)
        self.add(transitions)
        self.samples += len(transitions)
        return self

    def _limits(self) -> TaskSpec:
        """The range of the first actions is no limit on later ones."""
        if self.inferred and isinstance(self.task.actions, Box):
            endless = np.full(self.task.actions.size, np.inf)
            return TaskSpec(self.task.observations, Box(-endless, endless))
        return self.task

    def require_fitted(self) -> None:
        if not self.samples:
            raise ParameterError(f"{type(self).__name__} has no transitions yet. Call fit(transitions, task) first.")

    def require_suits(self, task: TaskSpec) -> None:
        if not isinstance(task, TaskSpec):
            raise ParameterError(f"task must be a TaskSpec, such as a run's result.task; got {type(task).__name__}.")
        for ours, theirs in (self.task.observations, task.observations), (self.task.actions, task.actions):
            if not alike(ours, theirs):
                raise TaskError(
                    f"The model was fitted to {ours}, where this task has {theirs}. "
                    "Fit it to this task's transitions, and name the task: fit(transitions, task)."
                )


class RegressionModel(LearnedModel):
    """A model of how `Box` observations change."""

    def __init__(self, regressor: Regressor | None, wrap: Sequence[int]) -> None:
        self.regressor, self.wrap = regressor_parameter("regressor", regressor), wrap

    def setup(self, task: TaskSpec) -> None:
        if not isinstance(task.observations, Box):
            raise TaskError(
                f"{type(self).__name__} needs Box observations, but the task has {task.observations}. "
                "Use CountedModel for states, or give a task with a Box if these numbers are measurements."
            )
        self.size, self._wrapped = task.observations.size, axes("wrap", self.wrap, task.observations.size)
        self._low = task.observations.low[self._wrapped]
        self._period = task.observations.high[self._wrapped] - self._low
        if len(self._wrapped) and (self.inferred or not (np.isfinite(self._period) & (self._period > 0)).all()):
            raise TaskError("wrap takes its periods from the task's ranges. Give a task in which they are finite.")

    def short_way(self, difference: Floats) -> Floats:
        """Differences of observations, taken the short way round on the axes that wrap."""
        if not len(self._wrapped):
            return difference
        turns = np.zeros_like(difference)
        turns[..., self._wrapped] = self._period * np.round(difference[..., self._wrapped] / self._period)
        return difference - turns

    def changes(self, transitions: Transitions) -> Floats:
        return self.short_way(transitions.next_observation - transitions.observation)


def regressor_parameter(name: str, value: object) -> Regressor:
    if value is not None and not isinstance(value, Regressor):
        raise ParameterError(f"{name} must be a regressor, such as Ridge(Polynomial(2)); got {value!r:.80}.")
    return Ridge() if value is None else value


def blank(regressor: Regressor) -> Regressor:
    return copy.deepcopy(regressor).forget()


def axes(name: str, value: Any, size: int) -> Any:
    """Positions in the observation; all of them for None."""
    return np.arange(size) if value is None else np.ravel(indices(name, value, size))


def rows(name: str, value: ArrayLike, width: int) -> Floats:
    """One row or many, as a matrix."""
    array = finite_array(name, value)
    if array.ndim > 2 or not array.size or (array.shape[-1:] != (width,) and (width > 1 or array.ndim == 2)):
        raise ParameterError(f"{name} must be one row or many, each of {width} number(s); got the shape {array.shape}.")
    return array.reshape(-1, width)


def paired(first: Any, second: Any) -> tuple[Any, Any]:
    """Equally many rows of each, repeating a single one."""
    if len(first) == len(second):
        return first, second
    count = max(len(first), len(second))
    if {len(first), len(second)} - {1, count}:
        raise ParameterError(f"Give one observation, or one for each row; got {len(first):,} for {len(second):,}.")
    return np.broadcast_to(first, (count, *first.shape[1:])), np.broadcast_to(second, (count, *second.shape[1:]))
