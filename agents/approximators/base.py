"""What a non-linear value function provides."""

from abc import ABC, abstractmethod
from typing import Any

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import ParameterError
from gluerl.parameters import Configurable
from gluerl.spaces import Floats, Space


class Approximator(Configurable, ABC):
    """A differentiable function of a weight vector θ, which the agent holds. For state values the action is 0."""

    @abstractmethod
    def setup(self, space: Space, actions: int, rng: Generator) -> ArrayLike:
        """Fit the observation space and return the first θ. Raise `TaskError` if the space does not suit."""

    @abstractmethod
    def value(self, theta: Floats, observation: Any, action: int) -> float:
        """Q(observation, action), or V(observation)."""

    @abstractmethod
    def gradient(self, theta: Floats, observation: Any, action: int, out: Floats) -> None:
        """Write the value's gradient with respect to θ into `out`, which arrives full of zeros."""

    def values(self, theta: Floats, observation: Any, out: Floats) -> None:
        """Write every action's value into `out`. Override it if they share work."""
        for action in range(len(out)):
            out[action] = self.value(theta, observation, action)


def approximator_parameter(name: str, value: Any) -> Approximator | None:
    if value is None or isinstance(value, Approximator):
        return value
    raise ParameterError(f"{name} must be an instance of a subclass of Approximator, such as MLP(16); got {value!r}.")
