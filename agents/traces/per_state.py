"""A λ that depends on the state (Sutton & Barto 2018, section 12.8)."""

from collections.abc import Callable
from typing import Any, TypeAlias

from gluerl import ParameterError, compiled
from gluerl.agents.schedules import Clock, Scheduled, scheduled
from gluerl.parameters import Configurable, require_function


@compiled
class PerState(Configurable):
    """Marks a function as one of the observation, where a bare function would be a schedule."""

    def __init__(self, function: Callable[[Any], float]) -> None:
        self.function = require_function("PerState's argument", function, "observation")


Lambda: TypeAlias = Scheduled | PerState


def lambda_parameter(name: str, value: Any) -> Lambda:
    return value if isinstance(value, PerState) else scheduled(name, value, 1)


def read_lambda(lambda_: Any, observation: Any, clock: Clock) -> float:
    if isinstance(lambda_, PerState):
        value = float(lambda_.function(observation))
        if not 0.0 <= value <= 1.0:
            raise ParameterError("lambda_ gave {} in {}. It must give a number from 0 to 1.", value, observation)
        return value
    return clock.read(lambda_, 1.0)
