"""What an agent and an environment must provide. Subclassing is optional: any object with these methods will do."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from numpy.random import Generator

from gluerl.parameters import Configurable
from gluerl.task import TaskSpec


class Step(NamedTuple):
    """What an environment answers to an action. A plain tuple in this order is accepted too.

    `terminal` is a real ending, after which nothing more can be earned. `truncated` is a cut-off such as a time
    limit: the episode stops, but learners still bootstrap from the observation.
    """

    reward: float
    observation: Any
    terminal: bool
    truncated: bool = False


class Agent(Configurable, ABC):
    """Chooses actions, and usually learns.

    Observations and actions are ints for a `Discrete` space and float arrays for a `Box`. An agent may keep an
    observation: it never changes afterwards. Define `agent_freeze(frozen)` to allow `run(..., learn=False)`.
    """

    @abstractmethod
    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        """Forget everything and prepare for this task. Draw all randomness from `rng`."""

    @abstractmethod
    def agent_start(self, observation: Any) -> Any:
        """Return the first action of an episode."""

    @abstractmethod
    def agent_step(self, reward: float, observation: Any) -> Any:
        """Learn from the last action's outcome and return the next action."""

    @abstractmethod
    def agent_end(self, reward: float) -> None:
        """Learn from the last reward of an episode that reached a terminal state."""

    def agent_cutoff(self) -> None:
        """The episode stopped without ending: the action last returned will not be taken."""

    def agent_cleanup(self) -> None:
        """Release what `agent_init` acquired, such as files. Keep what was learned."""

    def agent_message(self, message: str) -> str:
        """Answer a message from the experiment."""
        return ""


class Environment(Configurable, ABC):
    """A task. Its `Box` observations may be arrays, lists or tuples; tuples are the fastest."""

    @abstractmethod
    def env_init(self, rng: Generator) -> TaskSpec:
        """Prepare for a run and describe the task. Draw all randomness from `rng`."""

    @abstractmethod
    def env_start(self) -> Any:
        """Begin an episode and return its first observation."""

    @abstractmethod
    def env_step(self, action: Any) -> Step:
        """Take the action."""

    def env_cleanup(self) -> None:
        """Release what `env_init` acquired."""

    def env_message(self, message: str) -> str:
        """Answer a message from the experiment."""
        return ""
