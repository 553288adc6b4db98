"""The agent-environment loop. `run` and `RLGlue` both drive this one, compiled or not. It checks nothing."""

from collections.abc import Callable
from typing import Any

from gluerl.compilation.marker import compiled

Advance = Callable[[int, int, int], tuple[int, int]]


@compiled
class Loop:
    def __init__(self, agent: Any, environment: Any, log: Any, action: Any = None) -> None:
        self.agent, self.environment, self.log, self.action = agent, environment, log, action
        self.steps = self.episodes = self.endings = 0  # In all. Episodes include cut-offs; endings do not.
        self.length, self.total = 0, 0.0  # Of this episode.
        self.running = False  # The environment can go on.
        self.waiting = False  # The agent has acted, and has heard of neither an ending nor a cut-off.

    def start(self) -> Any:
        self.cut_off()
        observation = self.start_environment()
        self.action = self.agent.agent_start(observation)
        self.waiting = True
        return observation

    def step(self) -> Any:
        step = reward, observation, terminal, _ = self.step_environment(self.action)
        if terminal:
            self.waiting = False
            self.agent.agent_end(reward)
        else:
            self.action = self.agent.agent_step(reward, observation)
        return step

    def cut_off(self) -> None:
        if self.waiting:
            self.waiting = False
            self.agent.agent_cutoff()

    def finish_episode(self) -> None:
        self.log.episode(self.episodes, self.length, self.total, self.waiting)
        self.episodes += 1
        self.running = False
        self.cut_off()

    def advance(self, steps: int, episodes: int, episode_limit: int) -> tuple[int, int]:
        """Go on until either count reaches its target, and return both."""
        if self.running and self.length == episode_limit:
            self.finish_episode()
        while self.steps < steps and self.episodes < episodes:
            if not self.running:
                self.start()
            self.log.reward(self.step()[0])
            if not self.running or self.length == episode_limit:
                self.finish_episode()
        return self.steps, self.episodes

    def start_environment(self) -> Any:
        self.length, self.total, self.running = 0, 0.0, True
        return self.environment.env_start()

    def step_environment(self, action: Any) -> Any:
        self.steps += 1
        step = reward, _, terminal, truncated = self.environment.env_step(action)
        self.length += 1
        self.total += reward
        self.endings += terminal
        self.running = not (terminal or truncated)
        return step
