"""Drives the loop at the best of the three speeds, in stretches short enough for Ctrl-C to be heard."""

import time
from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from gluerl.checked import Checks, accepts_tuples
from gluerl.compilation.marker import is_compiled
from gluerl.errors import GlueError
from gluerl.loop import Advance, Loop
from gluerl.recording import RING, Log, Recorder
from gluerl.result import Speed
from gluerl.task import OpaqueTask, TaskSpec

if TYPE_CHECKING:
    from gluerl.compilation.accelerator import Accelerator

NEVER = 2**62
STRETCH_SECONDS = 0.02
LONG_STRETCH = 500
"""Steps that are this quick, and this many at a go, spend a good share of their time in a Python loop."""
PATIENCE = 500_000
"""After this many such steps in a process, the Python loop has cost as much as loading its compiled form does."""


class Engine:
    quick_steps = 0

    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.checks: Checks | None = None
        """Set if the loop may be compiled."""
        self.accelerator: Accelerator | None = None
        self.stretch = 1

    @property
    def speed(self) -> Speed:
        """The slowest speed that has run."""
        return self.accelerator.speed if self.accelerator else "plain"

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.accelerator.notes) if self.accelerator else ()

    def stretches(self, steps: int, episodes: int, episode_limit: int) -> Generator[tuple[int, int], None, None]:
        """Advance the loop to either target, yielding the counts now and then.

        The Python objects are out of date until the iterator is exhausted or closed.
        """
        loop = self.loop
        with self.locating_errors():
            if self.accelerator and (plain_steps := self.accelerator.head_start()):
                yield from self.paced(min(steps, loop.steps + plain_steps), episodes, episode_limit, lend=False)
                if loop.steps >= steps or loop.episodes >= episodes:
                    return
            yield from self.paced(steps, episodes, episode_limit, lend=True)

    def paced(self, steps: int, episodes: int, episode_limit: int, lend: bool) -> Iterator[tuple[int, int]]:
        counts = self.loop.steps, self.loop.episodes
        with ExitStack() as stack:
            advance = stack.enter_context(self.engaged()) if lend else self.loop.advance
            checks = self.checks if advance == self.loop.advance else None
            if checks:
                self.stretch = min(self.stretch, LONG_STRETCH)
            while counts[0] < steps and counts[1] < episodes:
                began, before = time.perf_counter(), counts[0]
                counts = advance(min(steps, counts[0] + self.stretch), episodes, episode_limit)
                pace = STRETCH_SECONDS / (time.perf_counter() - began + 1e-9)
                self.stretch = min(RING, 1 + int(self.stretch * min(8.0, pace)))
                yield counts
                if checks and counts[0] - before >= LONG_STRETCH:
                    Engine.quick_steps += counts[0] - before
                    if Engine.quick_steps >= PATIENCE:
                        from gluerl.compilation.accelerator import Accelerator

                        advance = stack.enter_context(Accelerator(self.loop, checks, inline=False).engaged())
                        checks = None

    def compile_single_steps(self) -> None:
        """Have each call to a side of the loop run as machine code, if that side is `@compiled`."""
        loop, checks = self.loop, self.checks
        if checks and self.accelerator:
            from gluerl.compilation.sides import Stepper, TupleStepper
            from gluerl.compilation.sources import is_built_in

            observation, action = loop.environment.observations.example, loop.agent.actions.example
            if is_compiled(checks.agent):
                loop.agent = Stepper(loop.agent, observation)
            if is_compiled(checks.environment) and not is_built_in(type(checks.environment)):  # Ours are light.
                loop.environment = (TupleStepper if type(observation) is tuple else Stepper)(loop.environment, action)

    def cut_episode(self) -> None:
        """Cut off the episode under way. A whole episode's updates may be pending, so this is compiled too."""
        length = self.loop.length
        with self.locating_errors(), self.engaged() as advance:
            advance(0, 0, length)

    def engaged(self) -> AbstractContextManager[Advance]:
        return self.accelerator.engaged() if self.accelerator else nullcontext(self.loop.advance)

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.locate(error)
            raise

    def locate(self, error: Exception) -> None:
        if not isinstance(error, GlueError):
            error.add_note(f"This was at step {self.loop.steps:,} of the run.")
        elif error.step is None and self.loop.steps:
            error.step = self.loop.steps


def checked_engine(
    agent: Any, environment: Any, task: TaskSpec, *, compile: bool, window: int = 0, transitions: bool = False
) -> Engine:
    """An engine for two initialised plug-ins, which holds them to the task."""
    checks = Checks(agent, environment, task, accepts_tuples(agent))
    checked_agent, checked_environment = checks.new()
    source = Recorder(checked_environment, task) if transitions else checked_environment
    engine = Engine(Loop(checked_agent, source, Log(window), checked_agent.actions.example))
    if not compile or isinstance(task, OpaqueTask):
        return engine
    engine.checks = checks
    if is_compiled(agent) or is_compiled(environment):
        from gluerl.compilation.accelerator import Accelerator

        engine.accelerator = Accelerator(engine.loop, checks)
    return engine
