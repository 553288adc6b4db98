"""Policies whose behaviour is set by an array of parameters, `theta`."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import Box, Discrete, ParameterError, TaskError, TaskSpec, compiled
from gluerl.agents.action_values import ActionValues, rows_of_weights
from gluerl.agents.features import Features, FeatureVector, OneHot, Polynomial
from gluerl.agents.features.inputs import centre_and_radius
from gluerl.agents.linear_agent import features_parameter
from gluerl.agents.policies.fixed import Policy
from gluerl.agents.policies.softmax import draw, softmax
from gluerl.agents.policy_search.finite_differences import checked_theta
from gluerl.checked import accepts_tuples
from gluerl.parameters import optional, real, require_function
from gluerl.spaces import Floats


@compiled
class ParameterisedPolicy(Policy):
    """Acts by `function(theta, observation, rng)`."""

    def __init__(self, function: Callable[[Floats, Any, Generator], Any], theta: ArrayLike) -> None:
        self.function = require_function("ParameterisedPolicy's function", function, "theta", "observation", "rng")
        self.theta = checked_theta(theta)

    def act(self, observation: Any, rng: Generator) -> Any:
        return self.function(self.theta, observation, rng)


@compiled
class LinearPolicy(Policy):
    """Acts on θφ(s), where θ has a row for each Discrete action, or for each axis of a Box of actions.

    It takes the Discrete action whose entry is largest. In a Box, −1 and 1 are the ends of each bounded axis.

    Args:
        features: Tabular for Discrete observations and `Polynomial(1)` for a Box, unless given.
        theta: Zeros, unless given.
        temperature: Draw Discrete actions with probabilities ∝ exp(θφ / temperature).
    """

    theta: Any

    def __init__(
        self, features: Features | None = None, theta: ArrayLike | None = None, *, temperature: float | None = None
    ) -> None:
        self.features = features_parameter("features", features)
        self.theta = None if theta is None else checked_theta(theta)
        self.temperature = optional("temperature", temperature, real, 1e-300)

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.encoder)

    def setup(self, task: TaskSpec) -> None:
        default = OneHot() if isinstance(task.observations, Discrete) else Polynomial(1)
        self.encoder = (self.features or default).fitted(task.observations)
        self.x, actions = self.encoder.vector(), task.actions
        if isinstance(actions, Box) and self.temperature is not None:
            raise TaskError(f"A temperature needs Discrete actions, but the task's are {actions}. Leave it out.")
        outputs = actions.n if isinstance(actions, Discrete) else actions.size
        shape = rows_of_weights(self.encoder, outputs), self.x.size
        if self.theta is not None and np.shape(self.theta) != shape:
            raise ParameterError(f"For this task, theta must have the shape {shape}; got {np.shape(self.theta)}.")
        self.theta = checked_theta(np.zeros(shape) if self.theta is None else self.theta)
        self.outputs = np.zeros(outputs)
        self.values = ActionValues(self.encoder, Rows(self.theta), task, outputs)
        self.chooser: Any = Steering(actions) if isinstance(actions, Box) else Choosing(self.temperature or 0.0)

    def act(self, observation: Any, rng: Generator) -> Any:
        self.values.evaluate(observation, self.x, self.outputs)
        return self.chooser.action(self.outputs, rng)


@compiled
class Rows:
    """θφ. It shares the policy's array."""

    def __init__(self, theta: Floats) -> None:
        self.theta = theta

    def value(self, x: FeatureVector, row: int) -> float:
        return x.dot(self.theta[row])

    def values(self, x: FeatureVector, out: Floats) -> None:
        for row in range(len(out)):
            out[row] = self.value(x, row)


@compiled
class Choosing:
    def __init__(self, temperature: float) -> None:
        self.temperature = temperature

    def action(self, outputs: Floats, rng: Generator) -> int:
        if self.temperature == 0.0:
            return int(outputs.argmax())
        softmax(outputs, len(outputs), self.temperature, outputs)
        return draw(outputs, len(outputs), rng)


@compiled
class Steering:
    def __init__(self, actions: Box) -> None:
        self.low, self.high = actions.low, actions.high
        self.middle, self.reach = centre_and_radius(actions)

    def action(self, outputs: Floats, rng: Generator) -> Floats:
        action = np.empty(len(outputs))
        for axis in range(len(action)):
            wanted = self.middle[axis] + self.reach[axis] * outputs[axis]
            action[axis] = min(max(wanted, self.low[axis]), self.high[axis])
        return action
