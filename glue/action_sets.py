"""State-dependent action sets: a task's optional `allowed(observation, action)`."""

from types import MethodType
from typing import Any, TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from gluerl.arrays import indices
from gluerl.compilation.marker import compiled, is_compiled
from gluerl.errors import ParameterError, ProtocolError
from gluerl.parameters import require_function
from gluerl.spaces import Discrete, Space

Mask: TypeAlias = NDArray[np.bool_]

NO_ACTION = "The task allows no action in {}. Only a terminal state may have none."


@compiled
class OwnMethod:
    """A method of a `@compiled` environment, taken apart so that compiled code can call it."""

    def __init__(self, method: MethodType) -> None:
        self.owner, self.function = method.__self__, method.__func__

    def __call__(self, observation: Any, action: int) -> Any:
        return self.function(self.owner, observation, action)


@compiled
class ActionTable:
    """The `allowed` of a finite model."""

    def __init__(self, table: Mask) -> None:
        self.table = table

    def __call__(self, observation: int, action: int) -> bool:
        return bool(self.table[observation, action])


def action_mask(allowed: Any, states: int, actions: int) -> Mask:
    """A function of (state, action), or a table of its answers, as a new array [state, action]."""
    if isinstance(allowed, ActionTable):
        allowed = allowed.table
    elif callable(allowed):
        require_function("allowed", allowed, "state", "action")
        allowed = [[bool(allowed(state, action)) for action in range(actions)] for state in range(states)]
    mask = np.array(indices("allowed", allowed, 2, np.bool_))
    if mask.shape != (states, actions):
        raise ParameterError(
            f"allowed must be a function, or a table of the shape {states, actions}; got {mask.shape}."
        )
    return mask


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
