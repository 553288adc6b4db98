"""Drives the loop at the best of the three speeds, in stretches short enough for Ctrl-C to be heard."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

from gluerl.checked import CheckedAgent, CheckedEnvironment, accepts_tuples
from gluerl.compilation.marker import is_compiled
from gluerl.errors import GlueError
from gluerl.loop import Loop
from gluerl.recording import RING, Log, Recorder
from gluerl.result import Speed
from gluerl.task import OpaqueTask, TaskSpec

if TYPE_CHECKING:
    from gluerl.compilation.accelerator import Accelerator

NEVER = 2**62
STRETCH_SECONDS = 0.02


class Engine:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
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
        counts = self.loop.steps, self.loop.episodes
        with self.locating_errors(), self.engaged() as advance:
            while counts[0] < steps and counts[1] < episodes:
                began = time.perf_counter()
                counts = advance(min(steps, counts[0] + self.stretch), episodes, episode_limit)
                pace = STRETCH_SECONDS / (time.perf_counter() - began + 1e-9)
                self.stretch = min(RING, 1 + int(self.stretch * min(8.0, pace)))
                yield counts

    def cut_episode(self) -> None:
        """Cut off the episode under way. A whole episode's updates may be pending, so this is compiled too."""
        length = self.loop.length
        with self.locating_errors(), self.engaged() as advance:
            advance(0, 0, length)

    def engaged(self) -> AbstractContextManager[Callable[[int, int, int], tuple[int, int]]]:
        return self.accelerator.engaged() if self.accelerator else nullcontext(self.loop.advance)

    @contextmanager
    def locating_errors(self) -> Iterator[None]:
        try:
            yield
        except GlueError as error:
            if error.step is None and self.loop.steps:
                error.step = self.loop.steps
            raise
        except Exception as error:
            error.add_note(f"This was at step {self.loop.steps:,} of the run.")
            raise


def checked_engine(
    agent: Any, environment: Any, task: TaskSpec, *, compile: bool, window: int = 0, transitions: bool = False
) -> Engine:
    """An engine for two initialised plug-ins, which holds them to the task."""
    checked_agent = CheckedAgent(agent, task)
    checked_environment = CheckedEnvironment(environment, task, accepts_tuples(agent))
    source = Recorder(checked_environment, task) if transitions else checked_environment
    engine = Engine(Loop(checked_agent, source, Log(window), checked_agent.actions.example))
    if compile and (is_compiled(agent) or is_compiled(environment)) and not isinstance(task, OpaqueTask):
        from gluerl.compilation.accelerator import Accelerator

        engine.accelerator = Accelerator(engine.loop, agent, environment, checked_environment.observations.example)
    return engine
