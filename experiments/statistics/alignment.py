"""Puts runs side by side: as curves on one axis, or as one score each."""

import numpy as np
from numpy.typing import NDArray

from gluerl.errors import ParameterError
from gluerl.experiments.statistics.metrics import Metric, Track, Unit
from gluerl.experiments.statistics.samples import Sample
from gluerl.experiments.sweeps.results import Results
from gluerl.parameters import whole
from gluerl.spaces import Floats

POINTS = 200


def aligned(results: Results, metric: str | None = None, *, by: Unit | None = None, points: int = POINTS) -> Sample:
    """Each run's learning curve, as far as every finished run goes.

    Args:
        metric: "episode_returns", "episode_lengths", "reward_per_step", or the name of a measurement. The default is
            the return on an episodic task, and the reward per step on a continuing one.
        by: "episode", or "step", where each step has the value of its episode or window. The default is the unit
            of the budget, or of the measurement's schedule.
        points: Longer curves are averaged over equal stretches, to leave at most this many points. Measurements
            that all runs took at the same counts are kept as they are.
    """
    chosen, points = Metric(results, metric, by), whole("points", points)
    if not chosen.has_curve:
        repair = "Give the sweep every_steps or every_episodes" if chosen.measured else "Use scores(...)"
        raise ParameterError(f"{metric} is taken once a run, so it has no curve. {repair}.")
    tracks = list(chosen.tracks())
    finished = [track for track, status in zip(tracks, chosen.status, strict=True) if status == "ok"]
    guides = finished or [max(tracks, key=lambda track: track.extent)]
    extent, width = min(track.extent for track in guides), 1
    if chosen.measured:
        x = _common_marks(guides, extent, points)
        rows = [_latest(track, x) for track in tracks]
    else:
        grain = chosen.grain()
        width = grain * max(1, -(-extent // (points * grain)))
        edges = np.append(np.arange(0, extent, width), extent)
        x, rows = (edges[:-1] + 1 + edges[1:]) / 2, [stretch_means(track, edges) for track in tracks]
    return Sample(np.array(rows), chosen.status, chosen.quantity, x, chosen.unit, width, results.setting_numbers)


def scores(
    results: Results,
    metric: str | None = None,
    *,
    first: int | None = None,
    last: int | None = None,
    by: Unit | None = None,
) -> Sample:
    """One number for each row of `results.runs`: the mean height of its learning curve, or NaN if it stopped.

    Args:
        metric, by: As for `aligned`. The metric may also be "total_reward", "episodes" or "steps".
        first, last: Average only over so many episodes or steps, at the start or at the end.
    """
    chosen = Metric(results, metric, by)
    if first is not None and last is not None:
        raise ParameterError("Give either first or last, not both.")
    first, last = (None if each is None else whole(name, each) for name, each in (("first", first), ("last", last)))
    finished = chosen.status == "ok"
    quantity = chosen.quantity
    if not chosen.has_curve:
        if first or last or by:
            raise ParameterError(f"{metric} is taken once a run, so first, last and by do not apply.")
        if chosen.measured:
            values = np.array([track.values[0] if len(track.values) else np.nan for track in chosen.tracks()])
        else:
            values = results.runs[chosen.name].to_numpy().astype(float)
    else:
        pairs = zip(chosen.tracks(), finished, strict=True)
        values = np.array([_score(chosen, track, first, last) if ok else np.nan for track, ok in pairs])
        span = f"the {'first' if first else 'last'} {first or last:,}" if first or last else "all"
        quantity += f", mean over {span} {chosen.unit}{'s' * ((first or last) != 1)}"
    return Sample(np.where(finished, values, np.nan), chosen.status, quantity, settings=results.setting_numbers)


def stretch_means(track: Track, edges: NDArray[np.int64]) -> Floats:
    """The track's mean between each edge and the next, or NaN where it ends too soon."""
    means = np.full(len(edges) - 1, np.nan)
    reached = edges[edges <= track.extent]
    if len(reached) > 1:
        cuts = np.union1d(reached, track.ends[track.ends < reached[-1]])
        areas = track.values[np.searchsorted(track.ends, cuts[1:])] * np.diff(cuts)
        means[: len(reached) - 1] = np.add.reduceat(areas, np.searchsorted(cuts, reached[:-1])) / np.diff(reached)
    return means


def _score(metric: Metric, track: Track, first: int | None, last: int | None) -> float:
    if (first or last or 1) > track.extent:
        lasts = "was last measured after" if metric.measured else "lasted"
        raise ParameterError(
            f"A run {lasts} {track.extent:,} {metric.unit}s, so {metric.name} cannot be averaged over "
            f"{first or last or 1:,}. Ask for fewer, or run for longer."
        )
    start, end = track.extent - last if last else 0, first or track.extent
    if metric.measured:
        weights = ((start < track.ends) & (track.ends <= end)).astype(np.int64)
    else:
        weights = np.maximum(np.minimum(track.ends, end) - start, 0)
        weights[1:] = weights[1:] - weights[:-1]
    if not (inside := weights > 0).any():
        raise ParameterError(f"{metric.name} was not measured in the first {end:,} {metric.unit}s. Ask for more.")
    values = track.values[inside]
    return float(values @ weights[inside] / weights.sum()) if np.isfinite(values).all() else np.nan


def _common_marks(tracks: list[Track], extent: int, points: int) -> Floats:
    marks = [track.ends[track.ends <= extent] for track in tracks]
    if not all(map(len, marks)):  # No count has a measurement from every run.
        return np.empty(0)
    if all(np.array_equal(each, marks[0]) for each in marks):
        return np.unique(marks[0]).astype(float)
    return np.unique(np.linspace(max(each[0] for each in marks), extent, points).round())


def _latest(track: Track, x: Floats) -> Floats:
    """The measurement that was last taken at or before each x."""
    held = np.append(np.nan, track.values)[np.searchsorted(track.ends, x, side="right")]
    return np.where(x <= track.extent, held, np.nan)
