"""The predictions, the picture and the summary that `gluerl learn-model` writes."""

import csv
import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gluerl import Box, TaskError, TaskSpec, Transitions
from gluerl.experiments.figures import COLOURS, new_figure, save_figure

GRID, MOST_STATES = 40, 10_000
Row: TypeAlias = dict[str, Any]


def states_to_show(log: Transitions, task: TaskSpec) -> Any:
    """The centres of a grid over one or two axes. Otherwise the log's own states, evenly thinned if they are many."""
    space = task.observations
    if isinstance(space, Box) and space.size <= 2:
        axes = space.low + (np.arange(GRID)[:, None] + 0.5) / GRID * (space.high - space.low)
        return np.stack(np.meshgrid(*axes.T), axis=-1).reshape(-1, space.size)
    if isinstance(space, Box):
        return log.observation[:: math.ceil(len(log) / GRID**2)]
    states = np.union1d(log.observation, log.next_observation[~log.terminal])
    return states[:: math.ceil(len(states) / MOST_STATES)].tolist()


def predict(agent: Any, states: Iterable[Any], level: float) -> list[Row]:
    """Where the data cannot support a prediction, it is None, and `problem` says why."""
    model, rows = agent.model, []
    for state in states:
        support = model.support(state)
        row: Row = {"observation": np.asarray(state).tolist(), **dict.fromkeys(("value", "low", "high", "duration"))}
        if support and agent.least_squares:
            interval = model.interval(state, level)
            row |= {"value": interval.value, "low": interval.low, "high": interval.high}
            row["duration"] = model.duration(state)
        elif support:
            row["value"] = model.value(state)
        rows.append(row | {"mu": support.mu, "samples": support.samples, "problem": support.problem})
    return rows


def summarise(agent: Any, log: Transitions, table: list[Row]) -> Row:
    problems = Counter(row["problem"] for row in table if row["problem"])
    if problems["the option never ends"] and problems.total() == len(table):
        raise TaskError("The option never ends in this log, so its reward has no limit. Raise --beta, or lower gamma.")
    space, outside = agent.task.observations, 0
    if isinstance(space, Box):
        rows = log.observation.reshape(len(log), -1)
        outside = int(((rows < space.low) | (rows > space.high)).any(axis=1).sum())
    return {
        "rows": len(log),
        "recognized": int(agent.samples[0]),
        "breaks": int((log.episode_starts()[1:] & ~(log.terminal | log.truncated)[:-1]).sum()),
        "outside": outside,
        "observations": repr(space),
        "features": agent.encoder.size,
        "states": len(table),
        "unsupported": dict(problems),
    }


def lines(summary: Row) -> list[tuple[str, str]]:
    rows = [("rows", f"{summary['rows']:,}, of which {summary['recognized']:,} are recognized")]
    if summary["breaks"]:
        rows.append(("breaks", f"{summary['breaks']:,} rows do not follow on from the one before; each starts afresh"))
    if summary["outside"]:
        rows.append(("outside", f"{summary['outside']:,} observations lie outside --low and --high"))
    rows += [("observations", summary["observations"]), ("features", f"{summary['features']:,}")]
    rows.append(
        ("supported", f"{summary['states'] - sum(summary['unsupported'].values()):,} of {summary['states']:,} states")
    )
    rows += [("unsupported", f"{count:,}: {problem}") for problem, count in summary["unsupported"].items()]
    for row in summary["predictions"]:
        text = f"no answer: {row['problem']}" if row["problem"] else f"{row['value']:.5g}"
        if row["low"] is not None:
            text += f" ({summary['level'] * 100:g}% interval {row['low']:.5g} to {row['high']:.5g})"
            text += f", over {row['duration']:.3g} steps"
        rows.append((f"at {row['observation']}", text))
    return rows


def write_csv(table: list[Row], path: Path) -> None:
    state, *others = table[0]
    names = [f"{state}_{axis}" for axis in range(len(table[0][state]))] if np.ndim(table[0][state]) else [state]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(names + others)
        writer.writerows([*np.ravel(row[state]).tolist(), *(row[name] for name in others)] for row in table)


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
