"""Wrappers that hold plug-ins to their task spec, so that the loop itself needs no checks."""

import math
from typing import Any, NamedTuple

import numpy as np

from gluerl.compilation.marker import compiled
from gluerl.errors import ProtocolError
from gluerl.spaces import Box, Discrete, Space
from gluerl.task import TaskSpec, declared_spaces
from gluerl.values import four_fields, fresh_array, numbers

WHOLE_NUMBERS = (int, np.integer, np.bool_)
NUMBERS = (float, np.floating, *WHOLE_NUMBERS)
LONGEST_TUPLE = 32  # Compiled code passes a tuple element by element.


@compiled
class Index:
    """Admits the members of a Discrete space, as ints."""

    def __init__(self, space: Discrete, role: str) -> None:
        self.n = space.n
        self.complaint = role + " {!r}" + f", but {space} holds only the whole numbers 0 to {space.n - 1}."
        self.example = 0

    def admit(self, value: Any) -> Any:
        index = int(value) if isinstance(value, WHOLE_NUMBERS) else -1
        if not 0 <= index < self.n:
            raise ProtocolError(self.complaint, value)
        return index


@compiled(boundscheck=False, constants=("size",))
class Vector:
    """Admits finite vectors of a Box's length, in whatever form costs least."""

    def __init__(self, space: Box, role: str) -> None:
        self.size = space.size
        self.complaint = role + " {}" + f", but its task spec promises {space.size} finite number(s)."
        self.example: Any = (0.0,) * space.size

    def admit(self, value: Any) -> Any:
        vector = numbers(value)
        if len(vector) != self.size:
            raise ProtocolError(self.complaint, vector)
        for number in vector:
            if not math.isfinite(number):
                raise ProtocolError(self.complaint, vector)
        return vector


@compiled
class FreshVector(Vector):
    """Hands vectors on as new arrays, which the receiver may keep."""

    def __init__(self, space: Box, role: str) -> None:
        super().__init__(space, role)
        self.example = np.zeros(space.size)

    def admit(self, value: Any) -> Any:
        return fresh_array(super().admit(value))


@compiled(boundscheck=False)
class BoundedVector(FreshVector):
    """Admits only what lies within the Box. Observations may stray; actions may not."""

    def __init__(self, space: Box, role: str) -> None:
        super().__init__(space, role)
        self.low, self.high = space.low, space.high
        self.complaint = role + " {}" + f", but the task's actions are the finite vectors in {space}."

    def admit(self, value: Any) -> Any:
        vector = super().admit(value)
        for axis in range(self.size):
            if not self.low[axis] <= vector[axis] <= self.high[axis]:
                raise ProtocolError(self.complaint, vector)
        return vector


class Anything:
    """Stands where an empty or private task spec declares no space."""

    example = None

    def admit(self, value: Any) -> Any:
        return value


def accepts_tuples(part: object) -> bool:
    """Whether a part only indexes `Box` observations and never keeps them, so that it needs no array of its own.

    A class says so with `accepts_tuples`. Subclasses do not inherit the promise, since they may break it.
    """
    return "accepts_tuples" in vars(type(part)) and bool(part.accepts_tuples)  # type: ignore[attr-defined]


def observation_check(space: Space | None, role: str, tuples: bool) -> Index | Vector | Anything:
    if space is None:
        return Anything()
    if isinstance(space, Discrete):
        return Index(space, role)
    return Vector(space, role) if tuples and space.size <= LONGEST_TUPLE else FreshVector(space, role)


def action_check(space: Space | None, role: str) -> Index | Vector | Anything:
    return BoundedVector(space, role) if isinstance(space, Box) else observation_check(space, role, tuples=False)


@compiled
class CheckedEnvironment:
    def __init__(self, environment: Any, task: TaskSpec, tuples: bool) -> None:
        name = type(environment).__name__
        self.plugin = environment
        tuples = tuples and task.allowed is None  # That function is promised arrays.
        self.observations = observation_check(declared_spaces(task)[0], f"{name} returned the observation", tuples)
        order = "The order is Step(reward, observation, terminal)."
        self.complaint = name + " returned the reward {!r}, but a reward must be one finite number. " + order

    def env_start(self) -> Any:
        return self.observations.admit(self.plugin.env_start())

    def env_step(self, action: Any) -> tuple[float, Any, bool, bool]:
        reward, observation, terminal, truncated = four_fields(self.plugin.env_step(action))
        return self.admit_reward(reward), self.observations.admit(observation), bool(terminal), bool(truncated)

    def admit_reward(self, value: Any) -> float:
        reward = float(value) if isinstance(value, NUMBERS) else math.nan
        if not math.isfinite(reward):
            raise ProtocolError(self.complaint, value)
        return reward


@compiled
class CheckedAgent:
    def __init__(self, agent: Any, task: TaskSpec) -> None:
        role = f"{type(agent).__name__} chose the illegal action"
        self.plugin = agent
        self.listener = agent if hasattr(agent, "agent_cutoff") else Indifferent()
        self.actions = action_check(declared_spaces(task)[1], role)
        self.allowed, self.complaint = task.allowed, role + " {}: the task does not allow it in {}."

    def agent_start(self, observation: Any) -> Any:
        return self.admit(observation, self.plugin.agent_start(observation))

    def agent_step(self, reward: float, observation: Any) -> Any:
        return self.admit(observation, self.plugin.agent_step(reward, observation))

    def admit(self, observation: Any, value: Any) -> Any:
        action = self.actions.admit(value)
        if self.allowed is not None and not self.allowed(observation, action):
            raise ProtocolError(self.complaint, action, observation)
        return action

    def agent_end(self, reward: float) -> None:
        self.plugin.agent_end(reward)

    def agent_cutoff(self) -> None:
        self.listener.agent_cutoff()


@compiled
class Indifferent:
    """Stands in for an agent that has no `agent_cutoff`."""

    def agent_cutoff(self) -> None:
        pass


class Checks(NamedTuple):
    """Two initialised plug-ins, and what to hold them to."""

    agent: Any
    environment: Any
    task: TaskSpec
    tuples: bool

    def new(self) -> tuple[CheckedAgent, CheckedEnvironment]:
        return CheckedAgent(self.agent, self.task), CheckedEnvironment(self.environment, self.task, self.tuples)
