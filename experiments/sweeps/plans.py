"""Everything that a worker needs in order to do any run of a sweep, given only the run's number."""

import time
import traceback
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gluerl import CompileError, DivergedError, GlueError, Result, run
from gluerl.compilation.marker import is_compiled
from gluerl.driver import Driver
from gluerl.experiments.sweeps.grids import Setting
from gluerl.experiments.sweeps.measures import Measures
from gluerl.experiments.sweeps.schema import CURVES, OUTCOME, Budget, shape_column
from gluerl.experiments.user_code import user_lines

LONGEST_BATCH = 0.5  # Seconds, after which a worker hands in what it has.

Numbers: TypeAlias = NDArray[np.int64]
Row: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Batch:
    """Finished runs, by column."""

    numbers: Numbers
    scalars: dict[str, list[Any]]
    lists: dict[str, tuple[NDArray[np.int64], NDArray[Any]]]
    """Where each run's items start, and all the items."""
    seconds: float = 0.0
    busy_seconds: float = 0.0
    """The part of `seconds` that was not spent waiting for a core or for the GIL."""


@dataclass(frozen=True)
class Plan:
    """Run number n is setting n // len(seeds), on seed number n % len(seeds)."""

    settings: list[Setting]
    seeds: Numbers
    budget: Budget
    measures: Measures
    compile: bool

    def perform(self, numbers: Numbers) -> Batch:
        """Do these runs in order: at least one, and then as many as there is time for."""
        began, busy = time.perf_counter(), time.thread_time()
        rows = []
        for number in numbers:
            rows.append(self._run(*divmod(number, len(self.seeds))))
            if time.perf_counter() - began > LONGEST_BATCH:
                break
        batch = self._gather(numbers[: len(rows)], rows)
        return replace(batch, seconds=time.perf_counter() - began, busy_seconds=time.thread_time() - busy)

    def crashed(self, numbers: Numbers) -> Batch:
        """The record of runs that left none."""
        error = "The process that ran it died, on every attempt. It may have crashed, or run out of memory."
        seeds = self.seeds[numbers % len(self.seeds)].tolist()
        rows = [{"seed": seed, "status": "failed", "error": error, "total_reward": np.nan} for seed in seeds]
        return self._gather(numbers, rows)

    def warm_up(self) -> bool:
        """Compile each pair of plug-ins here, once, for every worker to use. Returns whether all ran fully compiled.

        A `CompileError` is raised here, before any run is recorded.
        """
        pairs = {(each.agent.kind, each.environment.kind): each for each in reversed(self.settings)}
        speeds = []
        for setting in pairs.values() if self.compile else ():
            try:
                pair = setting.agent.build(), setting.environment.build()
                if any(map(is_compiled, pair)):
                    speeds.append(run(*pair, steps=1, progress=False).speed)
            except CompileError:
                raise
            except (Exception, SystemExit):
                continue  # The runs themselves will record it.
        return speeds.count("compiled") == len(pairs)

    def _run(self, setting_number: int, seed_number: int) -> Row:
        setting, seed, budget = self.settings[setting_number], int(self.seeds[seed_number]), self.budget
        periodic = budget.every_steps is not None or budget.every_episodes is not None
        result: Result | None = None
        try:
            agent, environment = setting.agent.build(), setting.environment.build()
            take = self.measures.callback(environment) if self.measures.functions else None
            options = {"seed": seed, "callback": take if periodic else None, "compile": self.compile, **vars(budget)}
            result = run(agent, environment, progress=False, **options)
            if take and not periodic:
                steps, episodes = np.array([[result.steps], [result.episodes]])
                result = replace(
                    result, measurements=[take(agent)], measurement_steps=steps, measurement_episodes=episodes
                )
        except CompileError:
            raise  # It is no outcome of the run, which compile=False must find still to do.
        except (Exception, SystemExit) as error:
            reached = result or _recorded_until(error)
            return {"seed": seed, **(self._row(reached) if reached else {}), **_failure(error, reached)}
        return {"seed": seed, "status": "ok", **self._row(result)}

    def _row(self, result: Result) -> Row:
        row = {name: getattr(result, name) for name in (*CURVES, "steps", "episodes", "total_reward", "speed")}
        for name in self.measures.functions:
            values = np.array([taken[name] for taken in result.measurements])
            row[name], row[shape_column(name)] = values.ravel(), np.array(values.shape)
        return row | {"episodic": result.task.episodic}

    def _gather(self, numbers: Numbers, rows: list[Row]) -> Batch:
        empty = {name: np.empty(0, kind) for name, kind in CURVES.items()}
        for name in self.measures.functions:
            empty |= {name: np.empty(0), shape_column(name): np.zeros(1, np.int64)}
        lists = {}
        for name, nothing in empty.items():
            arrays = [row.get(name, nothing) for row in rows]
            lists[name] = np.cumsum([0, *map(len, arrays)]), np.concatenate(arrays).astype(nothing.dtype, copy=False)
        return Batch(numbers, {name: [row.get(name) for row in rows] for name in OUTCOME}, lists)


def _recorded_until(error: BaseException) -> Result | None:
    """Only our own errors carry their run's records. Any error's traceback leads to them."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code is Driver.drive.__code__:
            return Driver.result(frame.f_locals["self"])
    return None


def _failure(error: BaseException, reached: Result | None) -> Row:
    message = str(error)
    if not isinstance(error, GlueError):
        places = [f" ({Path(code.co_filename).name}, line {line})" for code, line in user_lines(error)]
        place = places[-1] if places else ""
        message = f"{type(error).__name__}: {message}{place}"
    return {
        "status": "diverged" if isinstance(error, DivergedError | OverflowError | FloatingPointError) else "failed",
        "error": message.encode(errors="backslashreplace").decode(),
        "error_step": reached.steps if reached else None,
        "total_reward": np.nan,
    }
