"""A multi-layer perceptron, differentiated by back-propagation (Rumelhart, Hinton & Williams 1986)."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from gluerl import Discrete, TaskError, compiled
from gluerl.agents.approximators.base import Approximator
from gluerl.agents.features.inputs import centre_and_radius, entries
from gluerl.parameters import whole
from gluerl.spaces import Floats, Space

MOST_WEIGHTS = 2**24


@compiled(constants=("layers",))
class MLP(Approximator):
    """Layers of tanh units, then one linear output for each action.

    A Discrete observation enters one-hot. The bounded axes of a Box are scaled to [−1, 1], and the others enter as they
    are. θ lists the layers in turn, and in each the units in turn: a unit's weights, then its bias. Hidden weights
    start normal with variance 1 / inputs, and the outputs' at 0, so that all values start at 0.

    Args:
        hidden: The number of hidden units, or a list with the number in each layer.
    """

    def __init__(self, hidden: int | Sequence[int] = 16) -> None:
        self.hidden = [whole("hidden", width) for width in entries(hidden)]

    def setup(self, space: Space, actions: int, rng: Generator) -> Floats:
        if isinstance(space, Discrete):
            inputs, self.centre, self.radius = space.n, np.zeros(0), np.zeros(0)
        else:
            inputs, (self.centre, self.radius) = space.size, centre_and_radius(space)
        widths = [inputs, *self.hidden, actions]
        sizes = [(below + 1) * above for below, above in itertools.pairwise(widths)]
        if sum(sizes) > MOST_WEIGHTS:
            raise TaskError(f"This MLP has {sum(sizes):,} weights; the limit is {MOST_WEIGHTS:,}. Use fewer units.")
        self.layers, self.widths = len(sizes), np.array(widths)
        self.first_unit, self.first_weight = np.cumsum([0, *widths]), np.cumsum([0, *sizes])
        self.net_inputs, self.units, self.slopes = (np.zeros(sum(widths)) for _ in range(3))
        hidden = [rng.normal(0, below**-0.5, size) for below, size in zip(widths, sizes[:-1], strict=False)]
        return np.concatenate([*hidden, np.zeros(sizes[-1])])

    def value(self, theta: Floats, observation: Any, action: int) -> float:
        self.forward(theta, observation)
        return self.net_input(theta, self.layers - 1, action)

    def values(self, theta: Floats, observation: Any, out: Floats) -> None:
        self.forward(theta, observation)
        for action in range(len(out)):
            out[action] = self.net_input(theta, self.layers - 1, action)

    def gradient(self, theta: Floats, observation: Any, action: int, out: Floats) -> None:
        self.forward(theta, observation)
        units, slopes = self.units, self.slopes  # A slope is the derivative of the value by a unit's output.
        slopes[:] = 0.0
        slopes[self.first_unit[self.layers] + action] = 1.0
        for layer in range(self.layers - 1, -1, -1):
            below, width = self.first_unit[layer], self.widths[layer]
            for unit in range(self.widths[layer + 1]):
                this, first = below + width + unit, self.first_weight[layer] + unit * (width + 1)
                slope = slopes[this] * (1.0 - units[this] * units[this])  # Outputs stay 0 in `units`: they are linear.
                for i in range(width):
                    out[first + i] = slope * units[below + i]
                    slopes[below + i] += slope * theta[first + i]
                out[first + width] = slope

    def forward(self, theta: Floats, observation: Any) -> None:
        """Set the inputs and the hidden units."""
        self.present(observation)
        for layer in range(self.layers - 1):
            for unit in range(self.widths[layer + 1]):
                this, net_input = self.first_unit[layer + 1] + unit, self.net_input(theta, layer, unit)
                if net_input != self.net_inputs[this]:  # A gradient follows its value, and tanh is slow.
                    self.net_inputs[this], self.units[this] = net_input, math.tanh(net_input)

    def present(self, observation: Any) -> None:
        if isinstance(observation, (int, np.integer)):
            self.units[: self.widths[0]] = 0.0
            self.units[observation] = 1.0
        else:
            for axis in range(self.widths[0]):
                self.units[axis] = (observation[axis] - self.centre[axis]) / self.radius[axis]

    def net_input(self, theta: Floats, layer: int, unit: int) -> float:
        below, width = self.first_unit[layer], self.widths[layer]
        first = self.first_weight[layer] + unit * (width + 1)
        total = theta[first + width]
        for i in range(width):
            total += theta[first + i] * self.units[below + i]
        return float(total)
