"""Heat maps: a score against two parameters."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gluerl.environments.drawing import axes_or_new
from gluerl.errors import ParameterError
from gluerl.experiments.plots import style
from gluerl.experiments.statistics.alignment import scores
from gluerl.experiments.statistics.comparisons import refuse_for_arrays
from gluerl.experiments.statistics.intervals import Estimate, Stopped, estimate, figure
from gluerl.experiments.statistics.metrics import Unit
from gluerl.experiments.statistics.samples import Sample, as_sample, numbers
from gluerl.experiments.statistics.settings import PLUGINS, settings_of, symbol, varying
from gluerl.experiments.sweeps.results import Results
from gluerl.parameters import choice, suggesting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LABELLED = 10  # Cells along a side.
VOID = "#dddddd"


@suggesting
def plot_heat_map(
    data: Results | ArrayLike,
    across: str,
    up: str,
    metric: str | None = None,
    *,
    first: int | None = None,
    last: int | None = None,
    by: Unit | None = None,
    x: Sequence[Any] | None = None,
    y: Sequence[Any] | None = None,
    limits: tuple[float, float] | None = None,
    stopped: Stopped = "void",
    axes: "Axes | None" = None,
) -> "Axes":
    """The mean score at each pair of values of two parameters. Each cell counts its runs that stopped.

    Args:
        data: The results of a sweep in which nothing else varies, or an array of shape (runs, len(y), len(x)).
        across, up: The parameters' names.
        metric, first, last, by: As for `scores`.
        x, y: The parameters' values, for an array.
        limits: The scores at the two ends of the colour scale.
        stopped: As for `confidence_interval`.
    """
    if isinstance(data, Results):
        if x is not None or y is not None:
            raise ParameterError("x and y apply to arrays. The results of a sweep know their parameters' values.")
        sample = scores(data, metric, first=first, last=last, by=by)
        (x, y, cells), quantity = _of_sweep(data, across, up, sample), sample.quantity
    else:
        refuse_for_arrays(metric=metric, first=first, last=last, by=by)
        table, quantity = numbers("The scores", data, "an array of numbers"), ""
        if x is None or y is None or table.ndim != 3 or table.shape[1:] != (len(y), len(x)):
            raise ParameterError(f"Give x, y, and scores of shape (runs, len(y), len(x)); got the shape {table.shape}.")
        cells = {(row, column): as_sample(table[:, row, column]) for row, column in np.ndindex(len(y), len(x))}
    found = {cell: estimate(runs, None, stopped=stopped) for cell, runs in cells.items()}
    means = np.full((len(y), len(x)), np.nan)
    for cell, each in found.items():
        means[cell] = each.mean

    axes = axes_or_new(axes)
    _paint(axes, means, found, limits or style.without_runaways(means), quantity)
    for axis, values, parameter in ((axes.xaxis, x, across), (axes.yaxis, y, up)):
        places = range(0, len(values), -(-len(values) // MOST_LABELLED))
        style.label_values(axis, places, [values[place] for place in places])
        axis.set_label_text(style.literal(symbol(parameter)))
    notes = [style.statement(list(found.values()))]
    if lost := style.all_losses(found.values(), stopped):
        notes.append(f"{style.key_to_crosses(stopped)} In all, {lost}.")
    style.caption(axes, [*notes, "Blank cells were not run." * (len(found) < means.size)])
    return axes


def _of_sweep(
    results: Results, across: str, up: str, sample: Sample
) -> tuple[list[Any], list[Any], dict[tuple[int, int], Sample]]:
    columns = [*results.parameters, *PLUGINS]
    choice("up", up, [each for each in columns if each != choice("across", across, columns)])
    settings = settings_of(results)
    x, y = (sorted({each[name] for each in settings}, key=lambda v: (v is None, v)) for name in (across, up))
    places = [(y.index(each[up]), x.index(each[across])) for each in settings]
    if len(set(places)) < len(places):
        other = next(column for column in varying(settings) if column not in (across, up))
        raise ParameterError(f"These runs also differ in {other}. Choose one value with results.where({other}=...).")
    return x, y, dict(zip(places, sample.by_setting(), strict=True))


def _paint(
    axes: "Axes", means: Any, found: dict[tuple[int, int], Estimate], limits: tuple[float, float] | None, quantity: str
) -> None:
    from matplotlib.patches import Rectangle

    low, high = limits or (None, None)
    rows, columns = (np.arange(size + 1) - 0.5 for size in means.shape)
    mesh = axes.pcolormesh(columns, rows, means, vmin=low, vmax=high, edgecolors="white", linewidth=0.5)
    if np.isfinite(means).any():
        beyond = 0 if limits is None else int((means < limits[0]).any()) + 2 * int((means > limits[1]).any())
        style.colour_bar(axes, mesh, quantity, extend=("neither", "min", "max", "both")[beyond])
    roomy = max(means.shape) <= MOST_LABELLED
    for (row, column), each in found.items():
        void, count = np.isnan(each.mean), each.diverged + each.failed
        if void:
            axes.add_patch(Rectangle((column - 0.5, row - 0.5), 1, 1, facecolor=VOID, edgecolor="white", lw=0.5))
        if texts := [figure(each.mean, 3).replace("-", "−")] * (roomy and not void) + [f"×{count}"] * bool(count):
            colour = "black" if void or np.asarray(mesh.norm(each.mean)) > 0.55 else "white"
            size = 8 if means.shape[1] <= 6 else 6
            axes.text(column, row, "\n".join(texts), ha="center", va="center", fontsize=size, color=colour)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
