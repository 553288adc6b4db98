"""What the tasks' pictures share. Matplotlib is imported when the first one is drawn."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gluerl.arrays import observation_rows
from gluerl.spaces import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

GOAL = "#2e9e5b"
GROUND = "#d9d4c7"
INK = "#333333"
PATH = "#d9541e"
WATER = "#1f6fb5"


def axes_or_new(axes: "Axes | None") -> "Axes":
    if axes is not None:
        return axes
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot()


def columns(trajectory: ArrayLike | None, size: int) -> Floats:
    """A trajectory with one row for each of the `size` state variables. The rows are empty if there is none."""
    return observation_rows("trajectory", [] if trajectory is None else trajectory, size).T


def draw_path(axes: "Axes", x: Floats, y: Floats) -> None:
    """A line from a hollow dot to a full one."""
    if len(x):
        axes.plot(x, y, color=PATH, linewidth=1.2, zorder=3, label="trajectory")
        axes.scatter(x[[0, -1]], y[[0, -1]], facecolors=["white", PATH], edgecolors=PATH, zorder=4, clip_on=False)


def draw_walk(axes: "Axes", states: int, visited: Floats) -> None:
    """A row of states, and a sequence of them running down from it."""
    from matplotlib.ticker import MaxNLocator

    if states <= 50:  # More would run together.
        axes.plot(np.arange(states), np.zeros(states), "o", color=INK)
    draw_path(axes, visited, np.arange(len(visited), dtype=np.float64))
    steps = max(len(visited) - 1, 1)
    axes.set(ylim=(1.05 * steps, -0.12 * steps), xlabel="state", ylabel="step")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
