"""The option that a recognizer, a behaviour and a termination probability define together."""

from collections.abc import Callable
from typing import Any, TypeAlias

from gluerl import ParameterError
from gluerl.parameters import Configurable, real, require_function

Recognizer: TypeAlias = Callable[[Any, Any], float]
OfState: TypeAlias = float | Callable[[Any], float]
Initiation: TypeAlias = Callable[[Any], bool]

RESTART_LIMIT = 1e6


class Option(Configurable):
    """A way of behaving: take the behaviour's recognized actions until stopped.

    Args:
        recognizer: c(observation, action), from 0 to 1: an `ActionSet`, an `ActionInterval`, or any function.
        beta: The probability of stopping on arrival in a state: a number, or a function of the observation.
        initiation: Whether the option may start, as a function of the observation. Anywhere, unless given.
        name: What messages and reports call it.
    """

    def __init__(
        self, recognizer: Recognizer, beta: OfState = 0.05, initiation: Initiation | None = None, name: str = ""
    ) -> None:
        self.recognizer = require_function("recognizer", recognizer, "observation", "action")
        self.beta = of_state("beta", beta, 1)
        self.initiation = None if initiation is None else require_function("initiation", initiation, "observation")
        self.name = str(name)

    @property
    def functions(self) -> list[Any]:
        """The parts that are shown observations."""
        return [part for part in (self.recognizer, self.beta, self.initiation) if callable(part)]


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
    return going_on(at(beta, observation), observation)


def going_on(value: float, observation: Any) -> float:
    if not 0.0 <= value <= 1.0:
        raise ParameterError("beta gave {} in {}. It must give a probability from 0 to 1.", value, observation)
    return 1.0 - value


def restart_weight(restart: Any, observation: Any) -> float:
    """g(s)."""
    value = at(restart, observation)
    if not 0.0 <= value <= RESTART_LIMIT:
        raise ParameterError("restart gave {} in {}. It must give a weight from 0 to 1e6.", value, observation)
    return value
