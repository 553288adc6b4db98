"""What a run records. The loop writes into small rings, which are emptied between stretches of it."""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gluerl.compilation.marker import compiled
from gluerl.spaces import Discrete, Space
from gluerl.task import TaskSpec
from gluerl.transitions import Transitions

RING = 4096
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
    """Gathers a run's rings into the arrays of its result."""

    def __init__(self, log: Log, recorder: Recorder | None) -> None:
        self.log = log
        self.episodes = [Tape(ring) for ring in (log.lengths, log.returns, log.truncated)]
        self.windows = Tape(log.window_rewards)
        r = recorder
        self.steps = [Tape(ring) for ring in (r.before, r.actions, r.rewards, r.after, r.terminal)] if r else []

    def collect(self, steps: int, episodes: int) -> None:
        for tape in self.episodes:
            tape.collect(episodes)
        for tape in self.steps:
            tape.collect(steps)
        if self.log.window:
            self.windows.collect(steps // self.log.window)

    def arrays(self) -> dict[str, Any]:
        """The recorded fields of a `Result`."""
        lengths, returns, truncated = (tape.rows() for tape in self.episodes)
        window_rewards = self.windows.rows()
        window_lengths = np.full(len(window_rewards), self.log.window)
        if self.log.window and self.log.filled:
            window_rewards = np.append(window_rewards, self.log.partial)
            window_lengths = np.append(window_lengths, self.log.filled)
        transitions = None
        if self.steps:
            cut = np.zeros(self.steps[0].count, np.bool_)
            cut[np.cumsum(lengths)[truncated] - 1] = True
            observation, action, reward, next_observation, terminal = (tape.rows() for tape in self.steps)
            transitions = Transitions(observation, action, reward, next_observation, terminal, cut)
        return {
            "total_reward": float(returns.sum()),
            "episode_lengths": lengths,
            "episode_returns": returns,
            "episode_truncated": truncated,
            "window_lengths": window_lengths,
            "window_rewards": window_rewards,
            "transitions": transitions,
        }
