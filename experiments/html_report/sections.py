"""One metric in one environment: the best settings, the figures and the table of scores."""

import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from gluerl.errors import ParameterError
from gluerl.experiments.html_report.markup import Number, download, picture, table, tag
from gluerl.experiments.plots import plot_heat_map, plot_learning_curves, plot_sensitivity
from gluerl.experiments.statistics import Best, Estimate, best_setting, paired_difference, scores
from gluerl.experiments.statistics.comparisons import Direction, direction
from gluerl.experiments.statistics.intervals import Stopped, estimate, figure, plural
from gluerl.experiments.statistics.metrics import Metric
from gluerl.experiments.statistics.settings import FIELDS, name, settings_of, spell, symbol, varying
from gluerl.experiments.sweeps.results import Results

HEADER = "Mean", "Interval", "Kind", "Runs", "Diverged", "Failed"
MOST_ROWS = 200
MOST_CURVES = 6
MOST_LINES = 8


class Section:
    def __init__(
        self,
        results: Results,
        metric: str,
        best: Direction | None,
        first: int | None,
        last: int | None,
        stopped: Stopped,
    ) -> None:
        self.results, self.metric, self.best, self.stopped = results, metric, direction(metric, best), stopped
        self.options: dict[str, Any] = {"metric": metric, "first": first, "last": last, "stopped": stopped}
        self.settings = settings_of(results)
        self.columns = varying(self.settings)
        self.sign = -1 if self.best == "highest" else 1
        sample = scores(results, metric, first=first, last=last)
        self.quantity, self.samples = sample.quantity, sample.by_setting()
        self.means = [estimate(each, None, stopped=stopped) for each in self.samples]
        self.ranked: list[int] = np.argsort([self.sign * each.mean for each in self.means], kind="stable").tolist()
        self.leaders: dict[str, int] = {}
        for index in self.ranked:
            self.leaders.setdefault(self.settings[index]["agent"], index)

    def elements(self, environment: str) -> Iterator[Element]:
        yield tag("h2", f"{environment}: {self.quantity}")
        rule = {"void": "leaves its setting without a mean", "omit": "is left out of its setting's mean"}
        treatment = rule[self.stopped] if isinstance(self.stopped, str) else f"scores {self.stopped:g}"
        yield tag("p", f"The {self.best} score ranks first. A run that diverged or failed {treatment}.")
        if len(self.settings) > 1:
            yield from self._winners()
        yield tag("h3", "Figures")
        yield tag("div", *self._figures(), class_="figures")
        yield from self._scores()

    def _winners(self) -> Iterator[Element]:
        yield tag("h3", "The best setting of each agent")
        yield tag("p", "Each is chosen on the lower half of the seeds, and scored on the upper half.")
        winners: list[Best] = []
        for agent in self.leaders:
            try:
                runs = self.results.where(agent=agent)
                winners.append(best_setting(runs, best=self.best, hold_out=True, **self.options))
            except ParameterError:
                cause = "that takes 2 seeds or more, and a setting whose runs finished"
                yield tag("p", f"None can be chosen for {agent}: {cause}.", class_="warning")
        rows = [(name(each.setting, _own(each)), *_cells(each.estimate)) for each in winners]
        if rows:
            yield table(("Setting", *HEADER), rows)
        seeds = [each.results.runs["seed"].to_pylist() for each in winners]
        differences = [
            (
                f"{winners[0].setting['agent']} − {other.setting['agent']}",
                *_cells(paired_difference(winners[0].results, other.results, **self.options)),
            )
            for other, its_seeds in zip(winners[1:], seeds[1:], strict=True)
            if its_seeds == seeds[0]
        ]
        if differences:
            yield table(("Difference, paired by seed", *HEADER), differences)

    def _figures(self) -> Iterator[Element]:
        if Metric(self.results, self.metric, None).has_curve:
            several = len(self.leaders) > 1 and len(self.settings) > MOST_CURVES
            shown = (list(self.leaders.values()) if several else self.ranked)[:MOST_CURVES]
            keys = self.results.settings["setting"].take(shown).to_pylist()
            runs = self.results.take(np.isin(self.results.runs["setting"].to_numpy(), keys))
            which = "each agent's best setting" if several else f"the best {len(shown)} settings"
            title = "Learning curves" + f" of {which}, out of {len(self.settings):,}" * (len(runs) < len(self.results))
            yield picture(title, partial(plot_learning_curves, runs, self.metric, stopped=self.stopped))
        for agent, index in self.leaders.items():
            yield from self._parameter_figures(agent, self.settings[index])

    def _parameter_figures(self, agent: str, leader: dict[str, Any]) -> Iterator[Element]:
        """Two parameters vary in each figure. Any others keep their values in the agent's best setting."""
        runs = self.results.where(agent=agent)
        parameters = varying(settings_of(runs))
        sizes = {each: len(runs.runs[each].unique()) for each in parameters}

        def view(*free: str) -> tuple[str, Results]:
            held = {each: leader[each] for each in parameters if each not in free}
            return name(leader, ["agent", *held]), runs.where(**held)

        for parameter in parameters:
            lines = [each for each in parameters if each != parameter and sizes[each] <= MOST_LINES]
            title, some = view(parameter, *lines[:1])
            yield picture(title, partial(plot_sensitivity, some, parameter, **self.options))
        if len(parameters) > 1:
            across, up = sorted(parameters, key=lambda each: -sizes[each])[:2]
            title, some = view(across, up)
            yield picture(title, partial(plot_heat_map, some, across, up, **self.options))

    def _scores(self) -> Iterator[Element]:
        @cache
        def found(index: int) -> Estimate:
            return estimate(self.samples[index], stopped=self.stopped)

        shown, hidden = self.ranked[:MOST_ROWS], self.ranked[MOST_ROWS:]
        rows = [(*(spell(self.settings[i][each]) for each in self.columns), *_cells(found(i))) for i in shown]
        yield tag("h3", "Every setting, on all its seeds")
        yield table((*map(symbol, self.columns), *HEADER), rows)
        if hidden:
            lost = sum(self.means[i].diverged + self.means[i].failed for i in hidden)
            yield tag("p", f"The file has {plural(len(hidden), 'more setting')}, with {plural(lost, 'stopped run')}.")
        records = (
            [*self.settings[i].values(), *(_blank(getattr(found(i), each)) for each in FIELDS)] for i in self.ranked
        )
        yield tag("p", download("Download the table as CSV", [*self.settings[0], *FIELDS], records))


def _own(winner: Best) -> list[str]:
    return [column for column in winner.setting if column != "environment"]


def _cells(found: Estimate) -> tuple[str, ...]:
    mean = "none" if math.isnan(found.mean) else figure(found.mean)
    interval = f"{figure(found.low)} to {figure(found.high)}" if found.band else ""
    counts = (Number(f"{count:,}") for count in (found.runs, found.diverged, found.failed))
    return Number(mean), Number(interval), found.band, *counts


def _blank(value: Any) -> Any:
    return None if isinstance(value, float) and math.isnan(value) else value
