"""An experiment's end of the protocol: the calls of `RLGlue`, answered by any RL-Glue server."""

from typing import Any, Self

from gluerl.interfaces import Step
from gluerl.parameters import whole
from gluerl.protocol import frames
from gluerl.protocol.clients import dial
from gluerl.protocol.connection import Connection
from gluerl.protocol.layout import Value
from gluerl.protocol.remote import ACTION, is_cut_off, observed
from gluerl.rl_glue import Interaction, Start
from gluerl.task import UNDECLARED, TaskSpec


def connect(
    host: str | None = None, port: int | None = None, *, raw: bool = False, wait: float | None = None
) -> "RemoteGlue":
    """Connect to a server as its experiment. Closing the connection ends the session.

    Args:
        host, port: By default RLGLUE_HOST and RLGLUE_PORT, or else 127.0.0.1 and 4096.
        raw: Deal in `Value`s, whatever the task spec says.
        wait: Give up if no server is there after this many seconds.
    """
    return RemoteGlue(dial("experiment", host, port, wait), raw)


class RemoteGlue:
    """Each method is that of `RLGlue`."""

    def __init__(self, server: Connection, raw: bool) -> None:
        self._server, self._call, self._raw = server, server.call, raw
        self._task: TaskSpec = UNDECLARED
        self._pending = Value()
        self.truncated = False
        """Whether the environment cut the episode off at the latest step."""

    def rl_init(self) -> TaskSpec:
        task = TaskSpec.parse(*self._call(frames.RL_INIT), strict=False)
        self._task = UNDECLARED if self._raw else task
        return task

    def rl_start(self) -> Start:
        observation, action = self._call(frames.RL_START)
        return Start(self._seen(observation), self._chosen(action))

    def rl_step(self) -> Interaction:
        flag, reward, observation, action = self._call(frames.RL_STEP)
        terminal = flag == frames.TERMINAL
        if terminal and action == Value():  # The original server leaves it out if no step has gone on yet.
            action = self._pending
        return Interaction(reward, self._seen(observation, flag), self._chosen(action), terminal)

    def rl_episode(self, max_steps: int = 0) -> bool:
        (flag,) = self._call(frames.RL_EPISODE, whole("max_steps", max_steps, 0, 2**32 - 1))
        self.truncated = is_cut_off(flag)
        return bool(flag == frames.TERMINAL)

    def rl_return(self) -> float:
        return float(*self._call(frames.RL_RETURN))

    def rl_num_steps(self) -> int:
        return int(*self._call(frames.RL_NUM_STEPS))

    def rl_num_episodes(self) -> int:
        return int(*self._call(frames.RL_NUM_EPISODES))

    def rl_cleanup(self) -> None:
        self._call(frames.RL_CLEANUP)

    def rl_agent_message(self, message: str) -> str:
        return str(*self._call(frames.RL_AGENT_MESSAGE, message))

    def rl_env_message(self, message: str) -> str:
        return str(*self._call(frames.RL_ENV_MESSAGE, message))

    def rl_env_start(self) -> Any:
        return self._seen(*self._call(frames.RL_ENV_START))

    def rl_env_step(self, action: Any) -> Step:
        value = self._task.action_layout.encode(action, "rl_env_step got the action")
        flag, reward, observation = self._call(frames.RL_ENV_STEP, value)
        return Step(reward, self._seen(observation, flag), flag == frames.TERMINAL, is_cut_off(flag))

    def rl_agent_start(self, observation: Any) -> Any:
        return self._chosen(*self._call(frames.RL_AGENT_START, self._shown(observation)))

    def rl_agent_step(self, reward: float, observation: Any) -> Any:
        return self._chosen(*self._call(frames.RL_AGENT_STEP, reward, self._shown(observation)))

    def rl_agent_end(self, reward: float) -> None:
        self._call(frames.RL_AGENT_END, reward)

    def close(self) -> None:
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *details: object) -> None:
        self.close()

    def _seen(self, observation: Value, flag: int = frames.GOING_ON) -> Any:
        self.truncated = is_cut_off(flag)
        return observed(self._task, observation, flag)

    def _shown(self, observation: Any) -> Value:
        return self._task.observation_layout.encode(observation, "The agent was given the observation")

    def _chosen(self, action: Value) -> Any:
        self._pending = action
        return self._task.action_layout.decode(action, ACTION)
