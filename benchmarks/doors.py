"""The ways in. Each takes about so many steps with a pair of plug-ins, and says how many it took."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from logging.handlers import BufferingHandler
from typing import Any, NamedTuple

import numpy as np

from benchmarks.catalogue import Case
from benchmarks.timing import Done
from gluerl import Listener, Result, RLGlue, connect_agent, connect_environment, run
from gluerl.adapters import from_gymnasium, to_gymnasium
from gluerl.experiments import sweep

EPISODE = 1000
"""Where episodes are cut off, since a poor policy may never end one."""
HOST, PATIENCE, SEEDS = "127.0.0.1", 60, 4


class Door(NamedTuple):
    take: Callable[[Case, int], Done | Result]
    speed: str | None = None
    """That at which it should run."""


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


def unmarked(plugin: Any) -> Any:
    """The same plug-in, as one of a subclass with no `@compiled`."""
    plugin.__class__ = type(type(plugin).__name__, (type(plugin),), {})
    return plugin


def running(agent: Any, environment: Any, steps: int, **options: Any) -> Result:
    return run(agent, environment, steps=steps, max_episode_steps=EPISODE, progress=False, **options)


def initialised(case: Case) -> RLGlue:
    glue = RLGlue(case.agent(), case.environment())
    glue.rl_init()
    return glue


def by_steps(case: Case, steps: int) -> Done:
    glue, taken = initialised(case), 0
    while taken < steps:
        glue.rl_start()
        for _ in range(min(EPISODE, steps - taken)):
            taken += 1
            if glue.rl_step().terminal or glue.truncated:
                break
    return Done(taken)


def over_sockets(case: Case, steps: int) -> Done:
    """Both plug-ins are clients, each in a thread. Only their log tells of one that would not compile."""
    log, heard = logging.getLogger("gluerl.protocol.hosted"), BufferingHandler(100)
    log.setLevel(logging.INFO)
    log.addHandler(heard)
    with ThreadPoolExecutor(2) as threads, Listener(HOST, 0, wait=PATIENCE) as listener:
        clients = [
            threads.submit(connect, make(), HOST, listener.port, wait=PATIENCE)
            for connect, make in ((connect_agent, case.agent), (connect_environment, case.environment))
        ]
        result = running(listener.agent(), listener.environment(), steps)
    log.removeHandler(heard)
    for client in clients:
        client.result()
    return Done(result.steps, speed="plain" if heard.buffer else None)


def swept(case: Case, steps: int) -> Done:
    budget = {"steps": -(-steps // SEEDS), "max_episode_steps": EPISODE}
    runs = sweep(case.agent, case.environment, seeds=SEEDS, workers=1, progress=False, **budget).runs.to_pydict()
    assert set(runs["status"]) == {"ok"}, runs
    return Done(sum(runs["steps"]), speed=runs["speed"][-1])


DOORS = {
    "`run`": Door(lambda case, steps: running(case.agent(), case.environment(), steps), "compiled"),
    "Plain environment": Door(
        lambda case, steps: running(case.agent(), unmarked(case.environment()), steps), "half-compiled"
    ),
    "Plain agent": Door(
        lambda case, steps: running(unmarked(case.agent()), case.environment(), steps), "half-compiled"
    ),
    "Plain": Door(lambda case, steps: running(case.agent(), case.environment(), steps, compile=False), "plain"),
    "`rl_episode`": Door(lambda case, steps: by_episodes(initialised(case), steps), "compiled"),
    "`rl_step`": Door(by_steps),
    "Sockets": Door(over_sockets, "half-compiled"),
    "Sweep": Door(swept, "compiled"),
}
ON_GYMNASIUM = Door(lambda case, steps: running(case.agent(), from_gymnasium(case.gymnasium), steps), "half-compiled")
AS_GYMNASIUM = Door(lambda case, steps: stepped_alone(to_gymnasium(case.environment()), steps))
