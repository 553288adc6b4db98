"""Comparing two agents on the same seeds, and picking the best setting without flattering it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gluerl.errors import ParameterError
from gluerl.experiments.statistics.alignment import scores
from gluerl.experiments.statistics.intervals import Estimate, Stopped, estimate
from gluerl.experiments.statistics.metrics import Metric, Unit
from gluerl.experiments.statistics.samples import Sample, as_sample
from gluerl.experiments.statistics.settings import name, settings_of
from gluerl.experiments.sweeps.results import Results
from gluerl.notebooks import ShownAsText
from gluerl.parameters import choice, real

Direction: TypeAlias = Literal["highest", "lowest"]

REWARDS = "episode_returns", "reward_per_step", "total_reward"


def paired_difference(
    a: Results | Sample | ArrayLike,
    b: Results | Sample | ArrayLike,
    metric: str | None = None,
    *,
    first: int | None = None,
    last: int | None = None,
    by: Unit | None = None,
    level: float = 0.95,
    stopped: Stopped = "void",
) -> Estimate:
    """The mean of a − b, with its confidence interval. A pair counts as stopped if either of its runs did.

    The results of two settings are paired by seed, and measured as by `scores`. Arrays are paired row by row.
    """
    if isinstance(a, Results) and isinstance(b, Results):
        seeds = [set(each.runs["seed"].to_pylist()) for each in (a, b)]
        in_order = [each.take(np.argsort(each.runs["seed"].to_numpy())) for each in (a, b)]
        left, right = (as_sample(scores(each, metric, first=first, last=last, by=by)) for each in in_order)
        if unpaired := seeds[0] ^ seeds[1]:
            raise ParameterError(f"Only one side has a run with seed {min(unpaired)}. Run both on the same seeds.")
        if left.quantity != right.quantity:
            raise ParameterError(f"One side is scored by {left.quantity}, and the other by {right.quantity}.")
    elif isinstance(a, Results) or isinstance(b, Results):
        raise ParameterError("Give results on both sides, or arrays on both.")
    else:
        refuse_for_arrays(metric=metric, first=first, last=last, by=by)
        left, right = as_sample(a), as_sample(b)
    if left.values.shape != right.values.shape:
        raise ParameterError(f"Pairs need sides of one shape; got {left.values.shape} and {right.values.shape}.")
    if left.x is not None and right.x is not None and not np.array_equal(left.x, right.x):
        raise ParameterError("The two curves have their points at different places. Align both in the same way.")
    fill = np.nan if isinstance(stopped, str) else real("stopped", stopped)
    values = [np.where(np.isnan(side.values), fill, side.values) for side in (left, right)]
    status = np.where(left.status == "ok", right.status, left.status)
    return estimate(replace(left, values=values[0] - values[1], status=status), level=level, stopped=stopped)


def refuse_for_arrays(**options: Any) -> None:
    if given := [option for option, value in options.items() if value is not None]:
        raise ParameterError(f"{given[0]} applies to the results of a sweep. An array is taken as it is.")


@dataclass(frozen=True)
class Best(ShownAsText):
    setting: dict[str, Any]
    """The agent, the environment and the parameters that were given."""
    estimate: Estimate
    """Its score on seeds that had no part in the choice. This is the figure to report."""
    selection: Estimate
    """Its score on the seeds that chose it, which flatters it."""
    results: Results = field(repr=False)
    """The runs behind `estimate`."""
    excluded: int
    """How many settings could not win, because a run of theirs had stopped."""

    def __str__(self) -> str:
        passed_over = f"; settings passed over for stopped runs: {self.excluded:,}" * bool(self.excluded)
        return f"{name(self.setting, self.setting)}: {self.estimate}{passed_over}"


def best_setting(
    results: Results,
    metric: str | None = None,
    *,
    best: Direction | None = None,
    seeds: int | Iterable[int] | None = None,
    hold_out: bool = False,
    first: int | None = None,
    last: int | None = None,
    by: Unit | None = None,
    level: float = 0.95,
    stopped: Stopped = "void",
) -> Best:
    """Pick the setting with the best mean of `scores`, then measure it again on other seeds.

    Args:
        best: "highest" or "lowest". Only rewards and returns have a default.
        seeds: How many fresh seeds to run, or which. The default is as many as chose the setting.
        hold_out: Run nothing: choose on the lower half of the seeds, and measure on the rest. It suits loaded results.
    """
    metric = Metric(results, metric, by).name
    sign = 1 if direction(metric, best) == "highest" else -1
    if len(results.runs["environment"].unique()) > 1:
        raise ParameterError("Scores in different environments do not compare. Use results.where(environment=...).")
    measure = partial(scores, metric=metric, first=first, last=last, by=by)
    used = results.runs["seed"].to_numpy()
    distinct = np.unique(used)
    if hold_out and (seeds is not None or len(distinct) < 2):
        raise ParameterError("hold_out divides the sweep's own seeds, so it needs at least 2 of them, and no `seeds`.")
    choosing = used < distinct[len(distinct) // 2] if hold_out else np.ones(len(used), bool)
    candidates = results.take(choosing)
    samples = measure(candidates).by_setting()
    means = np.array([estimate(sample, None, level, stopped=stopped).mean for sample in samples])
    if np.isnan(means).all():
        raise ParameterError("Every setting has runs that diverged or failed. Say what they score, with stopped=....")
    index = int(np.nanargmax(sign * means))
    key = candidates.settings["setting"][index].as_py()
    if hold_out:
        fresh = results.take(~choosing & (results.runs["setting"].to_numpy() == key))
        if not len(fresh):
            raise ParameterError("The best setting has no runs on the upper half of the seeds. Finish the sweep first.")
    else:
        fresh = results.where(setting=key).rerun(len(samples[index]) if seeds is None else _unused(seeds, distinct))
    setting = {column: value for column, value in settings_of(candidates)[index].items() if value is not None}
    again, chosen = (estimate(each, level=level, stopped=stopped) for each in (measure(fresh), samples[index]))
    return Best(setting, again, chosen, fresh, int(np.isnan(means).sum()))


def direction(metric: str, best: Direction | None) -> Direction:
    if best is None and metric not in REWARDS:
        raise ParameterError(f"Say whether the best {metric} is the lowest or the highest, with `best`.")
    choice("best", best or "highest", ("highest", "lowest"))
    return best or "highest"


def _unused(seeds: int | Iterable[int], used: Iterable[int]) -> int | list[int]:
    if not isinstance(seeds, Iterable):
        return seeds
    seeds = list(seeds)
    if again := set(seeds) & set(used):
        raise ParameterError(f"Seed {min(again)} took part in the choice, so it would flatter it. Give other seeds.")
    return seeds
