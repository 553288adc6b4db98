"""Classes in the style of the University of Alberta's Reinforcement Learning courses on Coursera."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from gluerl.adapters.base import (
    AGENT_METHODS,
    ENVIRONMENT_METHODS,
    Adapter,
    LooseAgent,
    LooseEnvironment,
    is_agent,
    is_maker,
    refuse_task,
    sizes,
)
from gluerl.adapters.info import Info
from gluerl.errors import ParameterError
from gluerl.interfaces import Step
from gluerl.task import TaskSpec


def from_coursera(
    plugin: Any,
    info: Mapping[str, Any] | None = None,
    /,
    *,
    task: TaskSpec | str | None = None,
    seed_globals: bool = True,
    **parameters: Any,
) -> Any:
    """Adapt an agent that has `agent_init(agent_info)`, or an environment that has `env_init(env_info)`.

    Args:
        plugin: A class, or an instance.
        info: Its dictionary. Seeds, `num_states` and `num_actions` are supplied if they are left out.
        task: An environment's spaces and discount.
        seed_globals: False leaves `random` and `np.random` as they are, for a script that seeds them itself.
        parameters: More entries for the dictionary. One that the plug-in never reads is an error.
    """
    if not isinstance(info, Mapping | None):
        raise ParameterError(f"The second argument is the plug-in's dictionary, and a task is task=...; got {info!r}.")
    plugin = plugin() if is_maker(plugin, "agent_step", "env_step") else plugin
    settings = Settings(info or {}, parameters)
    if is_agent(plugin, "Coursera", AGENT_METHODS, ENVIRONMENT_METHODS):
        refuse_task(plugin, task)
        return CourseraAgent(plugin, settings, seed_globals)
    return CourseraEnvironment(plugin, settings, task, seed_globals)


class Settings:
    def __init__(self, info: Mapping[str, Any], parameters: Mapping[str, Any]) -> None:
        self.info, self.parameters = dict(info), dict(parameters)

    def initialise(self, adapter: Adapter, init: Callable[..., Any], facts: dict[str, int], **fallbacks: Any) -> None:
        info = Info(adapter.name, self.info | self.parameters, adapter.rng, facts, **fallbacks)
        init(*[info][: len(inspect.signature(init).parameters)])  # Earlier courses passed no dictionary.
        if not any(value is info for value in getattr(adapter.plugin, "__dict__", {}).values()):
            info.require_read(self.parameters)


class CourseraAgent(LooseAgent):
    def __init__(self, plugin: Any, settings: Settings, seed_globals: bool) -> None:
        super().__init__(plugin, seed_globals)
        self.settings = settings

    def set_up(self, task: TaskSpec) -> None:
        super().set_up(task)
        self.settings.initialise(self, self.plugin.agent_init, sizes(task), discount=task.discount, gamma=task.discount)

    def agent_start(self, observation: Any) -> Any:
        self.begin_episode()
        return self.actions.ours(self.plugin.agent_start(self.observations.theirs(observation)))

    def agent_step(self, reward: float, observation: Any) -> Any:
        return self.actions.ours(self.plugin.agent_step(reward, self.observations.theirs(observation)))

    def agent_end(self, reward: float) -> None:
        self.plugin.agent_end(reward)


class CourseraEnvironment(LooseEnvironment):
    def __init__(self, plugin: Any, settings: Settings, task: TaskSpec | str | None, seed_globals: bool) -> None:
        super().__init__(plugin, task, seed_globals)
        self.settings = settings

    def set_up(self) -> TaskSpec:
        self.settings.initialise(self, self.plugin.env_init, {})
        return self.task

    def env_start(self) -> Any:
        self.begin_episode()
        return self.observe(self.plugin.env_start())

    def env_step(self, action: Any) -> Step:
        step = self.plugin.env_step(self.actions.theirs(action))
        reward, observation, terminal = self.fields(step, "reward", "observation", "terminal")
        return Step(reward, self.observe(observation, terminal), bool(terminal))
