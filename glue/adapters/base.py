"""What the adapters of the three RL-Glue dialects have in common."""

from abc import ABC, abstractmethod
from typing import Any

from numpy.random import Generator

from gluerl.adapters import global_seeds
from gluerl.adapters.members import Members
from gluerl.adapters.naming import Named
from gluerl.errors import ParameterError, ProtocolError
from gluerl.parameters import flag
from gluerl.spaces import Discrete
from gluerl.task import TaskSpec

AGENT_METHODS = ("agent_init", "agent_start", "agent_step", "agent_end")
ENVIRONMENT_METHODS = ("env_init", "env_start", "env_step")


class Adapter(Named, ABC):
    """`plugin` is the adapted object, which holds what was learned."""

    def __init__(self, plugin: Any, seed_globals: bool) -> None:
        self.plugin, self.seed_globals = plugin, flag("seed_globals", seed_globals)
        self.name = name_of(plugin)
        self.take_name(self.name)

    def begin_run(self, rng: Generator) -> None:
        self.rng = rng
        global_seeds.give_back(self)
        self.begin_episode()

    def begin_episode(self) -> None:
        """A resumed run has no init, so the global generators are borrowed anew here."""
        if self.seed_globals:
            global_seeds.borrow(self, self.rng)

    def end_run(self, cleanup: str) -> None:
        try:
            self.optional(cleanup)
        finally:
            global_seeds.give_back(self)

    def optional(self, method: str, *arguments: Any) -> Any:
        """The answer of a method that the plug-in may lack, with None as the empty message."""
        answer = getattr(self.plugin, method)(*arguments) if hasattr(self.plugin, method) else None
        return "" if answer is None else answer


class AgentAdapter(Adapter):
    @abstractmethod
    def set_up(self, task: TaskSpec) -> None: ...

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.begin_run(rng)
        self.set_up(task)

    def agent_cleanup(self) -> None:
        self.end_run("agent_cleanup")

    def agent_message(self, message: Any) -> Any:
        return self.optional("agent_message", message)


class EnvironmentAdapter(Adapter):
    @abstractmethod
    def set_up(self) -> TaskSpec: ...

    def env_init(self, rng: Generator) -> TaskSpec:
        self.begin_run(rng)
        return self.set_up()

    def env_cleanup(self) -> None:
        self.end_run("env_cleanup")

    def env_message(self, message: Any) -> Any:
        return self.optional("env_message", message)


class LooseAgent(AgentAdapter):
    """An agent of a dialect whose observations and actions are any Python objects."""

    def set_up(self, task: TaskSpec) -> None:
        self.observations = Members(task.observations, f"{self.name} was given the observation")
        self.actions = Members(task.actions, f"{self.name} chose the illegal action")


class LooseEnvironment(EnvironmentAdapter):
    """An environment of such a dialect, with the task that the user has declared for it."""

    def __init__(self, plugin: Any, task: TaskSpec | str | None, seed_globals: bool) -> None:
        super().__init__(plugin, seed_globals)
        if task is None:
            raise ParameterError(
                f"{self.name} declares no spaces, so it needs a task: task=TaskSpec(Discrete(48), Discrete(4)), say, "
                'or on the command line -e "task=TaskSpec(Box([-1, 0], [1, 5]), Discrete(3), discount=0.9)".'
            )
        self.task = as_task(task)
        self.observations = Members(self.task.observations, f"{self.name} returned the observation")
        self.actions = Members(self.task.actions, f"{self.name} was given the action")

    def observe(self, observation: Any, terminal: bool = False) -> Any:
        """No agent sees a terminal observation, so it may be None or off the map. The one before then stands in."""
        try:
            self.latest = self.observations.ours(observation)
        except ProtocolError:
            if not terminal:
                raise
        return self.latest

    def fields(self, step: Any, *names: str) -> Any:
        if not (isinstance(step, tuple | list) and len(step) == len(names)):
            raise ProtocolError(f"{self.name} must answer a step with ({', '.join(names)}); got {step!r}.")
        return step


def name_of(plugin: Any) -> str:
    return str(getattr(plugin, "__name__", type(plugin).__name__))


def as_task(task: object) -> TaskSpec:
    if not isinstance(task, TaskSpec | str):
        raise ParameterError(f"task must be TaskSpec(observations, actions), or a task spec's text; got {task!r}.")
    return TaskSpec.parse(task) if isinstance(task, str) else task


def is_maker(plugin: Any, *methods: str) -> bool:
    """Whether this is a class or a factory, as opposed to an object that has one of the methods."""
    return isinstance(plugin, type) or (callable(plugin) and not any(hasattr(plugin, name) for name in methods))


def is_agent(plugin: Any, dialect: str, agent: tuple[str, ...], environment: tuple[str, ...]) -> bool:
    """Which of the dialect's two sets of methods the plug-in has."""
    for methods in agent, environment:
        if all(hasattr(plugin, name) for name in methods):
            return methods is agent
    raise ProtocolError(
        f"{name_of(plugin)} is not in the {dialect} dialect, where an agent has {', '.join(agent)} "
        f"and an environment has {', '.join(environment)}."
    )


def refuse_task(agent: Any, task: object) -> None:
    if task is not None:
        raise ParameterError(f"{name_of(agent)} is an agent, and gets its task from the environment. Leave task out.")


def is_seed(name: object) -> bool:
    return isinstance(name, str) and (name == "seed" or name.endswith("_seed"))


def sizes(task: TaskSpec) -> dict[str, int]:
    """What agents are customarily told about their task."""
    spaces = {"num_states": task.observations, "num_actions": task.actions}
    return {name: space.n for name, space in spaces.items() if isinstance(space, Discrete)}
