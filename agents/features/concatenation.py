"""Several feature maps side by side."""

from typing import Any

from gluerl import ParameterError, compiled
from gluerl.agents.features.base import Features, feature_map
from gluerl.agents.features.hashing import MOST_KEYS
from gluerl.agents.features.vector import FeatureVector
from gluerl.checked import accepts_tuples
from gluerl.spaces import Space


@compiled
class Concatenation(Features):
    """The features of each part, numbered on from those before. `a + b` is short for `Concatenation(a, b)`."""

    def __init__(self, *parts: Features) -> None:
        if len(parts) < 2:
            raise ParameterError("Concatenation takes two or more feature maps, as in Concatenation(*maps).")
        self.parts: list[Features] = []
        for part in parts:
            self.parts += part.parts if type(part) is Concatenation else [feature_map("Each part", part)]

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.first) and accepts_tuples(self.second)

    def setup(self, space: Space) -> None:
        # Compiled code cannot loop over objects of different classes, so the parts form a tree of pairs.
        middle = len(self.parts) // 2
        self.first, self.second = (
            (Concatenation(*half) if len(half) > 1 else half[0]).fitted(space)
            for half in (self.parts[:middle], self.parts[middle:])
        )
        a, b = self.x_first, self.x_second = self.first.vector(MOST_KEYS), self.second.vector(MOST_KEYS)
        self.size, self.capacity = a.size + b.size, a.capacity + b.capacity
        self.active = self.first.active + self.second.active
        self.binary, self.full = a.binary and b.binary, a.full and b.full

    def encode(self, observation: Any, x: FeatureVector) -> None:
        self.first.encode(observation, self.x_first)
        self.second.encode(observation, self.x_second)
        x.clear()
        append(x, self.x_first, 0)
        append(x, self.x_second, self.x_first.size)


def append(x: FeatureVector, part: FeatureVector, start: int) -> None:
    for k in range(part.count):
        x.add(start + part.index(k), part.value(k))


@compiled
class Bias(Features):
    """One feature that is always 1."""

    accepts_tuples = True
    size, active, binary, full = 1, 1, True, True

    def setup(self, space: Space) -> None:
        pass

    def encode(self, observation: Any, x: FeatureVector) -> None:
        x.clear()
        x.add(0)
