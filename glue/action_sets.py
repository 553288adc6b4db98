"""State-dependent action sets: a task's optional `allowed(observation, action)`."""

from types import MethodType
from typing import Any

from numpy.random import Generator

from gluerl.compilation.marker import compiled, is_compiled
from gluerl.errors import ParameterError, ProtocolError
from gluerl.parameters import require_function
from gluerl.spaces import Discrete, Space

NO_ACTION = "The task allows no action in {}. Only a terminal state may have none."


@compiled
class OwnMethod:
    """A method of a `@compiled` environment, taken apart so that compiled code can call it."""

    def __init__(self, method: MethodType) -> None:
        self.owner, self.function = method.__self__, method.__func__

    def __call__(self, observation: Any, action: int) -> Any:
        return self.function(self.owner, observation, action)


def action_set(allowed: Any, actions: Space) -> Any:
    """Check `TaskSpec`'s `allowed`."""
    if allowed is None:
        return None
    if not isinstance(actions, Discrete):
        raise ParameterError(f"TaskSpec's allowed needs Discrete actions, but they are {actions}. Leave it out.")
    require_function("TaskSpec's allowed", allowed, "observation", "action")
    return OwnMethod(allowed) if isinstance(allowed, MethodType) and is_compiled(allowed.__self__) else allowed


def count_allowed(allowed: Any, observation: Any, actions: int) -> int:
    count = 0
    for action in range(actions):
        if allowed(observation, action):
            count += 1
    if count == 0:
        raise ProtocolError(NO_ACTION, observation)
    return count


def draw_allowed(allowed: Any, observation: Any, actions: int, rng: Generator) -> int:
    """One of the allowed actions, all equally likely."""
    to_skip, action = int(rng.random() * count_allowed(allowed, observation, actions)), -1
    while to_skip >= 0:
        action += 1
        if allowed(observation, action):
            to_skip -= 1
    return action
