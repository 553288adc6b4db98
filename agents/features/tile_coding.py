"""Tile coding (Sutton & Barto 2018, section 9.5.4), with the asymmetric offsets of Miller & Glanz."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import ParameterError, ProtocolError, TaskError, compiled
from gluerl.agents.features.base import MOST_WEIGHTS, Features
from gluerl.agents.features.inputs import each_axis, entries, ranges, reader, widths
from gluerl.agents.features.vector import FeatureVector, index_type
from gluerl.arrays import finite_array
from gluerl.parameters import real, whole
from gluerl.rows import sum_rows
from gluerl.spaces import Floats, Space

MOST_TILINGS = 1024
MOST_TILES = 2**62
ROUNDED_UP = 1 + 2**-51  # So that a number on a border falls in the upper tile, however the scale was rounded.


@compiled(boundscheck=False, constants=("active", "dimensions", "tabulated"))
class TileCoding(Features):
    """m overlapping grids over a bounded Box or a row of states, with one active tile in each.

    Tiling j is shifted along axis d by (k·j mod m)/m of a tile, where k is the d-th odd number coprime to m.
    An axis therefore has ⌈tiles + (m − 1)/m⌉ cells. Inputs outside the range fall in the edge tile.

    Args:
        tilings: m. The default is 8, or as many as there are `offsets`.
        tiles: How many tiles span the range, on all axes or on each. It may be fractional.
            The default is 8, or 4 with more than two axes.
        low, high: The ranges, in place of the task's.
        wrap: The axes, such as angles, whose ends meet. They need a whole number of tiles.
        offsets: Each tiling's own shift, in tiles, from 0 up to but not including 1: a number, or one for each axis.
    """

    accepts_tuples = True
    binary = full = True
    active: int

    def __init__(
        self,
        tilings: int | None = None,
        tiles: float | Sequence[float] | None = None,
        *,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
        wrap: Sequence[int] = (),
        offsets: ArrayLike | None = None,
    ) -> None:
        self.offsets = None if offsets is None else _offsets(offsets)
        usual = 8 if self.offsets is None else len(self.offsets)
        self.tilings = whole("tilings", usual if tilings is None else tilings, 1, MOST_TILINGS)
        if self.offsets is not None and self.tilings != usual:
            raise ParameterError(f"There are {tilings} tilings, but offsets for {usual}. Give one row for each tiling.")
        self.tiles = tiles
        for count in () if tiles is None else entries(tiles):
            real("tiles", count, 0, MOST_WEIGHTS, above=True)
        self.low, self.high = low, high
        self.wrap = tuple(whole("Each axis in wrap", axis, 0) for axis in entries(wrap))

    def setup(self, space: Space) -> None:
        box = ranges(self, space, margin=0.5)
        m = self.active = self.tilings
        self.reader, self.dimensions, self.tabulated = reader(space), box.size, self.offsets is None
        self.wraps = np.array([axis in self.wrap for axis in range(box.size)])
        self.span = np.array([round(count * m, 9) for count in self._tiles(box.size)])  # In m-ths of a tile, as are:
        self.shifts = self._shifts(box.size)
        self.origin, self.scale = box.low.copy(), self.span / widths(box) * ROUNDED_UP
        reach = self.span + self.shifts.max(axis=0) * ~self.wraps
        cells = [math.ceil(round(length / m, 12)) or 1 for length in reach]
        self.size = m * math.prod(cells)
        if self.size > MOST_TILES or self.span.sum() * m > MOST_WEIGHTS:
            raise TaskError(
                f"{m} tilings of {' × '.join(map(str, cells))} cells are too large for memory, even if hashed. "
                "Use fewer tiles or tilings."
            )
        self.cells = np.array(cells, dtype=np.int64)
        self._tabulate(cells)

    def _tabulate(self, cells: list[int]) -> None:
        """The usual shifts put every border on a grid of tiles·m slots an axis, so a slot settles the cell in all."""
        m, tables = self.active, []
        for axis, span in enumerate(self.span):
            slots = np.arange(int(span) + 1 if self.tabulated else 0)
            cell = (slots[:, None] + self.shifts[:, axis].astype(np.int64)) // m
            cell = cell % cells[axis] if self.wraps[axis] else np.minimum(cell, cells[axis] - 1)
            tables.append(cell * math.prod(cells[axis + 1 :]))
        tables[0] += np.arange(m) * math.prod(cells)
        self.table = np.concatenate(tables).astype(index_type(self.size)).ravel()  # An axis's share of each index.
        self.first_slot = np.cumsum([0, *map(len, tables[:-1])]).astype(np.uint32)
        self.slots = FeatureVector(len(self.table) // m, len(cells), binary=True, full=True)

    def encode(self, observation: Any, x: FeatureVector) -> None:
        point = self.reader.point(observation)
        if len(point) != self.dimensions or x.size != self.size or x.capacity != self.active:
            raise ProtocolError("This TileCoding encodes {} number(s) into its own vector().", self.dimensions)
        if not self.tabulated:
            self.work_out(point, x)
            return
        for axis in range(self.dimensions):
            self.slots.indices[axis] = int(self.first_slot[axis]) + int(self.position(point[axis], axis))
        sum_rows(self.slots, self.table, self.active, x.indices)

    def work_out(self, point: Any, x: FeatureVector) -> None:
        indices, shifts = x.indices, self.shifts
        for tiling in range(self.active):
            indices[tiling] = tiling
        for axis in range(self.dimensions):
            position, cells, wraps = self.position(point[axis], axis), int(self.cells[axis]), self.wraps[axis]
            for tiling in range(self.active):
                cell = int((position + shifts[tiling, axis]) / self.active)
                indices[tiling] = int(indices[tiling]) * cells + (cell % cells if wraps else min(cell, cells - 1))

    def position(self, number: float, axis: int) -> Any:
        """How far along the axis a number lies, in m-ths of a tile."""
        position = (number - self.origin[axis]) * self.scale[axis]
        return position if 0.0 <= position <= self.span[axis] else self.bring_within(number, position, axis)

    def bring_within(self, number: float, position: float, axis: int) -> Any:
        if not math.isfinite(position):
            raise ProtocolError("TileCoding cannot place {} on axis {}.", number, axis)
        return position % self.span[axis] if self.wraps[axis] else min(max(position, 0.0), self.span[axis])

    def _shifts(self, dimensions: int) -> Floats:
        m = self.tilings
        if self.offsets is not None:
            return np.array([each_axis(self, "offsets", m * row, dimensions) for row in self.offsets])
        odd = itertools.islice((k for k in itertools.count(1, 2) if math.gcd(k, m) == 1), dimensions)
        return (np.outer(np.arange(m), list(odd)) % m).astype(np.float64)

    def _tiles(self, dimensions: int) -> list[float]:
        given = (8 if dimensions <= 2 else 4) if self.tiles is None else self.tiles
        tiles = [float(count) for count in each_axis(self, "tiles", given, dimensions)]
        for axis in self.wrap:
            if axis >= dimensions:
                raise TaskError(f"TileCoding cannot wrap axis {axis}: the task's axes are 0 to {dimensions - 1}.")
            if not tiles[axis].is_integer():
                raise ParameterError(f"Axis {axis} wraps, so it needs a whole number of tiles; got {tiles[axis]}.")
        return tiles


def _offsets(given: ArrayLike) -> Floats:
    offsets = np.atleast_1d(finite_array("offsets", given, 2))
    if not offsets.size or not ((offsets >= 0) & (offsets < 1)).all():
        raise ParameterError(f"offsets are fractions of a tile, at least 0 and below 1; got {given!r}.")
    return offsets
