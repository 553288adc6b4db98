"""Shows recorded transitions to the recognizer update, as the stream that they once were."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import SeedSequence

from gluerl import ParameterError, TaskError, TaskSpec, Transitions, compiled
from gluerl.agents.features import OneHot
from gluerl.agents.recognizers.intervals import Errors
from gluerl.agents.recognizers.reference import Reference
from gluerl.compilation import call
from gluerl.initialisation import generators, initialise_agent
from gluerl.spaces import Floats
from gluerl.transitions import checked_transitions

if TYPE_CHECKING:
    from gluerl.agents.recognizers.option_models import OptionModels

BATCHES = 40
WORK_A_CALL = 2**25  # Little enough that Ctrl-C is heard.


@compiled
class Replay:
    def __init__(self, learner: Any, log: Transitions) -> None:
        self.learner, self.starts = learner, log.episode_starts()
        self.observation, self.action, self.reward = log.observation, log.action, log.reward
        self.next_observation, self.terminal = log.next_observation, log.terminal

    def rows(self, start: int, stop: int) -> None:
        learner = self.learner
        for t in range(start, stop):
            if self.starts[t]:
                learner.see_start(self.observation[t])
            learner.see_action(self.observation[t], self.action[t])
            if self.terminal[t]:
                learner.see_end(self.reward[t])
            else:
                learner.see_step(self.reward[t], self.next_observation[t])

    def play(self, start: int, stop: int, compile: bool) -> None:
        length = 1 + WORK_A_CALL // (self.learner.count * (self.learner.x.capacity**2 + 16))
        for first in range(start, stop, length):
            call(self, "rows", first, min(first + length, stop), compile=compile)


def fit(
    learner: "OptionModels", transitions: Transitions, task: TaskSpec | None, intervals: bool, compile: bool
) -> None:
    if intervals and not learner.least_squares:
        raise ParameterError('Intervals need method="least-squares".')
    log, task = checked_transitions(transitions, task)
    seeds = SeedSequence(0)
    initialise_agent(learner, task, seeds, generators(seeds)[0])
    replay = Replay(learner, log)
    replay.play(0, len(log), compile)
    if not learner.samples.all():
        name = learner.name(int(learner.samples.argmin()))
        raise TaskError(
            f"None of the log's {len(log):,} actions is recognized, so it says nothing of {name}. "
            "Recognize actions that the log holds."
        )
    if any(map(learner.mistakes, range(learner.count))):
        learner.clear_sums()
        with _rereading(learner):
            replay.play(0, len(log), compile)
    if intervals:
        reference = None if isinstance(learner.encoder, OneHot) else Reference(learner, log, compile)
        learner.errors = Errors(learner, _residuals(learner, replay, len(log), compile), reference)


@contextmanager
def _rereading(learner: "OptionModels") -> Iterator[None]:
    """Begin again, but hold fixed where the options are forced to stop."""
    learner.begin_stream()
    learner.rereading = True
    try:
        yield
    finally:
        learner.rereading = False


def _residuals(learner: "OptionModels", replay: Replay, rows: int, compile: bool) -> Floats:
    """Σρδe at the solution, over each of some consecutive batches, which are close to independent."""
    system, edges = learner.system, np.linspace(0, rows, BATCHES + 1).astype(int).tolist()
    system.theta = learner.weights.copy()
    residuals = system.residuals = np.zeros((*system.theta.shape, BATCHES))
    try:
        with _rereading(learner):
            for system.batch in range(BATCHES):
                replay.play(edges[system.batch], edges[system.batch + 1], compile)
    finally:
        system.end_batches()
    return residuals
