"""Learning curves."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gluerl.environments.drawing import axes_or_new
from gluerl.errors import ParameterError
from gluerl.experiments.plots import style
from gluerl.experiments.statistics.alignment import POINTS, aligned
from gluerl.experiments.statistics.comparisons import refuse_for_arrays
from gluerl.experiments.statistics.intervals import Band, Estimate, Stopped, estimate, plural
from gluerl.experiments.statistics.metrics import Metric, Unit
from gluerl.experiments.statistics.samples import Sample, as_sample, numbers
from gluerl.experiments.statistics.settings import name, settings_of, varying
from gluerl.experiments.sweeps.results import Results
from gluerl.parameters import suggesting

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Runs: TypeAlias = Results | Sample | ArrayLike


class Curve(NamedTuple):
    label: str
    sample: Sample
    family: Hashable
    """Curves of one family share a hue."""
    member: Hashable


@suggesting
def plot_learning_curves(
    data: Runs | Mapping[Any, Runs],
    metric: str | None = None,
    *,
    by: Unit | None = None,
    points: int | None = None,
    x: ArrayLike | None = None,
    band: Band = "bootstrap",
    level: float = 0.95,
    proportion: float = 0.8,
    stopped: Stopped = "void",
    axes: "Axes | None" = None,
) -> "Axes":
    """The mean curve of each setting, with its band. A cross marks where a stopped run ends a mean.

    Each agent has a hue of its own, and its settings differ in shade and dashes.

    Args:
        data: The results of a sweep, an array with one row a run, or a dict of either by label.
        metric, by, points: As for `aligned`.
        x: Where the columns of arrays lie. The default is 1, 2, 3...
        band: A confidence interval by "bootstrap" or "t", a "tolerance" interval for `proportion` of runs, or None.
        level, stopped: As for `confidence_interval`.
    """
    curves: list[Curve] = []
    groups = data if isinstance(data, Mapping) else {"": data}
    mixed = any(isinstance(runs, Results) for runs in groups.values())
    for title, runs in groups.items():
        if isinstance(runs, Results):
            if x is not None:
                raise ParameterError("x applies to arrays. The results of a sweep know their steps and episodes.")
            curves += _of_sweep(str(title), runs, metric, by, POINTS if points is None else points)
        else:
            refuse_for_arrays(metric=metric, by=by, points=points)
            curves.append(Curve(str(title), _of_array(runs, x), title if mixed else None, title))
    samples = [curve.sample for curve in curves]
    if len(kinds := {(sample.quantity, sample.unit) for sample in samples} - {("", "")}) > 1:
        raise ParameterError(f"The curves show different things: {sorted(kinds)}. Give one `metric` and one `by`.")
    if not curves:
        raise ParameterError("There is nothing to plot: the dict is empty.")
    looks = style.looks([(curve.family, curve.member) for curve in curves])
    estimates = [estimate(sample, band, level, proportion, stopped) for sample in samples]

    axes = axes_or_new(axes)
    same_count = len({each.runs for each in estimates}) == 1
    opacity = min(0.22, 0.9 / len(curves))  # Many bands would bury the lines.
    lines, labels = [], []
    for (label, sample, *_), found, look in zip(curves, estimates, looks, strict=True):
        lines.append(_draw(axes, np.asarray(sample.x), found, look, label, opacity))
        notes = "; ".join(filter(None, ["" if same_count else plural(found.runs, "run"), found.losses]))
        labels.append(f"{label} ({notes})" if label and notes else label or notes)
    quantity, unit = kinds.pop() if kinds else ("", "")
    style.tidy(axes, unit, quantity)
    if unit:
        style.count_along_x(axes)
    style.legend(axes, lines, labels)
    widths = sorted({sample.width for sample in samples})
    averaged = f"Each point averages {'up to ' * (len(widths) > 1)}{plural(widths[-1], unit)}." * (widths[-1] > 1)
    ended = "A mean ends at ×, where a run stopped." * any(map(_ends_early, estimates))
    style.caption(axes, [style.statement(estimates, "Bands", pointwise=True), averaged, ended, _zoom(axes, estimates)])
    return axes


def _of_sweep(title: str, runs: Results, metric: str | None, by: Unit | None, points: int) -> list[Curve]:
    metric, settings = Metric(runs, metric, by).name, settings_of(runs)
    style.colours(len(settings))  # It refuses too many before they are read.
    columns = varying(settings)
    curves = []
    for setting, each in zip(settings, runs.by_setting(), strict=True):
        label = ", ".join(filter(None, [title, name(setting, columns)])) or "default" * bool(columns)
        member = tuple((column, setting[column]) for column in columns if column != "agent")
        curves.append(Curve(label, aligned(each, metric, by=by, points=points), (title, setting["agent"]), member))
    return curves


def _of_array(runs: Sample | ArrayLike, x: ArrayLike | None) -> Sample:
    sample = as_sample(runs)
    if sample.values.ndim == 1 and not isinstance(runs, Sample):
        sample = as_sample(sample.values[np.newaxis])
    if sample.values.ndim != 2:
        raise ParameterError(f"Curves need one row a run and one column a point; got the shape {sample.values.shape}.")
    columns = sample.values.shape[1]
    if x is None:
        x = np.arange(1, columns + 1) if sample.x is None else sample.x
    if (places := numbers("x", x, "numbers")).shape != (columns,):
        raise ParameterError(f"x needs a number for each of the {columns} columns; got the shape {places.shape}.")
    return replace(sample, x=places)


def _ends_early(found: Estimate) -> bool:
    return bool(found.losses and found.stopped == "void" and not np.isnan(found.mean).all())


def _draw(axes: "Axes", x: Any, found: Estimate, look: dict[str, Any], label: str, opacity: float) -> Any:
    colour, marker = look["color"], "o" if len(x) <= 12 else ""
    (line,) = axes.plot(x, found.mean, lw=1.4, marker=marker, markersize=3, label=style.literal(label), **look)
    if found.band:
        axes.fill_between(x, found.low, found.high, color=colour, alpha=opacity, linewidth=0)
    if _ends_early(found):
        end = np.flatnonzero(np.isfinite(found.mean))[-1]
        axes.plot(x[end], found.mean[end], "x", color=colour, markersize=7, markeredgewidth=1.8)
    return line


def _zoom(axes: "Axes", estimates: list[Estimate]) -> str:
    """Keep curves that blow up from flattening the others."""
    peaks = [np.nanmax(np.abs(each.mean), initial=0) for each in estimates]
    if not (ordinary := style.without_runaways(peaks)):
        return ""
    shown = [each for each, peak in zip(estimates, peaks, strict=True) if peak <= ordinary[1]]
    values = np.concatenate([part for each in shown for part in (each.mean, each.low, each.high)])
    style.show_range(axes, np.nanmin(values), np.nanmax(values))
    return "Some curves run off the scale."
