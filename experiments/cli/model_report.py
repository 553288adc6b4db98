"""The predictions and the summary that `gluerl learn-model` writes."""

import csv
import dataclasses
import math
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gluerl import Box, TaskError, TaskSpec, Transitions

GRID, MOST_STATES = 40, 10_000
PREDICTED = ("value", "low", "high", "sampling_error", "approximation_error", "duration")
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
        row: Row = {"observation": np.asarray(state).tolist(), **dict.fromkeys(PREDICTED)}
        if support and agent.least_squares:
            row |= dataclasses.asdict(model.interval(state, level)) | {"duration": model.duration(state)}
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
        if row["approximation_error"]:
            gap = f"up to about {row['approximation_error']:.3g}"
            gap = gap if math.isfinite(row["approximation_error"]) else "unknown: too many axes for a second fit"
            rows.append(("", f"sampling error {row['sampling_error']:.3g}, approximation error {gap}"))
    return rows


def write_csv(table: list[Row], path: Path) -> None:
    state, *others = table[0]
    names = [f"{state}_{axis}" for axis in range(len(table[0][state]))] if np.ndim(table[0][state]) else [state]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(names + others)
        writer.writerows([*np.ravel(row[state]).tolist(), *(row[name] for name in others)] for row in table)
