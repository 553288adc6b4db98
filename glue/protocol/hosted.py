"""Our plug-ins as RL-Glue sees them: dealing in `Value`s, held to their task spec, and compiled where they can be."""

import logging
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from numpy.random import Generator, SeedSequence

from gluerl.checked import CheckedAgent, CheckedEnvironment, accepts_tuples, action_check, observation_check
from gluerl.compilation.marker import is_compiled
from gluerl.errors import ProtocolError, TaskError
from gluerl.initialisation import initialise_agent, initialise_environment, require_methods
from gluerl.protocol import frames
from gluerl.protocol.layout import Value
from gluerl.protocol.remote import ACTION, OBSERVATION
from gluerl.rl_glue import answer
from gluerl.task import OpaqueTask, TaskSpec, declared_spaces

if TYPE_CHECKING:
    from gluerl.compilation.loans import Loan

log = logging.getLogger(__name__)


class Hosted:
    """Keeps a plug-in lent to machine code from step to step, and takes it back for any other call."""

    role: str

    def __init__(self, plugin: Any, seeds: SeedSequence, compile: bool) -> None:
        require_methods(plugin, self.role)
        self.plugin, self.seeds, self.compile = plugin, seeds, compile
        self.checked: Any = None
        self.loan: Loan | None = None
        self.lent: SimpleNamespace | None = None
        self.running = False

    def prepare(self, task: TaskSpec, checked: Any, given: Any) -> None:
        self.task, self.checked, self.loan = task, checked, None
        if self.compile and is_compiled(self.plugin) and not isinstance(task, OpaqueTask):
            from gluerl.compilation.sides import loan_of

            self.loan = loan_of(checked, given)

    def side(self) -> Any:
        """The plug-in's stepping methods. Outside an episode they run plain, since compiled code trusts the order."""
        if not self.running:
            self.close()
        elif self.loan and not self.lent:
            if mirror := self.loan.attempt():
                self.lent = SimpleNamespace(**mirror.methods)
            else:
                log.info("The %s runs as plain Python. %s", self.role, self.loan.note)
                self.loan = None
        if self.checked is None:
            raise ProtocolError(f"The {self.role} has not been initialised: the experiment must call RL_init first.")
        return self.lent or self.checked

    def close(self) -> None:
        """Bring the Python object up to date."""
        if self.loan and self.lent:
            self.lent = None
            self.loan.end()

    def optional(self, method: str) -> None:
        self.close()
        if hasattr(self.plugin, method):
            getattr(self.plugin, method)()

    def message(self, method: str, message: str) -> str:
        self.close()
        return answer(self.plugin, method, message)


class HostedAgent(Hosted):
    """RL-Glue never announces a cut-off, so one is inferred when an episode is left without `agent_end`."""

    role = "agent"

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.agent_cutoff()
        self.close()
        task = TaskSpec.parse(task.text, strict=False)
        initialise_agent(self.plugin, task, self.seeds, rng)
        checked = CheckedAgent(self.plugin, task)
        self.observations = observation_check(declared_spaces(task)[0], OBSERVATION, accepts_tuples(self.plugin))
        self.prepare(task, checked, self.observations.example)

    def agent_start(self, observation: Value) -> Value:
        self.agent_cutoff()
        self.running = True
        action = self.side().agent_start(self.seen(observation))
        return self.task.action_layout.encode(action, "The agent chose the action")

    def agent_step(self, reward: float, observation: Value) -> Value:
        action = self.side().agent_step(reward, self.seen(observation))
        return self.task.action_layout.encode(action, "The agent chose the action")

    def agent_end(self, reward: float) -> None:
        self.side().agent_end(reward)
        self.running = False

    def agent_cutoff(self) -> None:
        if self.running:
            self.side().agent_cutoff()
            self.running = False

    def agent_cleanup(self) -> None:
        self.agent_cutoff()
        self.optional("agent_cleanup")

    def agent_message(self, message: str) -> str:
        return self.message("agent_message", message)

    def seen(self, observation: Value) -> Any:
        return self.observations.admit(self.task.observation_layout.decode(observation, OBSERVATION))


class HostedEnvironment(Hosted):
    role = "environment"
    flag = frames.GOING_ON
    """The terminal flag of the latest step."""

    def env_init(self, rng: Generator) -> TaskSpec:
        self.running = False
        self.close()
        task = initialise_environment(self.plugin, self.seeds, rng)
        if task.allowed is not None:
            raise TaskError("RL-Glue's protocol cannot carry state-dependent action sets. Run it in one process.")
        checked = CheckedEnvironment(self.plugin, task, tuples=True)
        self.actions = action_check(declared_spaces(task)[1], ACTION)
        self.prepare(task, checked, self.actions.example)
        return OpaqueTask(task.text)

    def env_start(self) -> Value:
        self.running = True
        return self.shown(self.side().env_start())

    def env_step(self, action: Value) -> tuple[float, Value, bool, bool]:
        step = self.side().env_step(self.actions.admit(self.task.action_layout.decode(action, ACTION)))
        reward, observation, terminal, truncated = step
        self.flag = frames.TERMINAL if terminal else frames.CUT_OFF if truncated else frames.GOING_ON
        self.running = self.running and not self.flag
        return reward, self.shown(observation), terminal, truncated

    def env_cleanup(self) -> None:
        self.running = False
        self.optional("env_cleanup")

    def env_message(self, message: str) -> str:
        return self.message("env_message", message)

    def shown(self, observation: Any) -> Value:
        return self.task.observation_layout.encode(observation, "The environment returned the observation")
