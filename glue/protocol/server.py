"""The server: `RLGlue`, answering an experiment's frames, with the agent and the environment remote or hosted."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any

from numpy.random import SeedSequence

from gluerl.engine import Engine
from gluerl.initialisation import check_seed
from gluerl.loop import Loop
from gluerl.protocol import frames
from gluerl.protocol.connection import TICK, Handlers
from gluerl.protocol.hosted import HostedAgent, HostedEnvironment
from gluerl.protocol.layout import Value
from gluerl.protocol.listener import Listener
from gluerl.protocol.remote import RemoteAgent, RemoteEnvironment
from gluerl.rl_glue import RLGlue
from gluerl.task import TaskSpec

log = logging.getLogger(__name__)


def serve(
    agent: Any = None,
    environment: Any = None,
    *,
    host: str | None = None,
    port: int | None = None,
    seed: int = 0,
    compile: bool = True,
    wait: float | None = None,
    ready: Callable[[int], object] | None = None,
) -> None:
    """Be RL-Glue's server for one experiment. However that ends, every client is sent code 35.

    Args:
        agent, environment: Plug-ins to host here. A side that is left out must connect.
        host, port, wait: As for `Listener`.
        seed, compile: As for `RLGlue`, for the hosted plug-ins.
        ready: Called with the port, once clients can connect.
    """
    seeds = SeedSequence(check_seed(seed))
    with ExitStack() as stack:
        if agent is not None:
            agent = stack.enter_context(closing(HostedAgent(agent, seeds, compile)))
        if environment is not None:
            environment = stack.enter_context(closing(HostedEnvironment(environment, seeds, compile)))
        roles = ["agent"] * (agent is None) + ["environment"] * (environment is None) + ["experiment"]
        listener = stack.enter_context(Listener(host, port, wait=wait))
        log.info("Listening on %s:%d for: %s.", listener.host, listener.port, ", ".join(roles))
        if ready:
            ready(listener.port)
        clients = listener.gather(*roles, only=True)
        agent = agent or RemoteAgent(clients["agent"])
        environment = environment or RemoteEnvironment(clients["environment"], raw=True)
        relay = Relay(agent, environment, seeds, Lookout(listener.watch))
        clients["experiment"].serve(relay.handlers(), may_close=True)


class Lookout:
    """Takes the place of the loop's log, to notice a client that goes during a long episode."""

    def __init__(self, watch: Callable[[], None]) -> None:
        self.watch, self.due = watch, 0.0

    def reward(self, reward: float) -> None:
        if (now := time.monotonic()) > self.due:
            self.due = now + TICK
            self.watch()

    def episode(self, *record: object) -> None:
        pass


class Relay(RLGlue):
    """`RLGlue` without its checks, since real programs vary their sizes and step past terminals."""

    def __init__(self, agent: Any, environment: Any, seeds: SeedSequence, lookout: Lookout) -> None:
        super().__init__(agent, environment)
        self._seeds, self._lookout = seeds, lookout
        self._engine = self._engine_for(None)

    def _engine_for(self, task: TaskSpec | None) -> Engine:
        return Engine(Loop(self.agent, self.environment, self._lookout, Value()))

    def _refuse(self, complaint: str) -> None:
        pass

    def _observation(self, observation: Any) -> Any:
        return observation

    def _action(self, action: Any) -> Any:
        return action

    def handlers(self) -> Handlers:
        environment = self.environment

        def step() -> tuple[Any, ...]:
            reward, observation, action, _ = self.rl_step()
            return environment.flag, reward, observation, action

        def episode(limit: int) -> Any:
            environment.flag = frames.GOING_ON
            self.rl_episode(limit)
            return environment.flag

        return [
            (frames.RL_INIT, lambda: self.rl_init().text),
            (frames.RL_START, lambda: tuple(self.rl_start())),
            (frames.RL_STEP, step),
            (frames.RL_CLEANUP, self.rl_cleanup),
            (frames.RL_RETURN, self.rl_return),
            (frames.RL_NUM_STEPS, self.rl_num_steps),
            (frames.RL_NUM_EPISODES, self.rl_num_episodes),
            (frames.RL_EPISODE, episode),
            (frames.RL_AGENT_MESSAGE, self.rl_agent_message),
            (frames.RL_ENV_MESSAGE, self.rl_env_message),
            (frames.RL_ENV_START, self.rl_env_start),
            (frames.RL_ENV_STEP, flagged(environment, self.rl_env_step)),
            (frames.RL_AGENT_START, self.rl_agent_start),
            (frames.RL_AGENT_STEP, self.rl_agent_step),
            (frames.RL_AGENT_END, self.rl_agent_end),
        ]


def flagged(environment: Any, step: Callable[[Value], Any]) -> Callable[[Value], tuple[int, float, Value]]:
    """An environment's step, answering in the wire's order."""

    def handler(action: Value) -> tuple[int, float, Value]:
        reward, observation, _, _ = step(action)
        return environment.flag, reward, observation

    return handler
