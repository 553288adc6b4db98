"""Policies, on a grid or a plane."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gluerl.environments.drawing import INK, axes_or_new
from gluerl.errors import ParameterError
from gluerl.experiments.plots import style
from gluerl.experiments.plots.states import States, question
from gluerl.experiments.plots.values import paint
from gluerl.experiments.statistics.samples import numbers
from gluerl.parameters import suggesting
from gluerl.spaces import Floats, Space

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TIE = "#e4e4e4"
ARROWS_ALONG = 20


@suggesting
def plot_policy(
    source: Any,
    space: Space | None = None,
    *,
    at: Sequence[float | None] | None = None,
    shape: tuple[int, int] | None = None,
    resolution: int | None = None,
    names: Sequence[str] | None = None,
    actions: Sequence[str] | None = None,
    arrows: ArrayLike | None = None,
    axes: "Axes | None" = None,
) -> "Axes":
    """The greedy action in each state, as coloured regions, or as arrows over whatever the axes already show.

    Args:
        source: An agent with `action_values`, a function of the observation, or an array. Each state has an action,
            or a value or probability for every action. NaN marks a state without any, such as a wall.
        space, at, shape, resolution, names: As for `plot_values`.
        actions: The actions' names, for the legend of the regions.
        arrows: The direction of each action on the page, as (right, up). Tied actions all get their arrow, unless
            every action ties, which gets a dot. (0, 0) is drawn as a ring.
    """
    states, ask = States(source, space, at), question(source, "action_values")
    if arrows is not None and actions is not None:
        raise ParameterError("Give either arrows, or the names of the actions for coloured regions.")
    if arrows is not None and ask and states.ranges and resolution is None:
        resolution = ARROWS_ALONG
    table = states.table(ask, shape, resolution)
    if len(states.ranges) == 1 or (ask and not states.ranges and shape is None) or table.ndim not in (2, 3):
        raise ParameterError("A policy is drawn over two state variables, or on a grid of shape=(rows, columns).")
    greedy, labels = _greedy(table), states.names(names, 2)
    if arrows is None:
        titles = [f"action {number}" for number in range(greedy.shape[2])] if actions is None else list(actions)
        _require_each("actions", "a name", len(titles), greedy)
        return _regions(axes_or_new(axes), states, greedy, labels, titles)
    directions = numbers("arrows", arrows, "pairs of numbers")
    _require_each("arrows", "a pair (right, up)", len(directions) if directions.shape[1:] == (2,) else 0, greedy)
    return _arrows(axes_or_new(axes), states, greedy, labels, directions)


def _greedy(table: Floats) -> NDArray[np.bool_]:
    """For each cell and action, whether the action is among the best there."""
    if table.ndim == 3:
        best = np.fmax.reduce(table, axis=2, keepdims=True)
        return np.asarray(np.isclose(table, best, rtol=1e-9, atol=0) & np.isfinite(table))
    known = table[~np.isnan(table)]
    if not np.isin(known, range(style.MOST_LINES)).all():
        raise ParameterError(
            f"Actions are whole numbers from 0 to {style.MOST_LINES - 1}. For an array with a row of action values "
            "for each state of a grid, give shape=(rows, columns)."
        )
    return np.asarray(table[..., np.newaxis] == np.arange(known.max(initial=0) + 1))


def _require_each(name: str, item: str, count: int, greedy: NDArray[np.bool_]) -> None:
    if count < greedy.shape[2]:
        raise ParameterError(f"{name} needs {item} for each of the {greedy.shape[2]} actions.")


def _regions(axes: "Axes", states: States, greedy: Any, labels: Sequence[str], titles: list[str]) -> "Axes":
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    colours, best = [*style.colours(len(titles)), TIE], greedy.sum(axis=2)
    cells = np.select([best == 1, best > 1], [greedy.argmax(axis=2), len(titles)], np.nan)
    paint(axes, states, cells, labels, cmap=ListedColormap(colours), vmin=-0.5, vmax=len(titles) + 0.5)
    titles = [*map(str, titles), *["tie"] * bool((best > 1).any())]
    style.legend(axes, [Patch(color=colour) for colour in colours[: len(titles)]], titles, beside=True)
    return axes


def _arrows(axes: "Axes", states: States, greedy: Any, labels: Sequence[str], directions: Floats) -> "Axes":
    rows, columns = greedy.shape[:2]
    if not axes.has_data():
        paint(axes, states, np.where(greedy.any(axis=2), np.nan, 0.6), labels, cmap="Greys", vmin=0, vmax=1)
        if not states.ranges:
            axes.hlines(np.arange(rows) + 0.5, -0.5, columns - 0.5, color=TIE, linewidth=0.8)
            axes.vlines(np.arange(columns) + 0.5, -0.5, rows - 0.5, color=TIE, linewidth=0.8)
    x, y = states.centres((columns, rows)) if states.ranges else (np.arange(columns), np.arange(rows))
    cell = [(high - low) / count for (low, high), count in zip(states.ranges, (columns, rows), strict=False)] or [1, -1]
    indifferent = greedy.sum(axis=2) == max(len(directions), 2)
    row, column, action = np.nonzero(greedy & ~indifferent[..., np.newaxis])
    alone = greedy.sum(axis=2)[row, column, np.newaxis] == 1
    moves = directions[action] / (np.hypot(*directions.T).max() or 1) * cell * np.where(alone, 0.65, 0.42)
    tails = np.column_stack([x[column], y[row]]) - alone * moves / 2
    if len(moves):
        width = min(0.006, 0.11 / columns)
        look: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "width": width, "headwidth": 4}
        axes.quiver(*tails.T, *moves.T, color=INK, edgecolor="white", linewidth=0.4, zorder=5, **look)
    still = ~directions[action].any(axis=1)
    axes.plot(*tails[still].T, "o", color="white", markeredgecolor=INK, markersize=3.5, scalex=False, scaley=False)
    row, column = np.nonzero(indifferent)
    axes.plot(x[column], y[row], ".", color="#999999", markersize=4, scalex=False, scaley=False)
    return axes
