"""Tile coding (Sutton & Barto 2018, section 9.5.4), with the asymmetric offsets of Miller & Glanz."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import Box, ParameterError, ProtocolError, TaskError, compiled
from gluerl.agents.features.base import MOST_WEIGHTS, Features
from gluerl.agents.features.vector import FeatureVector
from gluerl.parameters import real, whole
from gluerl.spaces import Space

MOST_TILINGS = 1024


@compiled(boundscheck=False, constants=("active", "dimensions"))
class TileCoding(Features):
    """m overlapping grids over a bounded Box, with one active tile in each.

    Tiling j is shifted along axis d by (k·j mod m)/m of a tile, where k is the d-th odd number coprime to m.
    An axis therefore has ⌈tiles + (m − 1)/m⌉ cells. Inputs outside the range fall in the edge tile.

    Args:
        tilings: m.
        tiles: How many tiles span the range, on all axes or on each. It may be fractional.
            The default is 8, or 4 with more than two axes.
        low, high: The ranges, in place of the task's.
        wrap: The axes, such as angles, whose ends meet. They need a whole number of tiles.
    """

    accepts_tuples = True
    binary = True

    def __init__(
        self,
        tilings: int = 8,
        tiles: float | Sequence[float] | None = None,
        *,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
        wrap: Sequence[int] = (),
    ) -> None:
        self.tilings = whole("tilings", tilings, 1, MOST_TILINGS)
        self.tiles = tiles
        if tiles is not None:
            for count in np.ravel(np.array(tiles, dtype=object)):
                real("tiles", count, 0, above=True)
        self.low, self.high = low, high
        self.wrap = tuple(whole("Each axis in wrap", axis, 0) for axis in np.ravel(np.array(wrap, dtype=object)))

    def setup(self, space: Space) -> None:
        box = self._ranges(space)
        m = self.active = self.tilings
        self.dimensions = box.size
        tiles = self._tiles(box.size)
        wraps = np.isin(np.arange(box.size), self.wrap)
        # Every border of every tiling lies on a grid of tiles·m slots an axis, so the slot settles the cell in all.
        spans = [round(count * m, 9) for count in tiles]
        cells = [math.ceil((span + (m - 1) * (not wrap)) / m) for span, wrap in zip(spans, wraps, strict=True)]
        self.size = m * math.prod(cells)
        if max(self.size, sum(spans) * m) > MOST_WEIGHTS:
            raise TaskError(
                f"{m} tilings of {' × '.join(map(str, cells))} cells are too large for memory: {self.size:,} features, "
                f"against a limit of {MOST_WEIGHTS:,}. Use fewer tiles or tilings."
            )
        shifts = (k for k in itertools.count(1, 2) if math.gcd(k, m) == 1)
        tables = []
        for axis, k in zip(range(box.size), shifts, strict=False):
            cell = (np.arange(int(spans[axis]) + 1)[:, None] + k * np.arange(m) % m) // m
            cell = cell % cells[axis] if wraps[axis] else np.minimum(cell, cells[axis] - 1)
            tables.append(cell * math.prod(cells[axis + 1 :]))
        tables[0] += np.arange(m) * math.prod(cells)
        self.table = np.concatenate(tables).astype(np.uint32).ravel()  # An axis's share of each tiling's index.
        self.first_slot = np.cumsum([0, *map(len, tables[:-1])]).astype(np.uint32)
        self.origin, self.span, self.wraps = box.low.copy(), np.array(spans, dtype=np.float64), wraps
        self.width = np.where(box.high > box.low, box.high - box.low, 1.0)
        self.rows = np.zeros(box.size, np.uint32)

    def vector(self) -> FeatureVector:
        return FeatureVector(self.size, self.active, binary=True, full=True)

    def encode(self, observation: Any, x: FeatureVector) -> None:
        if len(observation) != self.dimensions or x.size != self.size or x.capacity != self.active:
            raise ProtocolError("This TileCoding encodes {} number(s) into its own vector().", self.dimensions)
        rows, table, indices = self.rows, self.table, x.indices
        for axis in range(self.dimensions):
            fraction = (observation[axis] - self.origin[axis]) / self.width[axis]
            if not 0.0 <= fraction <= 1.0:
                fraction = self.bring_within(fraction, axis)
            rows[axis] = (int(self.first_slot[axis]) + int(fraction * self.span[axis])) * self.active
        for tiling in range(self.active):
            index = 0
            for axis in range(self.dimensions):
                index += int(table[int(rows[axis]) + tiling])
            indices[tiling] = index

    def bring_within(self, fraction: float, axis: int) -> float:
        if not math.isfinite(fraction):
            raise ProtocolError("TileCoding cannot place {} on axis {}.", fraction, axis)
        return fraction % 1.0 if self.wraps[axis] else min(max(fraction, 0.0), 1.0)

    def _ranges(self, space: Space) -> Box:
        if not isinstance(space, Box):
            raise TaskError(f"TileCoding needs Box observations, but the task has {space}. Leave the features out.")
        box = Box(space.low if self.low is None else self.low, space.high if self.high is None else self.high)
        if box.size == 1:
            box = Box(box.low.repeat(space.size), box.high)
        if box.size != space.size:
            raise TaskError(f"TileCoding was given ranges for {box.size} axes, but the task has {space.size}.")
        # Some libraries write "unbounded" as the largest float32.
        if unbounded := np.flatnonzero(np.maximum(-box.low, box.high) > 1e37).tolist():
            raise TaskError(
                f"TileCoding cannot cover the unbounded axes {unbounded} of {box}. "
                "Give it finite ranges: TileCoding(low=[...], high=[...])."
            )
        return box

    def _tiles(self, dimensions: int) -> list[float]:
        given = np.ravel((8 if dimensions <= 2 else 4) if self.tiles is None else self.tiles)
        if len(given) not in (1, dimensions):
            raise TaskError(f"TileCoding was given tiles for {len(given)} axes, but the task has {dimensions}.")
        tiles: list[float] = np.broadcast_to(given.astype(np.float64), dimensions).tolist()
        for axis in self.wrap:
            if axis >= dimensions:
                raise TaskError(f"TileCoding cannot wrap axis {axis}: the task's axes are 0 to {dimensions - 1}.")
            if not tiles[axis].is_integer():
                raise ParameterError(f"Axis {axis} wraps, so it needs a whole number of tiles; got {tiles[axis]}.")
        return tiles
