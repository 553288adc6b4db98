"""Value functions, on a line, a grid or a plane."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gluerl.environments.drawing import axes_or_new
from gluerl.errors import ParameterError
from gluerl.experiments.plots import style
from gluerl.experiments.plots.states import States, state_values
from gluerl.parameters import suggesting
from gluerl.spaces import Floats, Space

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage


@suggesting
def plot_values(
    source: Any,
    space: Space | None = None,
    *,
    at: Sequence[float | None] | None = None,
    shape: tuple[int, int] | None = None,
    resolution: int | None = None,
    names: Sequence[str] | None = None,
    quantity: str = "value",
    surface: bool = False,
    axes: "Axes | None" = None,
) -> "Axes":
    """Values as a line over one state variable, and as a map or a surface over two.

    Args:
        source: An agent with `value` or `action_values`, a function of the observation, or an array. An array's
            rows run up the y axis of a `Box`, and otherwise down a grid.
        space: The states to show. The default is all of the agent's task.
        at: For a slice of a larger `Box`, each variable's value, with None for those to show.
        shape: The (rows, columns) of a grid, whose states are numbered row by row from the top left.
        resolution: How many points to ask about along each axis of a `Box`.
        names, quantity: The labels of the state variables, and of the value.
        surface: Draw in three dimensions, on axes made with `projection="3d"`.
    """
    states = States(source, space, at)
    values = state_values(source, space, at=at, shape=shape, resolution=resolution)
    if values.ndim not in ([len(states.ranges)] if states.ranges else [1, 2]) or not values.size:
        raise ParameterError(f"Give a value for each state of the line or plane; got the shape {values.shape}.")
    if (surface and values.ndim == 1) or (axes is not None and surface != (axes.name == "3d")):
        raise ParameterError('surface=True goes with two state variables, and with axes made with projection="3d".')
    labels = states.names(names, values.ndim)
    counts = values.shape[::-1]
    places = states.centres(counts) if states.ranges else [np.arange(count, dtype=np.float64) for count in counts]
    if surface:
        return _surface(axes, places, values, [*labels, quantity], grid=not states.ranges)
    axes = axes_or_new(axes)
    if values.ndim == 1:
        axes.plot(places[0], values, marker="o" if len(values) <= 30 else "", markersize=3.5, linewidth=1.4)
        style.tidy(axes, labels[0], quantity)
        if not states.ranges:
            style.count_along_x(axes)
    else:
        style.colour_bar(axes, paint(axes, states, values, labels), quantity)
    return axes


def paint(axes: "Axes", states: States, cells: Any, labels: Sequence[str], **look: Any) -> "AxesImage":
    """Colour each cell of a plane or a grid."""
    from matplotlib.ticker import MaxNLocator

    if states.ranges:
        look |= {"origin": "lower", "aspect": "auto", "extent": np.ravel(states.ranges)}
    else:
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.set(xlabel=style.literal(labels[0]), ylabel=style.literal(labels[1]))
    return axes.imshow(cells, interpolation="nearest", **look)


def _surface(axes: Any, places: list[Floats], values: Floats, labels: list[str], grid: bool) -> "Axes":
    if axes is None:
        from matplotlib import pyplot

        axes = pyplot.figure(layout="constrained").add_subplot(projection="3d")
    rows, columns = values.shape
    axes.plot_surface(*np.meshgrid(*places), values, cmap="viridis", antialiased=False, rcount=rows, ccount=columns)
    for axis, label in zip((axes.xaxis, axes.yaxis, axes.zaxis), labels, strict=True):
        axis.set_label_text(style.literal(label))
        axis.set_pane_color((1, 1, 1, 0))
    axes.yaxis.set_inverted(grid)
    axes.view_init(elev=35, azim=-60)
    axes.set_box_aspect((4, 4, 3), zoom=0.85)
    axes.locator_params(nbins=4)
    axes.tick_params(labelsize="small", pad=0)
    return axes  # type: ignore[no-any-return]
