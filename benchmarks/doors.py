"""The ways in. Each takes about so many steps with a pair of plug-ins, and says how many it took."""

from typing import Any

import numpy as np

from benchmarks.timing import Done

EPISODE = 1000
"""Where episodes are cut off, since a poor policy may never end one."""


def by_episodes(glue: Any, steps: int, longest: int = EPISODE) -> Done:
    """`rl_episode`, on a glue that is initialised."""
    taken = 0
    while taken < steps:
        ended = glue.rl_episode(min(longest, steps - taken) + 1)
        taken += glue.rl_num_steps() - (not ended)
    return Done(taken, speed=getattr(glue, "speed", None))


def stepped_alone(env: Any, steps: int) -> Done:
    """A Gymnasium environment with no agent at all: the actions are drawn beforehand."""
    env.reset(seed=0)
    space, rng = env.action_space, np.random.default_rng(0)
    if space.shape:
        actions = rng.uniform(space.low, space.high, (steps, *space.shape))
    else:
        actions = rng.integers(space.n, size=steps).tolist()
    for action in actions:
        _, _, terminated, truncated, _ = env.step(action)
        if terminated or truncated:
            env.reset()
    return Done(steps)
