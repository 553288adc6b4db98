"""Policies that are tables, such as planners return."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

from gluerl import Discrete, ParameterError, TaskError, TaskSpec, compiled
from gluerl.agents.policies.fixed import Policy, count_actions
from gluerl.agents.policies.softmax import draw
from gluerl.arrays import distributions, finite_array, indices
from gluerl.finite_model import MOST_PAIRS


def policy_table(table: ArrayLike) -> NDArray[Any]:
    """A checked copy of a policy: an action for each state, or a row of probabilities for each."""
    array = finite_array("policy", table)
    if array.ndim not in (1, 2) or not array.size:
        raise ParameterError(f"policy must be actions [state] or probabilities [state, action]; got {table!r:.80}.")
    return indices("policy", array, MOST_PAIRS) if array.ndim == 1 else distributions("policy", array)


def require_fit(table: NDArray[Any], states: int, actions: int) -> None:
    if table.shape != (states, actions)[: table.ndim]:
        raise TaskError(
            f"The policy has the shape {table.shape}, but the task has {states:,} states and {actions:,} actions."
        )
    if table.ndim == 1 and table.max() >= actions:
        raise TaskError(
            f"The policy takes action {table.max()} in state {table.argmax()}, but the task's are 0 to {actions - 1}."
        )


@compiled
class TabularPolicy(Policy):
    """Takes the action `table[state]`, or each action with the probability `table[state, action]`."""

    accepts_tuples = True

    def __init__(self, table: ArrayLike) -> None:
        self.table = policy_table(table)

    def setup(self, task: TaskSpec) -> None:
        if not isinstance(task.observations, Discrete):
            raise TaskError(f"A tabular policy needs Discrete observations, but the task has {task.observations}.")
        require_fit(self.table, task.observations.n, count_actions("A tabular policy", task))
        # Both forms are always there, so that one compilation serves either.
        self.random = self.table.ndim == 2
        self.choices = self.table.argmax(axis=1) if self.random else self.table
        self.chances = self.table if self.random else np.zeros((0, 0))

    def act(self, observation: int, rng: Generator) -> int:
        if self.random:
            return draw(self.chances[observation], self.chances.shape[1], rng)
        return int(self.choices[observation])

    def probability(self, observation: int, action: int) -> float:
        if self.random:
            return float(self.chances[observation, action])
        return 1.0 if self.choices[observation] == action else 0.0
