"""The map that both puddle worlds share: a unit square, two puddles, and a goal in the upper right corner."""

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from gluerl.environments.drawing import GOAL, WATER, axes_or_new, columns, draw_path
from gluerl.environments.geometry import clip

if TYPE_CHECKING:
    from matplotlib.axes import Axes

RANGES = {"x": (0.0, 1.0), "y": (0.0, 1.0)}
STRIDE = 0.05
GOAL_EDGE = 0.95
RADIUS = 0.1
# A puddle is all that lies within RADIUS of its centre line, given here as (left, right, bottom, top).
HORIZONTAL = (0.10, 0.45, 0.75, 0.75)
VERTICAL = (0.45, 0.45, 0.40, 0.80)


def in_goal(x: float, y: float) -> bool:
    return x >= GOAL_EDGE and y >= GOAL_EDGE


def depths(x: float, y: float) -> tuple[float, float]:
    """How far inside each puddle a point lies: RADIUS on the centre line, 0 at the rim, and negative beyond."""
    return RADIUS - distance(x, y, HORIZONTAL), RADIUS - distance(x, y, VERTICAL)


def distance(x: float, y: float, line: tuple[float, float, float, float]) -> float:
    left, right, bottom, top = line
    dx, dy = x - clip(x, left, right), y - clip(y, bottom, top)
    return math.sqrt(dx * dx + dy * dy)


def draw_puddles(axes: "Axes | None", trajectory: ArrayLike | None) -> "Axes":
    from matplotlib.patches import Rectangle

    x, y = columns(trajectory, 2)
    axes = axes_or_new(axes)
    angles = np.linspace(0, math.tau, 120)
    cos, sin = np.cos(angles), np.sin(angles)
    for left, right, bottom, top in (HORIZONTAL, VERTICAL):
        end_x, end_y = np.where(cos > 0, right, left), np.where(sin > 0, top, bottom)
        for radius in np.linspace(RADIUS, 0, 5, endpoint=False):  # Translucent layers darken towards the centre.
            axes.fill(end_x + radius * cos, end_y + radius * sin, color=WATER, alpha=0.2, linewidth=0)
    axes.add_patch(Rectangle((GOAL_EDGE, GOAL_EDGE), 1 - GOAL_EDGE, 1 - GOAL_EDGE, color=GOAL, label="goal"))
    draw_path(axes, x, y)
    axes.set(xlim=RANGES["x"], ylim=RANGES["y"], xlabel="x", ylabel="y", aspect="equal")
    return axes
