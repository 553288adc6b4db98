"""Classes written for Andrew Patterson's RlGlue 2.x, which have `start`, `step` and `end` and no initialisation."""

import inspect
import threading
from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from gluerl.adapters.base import LooseAgent, LooseEnvironment, is_agent, is_maker, is_seed, name_of, refuse_task, sizes
from gluerl.adapters.global_seeds import draw_seed
from gluerl.errors import ParameterError, ProtocolError
from gluerl.interfaces import Step
from gluerl.parameters import check_keywords
from gluerl.spaces import Box, Discrete
from gluerl.task import TaskSpec

AGENT_METHODS, ENVIRONMENT_METHODS = ("start", "step", "end"), ("start", "step")

_passing = threading.local()
"""Carries `extra` from an adapted environment to an adapted agent, past a loop that has no place for it."""


def from_andnp(
    plugin: Any, /, *, task: TaskSpec | str | None = None, seed_globals: bool = True, **parameters: Any
) -> Any:
    """Adapt an agent that has `start`, `step` and `end`, or an environment that has `start` and `step`.

    Args:
        plugin: A class or a factory, which each run calls anew. Or an instance, which is used as it is.
        task: An environment's spaces and discount.
        seed_globals: False leaves `random` and `np.random` as they are, for a script that seeds them itself.
        parameters: For the constructor. Seeds and the task's sizes are supplied if they are left out.
    """
    maker = Maker(plugin, parameters) if is_maker(plugin, "step") else None
    if parameters and not maker:
        raise ParameterError(f"This {name_of(plugin)} is built already. To give it parameters, pass its class.")
    is_factory = maker and not isinstance(plugin, type)
    if task is None if is_factory else is_agent(plugin, "andnp", AGENT_METHODS, ENVIRONMENT_METHODS):
        refuse_task(plugin, task)
        return AndnpAgent(plugin, maker, seed_globals)
    return AndnpEnvironment(plugin, maker, task, seed_globals)


class Maker:
    def __init__(self, function: Callable[..., Any], parameters: dict[str, Any]) -> None:
        check_keywords(name_of(function), function, parameters)
        self.function, self.parameters = function, parameters

    def make(self, rng: Generator, facts: dict[str, Any], **fallbacks: Any) -> Any:
        """`facts` take the place of the constructor's own defaults. `fallbacks` serve only where it has none."""
        keywords, facts = dict(self.parameters), facts | {"rng": rng}
        for name, parameter in inspect.signature(self.function).parameters.items():
            if name in keywords or parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            if is_seed(name):
                keywords[name] = draw_seed(rng)
            elif name in facts:
                keywords[name] = facts[name]
            elif parameter.default is parameter.empty:
                if name not in fallbacks:
                    owner = name_of(self.function)
                    raise ParameterError(f"{owner} needs a value for {name}. Give it the parameter {name}=VALUE.")
                keywords[name] = fallbacks[name]
        return self.function(**keywords)


class AndnpAgent(LooseAgent):
    def __init__(self, plugin: Any, maker: Maker | None, seed_globals: bool) -> None:
        super().__init__(plugin, seed_globals)
        self.maker, self.has_run = maker, False

    def set_up(self, task: TaskSpec) -> None:
        super().set_up(task)
        if self.maker:
            fallbacks: dict[str, Any] = {"discount": task.discount, "gamma": task.discount}
            if isinstance(task.observations, Box):
                fallbacks["observations"] = (task.observations.size,)
            if isinstance(task.actions, Discrete):
                fallbacks["actions"] = task.actions.n
            self.plugin = self.maker.make(self.rng, sizes(task), **fallbacks)
            if not is_agent(self.plugin, "andnp", AGENT_METHODS, ENVIRONMENT_METHODS):
                raise ParameterError(f"{self.name} builds an environment, so it needs task=TaskSpec(...).")
        elif self.has_run:
            raise ProtocolError(
                f"This {self.name} has run before, and has no way to forget. "
                "Give from_andnp its class, so that each run builds a new one, or go on with resume=True."
            )

    def agent_start(self, observation: Any) -> Any:
        self.begin_episode()
        self.has_run, _passing.extra = True, {}
        return self.actions.ours(self.plugin.start(self.observations.theirs(observation)))

    def agent_step(self, reward: float, observation: Any) -> Any:
        return self.actions.ours(self.plugin.step(reward, self.observations.theirs(observation), _take_extra()))

    def agent_end(self, reward: float) -> None:
        self.plugin.end(reward, _take_extra())


def _take_extra() -> Any:
    return vars(_passing).pop("extra", {})


class AndnpEnvironment(LooseEnvironment):
    def __init__(self, plugin: Any, maker: Maker | None, task: TaskSpec | str | None, seed_globals: bool) -> None:
        super().__init__(plugin, task, seed_globals)
        self.maker = maker

    def set_up(self) -> TaskSpec:
        if self.maker:
            self.plugin = self.maker.make(self.rng, {})
        return self.task

    def env_start(self) -> Any:
        self.begin_episode()
        return self.observe(self.plugin.start())

    def env_step(self, action: Any) -> Step:
        step = self.fields(self.plugin.step(self.actions.theirs(action)), "obs", "reward", "term", "trunc", "extra")
        observation, reward, terminal, truncated, _passing.extra = step
        return Step(reward, self.observe(observation, terminal), bool(terminal), bool(truncated and not terminal))
