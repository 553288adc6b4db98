"""Fixed policies: what prediction agents evaluate, and how off-policy learners behave."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import Discrete, ParameterError, TaskError, TaskSpec, compiled
from gluerl.action_sets import count_allowed, draw_allowed
from gluerl.parameters import Configurable, require_function
from gluerl.spaces import alike


class Policy(Configurable, ABC):
    """Chooses actions and does not learn. It may also define `probability(observation, action)`."""

    def setup(self, task: TaskSpec) -> None:
        """Fit the task. Raise `TaskError` if it does not suit."""

    @abstractmethod
    def act(self, observation: Any, rng: Generator) -> Any:
        """Choose an action, drawing any randomness from `rng`."""


@compiled
class UniformDiscrete(Policy):
    """Each of the actions that the task allows, equally often."""

    accepts_tuples = True

    def setup(self, task: TaskSpec) -> None:
        self.actions, self.allowed = count_actions("UniformDiscrete", task), task.allowed

    def act(self, observation: Any, rng: Generator) -> int:
        if self.allowed is not None:
            return draw_allowed(self.allowed, observation, self.actions, rng)
        return int(rng.random() * self.actions)

    def probability(self, observation: Any, action: int) -> float:
        if self.allowed is not None:
            return bool(self.allowed(observation, action)) / count_allowed(self.allowed, observation, self.actions)
        return 1.0 / self.actions


@compiled
class UniformContinuous(Policy):
    """Any point of the task's Box of actions, uniformly."""

    accepts_tuples = True

    def setup(self, task: TaskSpec) -> None:
        if isinstance(task.actions, Discrete) or not task.actions.bounded:
            raise TaskError(f"Uniform continuous actions need a bounded Box, but the task's are {task.actions}.")
        self.low, self.high = task.actions.low, task.actions.high
        widths = self.high - self.low
        self.density = float(np.prod(1.0 / widths[widths > 0]))

    def act(self, observation: Any, rng: Generator) -> Any:
        action = np.empty(len(self.low))
        for axis in range(len(action)):
            action[axis] = self.low[axis] + rng.random() * (self.high[axis] - self.low[axis])
        return action

    def probability(self, observation: Any, action: Any) -> float:
        return self.density


@compiled
class FunctionPolicy(Policy):
    """Acts by `function(observation, rng)`. Agents wrap a bare function in this themselves."""

    def __init__(self, function: Callable[[Any, Generator], Any]) -> None:
        self.function = function

    def act(self, observation: Any, rng: Generator) -> Any:
        return self.function(observation, rng)


@compiled
class StochasticPolicy(Policy):
    """Takes each Discrete action with the probability `function(observation, action)`."""

    def __init__(self, function: Callable[[Any, int], float]) -> None:
        self.function = require_function("StochasticPolicy's argument", function, "observation", "action")

    def setup(self, task: TaskSpec) -> None:
        self.actions = count_actions("StochasticPolicy", task)

    def act(self, observation: Any, rng: Generator) -> int:
        draw, total, choice = rng.random(), 0.0, 0
        for action in range(self.actions):
            probability = self.probability(observation, action)
            if total <= draw and probability > 0.0:
                choice = action
            total += probability
        require_total_of_one(total, observation)
        return choice

    def probability(self, observation: Any, action: int) -> float:
        probability = float(self.function(observation, action))
        if not 0.0 <= probability <= 1.0:
            raise ParameterError("A policy gave action {} the probability {}, outside 0 to 1.", action, probability)
        return probability


def require_total_of_one(total: float, observation: Any) -> None:
    if not abs(total - 1.0) <= 1e-6:
        raise ParameterError("A policy's probabilities must sum to 1, but in {} they sum to {}.", observation, total)


def count_actions(owner: str, task: TaskSpec) -> int:
    if not isinstance(task.actions, Discrete):
        raise TaskError(
            f"{owner} needs Discrete actions, but the task's are {task.actions}. "
            "Use a form of the task that has a finite set of actions."
        )
    return task.actions.n


def require_alike(mine: TaskSpec, theirs: TaskSpec) -> None:
    for kind in "observations", "actions":
        own, met = getattr(mine, kind), getattr(theirs, kind)
        if not alike(own, met):
            raise TaskError(f"This policy is for the {kind} {own}, but the task has {met}. Learn it with that task.")


def policy_parameter(name: str, value: Any) -> Any:
    """Check a parameter that is a policy, a function of (observation, rng), or None for uniform actions."""
    if value is None or (hasattr(value, "act") and not isinstance(value, type)):
        return value
    return FunctionPolicy(require_function(name, value, "observation", "rng"))


def set_up_policy(policy: Any, task: TaskSpec) -> Any:
    if policy is None:
        policy = UniformDiscrete() if isinstance(task.actions, Discrete) else UniformContinuous()
    if hasattr(policy, "setup"):
        policy.setup(task)
    return policy
