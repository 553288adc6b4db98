"""The partners that the conformance checks pair a plug-in with."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl.action_sets import draw_allowed
from gluerl.compilation.marker import compiled
from gluerl.errors import ProtocolError
from gluerl.interfaces import Step
from gluerl.spaces import Box, Discrete, Floats, Space
from gluerl.task import TaskSpec
from gluerl.values import four_fields

CELLS = 6
DISCRETE_ACTIONS, BOX_ACTIONS = Discrete(4), Box([-1.0, 0.5], [1.0, 2.0])  # Not every Box holds 0.


@compiled
class DiscreteProbe:
    """A short noisy walk that ends at either side, and is pushed by the action."""

    def __init__(self, actions: Space) -> None:
        self.actions = actions

    def env_init(self, rng: Generator) -> TaskSpec:
        self.rng, self.position = rng, 0.0
        return TaskSpec(self.observations(), self.actions, discount=0.9)

    def observations(self) -> Space:
        return Discrete(CELLS)

    def observe(self) -> Any:
        return min(CELLS - 1, int(0.5 * (self.position + 1.0) * CELLS))

    def env_start(self) -> Any:
        self.position = self.rng.random() - 0.5
        return self.observe()

    def env_step(self, action: Any) -> Step:
        move = 0.2 * push(action) + self.rng.random() - 0.5
        self.position = min(1.0, max(-1.0, self.position + move))
        return Step(self.position - 0.25, self.observe(), abs(self.position) == 1.0)


@compiled
class BoxProbe(DiscreteProbe):
    """The same walk, seen as a vector."""

    def observations(self) -> Space:
        return Box([-1.0, 2.0], [1.0, 5.0])

    def observe(self) -> Any:
        return self.position, 2.0 + 3.0 * abs(self.position)


def push(action: Any) -> float:
    if isinstance(action, (int, np.integer)):
        return float(action) / 1.5 - 1.0
    return float(action[0])


def probe_tasks() -> dict[str, DiscreteProbe]:
    return {
        f"{kind} observations and {type(actions).__name__} actions": probe(actions)
        for actions in (DISCRETE_ACTIONS, BOX_ACTIONS)
        for kind, probe in (("Discrete", DiscreteProbe), ("Box", BoxProbe))
    }


@compiled
class DiscreteExplorer:
    """Takes random Discrete actions."""

    def agent_init(self, task: Any, rng: Generator) -> None:
        self.rng, self.n, self.allowed = rng, task.actions.n, task.allowed

    def act(self, observation: Any) -> Any:
        if self.allowed is not None:
            return draw_allowed(self.allowed, observation, self.n, self.rng)
        return int(self.rng.random() * self.n)

    def agent_start(self, observation: Any) -> Any:
        return self.act(observation)

    def agent_step(self, reward: float, observation: Any) -> Any:
        return self.act(observation)

    def agent_end(self, reward: float) -> None:
        pass


@compiled
class BoxExplorer(DiscreteExplorer):
    """Takes random Box actions, the bounds themselves included. It keeps to a short stretch of an unbounded axis."""

    def agent_init(self, task: Any, rng: Generator) -> None:
        low, high = task.actions.low, task.actions.high
        self.rng = rng
        self.low: Floats = np.where(low == -math.inf, np.minimum(high - 2.0, -1.0), low)
        self.high: Floats = np.where(high == math.inf, np.maximum(low + 2.0, 1.0), high)

    def act(self, observation: Any) -> Any:
        action = np.empty(len(self.low))
        for axis in range(len(action)):
            low, high = self.low[axis], self.high[axis]
            action[axis] = min(high, max(low, low + (1.2 * self.rng.random() - 0.1) * (high - low)))
        return action


class Relay:
    """Passes calls on to an environment."""

    def __init__(self, environment: Any) -> None:
        self.environment, self.env_init, self.env_start = environment, environment.env_init, environment.env_start
        self.env_cleanup = getattr(environment, "env_cleanup", lambda: None)


class Abrupt(Relay):
    """Ends every episode at its first step."""

    def env_step(self, action: Any) -> Step:
        reward, observation, _, _ = four_fields(self.environment.env_step(action))
        return Step(reward, observation, True)


class FlagWatcher(Relay):
    """Looks at the flags of each step, which a run only converts to bool."""

    def env_step(self, action: Any) -> Any:
        step = four_fields(self.environment.env_step(action))
        for name, value in zip(("terminal", "truncated"), step[2:], strict=True):
            if not (isinstance(value, int | np.integer | np.bool_) and value in (0, 1)):
                raise ProtocolError(
                    f"env_step gave {name}={value!r}, which must be True or False. "
                    "The order is Step(reward, observation, terminal, truncated)."
                )
        return step
