"""Plug-ins that stand for RL-Glue programs at the other end of a socket."""

from typing import Any

from numpy.random import Generator

from gluerl.interfaces import Agent, Environment
from gluerl.protocol import frames
from gluerl.protocol.connection import Connection
from gluerl.task import UNDECLARED, OpaqueTask, TaskSpec

ACTION, OBSERVATION = "The agent sent the action", "The environment sent the observation"


class RemoteAgent(Agent):
    """The protocol carries no seed and no cut-off: the program seeds itself, and just sees the next episode start."""

    accepts_tuples = True

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.task: TaskSpec = UNDECLARED

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.task = task
        self.connection.call(frames.AGENT_INIT, task.text)

    def agent_start(self, observation: Any) -> Any:
        (action,) = self.connection.call(frames.AGENT_START, self.task.observation_layout.encode(observation))
        return self.task.action_layout.decode(action, ACTION)

    def agent_step(self, reward: float, observation: Any) -> Any:
        (action,) = self.connection.call(frames.AGENT_STEP, reward, self.task.observation_layout.encode(observation))
        return self.task.action_layout.decode(action, ACTION)

    def agent_end(self, reward: float) -> None:
        self.connection.call(frames.AGENT_END, reward)

    def agent_cleanup(self) -> None:
        if not self.connection.current:  # A failed call has its own error to tell.
            self.connection.call(frames.AGENT_CLEANUP)

    def agent_message(self, message: str) -> str:
        return str(*self.connection.call(frames.AGENT_MESSAGE, message))


class RemoteEnvironment(Environment):
    """With `raw`, its task spec is left unread, so that `Value`s of any size pass."""

    def __init__(self, connection: Connection, raw: bool = False) -> None:
        self.connection, self.raw = connection, raw
        self.task: TaskSpec = UNDECLARED
        self.flag = frames.GOING_ON
        """The terminal flag of the latest step."""

    def env_init(self, rng: Generator) -> TaskSpec:
        (text,) = self.connection.call(frames.ENV_INIT)
        self.task = OpaqueTask(text) if self.raw else TaskSpec.parse(text, strict=False)
        return self.task

    def env_start(self) -> Any:
        (observation,) = self.connection.call(frames.ENV_START)
        return observed(self.task, observation, frames.GOING_ON)

    def env_step(self, action: Any) -> Any:
        flag, reward, observation = self.connection.call(frames.ENV_STEP, self.task.action_layout.encode(action))
        self.flag = flag
        return reward, observed(self.task, observation, flag), flag == frames.TERMINAL, is_cut_off(flag)

    def env_cleanup(self) -> None:
        if not self.connection.current:
            self.connection.call(frames.ENV_CLEANUP)

    def env_message(self, message: str) -> str:
        return str(*self.connection.call(frames.ENV_MESSAGE, message))


def observed(task: TaskSpec, observation: Any, flag: int) -> Any:
    if flag == frames.TERMINAL:
        return task.observation_layout.decode_terminal(observation)
    return task.observation_layout.decode(observation, OBSERVATION)


def is_cut_off(flag: int) -> bool:
    return flag != frames.GOING_ON and flag != frames.TERMINAL
