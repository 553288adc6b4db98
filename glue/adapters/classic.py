"""Classes written for RL-Glue's classic Python codec (`rlglue` 2.02), once they are valid Python 3."""

import inspect
import random
from typing import Any

from numpy.random import Generator

from gluerl.adapters.base import (
    AGENT_METHODS,
    ENVIRONMENT_METHODS,
    AgentAdapter,
    EnvironmentAdapter,
    as_task,
    is_agent,
    is_maker,
    name_of,
    refuse_task,
)
from gluerl.adapters.classic_types import Action, Observation, RL_Abstract_Type
from gluerl.adapters.global_seeds import draw_seed
from gluerl.errors import ParameterError, ProtocolError
from gluerl.interfaces import Step
from gluerl.parameters import check_keywords
from gluerl.protocol.layout import Value
from gluerl.task import TaskSpec


def from_classic(
    plugin: Any, /, *, task: TaskSpec | str | None = None, seed_globals: bool = True, **parameters: Any
) -> Any:
    """Adapt an agent or an environment that deals in `intArray`, `doubleArray` and `charArray`.

    Args:
        plugin: A class, or an instance.
        task: For an environment whose own task spec is empty, private or wrong.
        seed_globals: False leaves `random`, `np.random` and the plug-in's `random.Random` attributes as they are.
        parameters: For the constructor.
    """
    if is_maker(plugin, "agent_step", "env_step"):
        check_keywords(name_of(plugin), plugin, parameters)
        plugin = plugin(**parameters)
    elif parameters:
        raise ParameterError(f"This {name_of(plugin)} is built already. To give it parameters, pass its class.")
    if is_agent(plugin, "classic", AGENT_METHODS, ENVIRONMENT_METHODS):
        refuse_task(plugin, task)
        return ClassicAgent(plugin, seed_globals)
    return ClassicEnvironment(plugin, None if task is None else as_task(task), seed_globals)


class ClassicAgent(AgentAdapter):
    def set_up(self, task: TaskSpec) -> None:
        self.observations, self.actions = task.observation_layout, task.action_layout
        if self.seed_globals:
            _seed_attributes(self.plugin, self.rng)
        self.plugin.agent_init(task.text)

    def agent_start(self, observation: Any) -> Any:
        self.begin_episode()
        return self._act(self.plugin.agent_start(_theirs(self.observations.encode(observation), Observation())))

    def agent_step(self, reward: float, observation: Any) -> Any:
        return self._act(self.plugin.agent_step(reward, _theirs(self.observations.encode(observation), Observation())))

    def agent_end(self, reward: float) -> None:
        self.plugin.agent_end(reward)

    def _act(self, action: Any) -> Any:
        what = f"{self.name} chose the action"
        return self.actions.decode(_ours(action, what), what)


class ClassicEnvironment(EnvironmentAdapter):
    def __init__(self, plugin: Any, task: TaskSpec | None, seed_globals: bool) -> None:
        super().__init__(plugin, seed_globals)
        self.declared, self.what = task, f"{self.name} returned the observation"

    def set_up(self) -> TaskSpec:
        if self.seed_globals:
            _seed_attributes(self.plugin, self.rng)
        text = self.plugin.env_init()
        task = self.declared or TaskSpec.parse(str(text or ""), strict=False)
        self.observations, self.actions = task.observation_layout, task.action_layout
        return task

    def env_start(self) -> Any:
        self.begin_episode()
        return self.observations.decode(_ours(self.plugin.env_start(), self.what), self.what)

    def env_step(self, action: Any) -> Step:
        step = self.plugin.env_step(_theirs(self.actions.encode(action), Action()))
        try:
            reward, observation, flag = step.r, step.o, int(step.terminal)
        except (AttributeError, TypeError):
            raise ProtocolError(
                f"{self.name}.env_step must return Reward_observation_terminal; got {step!r}."
            ) from None
        if flag == 1:
            value = Value() if observation is None else _ours(observation, self.what)
            return Step(reward, self.observations.decode_terminal(value), True)
        # To RL-Glue, any other flag but 0 is a cut-off.
        return Step(reward, self.observations.decode(_ours(observation, self.what), self.what), False, flag != 0)


def _theirs(value: Value, blank: RL_Abstract_Type) -> RL_Abstract_Type:
    blank.intArray, blank.doubleArray = list(value.ints), list(value.doubles)
    blank.charArray = list(value.chars.decode("latin-1"))
    return blank


def _ours(value: Any, what: str) -> Value:
    try:
        chars = "".join(char or "\0" for char in value.charArray).encode("latin-1")
        return Value(tuple(map(int, value.intArray)), tuple(map(float, value.doubleArray)), chars)
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise ProtocolError(
            f"{what} {value!r}, but it must have lists of numbers as intArray and doubleArray, "
            "and of Latin-1 letters as charArray."
        ) from None


def _seed_attributes(plugin: Any, rng: Generator) -> None:
    """The codec's samples, and so most of their descendants, keep an unseeded `randGenerator = Random()`."""
    for name, value in inspect.getmembers_static(plugin, lambda member: isinstance(member, random.Random)):
        value.seed(draw_seed(rng))
        getattr(plugin, "__dict__", {})[name] = value  # Files store what the instance holds, and nothing of its class.
