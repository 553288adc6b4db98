"""The traces of least squares. It walks a whole trace at each step, so each is a plain list of its entries."""

import numpy as np

from gluerl import compiled
from gluerl.agents.features import FeatureVector
from gluerl.agents.recognizers.census import unsigned
from gluerl.agents.traces.linear_learner import NEGLIGIBLE_TRACE


@compiled(boundscheck=False)
class ListedTraces:
    """Option o's e is the sum of `lengths[o]` entries, whose `features` and `values` begin at `first(o)`."""

    def __init__(self, size: int, options: int, capacity: int) -> None:
        self.room, self.lengths = size + capacity, np.zeros(options, np.uint32)  # A list may name a feature twice.
        self.features, self.values = np.zeros(options * self.room, np.uint32), np.zeros(options * self.room)
        self.places = np.zeros(options * self.room, np.uint32)  # Where each feature was last listed. Never cleared.

    def first(self, o: int) -> int:
        return unsigned(o * self.room)

    def entry(self, o: int, n: int) -> tuple[int, float]:
        place = unsigned(self.first(o) + n)
        return int(self.features[place]), float(self.values[place])

    def renew(self, o: int, decay: float, amount: float, x: FeatureVector) -> None:
        """e ← decay · e + amount · φ."""
        features, values, places, first = self.features, self.values, self.places, self.first(o)
        if decay == 0.0:
            for k in range(x.count):
                features[first + k], values[first + k] = x.index(k), amount * x.value(k)
            self.lengths[o] = x.count
            return
        end = first
        for n in range(first, first + int(self.lengths[o])):
            i, value = int(features[n]), decay * values[n]
            features[end], values[end], places[first + i] = i, value, end
            end += int(abs(value) >= NEGLIGIBLE_TRACE)
        for k in range(x.count):
            i, values[end] = x.index(k), 0.0
            place = int(places[first + i])
            listed = (first <= place) & (place < end) & (features[place] == i)
            place = place if listed else end
            features[place], places[first + i] = i, place
            values[place] += amount * x.value(k)
            end += 1 - int(listed)
        self.lengths[o] = end - first
