"""A run's learning curve, as a summary, a CSV file and a picture: per episode, or per window on a continuing task."""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gluerl import Result
from gluerl.experiments.figures import COLOURS, new_figure, save_figure
from gluerl.experiments.plots import style
from gluerl.experiments.statistics.metrics import cut_short
from gluerl.spaces import Floats

PICTURE_FORMATS = (".png", ".pdf", ".svg")
MOST_POINTS = 2000  # More than a picture can show.
MEANS = 50


@dataclass(frozen=True)
class Curve:
    x: Floats
    y: Floats
    quantity: str
    unit: str
    units_per_point: int = 1

    def span(self, points: int) -> str:
        """What so many points cover, such as "30 episodes"."""
        units = points * self.units_per_point
        return f"{units:,} {self.unit}s" if units > 1 else self.unit


def learning_curve(result: Result, steps: int | None, max_episode_steps: int | None) -> Curve:
    if not result.task.episodic:
        lengths = result.window_lengths
        x, y = np.cumsum(lengths, dtype=float), result.window_rewards / lengths
        return Curve(x, y, "reward per step", "step", int(lengths[0]))
    returns = result.episode_returns
    if cut_short(result.episode_lengths, result.episode_truncated, steps, max_episode_steps):
        returns = returns[:-1]  # The end of the run cut it short, so its return says nothing about the agent.
    return Curve(np.arange(1.0, len(returns) + 1), returns, "return", "episode")


def summarise(curve: Curve) -> str:
    def mean(points: slice) -> str:
        return f"{np.average(curve.y[points], weights=widths[points]):,.5g}"

    widths = np.diff(curve.x, prepend=0.0)  # The last window may be short.
    text = f"{mean(slice(None))} on average"
    if tenth := len(curve.y) // 10:
        first, last, span = mean(slice(tenth)), mean(slice(-tenth, None)), curve.span(tenth)
        text += f"; {first} in the first {span}, {last} in the last {span}"
    return text


def write_csv(result: Result, path: Path) -> None:
    if result.task.episodic:
        header = ["episode", "end_step", "length", "return", "truncated"]
        lengths, rest = result.episode_lengths, [result.episode_returns, result.episode_truncated.astype(int)]
    else:
        header = ["window", "end_step", "length", "reward", "reward_per_step"]
        lengths, rest = result.window_lengths, [result.window_rewards, result.window_rewards / result.window_lengths]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(zip(range(1, len(lengths) + 1), np.cumsum(lengths), lengths, *rest, strict=True))


def draw(curve: Curve, title: str, path: Path) -> None:
    figure = new_figure(7, 4.2)
    axes = figure.add_subplot()
    points = len(curve.y)
    if points <= 2 * MEANS:
        axes.plot(curve.x, curve.y, color=COLOURS[0], marker=".")
    else:
        for blocks, alpha, width in ((MOST_POINTS, 0.3, 0.8), (MEANS, 1.0, 2.0)):
            size = -(-points // blocks)
            label = f"mean of {curve.span(size)}" if size * curve.units_per_point > 1 else f"each {curve.unit}"
            x, y = _block_means(curve.x, size), _block_means(curve.y, size)
            axes.plot(x, y, color=COLOURS[0], label=label, alpha=alpha, linewidth=width)
        figure.legend(loc="outside lower center", ncols=2, frameon=False)
    axes.set_title(style.literal(title))
    style.tidy(axes, curve.unit.capitalize(), curve.quantity.capitalize())
    style.count_along_x(axes)
    save_figure(figure, path)


def _block_means(values: Floats, size: int) -> Floats:
    starts = np.arange(0, len(values), size)
    means: Floats = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
    return means
