"""Linear weights with exact eligibility traces, at a cost a step that depends only on the active features.

The trace is kept as e = s·ê and the weights as θ = u + C·ê, with scalars s and C. Decay then touches only s, and
θ += step·e only C. Now and then both are folded into the entries that carry a trace, before rounding can grow.
"""

import numpy as np
from numpy.typing import ArrayLike

from gluerl import DivergedError, ParameterError, ProtocolError, TaskError, compiled
from gluerl.agents.features.base import MOST_WEIGHTS, Features, require_setup
from gluerl.agents.features.vector import FeatureVector
from gluerl.compilation.marker import unaliased
from gluerl.parameters import choice, whole
from gluerl.rows import sum_rows
from gluerl.spaces import Floats

TRACES = ("accumulating", "replacing", "clearing")
SMALLEST_SCALE, LARGEST_SCALE = 1e-4, 1e2
NEGLIGIBLE_TRACE = 1e-12
RUNAWAY = 1e100  # Far beyond any real update, and early enough that no weight has overflowed.


@compiled(boundscheck=False, constants=("actions", "replacing"))
class LinearLearner:
    """θ and e over a feature map, with one copy of the features for each action.

    Args:
        features: A feature map that has been set up.
        actions: 1 for state values.
        traces: What `mark` does. "accumulating" adds φ; "replacing" sets the active entries to 1;
            "clearing" also zeroes those of the other actions.
    """

    def __init__(self, features: Features, actions: int = 1, traces: str = "accumulating") -> None:
        require_setup(features, "size")
        self.size, self.actions = whole("size", features.size), whole("actions", actions)
        self.replacing, self.clearing = choice("traces", traces, TRACES) != "accumulating", traces == "clearing"
        if self.replacing and not features.binary:
            raise ParameterError(f'{traces} traces need binary features. Use traces="accumulating".')
        count = self.size * self.actions
        if count > MOST_WEIGHTS:
            raise TaskError(
                f"{self.size:,} features × {self.actions:,} actions are too large for memory: "
                f"the limit is {MOST_WEIGHTS:,} weights. Use fewer features."
            )
        self.table = np.zeros(2 * count)  # uᵢ at 2i and êᵢ at 2i + 1, where i = feature · actions + action.
        self.s, self.c = 1.0, 0.0
        self.sums = np.zeros(2 * self.actions)  # Room for uᵀφ and êᵀφ, for each action.
        self.traced = np.zeros(count + 1, np.uint32)  # The entries that may carry a trace.
        self.is_traced = np.zeros(count, np.bool_)
        self.traced_count = 0
        self.cancellation = 0.0  # The largest C·ê that a u has had to offset.
        self.offset: float | None = None  # Added to every value.
        self.diverged = False

    def value(self, x: FeatureVector, action: int = 0) -> float:
        """θᵀφ(s, a)."""
        self.require(x, action)
        table = self.table
        u = e = 0.0
        for k in range(x.count):
            i = x.index(k) * self.actions + action
            u += table[2 * i] * x.value(k)
            e += table[2 * i + 1] * x.value(k)
        return self.combine(u, e)

    @unaliased
    def values(self, x: FeatureVector, out: Floats) -> None:
        """Write θᵀφ(s, a) for every action into `out`."""
        if len(out) != self.actions:
            raise ProtocolError("There are {} action values, but room for {}.", self.actions, len(out))
        self.require(x, 0)
        sums = self.sums
        sum_rows(x, self.table, 2 * self.actions, sums)
        for action in range(self.actions):
            out[action] = self.combine(sums[2 * action], sums[2 * action + 1])

    def trace_dot(self, x: FeatureVector, action: int = 0) -> float:
        """eᵀφ(s, a)."""
        self.require(x, action)
        table = self.table
        e = 0.0
        for k in range(x.count):
            e += table[2 * (x.index(k) * self.actions + action) + 1] * x.value(k)
        return float(self.s * e)

    def tolerance(self, value: float) -> float:
        """How far rounding may have moved a value. Values that are closer than this tie."""
        return 1e-14 * self.cancellation + 1e-12 * abs(value)

    def mark(self, x: FeatureVector, action: int = 0, amount: float = 1.0) -> None:
        """e += amount · φ(s, a), or the replacing form of it."""
        self.value_and_mark(x, action, amount)

    def value_and_mark(self, x: FeatureVector, action: int = 0, amount: float = 1.0) -> float:
        """`value` and `mark`, in one pass over the features."""
        self.require(x, action)
        table, traced, is_traced = self.table, self.traced, self.is_traced
        c, unit = self.c, amount / self.s
        count = max(self.traced_count, 0)  # Spares compiled code the tests for a[-1].
        self.cancellation = max(self.cancellation, abs(c * unit))
        u = e = 0.0
        for k in range(x.count):
            i = x.index(k) * self.actions + action
            before = table[2 * i + 1]
            after = unit if self.replacing else before + unit * x.value(k)
            u, e = u + table[2 * i] * x.value(k), e + before * x.value(k)
            table[2 * i], table[2 * i + 1] = table[2 * i] - c * (after - before), after
            traced[count] = i  # Kept only if it is new: cheaper than a branch that is hard to predict.
            count += int(not is_traced[i])
            is_traced[i] = True
        self.traced_count = count
        if self.clearing:
            self.clear_others(x, action)
        return self.combine(u, e)

    def update(self, step: float) -> None:
        """θ += step · e."""
        self.require_finite(step)
        self.c += step * self.s

    def add(self, x: FeatureVector, action: int, step: float) -> None:
        """θ += step · φ(s, a), whatever the trace."""
        self.require(x, action)
        self.require_finite(step)
        table = self.table
        for k in range(x.count):
            table[2 * (x.index(k) * self.actions + action)] += step * x.value(k)

    def decay(self, factor: float) -> None:
        """e ← factor · e."""
        self.s *= factor
        if not SMALLEST_SCALE <= self.s <= LARGEST_SCALE:
            self.fold()

    def cut(self) -> None:
        """e ← 0."""
        self.decay(0.0)

    def trace(self, k: int) -> tuple[int, float]:
        """The index and the value of the k-th of the `traced_count` entries where e may be non-zero."""
        if not 0 <= k < self.traced_count:
            raise ProtocolError("There is no traced entry {}.", k)
        i = int(self.traced[k])
        return i, float(self.s * self.table[2 * i + 1])

    @property
    def weights(self) -> Floats:
        """A read-only copy of θ, one row an action. Assign to it to set the weights."""
        self.require_sound()
        weights = (self.table[::2] + self.c * self.table[1::2]).reshape(self.size, self.actions).T
        weights.flags.writeable = False
        return weights

    @weights.setter
    def weights(self, weights: ArrayLike) -> None:
        theta = np.broadcast_to(np.asarray(weights, dtype=np.float64), (self.actions, self.size))
        if not np.isfinite(theta).all():
            raise ParameterError("Weights must be finite.")
        self.table[::2], self.c, self.diverged = theta.T.ravel(), 0.0, False

    @property
    def traces(self) -> Floats:
        """A copy of e, one row an action."""
        return (self.s * self.table[1::2]).reshape(self.size, self.actions).T

    def combine(self, u: float, e: float) -> float:
        """θᵀφ, from uᵀφ and êᵀφ."""
        if self.offset is not None:
            u += self.offset
        return float(u + self.c * e)

    def fold(self) -> None:
        table, traced, is_traced, c, s = self.table, self.traced, self.is_traced, self.c, self.s
        kept = 0
        for k in range(self.traced_count):
            i = int(traced[k])
            table[2 * i] += c * table[2 * i + 1]
            trace = s * table[2 * i + 1]
            alive = abs(trace) >= NEGLIGIBLE_TRACE
            table[2 * i + 1] = trace if alive else 0.0
            is_traced[i] = alive
            traced[kept] = i
            kept += int(alive)
        self.s, self.c, self.traced_count = 1.0, 0.0, kept

    def clear_others(self, x: FeatureVector, action: int) -> None:
        table, c = self.table, self.c
        for k in range(x.count):
            for other in range(self.actions):
                if other != action:
                    i = x.index(k) * self.actions + other
                    table[2 * i] += c * table[2 * i + 1]
                    table[2 * i + 1] = 0.0

    def require(self, x: FeatureVector, action: int) -> None:
        if x.size != self.size or not 0 <= action < self.actions:
            raise ProtocolError("This learner has no action {} over {} features.", action, x.size)

    def require_finite(self, step: float) -> None:
        if not abs(step) < RUNAWAY:
            self.diverged = True
            self.require_sound()

    def require_sound(self) -> None:
        if self.diverged:
            raise DivergedError("The weights have diverged. Lower alpha, or lambda_ if traces accumulate.")
