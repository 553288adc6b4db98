"""Sensitivity curves: a score against one parameter."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gluerl.environments.drawing import axes_or_new
from gluerl.errors import ParameterError
from gluerl.experiments.plots import style
from gluerl.experiments.statistics.alignment import scores
from gluerl.experiments.statistics.comparisons import refuse_for_arrays
from gluerl.experiments.statistics.intervals import Band, Estimate, Stopped, estimate
from gluerl.experiments.statistics.metrics import Unit
from gluerl.experiments.statistics.samples import Sample, as_sample, numbers
from gluerl.experiments.statistics.settings import PLUGINS, name, settings_of, symbol, varying
from gluerl.experiments.sweeps.results import Results
from gluerl.parameters import choice, suggesting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Line: TypeAlias = tuple[str, dict[Any, Sample]]
MARKERS = "os^Dv<>ph"
MOST_TICKS = 9


@suggesting
def plot_sensitivity(
    data: Results | ArrayLike | Mapping[Any, Results | ArrayLike],
    parameter: str,
    metric: str | None = None,
    *,
    first: int | None = None,
    last: int | None = None,
    by: Unit | None = None,
    x: Sequence[Any] | None = None,
    band: Band = "bootstrap",
    level: float = 0.95,
    proportion: float = 0.8,
    stopped: Stopped = "void",
    axes: "Axes | None" = None,
) -> "Axes":
    """The mean score at each value of a parameter, with one line for each combination of whatever else varies.

    An agent that lacks the parameter gets a level line. Crosses along the top count the runs that stopped.

    Args:
        data: The results of a sweep, an array with one row a run and one column a value, or a dict of either by label.
        metric, first, last, by: As for `scores`.
        x: The parameter's value in each column of the arrays.
        band, level, proportion, stopped: As for `plot_learning_curves`.
    """
    lines: list[Line] = []
    for title, runs in data.items() if isinstance(data, Mapping) else [("", data)]:
        if isinstance(runs, Results):
            if x is not None:
                raise ParameterError("x applies to arrays. The results of a sweep know their parameters' values.")
            lines += _of_sweep(str(title), runs, parameter, scores(runs, metric, first=first, last=last, by=by))
        else:
            refuse_for_arrays(metric=metric, first=first, last=last, by=by)
            lines.append((str(title), _of_array(runs, parameter, x)))
    quantities = {sample.quantity for _, line in lines for sample in line.values()} - {""}
    if len(quantities) > 1:
        raise ParameterError(f"The lines show different things: {sorted(quantities)}. Give one `metric` and one `by`.")
    if not (values := list(dict.fromkeys(value for _, line in lines for value in line if value is not None))):
        raise ParameterError(f"There is nothing to plot: no run has a value of {parameter}.")
    colours = style.colours(len(lines))
    found = [{at: estimate(runs, band, level, proportion, stopped) for at, runs in line.items()} for _, line in lines]

    axes = axes_or_new(axes)
    places = _lay_out(axes, values)
    handles, labels, crosses = [], [], Counter[Any]()
    for number, ((label, _), line, colour) in enumerate(zip(lines, found, colours, strict=True)):
        look = {"color": colour, "marker": MARKERS[number % len(MARKERS)], "label": style.literal(label)}
        handles.append(_draw(axes, places, line, look))
        _cross(axes, places, line, colour, crosses)
        lost = style.all_losses(line.values(), stopped)
        labels.append(f"{label} ({lost})" if label and lost else label or lost)
    style.tidy(axes, symbol(parameter), "".join(quantities))
    style.legend(axes, handles, labels, beside=bool(crosses))
    estimates = [each for line in found for each in line.values()]
    notes = [style.statement(estimates, "Bars")]
    if crosses:
        notes.append(style.key_to_crosses(stopped))
    if ordinary := style.without_runaways([each.mean for each in estimates]):
        style.show_range(axes, *ordinary)
        notes.append("Some means are off the scale.")
    style.caption(axes, notes)
    return axes


def _of_sweep(title: str, results: Results, parameter: str, sample: Sample) -> list[Line]:
    choice("parameter", parameter, [*results.parameters, *PLUGINS])
    settings = settings_of(results)
    others = [column for column in varying(settings) if column != parameter]
    lines: dict[tuple[Any, ...], Line] = {}
    for setting, runs in zip(settings, sample.by_setting(), strict=True):
        label = ", ".join(filter(None, [title, name(setting, others)])) or "default" * bool(others)
        key = (*(setting[column] for column in others), setting[parameter] is None)
        lines.setdefault(key, (label, {}))[1][setting[parameter]] = runs
    return list(lines.values())


def _of_array(runs: ArrayLike, parameter: str, x: Sequence[Any] | None) -> dict[Any, Sample]:
    table = np.atleast_2d(numbers("The scores", runs, "equally long rows of numbers"))
    if x is None or table.ndim != 2 or not table.shape[1] == len(x) == len(set(x)):
        raise ParameterError(
            f"Give one row of scores a run, and in x=[...] a different value of {parameter} for each column; "
            f"got the shape {table.shape} and x={x!r}."
        )
    return {value: as_sample(column) for value, column in zip(x, table.T, strict=True)}


def _lay_out(axes: "Axes", values: list[Any]) -> dict[Any, float]:
    """Where each value goes. The axis is logarithmic if that spaces the values more evenly."""
    if any(isinstance(value, str | bool) for value in values):
        style.label_values(axes.xaxis, range(len(values)), values)
        axes.set_xlim(-0.4, len(values) - 0.6)
        return {value: float(place) for place, value in enumerate(values)}
    ordered = np.sort(np.array(values, dtype=np.float64))
    if len(values) > 2 and ordered[0] > 0 and _unevenness(np.log(ordered)) < _unevenness(ordered) / 2:
        axes.set_xscale("log")
    gaps = np.diff(axes.xaxis.get_transform().transform(ordered))
    if len(values) <= MOST_TICKS and np.all(gaps >= gaps.sum() / 12.5):
        style.label_values(axes.xaxis, ordered, sorted(values))
    return {value: float(value) for value in values}


def _unevenness(ordered: Any) -> float:
    gaps = np.diff(ordered)
    return float(gaps.max() / gaps.min())


def _draw(axes: "Axes", places: dict[Any, float], line: dict[Any, Estimate], look: dict[str, Any]) -> Any:
    if None in line:
        ends = [min(places.values()), max(places.values())]
        points, look = [(place, line[None]) for place in ends], look | {"marker": "", "linestyle": "--"}
    else:
        points = sorted(((places[value], each) for value, each in line.items()), key=lambda point: point[0])
    x, mean, low, high = np.array([(place, each.mean, each.low, each.high) for place, each in points]).T
    if any(each.band for each in line.values()):
        axes.vlines(x, low, high, color=look["color"], linewidth=1.1)
    return axes.plot(x, mean, linewidth=1.3, markersize=3.5, **look)[0]


def _cross(axes: "Axes", places: dict[Any, float], line: dict[Any, Estimate], colour: Any, rows: Counter[Any]) -> None:
    for value, each in line.items():
        if count := each.diverged + each.failed:
            place = places.get(value, min(places.values()))
            axes.update_datalim([(place, 0)], updatey=False)
            axes.annotate(
                f"×{count}",
                (place, 1),
                (0, -2 - 9 * rows[place]),
                xycoords=("data", "axes fraction"),
                textcoords="offset points",
                ha="center",
                va="top",
                fontsize=7,
                color=colour,
                bbox={"facecolor": "white", "edgecolor": "none", "pad": 0.5},
                zorder=5,
            )
            rows[place] += 1
    axes.autoscale_view()
