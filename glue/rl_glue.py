"""RL-Glue's experiment interface, with RL-Glue's counting (Tanner & White 2009)."""

from contextlib import closing
from typing import Any, NamedTuple

from numpy.random import SeedSequence

from gluerl.engine import NEVER, Engine, checked_engine
from gluerl.errors import ProtocolError
from gluerl.initialisation import check_seed, clean_up, initialise, require_methods
from gluerl.interfaces import Step
from gluerl.loop import Loop
from gluerl.parameters import Configurable, whole
from gluerl.result import Speed
from gluerl.task import TaskSpec
from gluerl.values import fresh_array

PLAIN_STEPS = 2000
"""A few single steps are not worth the seconds that compiling takes."""


class Start(NamedTuple):
    observation: Any
    action: Any


class Interaction(NamedTuple):
    """On a terminal step, `action` repeats the action just taken."""

    reward: float
    observation: Any
    action: Any
    terminal: bool


class RLGlue(Configurable):
    """Steps an agent and an environment by RL-Glue's calls. For whole experiments, `run` is simpler.

    `rl_episode` runs compiled where it can; single steps do too, after the first 2,000 of a run.
    Between calls the objects are up to date, and edits to them take effect.
    """

    def __init__(self, agent: Any, environment: Any, seed: int = 0, *, compile: bool = True) -> None:
        require_methods(agent, "agent")
        require_methods(environment, "environment")
        self.agent, self.environment = agent, environment
        self._seeds, self._compile = SeedSequence(check_seed(seed)), compile
        self._engine = Engine(Loop(agent, environment, None))
        self._ready, self._plain_steps = False, 0
        self._begun, self._endings_at_start = False, 0
        self.truncated = False
        """Whether the environment cut the episode off at the latest step."""

    @property
    def speed(self) -> Speed:
        """The speed at which `rl_episode` has run."""
        return self._engine.speed

    def rl_init(self) -> TaskSpec:
        """Initialise both sides and zero the counters. Each call brings new generators, and so an independent run."""
        self._ready = False
        self._engine.loop.cut_off()
        task = initialise(self.agent, self.environment, self._seeds)
        self._engine = self._engine_for(task)
        self._ready, self._begun, self._endings_at_start, self._plain_steps = True, False, 0, 0
        return task

    def rl_start(self) -> Start:
        loop = self._begin("rl_start")
        with self._engine.locating_errors():
            return Start(_handed_out(loop.start()), loop.action)

    def rl_step(self) -> Interaction:
        loop = self._engine.loop
        if not (self._ready and loop.running and loop.waiting):
            self._loop("rl_step")
            self._refuse("No episode is under way: call rl_start() before rl_step(), and again after an ending.")
        self._plain_steps += 1
        if self._plain_steps == PLAIN_STEPS:
            self._engine.compile_single_steps()
        try:
            reward, observation, terminal, truncated = loop.step()
            self.truncated = truncated and not terminal
            if self.truncated:
                loop.cut_off()
        except Exception as error:  # A context manager would cost more than the step.
            self._engine.locate(error)
            raise
        return Interaction(reward, _handed_out(observation), loop.action, terminal)

    def rl_episode(self, max_steps: int = 0) -> bool:
        """Run an episode, and say whether it reached a terminal state.

        As in RL-Glue, the start counts as a step: a limit of n allows n − 1 environment steps. 0 is no limit.
        """
        max_steps = whole("max_steps", max_steps, 0)
        loop = self._begin("rl_episode")
        if max_steps == 1:
            self.rl_start()
        else:
            loop.running = False
            last_step = loop.steps + max_steps - 1 if max_steps else NEVER
            with closing(self._engine.stretches(last_step, loop.episodes + 1, NEVER)) as stretches:
                for _ in stretches:
                    pass
        ended = loop.endings != self._endings_at_start
        self.truncated = not (ended or loop.running)
        return ended

    def rl_return(self) -> float:
        """The undiscounted reward of the current or latest episode."""
        return self._engine.loop.total

    def rl_num_steps(self) -> int:
        """How many actions the agent has chosen in that episode."""
        loop = self._engine.loop
        return self._begun + loop.length - (loop.endings - self._endings_at_start)

    def rl_num_episodes(self) -> int:
        """Terminal steps since `rl_init`. Cut-offs do not count."""
        return self._engine.loop.endings

    def rl_cleanup(self) -> None:
        self._ready = False
        self._engine.loop.cut_off()
        clean_up(self.agent, self.environment)

    def rl_agent_message(self, message: str) -> str:
        return answer(self.agent, "agent_message", message)

    def rl_env_message(self, message: str) -> str:
        return answer(self.environment, "env_message", message)

    def rl_env_start(self) -> Any:
        """Start the environment alone. The counters behave as for `rl_start`."""
        return _handed_out(self._begin("rl_env_start").start_environment())

    def rl_env_step(self, action: Any) -> Step:
        """Step the environment alone. The counters behave as for `rl_step`."""
        loop = self._loop("rl_env_step")
        if not loop.running:
            self._refuse("No episode is under way: call rl_env_start() before rl_env_step().")
        reward, observation, terminal, truncated = loop.step_environment(self._action(action))
        return Step(reward, _handed_out(observation), terminal, truncated)

    def rl_agent_start(self, observation: Any) -> Any:
        loop = self._loop("rl_agent_start")
        loop.cut_off()
        loop.action = loop.agent.agent_start(self._observation(observation))
        loop.waiting = True
        return loop.action

    def rl_agent_step(self, reward: float, observation: Any) -> Any:
        loop = self._started("rl_agent_step")
        loop.action = loop.agent.agent_step(reward, self._observation(observation))
        return loop.action

    def rl_agent_end(self, reward: float) -> None:
        loop = self._started("rl_agent_end")
        loop.waiting = False
        loop.agent.agent_end(reward)

    # All checks go through these four, which the socket server overrides.

    def _engine_for(self, task: TaskSpec) -> Engine:
        return checked_engine(self.agent, self.environment, task, compile=self._compile)

    def _refuse(self, complaint: str) -> None:
        raise ProtocolError(complaint)

    def _observation(self, observation: Any) -> Any:
        return self._engine.loop.environment.observations.admit(observation)

    def _action(self, action: Any) -> Any:
        return self._engine.loop.agent.actions.admit(action)

    def _loop(self, call: str) -> Loop:
        if not self._ready:
            self._refuse(f"Call rl_init() before {call}(){', and then rl_start()' * (call == 'rl_step')}.")
        return self._engine.loop

    def _begin(self, call: str) -> Loop:
        loop = self._loop(call)
        self._begun, self._endings_at_start, self.truncated = True, loop.endings, False
        return loop

    def _started(self, call: str) -> Loop:
        loop = self._loop(call)
        if not loop.waiting:
            self._refuse(f"The agent has not started an episode: call rl_agent_start() before {call}().")
        return loop


def _handed_out(observation: Any) -> Any:
    """Experiments get arrays, also where the agent made do with a tuple."""
    return fresh_array(observation) if isinstance(observation, tuple) else observation


def answer(plugin: Any, method: str, message: str) -> str:
    reply = getattr(plugin, method)(message) if hasattr(plugin, method) else None
    return "" if reply is None else reply
