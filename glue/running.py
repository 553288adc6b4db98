"""`run`: one experiment, from initialisation to its records."""

from collections.abc import Callable
from contextlib import ExitStack, closing
from os import PathLike
from typing import Any

from numpy.random import SeedSequence

from gluerl.driver import Budget, Driver
from gluerl.engine import NEVER, checked_engine
from gluerl.errors import ParameterError, TaskError
from gluerl.initialisation import carry_on, check_seed, clean_up, initialisation, initialise, require_methods
from gluerl.measurements import Marks, Measurements
from gluerl.parameters import flag, suggesting, whole
from gluerl.progress import Progress
from gluerl.result import Result


@suggesting
def run(
    agent: Any,
    environment: Any,
    *,
    steps: int | None = None,
    episodes: int | None = None,
    max_episode_steps: int | None = None,
    seed: int | None = None,
    resume: bool | None = None,
    learn: bool = True,
    callback: Callable[[Any], Any] | None = None,
    every_steps: Marks = None,
    every_episodes: Marks = None,
    window: int | None = None,
    transitions: bool = False,
    checkpoint: str | PathLike[str] | None = None,
    checkpoint_seconds: float = 60.0,
    compile: bool = True,
    progress: bool = True,
    cleanup: bool = True,
) -> Result:
    """Let an agent act in an environment. What it learns stays on the object that was passed in.

    Args:
        steps, episodes: When to stop; with both, whichever comes first. An episode still under way is cut off.
        max_episode_steps: Cut off each episode after this many environment steps.
        seed: Gives agent and environment a generator each. A fresh run defaults to 0.
        resume: Skip initialisation, and go on from what the agent has learned, with a new episode. The generators
            continue unless `seed` is a new one. An environment that has not run yet is initialised.
        learn: False evaluates the agent, through its `agent_freeze`. It resumes an agent that has run before.
        callback: Called with the agent, as `every_steps` and `every_episodes` say. What it returns is kept in
            `Result.measurements`, and what it changes takes effect.
        every_steps, every_episodes: A period, or the counts at which to call back (0 is before the first step).
        window: Sum the reward over windows of this many steps. A continuing task gets 100 to 1,000 windows anyway.
        transitions: Record every step.
        checkpoint: A file to write the run's whole state to: every `checkpoint_seconds`, on Ctrl-C or SIGTERM, and
            at the end. If it exists, the run goes on from it, and gives the result of one that was never stopped.
        compile: False runs everything as plain Python, where breakpoints and tracebacks work.
        progress: Show a bar on a terminal once the run has lasted a second. Say so if it has to compile.
        cleanup: False leaves out `env_cleanup` and `agent_cleanup`, for plug-ins that cannot resume after them.
    """
    require_methods(agent, "agent")
    require_methods(environment, "environment")
    if steps is None and episodes is None:
        raise ParameterError("Say how long to run: give steps=... or episodes=....")
    steps, episodes = _count("steps", steps, 0), _count("episodes", episodes, 0)
    limit, window = _count("max_episode_steps", max_episode_steps), _count("window", window)
    seed = None if seed is None else check_seed(seed)
    measurements = Measurements(callback, every_steps, every_episodes)
    if not flag("learn", learn) and not hasattr(agent, "agent_freeze"):
        raise TaskError(
            f"learn=False needs {type(agent).__name__} to define agent_freeze(frozen), to stop its learning."
        )
    budget = Budget(_or_never(steps), _or_never(episodes), _or_never(limit))
    keeper = None
    if checkpoint is not None:
        from gluerl.storage.checkpoints import Checkpoint

        options = {"seed": seed or 0, "max_episode_steps": limit, "learn": learn, "window": window}
        plugins = {"agent": agent, "environment": environment}
        keeper = Checkpoint(checkpoint, checkpoint_seconds, plugins, options | {"transitions": transitions}, budget)
    if resume is None:
        resume = not learn and initialisation(agent) is not None

    if resume and not (keeper and keeper.stored):
        task = carry_on(agent, environment, seed)
    else:
        task = initialise(agent, environment, SeedSequence(seed or 0))
    with ExitStack() as finish:
        if cleanup:
            finish.callback(clean_up, agent, environment)
        if not learn:
            agent.agent_freeze(True)
            finish.callback(agent.agent_freeze, False)
        if not task.episodic:
            window = window or _window_for_continuing(environment, budget)
        engine = checked_engine(agent, environment, task, compile=compile, window=window or 0, transitions=transitions)
        label = f"{type(agent).__name__} on {type(environment).__name__}"
        bar = finish.enter_context(closing(Progress(label, steps, episodes, progress)))
        driver = Driver(engine, agent, task, measurements, bar)
        if keeper:
            finish.enter_context(keeper.holding_signals())
            keeper.begin(driver.records, measurements)
        return driver.drive(budget, keeper)


def _count(name: str, value: object, low: int = 1) -> int | None:
    return None if value is None else whole(name, value, low)


def _or_never(count: int | None) -> int:
    return NEVER if count is None else count


def _window_for_continuing(environment: Any, budget: Budget) -> int:
    """The power of ten that makes 100 to 1,000 windows."""
    if budget.steps == budget.episode_steps == NEVER:
        raise ParameterError(
            f"{type(environment).__name__} is a continuing task, so an episode would never end. "
            "Give steps=..., or max_episode_steps=...."
        )
    longest = min(budget.steps, budget.episodes * budget.episode_steps)
    return int(10 ** max(0, len(str(longest)) - 3))
