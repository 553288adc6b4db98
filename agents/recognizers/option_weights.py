"""θ and e for each of many options. As in `LinearLearner`, e = s·ê and θ = u + C·ê, but each has its own s and C."""

import numpy as np

from gluerl import DivergedError, compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.recognizers.census import unsigned
from gluerl.agents.traces.linear_learner import LARGEST_SCALE, NEGLIGIBLE_TRACE, RUNAWAY, SMALLEST_SCALE
from gluerl.spaces import Floats

U, E = 0, 1


@compiled(boundscheck=False)
class OptionWeights:
    """An option touches only its own rows, and only on the steps that it recognizes."""

    def __init__(self, size: int, options: int) -> None:
        self.size, self.table = size, np.zeros(2 * size * options)  # For each option and feature: u and ê.
        self.s, self.c = np.ones(options), np.zeros(options)
        self.traced = np.zeros((options, size + 1), np.uint32)  # The features that may carry a trace.
        self.is_traced = np.zeros((options, size), np.uint8)
        self.traced_count = np.zeros(options, np.int64)
        self.diverged = False

    def place(self, o: int, i: int) -> int:
        return 2 * (unsigned(o * self.size) + i)

    def value(self, o: int, x: FeatureVector) -> float:
        """θᵀφ."""
        table = self.table
        u = e = 0.0
        for k in range(x.count):
            place = self.place(o, x.index(k))
            u += table[place + U] * x.value(k)
            e += table[place + E] * x.value(k)
        return float(u + self.c[o] * e)

    def renew(self, o: int, decay: float, amount: float, x: FeatureVector) -> None:
        """e ← decay · e + amount · φ."""
        self.decay(o, decay)
        table, traced, is_traced = self.table, self.traced, self.is_traced
        c, unit, count = self.c[o], amount / self.s[o], self.traced_count[o]
        for k in range(x.count):
            i = x.index(k)
            place = self.place(o, i)
            table[place + U] -= c * unit * x.value(k)
            table[place + E] += unit * x.value(k)
            traced[o, count] = i
            count += 1 - int(is_traced[o, i])
            is_traced[o, i] = 1
        self.traced_count[o] = count

    def update(self, o: int, step: float) -> None:
        """θ += step · e."""
        self.require_finite(step)
        self.c[o] += step * self.s[o]

    def decay(self, o: int, factor: float) -> None:
        """e ← factor · e."""
        s = self.s[o] = self.s[o] * factor
        if not SMALLEST_SCALE <= s <= LARGEST_SCALE:
            table, traced, c, kept = self.table, self.traced, self.c[o], 0
            for k in range(self.traced_count[o]):
                i = int(traced[o, k])
                place = self.place(o, i)
                table[place + U] += c * table[place + E]
                trace = s * table[place + E]
                alive = abs(trace) >= NEGLIGIBLE_TRACE
                table[place + E], self.is_traced[o, i], traced[o, kept] = trace if alive else 0.0, alive, i
                kept += int(alive)
            self.s[o], self.c[o], self.traced_count[o] = 1.0, 0.0, kept

    def theta(self, o: int) -> Floats:
        self.require_sound()
        table = self.table.reshape(-1, self.size, 2)[o]
        theta: Floats = table[:, U] + self.c[o] * table[:, E]
        return theta

    def require_finite(self, step: float) -> None:
        if not abs(step) < RUNAWAY:
            self.diverged = True
            self.require_sound()

    def require_sound(self) -> None:
        if self.diverged:
            raise DivergedError('The weights have diverged. Lower alpha or lambda_, or use traces="truncated".')
