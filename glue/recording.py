"""What a run records. The loop writes into small rings, which are emptied between stretches of it."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gluerl.compilation.marker import compiled
from gluerl.loop import Loop
from gluerl.spaces import Discrete, Space
from gluerl.task import TaskSpec
from gluerl.transitions import Transitions

RING = 65536
"""The most steps that the loop may take between two collections."""


class Tape:
    """Everything that has passed through a ring."""

    def __init__(self, ring: NDArray[Any]) -> None:
        self.ring, self.count, self.kept = ring, 0, array("B")

    def collect(self, count: int) -> None:
        """Catch up with a writer that has now written `count` rows in all."""
        while self.count < count:
            first = self.count % RING
            rows = self.ring[first : first + count - self.count]
            self.kept.frombytes(rows.tobytes())
            self.count += len(rows)

    def restore(self, rows: NDArray[Any]) -> None:
        self.count, self.kept = len(rows), array("B", rows.tobytes())

    def rows(self) -> NDArray[Any]:
        return np.frombuffer(self.kept, self.ring.dtype).reshape(-1, *self.ring.shape[1:])


@compiled(boundscheck=False)
class Log:
    """Episodes, and the reward in each window of steps."""

    def __init__(self, window: int) -> None:
        self.lengths, self.returns = np.empty(RING, np.int64), np.empty(RING)
        self.truncated = np.empty(RING, np.bool_)
        self.window, self.window_rewards = window, np.empty(RING)
        self.windows, self.filled, self.partial = 0, 0, 0.0

    def episode(self, number: int, length: int, total: float, truncated: bool) -> None:
        row = number % RING
        self.lengths[row], self.returns[row], self.truncated[row] = length, total, truncated

    def reward(self, reward: float) -> None:
        self.partial += reward
        self.filled += 1
        if self.filled == self.window:
            self.window_rewards[self.windows % RING] = self.partial
            self.windows, self.filled, self.partial = self.windows + 1, 0, 0.0


def _ring_for(space: Space) -> NDArray[Any]:
    return np.empty(RING, np.int64) if isinstance(space, Discrete) else np.empty((RING, space.size))


@compiled
class Recorder:
    """Wraps a checked environment and notes its transitions."""

    def __init__(self, environment: Any, task: TaskSpec) -> None:
        self.environment, self.count = environment, 0
        self.before, self.after = _ring_for(task.observations), _ring_for(task.observations)
        self.latest = self.before[:1].copy()
        self.actions, self.rewards, self.terminal = _ring_for(task.actions), np.empty(RING), np.empty(RING, np.bool_)

    def rings(self) -> list[NDArray[Any]]:
        return [self.before, self.actions, self.rewards, self.after, self.terminal]

    def env_start(self) -> Any:
        observation = self.environment.env_start()
        write(self.latest, 0, observation)
        return observation

    def env_step(self, action: Any) -> Any:
        row = self.count % RING
        write(self.before, row, self.latest[0])
        write(self.actions, row, action)
        step = reward, observation, terminal, _ = self.environment.env_step(action)
        write(self.after, row, observation)
        write(self.latest, 0, observation)
        self.rewards[row], self.terminal[row] = reward, terminal
        self.count += 1
        return step


def write(ring: NDArray[Any], row: int, value: Any) -> None:
    """`ring[row] = value`, which for vectors would take seconds longer to compile."""
    if isinstance(value, (int, np.integer)):
        ring[row] = value
    else:
        for axis in range(len(value)):
            ring[row, axis] = value[axis]


class Records:
    """Gathers a loop's rings into the arrays of its result."""

    def __init__(self, loop: Loop) -> None:
        self.loop, self.log = loop, loop.log
        self.episodes = [Tape(ring) for ring in (self.log.lengths, self.log.returns, self.log.truncated)]
        self.windows = Tape(self.log.window_rewards)
        self.recorder = loop.environment if isinstance(loop.environment, Recorder) else None
        self.steps = [Tape(ring) for ring in self.recorder.rings()] if self.recorder else []

    def tapes(self) -> list[Tape]:
        return [*self.episodes, self.windows, *self.steps]

    def collect(self, steps: int, episodes: int) -> None:
        for tape in self.episodes:
            tape.collect(episodes)
        for tape in self.steps:
            tape.collect(steps)
        if self.log.window:
            self.windows.collect(steps // self.log.window)

    def arrays(self) -> dict[str, Any]:
        """The recorded fields of a `Result`. An error may have stopped the loop in the middle of a step."""
        loop, log = self.loop, self.log
        for tape in self.episodes:
            tape.collect(loop.episodes)
        self.windows.collect(log.windows)
        episodes = [tape.rows() for tape in self.episodes]
        if loop.length and episodes[0].sum() + loop.length <= loop.steps:
            episodes = [
                np.append(*pair) for pair in zip(episodes, (loop.length, loop.total, loop.waiting), strict=True)
            ]
        lengths, returns, truncated = episodes
        window_lengths, window_rewards = np.full(log.windows, log.window), self.windows.rows()
        if log.window and log.filled:
            window_lengths, window_rewards = (
                np.append(window_lengths, log.filled),
                np.append(window_rewards, log.partial),
            )
        return {
            "steps": loop.steps,
            "episodes": len(lengths),
            "total_reward": float(returns.sum()),
            "episode_lengths": lengths,
            "episode_returns": returns,
            "episode_truncated": truncated,
            "window_lengths": window_lengths,
            "window_rewards": window_rewards,
            "transitions": self.transitions(np.cumsum(lengths)[truncated] - 1),
        }

    def transitions(self, cut_rows: NDArray[np.int64]) -> Transitions | None:
        if not self.recorder:
            return None
        for tape in self.steps:
            tape.collect(self.recorder.count)
        truncated = np.zeros(self.recorder.count, np.bool_)
        truncated[cut_rows] = True
        observation, action, reward, next_observation, terminal = (tape.rows() for tape in self.steps)
        return Transitions(observation, action, reward, next_observation, terminal, truncated)
