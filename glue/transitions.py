"""Recorded experience."""

from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gluerl.errors import ParameterError, TaskError
from gluerl.parameters import suggesting
from gluerl.spaces import Box, Discrete, Floats, Space
from gluerl.task import TaskSpec


@dataclass(frozen=True)
class Transitions:
    """One row a step, in order. Observations and actions are ints for `Discrete` spaces and rows for a `Box`."""

    observation: NDArray[Any]
    action: NDArray[Any]
    reward: Floats
    next_observation: NDArray[Any]
    terminal: NDArray[np.bool_]
    truncated: NDArray[np.bool_]

    @staticmethod
    @suggesting
    def read(path: str | PathLike[str], *, decimal: str | None = None, encoding: str = "utf-8") -> "Transitions":
        """Read Parquet if the name ends in .parquet or .pq, and otherwise CSV.

        The columns are observation, action, reward, next_observation and, optionally, terminal and truncated.
        Vectors are spread over observation_0, observation_1, and so on.

        Args:
            decimal: "." or ",", for a CSV file whose numbers do not show which it uses.
            encoding: That of a CSV file.
        """
        from gluerl.transition_files.reading import read

        return Transitions(**read(path, decimal, encoding))

    def write(self, path: str | PathLike[str]) -> None:
        """Write .csv, .csv.gz or .parquet, every bit kept. An earlier file stays whole until the new one is."""
        from gluerl.transition_files.writing import write

        write(self, path)

    def __len__(self) -> int:
        return len(self.reward)

    def __getitem__(self, rows: slice | NDArray[Any]) -> "Transitions":
        """The rows that a slice, a mask or an array of indices picks."""
        picked = [rows] if isinstance(rows, int | np.integer) else rows
        return Transitions(*(np.asarray(column)[picked] for column in vars(self).values()))

    def episode_starts(self) -> NDArray[np.bool_]:
        """True in the first row, after an ending or a cut-off, and where a row does not go on from the one before."""
        starts = np.ones(len(self), np.bool_)
        jumps = self.observation[1:] != self.next_observation[:-1]
        starts[1:] = (self.terminal | self.truncated)[:-1] | (jumps.any(axis=1) if jumps.ndim == 2 else jumps)
        return starts


def checked_transitions(transitions: object, task: TaskSpec | None = None) -> tuple[Transitions, TaskSpec]:
    """What every batch method begins with: the transitions as contiguous arrays of the task's types, and the task.

    Empty or non-finite data, and states or actions outside the task, are refused. Observations may leave a Box.
    With no task, it is the least one that holds the data: Discrete for a column of ints, a Box for the rest.
    Its discount of 1 is then only the default, and says nothing of the data.
    """
    if not isinstance(transitions, Transitions):
        raise ParameterError(
            "Expected Transitions, from run(..., transitions=True).transitions or Transitions.read(path); "
            f"got {type(transitions).__name__}."
        )
    if not isinstance(task, TaskSpec | None):
        raise ParameterError(f"task must be a TaskSpec, such as a run's result.task; got {type(task).__name__}.")
    columns = {name: _numbers(name, column) for name, column in vars(transitions).items()}
    if len({len(column) for column in columns.values()}) > 1:
        lengths = ", ".join(f"{name} {len(column):,}" for name, column in columns.items())
        raise ParameterError(f"The transitions' columns must be equally long; got {lengths}.")
    if not len(transitions):
        raise ParameterError("There are no transitions. Record at least one step.")
    if task is None:
        observations = _least_space(columns["observation"], columns["next_observation"])
        task = TaskSpec(observations, _least_space(columns["action"]))
    spaces = {"observation": task.observations, "action": task.actions, "next_observation": task.observations}
    for name, column in columns.items():
        if name in spaces:
            columns[name] = _in_space(name, column, spaces[name])
        elif column.ndim != 1:
            raise ParameterError(f"The transitions' {name} must be one number a row; got the shape {column.shape}.")
        elif name != "reward" and column.dtype != np.bool_:
            _refuse((column != 0) & (column != 1), name, column, "it must be true or false")
            columns[name] = column != 0
        else:
            columns[name] = np.ascontiguousarray(column, np.float64 if name == "reward" else np.bool_)
    return Transitions(**columns), task


def _refuse(bad: NDArray[np.bool_], name: str, column: NDArray[Any], rule: str, error: type = ParameterError) -> None:
    if bad.any():
        row = np.unravel_index(bad.argmax(), bad.shape)[0]
        raise error(f"Transition {row:,} (counting from 0) has the {name} {column[row].tolist()}, but {rule}.")


def _numbers(name: str, values: Any) -> NDArray[Any]:
    try:
        column = np.asarray(values)
    except ValueError:  # Ragged rows.
        column = np.asarray(None)
    if column.dtype.kind not in "biuf" or column.ndim not in (1, 2) or 0 in column.shape[1:]:
        raise ParameterError(f"The transitions' {name} must hold a number, or a vector of numbers, in each row.")
    if column.dtype.kind == "f":
        _refuse(~np.isfinite(column), name, column, "all numbers must be finite. Repair or drop the row")
    return column


def _least_space(*columns: NDArray[Any]) -> Space:
    if all(column.ndim == 1 and column.dtype.kind != "f" and column.min() >= 0 for column in columns):
        return Discrete(max(int(column.max()) for column in columns) + 1)
    if len({column[0].size for column in columns}) > 1:
        raise ParameterError("The transitions' observation and next_observation must be equally wide.")
    ends = np.array([np.ravel(end(column, axis=0)) for column in columns for end in (np.min, np.max)], np.float64)
    low, high = ends.min(axis=0), ends.max(axis=0)
    return Box(low - (low == high) / 2, high + (low == high) / 2)  # Features need a range to scale by.


def _in_space(name: str, column: NDArray[Any], space: Space) -> NDArray[Any]:
    rows = column.reshape(len(column), -1)
    if rows.shape[1] != (1 if isinstance(space, Discrete) else space.size):
        raise TaskError(f"Each {name} of the transitions has {rows.shape[1]} number(s), but the task has {space}.")
    if isinstance(space, Discrete):
        column = rows[:, 0]
        bad = (column < 0) | (column >= space.n)
        if column.dtype.kind == "f":
            bad |= column != np.floor(column)
        _refuse(bad, name, column, f"the task's are the whole numbers 0 to {space.n - 1:,}", TaskError)
        return np.ascontiguousarray(column, np.int64)
    if name == "action":
        _refuse((rows < space.low) | (rows > space.high), name, rows, f"the task's lie in {space}", TaskError)
    return np.ascontiguousarray(rows, np.float64)
