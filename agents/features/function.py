"""A user's own function of the state, as a feature map."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gluerl import Discrete, ProtocolError, TaskError, compiled
from gluerl.agents.features.base import Features
from gluerl.agents.features.inputs import UNBOUNDED
from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import flag, require_function
from gluerl.spaces import Space
from gluerl.values import numbers

PROBES = 64


@compiled
class FunctionFeatures(Features):
    """φ(s) = function(s): a tuple, list or array of numbers, always equally long.

    `setup` tries the function on a sample of the space, to learn how many features there are and how large.

    Args:
        binary: Promise that every feature is 0 or 1, which replacing traces need.
    """

    def __init__(self, function: Callable[[Any], Any], *, binary: bool = False) -> None:
        self.function = require_function("FunctionFeatures' argument", function, "observation")
        self.binary = flag("binary", binary)

    def setup(self, space: Space) -> None:
        answers, problem = [], "it gave no finite features"
        for observation in sample(space):
            try:
                with np.errstate(all="ignore"):
                    answer = self.function(observation)
            except (ArithmeticError, LookupError, ValueError) as error:  # The task may never reach that state.
                problem = f"for {observation} it raised {error!r}"
                continue
            try:
                phi = np.array(numbers(answer))
            except ProtocolError:
                raise TaskError(f"A feature function must return a flat sequence of numbers; got {answer!r}.") from None
            if phi.size and np.isfinite(phi).all():
                answers.append(phi)
        if not answers:
            raise TaskError(f"The feature function fails throughout {space}: {problem}.")
        self.size = self.capacity = len(answers[0])
        self.active = max(float(np.square(phi).sum()) for phi in answers) or self.size

    def encode(self, observation: Any, x: FeatureVector) -> None:
        phi = numbers(self.function(observation))
        if len(phi) != self.size:
            raise ProtocolError("A feature function gave {} numbers, after first giving {}.", len(phi), self.size)
        x.clear()
        for i in range(self.size):
            if phi[i] != 0.0:
                x.add(i, phi[i])


def sample(space: Space) -> list[Any]:
    """Observations from all over the space, its ends included. An unbounded axis is tried over a length of 2."""
    if isinstance(space, Discrete):
        return sorted({(space.n - 1) * i // (PROBES - 1) for i in range(PROBES)})
    low = np.where(space.low > -UNBOUNDED, space.low, np.minimum(space.high, 1) - 2)
    high = np.where(space.high < UNBOUNDED, space.high, np.maximum(low, -1) + 2)
    return [low, high, *np.random.default_rng(0).uniform(low, high, (PROBES, space.size))]
