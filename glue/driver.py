"""Takes a run to its budget, stopping the loop for measurements and checkpoints."""

import logging
import math
import time
from contextlib import closing
from typing import TYPE_CHECKING, Any, NamedTuple

from gluerl.engine import Engine
from gluerl.errors import CompileError, GlueError
from gluerl.measurements import Measurements
from gluerl.progress import Progress
from gluerl.recording import Records
from gluerl.result import Result
from gluerl.task import TaskSpec

if TYPE_CHECKING:
    from gluerl.storage.checkpoints import Checkpoint


PATIENCE = 10.0  # Seconds.


class Budget(NamedTuple):
    steps: int
    episodes: int
    episode_steps: int


class Driver:
    def __init__(self, engine: Engine, agent: Any, task: TaskSpec, measurements: Measurements, bar: Progress) -> None:
        self.engine, self.agent, self.task, self.measurements, self.bar = engine, agent, task, measurements, bar
        self.records = Records(engine.loop)
        self.patient_until = time.perf_counter() + PATIENCE

    def drive(self, budget: Budget, checkpoint: "Checkpoint | None") -> Result:
        loop = self.engine.loop
        try:
            while loop.steps < budget.steps and loop.episodes < budget.episodes:
                self.measurements.take(self.agent, loop.steps, loop.episodes)
                self.advance(budget, checkpoint)
                if checkpoint and checkpoint.due:
                    checkpoint.save()
            if checkpoint:
                checkpoint.save()  # Before the last cut-off, so that a larger budget can carry on from it.
            if loop.running:
                self.engine.cut_episode()
            self.measurements.take(self.agent, loop.steps, loop.episodes)
        except GlueError as error:
            error.result = self.result()
            if isinstance(error, CompileError):  # Its message names the line at fault, which our frames would bury.
                raise error.with_traceback(None) from None
            raise
        return self.result()

    def advance(self, budget: Budget, checkpoint: "Checkpoint | None") -> None:
        """Go on until a measurement or a checkpoint is due."""
        steps = min(budget.steps, self.measurements.next_step)
        episodes = min(budget.episodes, self.measurements.next_episode)
        with closing(self.engine.stretches(steps, episodes, budget.episode_steps)) as stretches:
            for counts in stretches:
                self.records.collect(*counts)
                self.bar.show(*counts)
                if time.perf_counter() > self.patient_until:
                    self.explain_slowness()
                if checkpoint and checkpoint.due:
                    break

    def explain_slowness(self) -> None:
        """A run of seconds can take an hour uncompiled, so the user should not have to wait for the result's notes."""
        self.patient_until = math.inf
        for note in self.engine.notes:
            if note.startswith("Not compiled"):
                logging.getLogger("gluerl").warning("This run is slower than it could be. %s", note)

    def result(self) -> Result:
        recorded = self.records.arrays() | self.measurements.arrays()
        return Result(self.task, speed=self.engine.speed, notes=self.engine.notes, **recorded)
