"""What coarse coding and radial basis functions share: centres, and a width on each axis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl import ParameterError, TaskError, compiled
from gluerl.agents.features.base import Features
from gluerl.agents.features.inputs import Inputs, dimensions, each_axis, entries, lattice, ranges, require_few, widths
from gluerl.arrays import finite_array
from gluerl.parameters import whole
from gluerl.spaces import Floats, Space

PROBES = 64


@compiled(boundscheck=False)
class Fields(Features):
    """Feature i depends on ‖(s − cᵢ)/wᵢ‖. After `setup`, `middles` and `scales` hold c and w, one row a feature."""

    def __init__(
        self,
        grid: int | Sequence[int] | None,
        centres: ArrayLike | None,
        width: tuple[str, ArrayLike | None],
        low: ArrayLike | None,
        high: ArrayLike | None,
    ) -> None:
        self.width_name, given = width
        if centres is not None and (given is None or any(each is not None for each in (grid, low, high))):
            raise ParameterError(f"With centres of your own, give {self.width_name} too, and no grid, low or high.")
        self.grid = None if grid is None else [whole("grid", count) for count in entries(grid)]
        self.centres = None if centres is None else np.atleast_1d(finite_array("centres", centres, 2)).copy()
        self.width = None if given is None else finite_array(self.width_name, given, 2, positive=True).copy()
        self.low, self.high = low, high

    def place(self, space: Space, grid: int, spacings: float) -> list[int]:
        """Settle the centres and widths. The map's own defaults are this `grid`, and a width of so many `spacings`.

        Returns the shape of the grid, if all its fields have the same widths, and otherwise [size].
        """
        name, axes = type(self).__name__, dimensions(space)
        if self.centres is None:
            box = ranges(self, space)
            counts = each_axis(self, "a grid", grid if self.grid is None else self.grid, axes)
            places, gaps = lattice(self, counts, "Use a smaller grid, or centres of your own."), np.array(counts) - 1
            self.middles = box.low + (box.high - box.low) * np.where(gaps, places / np.maximum(gaps, 1), 0.5)
            width = spacings * widths(box) / np.maximum(gaps, 1) if self.width is None else self.width
        else:
            self.middles = np.ascontiguousarray(self.centres[:, None] if self.centres.ndim == 1 else self.centres)
            if self.middles.shape[1] != axes or not self.middles.size:
                raise TaskError(f"{name} needs centres of {axes} number(s) each; got the shape {self.centres.shape}.")
            counts, width = [len(self.middles)], np.asarray(self.width)
        self.inputs, self.size = Inputs(space), require_few(self, len(self.middles), "Use fewer centres.")
        try:
            self.scales = np.broadcast_to(width.reshape(-1, 1) if axes == 1 else width, self.middles.shape).copy()
        except ValueError:
            raise TaskError(
                f"{name}'s {self.width_name} must be one number, one for each of the {axes} axes, or a row for each "
                f"of the {self.size} centres; got the shape {width.shape}."
            ) from None
        return counts if (self.scales == self.scales[0]).all() else [self.size]

    def squared_distance(self, point: Floats, i: int, first_axis: int, axes: int) -> float:
        total = 0.0
        for axis in range(first_axis, first_axis + axes):
            difference = (point[axis] - self.middles[i, axis]) / self.scales[i, axis]
            total += difference * difference
        return total

    def probed_distances(self) -> Any:
        """The squared distances to all centres from each of some centres, by which to judge the overlap."""
        probes = self.middles[np.random.default_rng(0).permutation(self.size)[:PROBES], :, None]
        middles, scales = self.middles.T.copy(), self.scales.T.copy()  # NumPy is slow along short rows.
        return (np.square((probe - middles) / scales).sum(axis=0) for probe in probes)
