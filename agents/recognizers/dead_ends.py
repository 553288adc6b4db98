"""The states in which an option must stop because the behaviour takes none of its actions there, so that μ = 0.

Only the data can show them. A tile that is often visited, and never with a recognized action, holds no other states.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from gluerl import Discrete, TaskError, compiled
from gluerl.agents.features import Features, FeatureVector, OneHot, TileCoding
from gluerl.agents.recognizers.census import FEWEST_SAMPLES
from gluerl.agents.recognizers.slices import Slices
from gluerl.spaces import Space

FEWEST_VISITS = 300  # After so many with no recognized action, μ is below 0.01 with 95% confidence.
FEWEST_EXPECTED = 20  # Recognized actions that the visits would have brought, at the option's overall rate.
MOST_CELLS = 2**22


@compiled(boundscheck=False, constants=("table",))
class DeadEnds:
    """It counts a tile's visits only until every option has had a recognized action there, and then costs little.

    Attributes:
        encoder: Its own tiles, or None if the learner's features serve.
        table: Whether each state has one of the learner's features. The learner then need not be stopped: a dead
            end's weight stays 0, and the rest of its model is put right afterwards.
        went_on, stopped: The arrivals in a tile while it had no recognized action, for each option and tile.
    """

    def __init__(self, features: Features, space: Space, options: int) -> None:
        self.encoder = _own_tiles(features, space, options)
        self.x = (self.encoder or features).vector()
        self.table, size = self.encoder is None and self.x.binary and self.x.full and self.x.capacity == 1, self.x.size
        self.visits, self.heard = np.zeros(size), np.zeros((options, size), np.bool_)
        self.options, self.hearers = options, np.zeros(size, np.uint32)
        self.needed = np.full(options, float(FEWEST_SAMPLES if self.table else FEWEST_VISITS))
        self.tiles, self.open = np.zeros(self.x.capacity, np.uint32), 0  # This state's that are still counted.
        self.clear_arrivals()

    def clear_arrivals(self) -> None:
        self.went_on, self.stopped = np.zeros(self.heard.shape), np.zeros(self.heard.shape)

    def arrive(self, observation: Any, x: FeatureVector) -> None:
        """Move to a state, whose learner's features are x."""
        if self.encoder is None:
            self.list_open(x)
        else:
            self.encoder.encode(observation, self.x)
            self.list_open(self.x)

    def list_open(self, x: FeatureVector) -> None:
        self.open = 0
        for k in range(x.count):
            if self.hearers[x.index(k)] < self.options and x.value(k) != 0.0:
                self.tiles[self.open] = x.index(k)
                self.open += 1

    def count(self, takers: Any, taken: int, samples: Any, steps: int) -> None:
        """Count a step from the state. The first `taken` of `takers` recognize it, and `samples` of earlier `steps`."""
        for n in range(0 if self.table else taken):
            self.needed[takers[n]] = max(FEWEST_VISITS, FEWEST_EXPECTED * steps / (samples[takers[n]] + 1))
        for k in range(self.open):
            i = self.tiles[k]
            self.visits[i] += 1
            for n in range(taken):
                self.hearers[i] += not self.heard[takers[n], i]
                self.heard[takers[n], i] = True

    def witness(self, o: int) -> int:
        """The most visited of the state's tiles that have had no recognized action, or −1."""
        best = -1
        for k in range(self.open):
            i = int(self.tiles[k])
            if not self.heard[o, i] and (best < 0 or self.visits[i] > self.visits[best]):
                best = i
        return best

    def is_dead(self, o: int) -> bool:
        i = self.witness(o)
        return i >= 0 and bool(self.visits[i] >= self.needed[o])

    def stops(self, o: int) -> bool:
        """Whether the learner is to stop an option that has arrived here."""
        if self.table or (i := self.witness(o)) < 0:
            return False
        dead = self.is_dead(o)
        self.stopped[o, i] += dead
        self.went_on[o, i] += not dead
        return dead

    def dead(self, o: int) -> Any:
        """For each tile, whether it is a dead end."""
        return ~self.heard[o] & (self.visits >= self.needed[o])

    def mistakes(self, o: int) -> float:
        """The arrivals that would be treated otherwise if they came now."""
        return float(self.went_on[o] @ self.dead(o) + self.stopped[o] @ self.heard[o])

    def doubts(self, o: int) -> float:
        """The arrivals in tiles that look like dead ends, but have too few visits to tell."""
        suspect = ~self.heard[o] & ~self.dead(o) & (self.visits >= FEWEST_SAMPLES)
        return float(self.went_on[o] @ suspect)


def _own_tiles(features: Features, space: Space, options: int) -> Features | None:
    """Features that are not binary are seldom 0, so they cannot mark off a region."""
    if isinstance(space, Discrete):
        return None if isinstance(features, OneHot) or space.n * options > MOST_CELLS else OneHot().fitted(space)
    if features.binary:
        return None
    with suppress(TaskError):  # No bounds, or far too many axes.
        tiles = TileCoding(low=getattr(features, "low", None), high=getattr(features, "high", None)).fitted(space)
        if tiles.size * options <= MOST_CELLS:
            return tiles
    return Slices().fitted(space)
