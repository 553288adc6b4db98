"""One of our environments as a Gymnasium environment."""

from collections import deque
from typing import Any

import gymnasium
import numpy as np
from numpy.random import Generator

from gluerl.adapters.members import Members
from gluerl.checked import CheckedEnvironment
from gluerl.errors import ParameterError, ProtocolError
from gluerl.initialisation import clean_up, require_methods
from gluerl.spaces import Box, Discrete, Space
from gluerl.task import TaskSpec

TRAIL = 500
"""How many of the episode's latest observations a frame shows."""


class GymnasiumView(gymnasium.Env[Any, Any]):
    """`environment` is ours, and `task` what it declares. A seeded `reset` initialises it anew."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 30}  # noqa: RUF012  # As Gymnasium declares it.

    def __init__(self, environment: Any, render_mode: str | None = None) -> None:
        require_methods(environment, "environment")
        self.environment, self.name = environment, type(environment).__name__
        if not hasattr(environment, "draw"):
            self.metadata = self.metadata | {"render_modes": []}
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ParameterError(
                f"{self.name} cannot render {render_mode!r}. "
                'An environment that defines draw(axes, trajectory) renders "rgb_array".'
            )
        self.render_mode = render_mode
        self.trail: deque[Any] = deque(maxlen=TRAIL if render_mode else 0)
        self.figure: Any = None
        self.rng: Generator | None = None
        self._initialise()
        self.observation_space, self.action_space = _space(self.task.observations), _space(self.task.actions)

    def _initialise(self) -> None:
        self.close()
        self.task: TaskSpec = self.environment.env_init(self.np_random)
        self.rng = self.np_random
        if not isinstance(self.task, TaskSpec):
            raise ProtocolError(f"{self.name}.env_init must return a TaskSpec; got {self.task!r}.")
        self.checked = CheckedEnvironment(self.environment, self.task, tuples=False)
        self.actions = Members(self.task.actions, f"{self.name} was given the action")

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if options:
            raise ParameterError(f"{self.name} takes no options on reset. Give its constructor parameters instead.")
        super().reset(seed=seed)
        if self.np_random is not self.rng:
            self._initialise()
        observation, self.running = self.checked.env_start(), True
        self.trail.clear()
        return self._observed(observation), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.running:
            raise ProtocolError("No episode is under way: call reset() before step(), and again after an ending.")
        action = self.actions.ours(action)
        if isinstance(space := self.task.actions, Box):
            action = action.clip(space.low, space.high)  # As Gymnasium's own do, and its agents expect.
        reward, observation, terminal, truncated = self.checked.env_step(action)
        self.running = not terminal
        return self._observed(observation), reward, terminal, truncated, {}

    def _observed(self, observation: Any) -> Any:
        if self.render_mode:
            self.trail.append(np.copy(observation))
        return observation

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        self.figure = self.figure or FigureCanvasAgg(Figure((6.4, 4.8), dpi=100)).figure
        self.figure.clear()
        self.environment.draw(self.figure.add_axes((0.14, 0.11, 0.82, 0.84)), np.array(self.trail))
        self.figure.canvas.draw()
        return np.asarray(self.figure.canvas.buffer_rgba())[..., :3].copy()

    def close(self) -> None:
        self.running = False
        if self.rng is not None:
            self.rng = None
            clean_up(None, self.environment)


def _space(space: Space) -> gymnasium.Space[Any]:
    if isinstance(space, Discrete):
        return gymnasium.spaces.Discrete(space.n)
    return gymnasium.spaces.Box(space.low.copy(), space.high.copy(), dtype=np.float64)
