"""The actions that are tried on a recognizer, to find the states in which it accepts none."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gluerl import Box, Discrete, TaskSpec, compiled
from gluerl.agents.recognizers import banks

PROBES = 256
FEWEST_MISSES = 3  # An interval that shrinks to nothing causes one now and then, and does no harm.
MOST_MISSED = 0.05


@compiled
class Candidates:
    """For options that have an action everywhere, or whose actions have no bounds. It tries none.

    Attributes:
        tried: The options that they are tried for.
        stops: How often each option was made to stop.
        refuted: The stops that were made before the candidates proved too few.
    """

    def __init__(self, tried: Sequence[bool]) -> None:
        self.tried, self.stops, self.refuted = np.array(tried), np.zeros(len(tried)), np.zeros(len(tried))

    def any_recognized(self, options: Any, o: int, observation: Any) -> bool:
        return True

    def audit(self, options: Any, o: int, observation: Any, steps: int) -> None:
        """Hear that the behaviour took a recognized action in this state."""


@compiled
class EveryAction(Candidates):
    def __init__(self, tried: Sequence[bool], count: int, allowed: Any) -> None:
        super().__init__(tried)
        self.count, self.allowed = count, allowed

    def any_recognized(self, options: Any, o: int, observation: Any) -> bool:
        if not self.tried[o]:
            return True
        for action in range(self.count):
            if self.allowed is not None and not self.allowed(observation, action):
                continue
            if options.recognizes(o, observation, action) > 0.0:
                return True
        return False


@compiled
class Probes(Candidates):
    """Points spread evenly over a Box, by Roberts's additive recurrence. A narrow set can slip between them."""

    def __init__(self, tried: Sequence[bool], box: Box) -> None:
        super().__init__(tried)
        root = np.roots([1, *[0] * (box.size - 1), -1, -1]).real.max()
        shares = (0.5 + np.outer(np.arange(PROBES), root ** -np.arange(1.0, box.size + 1))) % 1
        self.points, self.misses = box.low + shares * (box.high - box.low), np.zeros(len(tried))

    def any_recognized(self, options: Any, o: int, observation: Any) -> bool:
        if not self.tried[o]:
            return True
        for n in range(PROBES):  # noqa: SIM110 (generator expressions do not compile)
            if options.recognizes(o, observation, self.points[n]) > 0.0:
                return True
        return False

    def audit(self, options: Any, o: int, observation: Any, steps: int) -> None:
        """A set that slips through is seldom hit, so a miss stands for some `PROBES` visits to such states."""
        if not self.any_recognized(options, o, observation):
            self.misses[o] += 1
            if self.misses[o] >= FEWEST_MISSES and self.misses[o] * PROBES > MOST_MISSED * steps:
                self.tried[o], self.refuted[o] = False, self.stops[o]


def for_task(recognizers: Sequence[Any], task: TaskSpec) -> Candidates:
    tried, actions = [not (banks.is_fixed(each) and task.allowed is None) for each in recognizers], task.actions
    if any(tried) and isinstance(actions, Discrete):
        return EveryAction(tried, actions.n, task.allowed)
    if any(tried) and isinstance(actions, Box) and actions.bounded:
        return Probes(tried, actions)
    return Candidates(tried)
