"""When a run calls back, and what it was told."""

import copy
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np

from gluerl.engine import NEVER
from gluerl.errors import ParameterError
from gluerl.parameters import whole

Marks: TypeAlias = int | Iterable[int] | None


def _counts(name: str, marks: Marks) -> Iterator[int]:
    if marks is None:
        return iter(())
    if isinstance(marks, Iterable):
        return iter(sorted({whole(f"Each of {name}", mark, 0) for mark in marks}))
    period = whole(name, marks)
    return itertools.count(period, period)


def _snapshot(value: Any) -> Any:
    """A callback may return the agent's own table, which the run goes on changing."""
    if isinstance(value, np.ndarray):
        return value.copy()
    if type(value) in (list, tuple):
        return type(value)(map(_snapshot, value))
    if isinstance(value, dict):
        snapshot = copy.copy(value)
        for key, item in value.items():
            snapshot[key] = _snapshot(item)
        return snapshot
    return value


class Measurements:
    def __init__(self, callback: Callable[[Any], Any] | None, every_steps: Marks, every_episodes: Marks) -> None:
        if not callable(callback) and callback is not None:
            raise ParameterError(f"callback must be a function of the agent; got {callback!r}.")
        if (callback is None) != (every_steps is None and every_episodes is None):
            raise ParameterError(
                "callback goes together with every_steps or every_episodes, which say when to call it."
            )
        self.callback = callback
        self.steps, self.episodes = _counts("every_steps", every_steps), _counts("every_episodes", every_episodes)
        self.next_step, self.next_episode = next(self.steps, NEVER), next(self.episodes, NEVER)
        self.values: list[Any] = []
        self.counts: list[tuple[int, int]] = []

    def take(self, agent: Any, steps: int, episodes: int) -> None:
        """Call back if it is time."""
        if self.callback and (steps == self.next_step or episodes == self.next_episode):
            self.values.append(_snapshot(self.callback(agent)))
            self.counts.append((steps, episodes))
            if steps == self.next_step:
                self.next_step = next(self.steps, NEVER)
            if episodes == self.next_episode:
                self.next_episode = next(self.episodes, NEVER)

    def catch_up(self, steps: int, episodes: int) -> None:
        """Skip the marks that a run has passed. A checkpoint comes before the measurement that is due with it."""
        measured = any(count == episodes for _, count in self.counts)
        while self.next_step < steps:
            self.next_step = next(self.steps, NEVER)
        while self.next_episode < episodes + measured:
            self.next_episode = next(self.episodes, NEVER)

    def arrays(self) -> dict[str, Any]:
        """The measured fields of a `Result`."""
        steps, episodes = np.array(self.counts, np.int64).reshape(-1, 2).T
        return {"measurements": self.values, "measurement_steps": steps, "measurement_episodes": episodes}
