"""The option that a recognizer, a behaviour and a termination probability define together."""

from collections.abc import Callable
from typing import Any, TypeAlias

from gluerl import ParameterError
from gluerl.parameters import real, require_function

Recognizer: TypeAlias = Callable[[Any, Any], float]
OfState: TypeAlias = float | Callable[[Any], float]

RESTART_LIMIT = 1e6


def of_state(name: str, value: Any, high: float) -> OfState:
    """Check a parameter that may be a number or a function of the observation."""
    return require_function(name, value, "observation") if callable(value) else real(name, value, 0, high)


def at(parameter: Any, observation: Any) -> float:
    if isinstance(parameter, float):
        return parameter
    return float(parameter(observation))


def recognition(recognizer: Any, observation: Any, action: Any) -> float:
    """c(s, a)."""
    c = float(recognizer(observation, action))
    if not 0.0 <= c <= 1.0:
        raise ParameterError("The recognizer gave {} in {}. It must give a number from 0 to 1.", c, observation)
    return c


def continuation(beta: Any, observation: Any) -> float:
    """1 − β(s)."""
    value = at(beta, observation)
    if not 0.0 <= value <= 1.0:
        raise ParameterError("beta gave {} in {}. It must give a probability from 0 to 1.", value, observation)
    return 1.0 - value


def restart_weight(restart: Any, observation: Any) -> float:
    """g(s)."""
    value = at(restart, observation)
    if not 0.0 <= value <= RESTART_LIMIT:
        raise ParameterError("restart gave {} in {}. It must give a weight from 0 to 1e6.", value, observation)
    return value
