"""What a run returns."""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gluerl.spaces import Floats
from gluerl.task import TaskSpec
from gluerl.transitions import Transitions

Speed: TypeAlias = Literal["compiled", "half-compiled", "plain"]


@dataclass(frozen=True)
class Result:
    """The records of one run. Returns are undiscounted, and lengths count environment steps."""

    task: TaskSpec = field(repr=False)
    steps: int
    episodes: int
    """How many episodes there were, cut-off ones included."""
    total_reward: float
    speed: Speed
    notes: tuple[str, ...]
    """Why a side ran as plain Python although compilation was allowed."""

    episode_lengths: NDArray[np.int64] = field(repr=False)
    episode_returns: Floats = field(repr=False)
    episode_truncated: NDArray[np.bool_] = field(repr=False)
    """True where an episode was cut off: by the environment, by `max_episode_steps` or by the end of the run."""

    window_lengths: NDArray[np.int64] = field(repr=False)
    """Steps in each window; the last may be short. Empty for an episodic task, unless `window` was given."""
    window_rewards: Floats = field(repr=False)
    """The sum of the rewards in each window."""

    measurements: list[Any] = field(repr=False)
    """What the callback returned each time."""
    measurement_steps: NDArray[np.int64] = field(repr=False)
    measurement_episodes: NDArray[np.int64] = field(repr=False)

    transitions: Transitions | None = field(repr=False)
