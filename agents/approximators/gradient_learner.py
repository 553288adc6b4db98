"""Weights and an accumulating trace for an `Approximator`, behind the methods of `LinearLearner`."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Discrete, DivergedError, ParameterError, ProtocolError, compiled
from gluerl.agents.approximators.base import Approximator
from gluerl.agents.traces.linear_learner import NEGLIGIBLE_TRACE, RUNAWAY
from gluerl.spaces import Floats, Space


@compiled
class Held:
    """An observation, in the place of a feature vector."""

    def __init__(self, observation: Any) -> None:
        self.observation = observation


@compiled
class Unencoded:
    """Stands in the place of a feature map, and hands observations on as they are."""

    def __init__(self, space: Space) -> None:
        self.space = space

    def vector(self) -> Held:
        return Held(0 if isinstance(self.space, Discrete) else np.zeros(self.space.size))

    def encode(self, observation: Any, x: Held) -> None:
        x.observation = observation


@compiled(boundscheck=False)
class GradientLearner:
    """A gradient is dense, so a step costs time in proportion to the number of weights.

    Args:
        theta: What the approximator's `setup` returned.
        offset: Added to every value.
    """

    def __init__(self, approximator: Approximator, theta: ArrayLike, actions: int, offset: float = 0.0) -> None:
        self.theta = np.array(theta, dtype=np.float64)
        if self.theta.ndim != 1 or not self.theta.size or not np.isfinite(self.theta).all():
            raise ProtocolError(
                f"{type(approximator).__name__}.setup must return the first weights, as a flat array of finite "
                f"numbers; got {theta!r}."
            )
        self.approximator, self.actions, self.offset, self.diverged = approximator, actions, offset, False
        self.e, self.gradient = np.zeros_like(self.theta), np.zeros_like(self.theta)
        self.traced_count = len(self.theta)  # Any entry may carry a trace.

    def value(self, x: Held, action: int = 0) -> float:
        value = float(self.approximator.value(self.theta, x.observation, action))
        self.require_finite(value)
        return value + self.offset

    def values(self, x: Held, out: Floats) -> None:
        self.approximator.values(self.theta, x.observation, out)
        for action in range(len(out)):
            self.require_finite(out[action])
            out[action] += self.offset

    def tolerance(self, value: float) -> float:
        return 1e-12 * abs(value)

    def mark(self, x: Held, action: int = 0, amount: float = 1.0) -> None:
        """e += amount · ∇Q(s, a)."""
        self.add_gradient(self.e, x, action, amount)

    def value_and_mark(self, x: Held, action: int = 0, amount: float = 1.0) -> float:
        value = self.value(x, action)
        self.mark(x, action, amount)
        return value

    def add(self, x: Held, action: int, step: float) -> None:
        """θ += step · ∇Q(s, a)."""
        self.add_gradient(self.theta, x, action, step)

    def update(self, step: float) -> None:
        """θ += step · e."""
        self.require_finite(step)
        theta, e = self.theta, self.e
        for i in range(len(theta)):
            theta[i] += step * e[i]

    def decay(self, factor: float) -> None:
        e = self.e
        for i in range(len(e)):
            trace = factor * e[i]
            e[i] = 0.0 if abs(trace) < NEGLIGIBLE_TRACE else trace  # Subnormal numbers are slow.

    def cut(self) -> None:
        self.e[:] = 0.0

    def add_gradient(self, vector: Floats, x: Held, action: int, amount: float) -> None:
        self.require_finite(amount)
        gradient = self.gradient
        gradient[:] = 0.0
        self.approximator.gradient(self.theta, x.observation, action, gradient)
        for i in range(len(vector)):
            vector[i] += amount * gradient[i]

    @property
    def weights(self) -> Floats:
        """A read-only copy of θ. Assign to it to set the weights."""
        self.require_sound()
        weights = self.theta.copy()
        weights.flags.writeable = False
        return weights

    @weights.setter
    def weights(self, weights: ArrayLike) -> None:
        theta = np.asarray(weights, dtype=np.float64)
        if theta.shape != self.theta.shape or not np.isfinite(theta).all():
            raise ParameterError(f"The weights must be {len(self.theta):,} finite numbers.")
        self.theta[:], self.diverged = theta, False

    def require_finite(self, number: float) -> None:
        if not abs(number) < RUNAWAY:
            self.diverged = True
            self.require_sound()

    def require_sound(self) -> None:
        if self.diverged:
            raise DivergedError("The approximator's values have diverged. Lower alpha, or check its gradient.")
