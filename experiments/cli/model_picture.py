"""The picture that `gluerl learn-model` draws."""

from pathlib import Path
from typing import Any

import numpy as np

from gluerl import Box, TaskSpec
from gluerl.experiments.cli.model_report import GRID, Row
from gluerl.experiments.figures import COLOURS, new_figure, save_figure


def draw(table: list[Row], task: TaskSpec, path: Path) -> None:
    """Over one axis, curves; over two, maps; over more, the log's states on the first two."""
    states = np.array([np.ravel(row["observation"]) for row in table])
    value, low, high, duration, mu = (
        np.array([row[name] for row in table], np.float64) for name in ("value", "low", "high", "duration", "mu")
    )
    panels = {"Reward": value, "Half the interval's width": (high - low) / 2, "Duration": duration}
    panels = {title: each for title, each in panels.items() if each is value or np.isfinite(each).any()}
    panels["Share of actions recognized"] = np.where([row["problem"] == "hardly visited" for row in table], np.nan, mu)
    figure, space = new_figure(3.9 * len(panels), 3.6), task.observations
    figure.suptitle("The option's model. It is blank where the log cannot support an answer.", fontsize="medium")
    for axes, (title, numbers) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        axes.set_title(title)
        least = None if numbers is value else 0.0  # Or a constant would show its rounding.
        if not isinstance(space, Box) or space.size == 1:
            axes.plot(states[:, 0], numbers, "o-" if isinstance(space, Box) else "o", color=COLOURS[0], markersize=3)
            if numbers is value:
                axes.vlines(states[:, 0], low, high, color=COLOURS[0], linewidth=0.8)
            axes.set_xlabel("observation")
            if least is not None and np.nansum(numbers) > 0:
                axes.set_ylim(least, 1.1 * np.nanmax(numbers))
            continue
        if space.size == 2:
            marks: Any = axes.pcolormesh(*(each.reshape(GRID, GRID) for each in (*states.T, numbers)), vmin=least)
        else:
            marks = axes.scatter(states[:, 0], states[:, 1], c=numbers, s=8, vmin=least)
        axes.set(xlabel="observation_0", ylabel="observation_1")
        figure.colorbar(marks, ax=axes)
    save_figure(figure, path)
