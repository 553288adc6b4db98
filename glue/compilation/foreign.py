"""Stand-ins through which a compiled loop calls plug-ins that run in Python."""

from typing import Any

import numpy as np

from gluerl.checked import CheckedAgent, CheckedEnvironment, Checks
from gluerl.compilation import python_api as api
from gluerl.compilation.marker import compiled
from gluerl.compilation.readers import Holder, Reward, reader
from gluerl.values import four_fields


@compiled(boundscheck=False)
class Foreign(Holder):
    """An `inlined` target is called as machine code while it is `lent`. The vectors that this returns are reused."""

    def __init__(self, target: object, agent: CheckedAgent, environment: CheckedEnvironment) -> None:
        self.target = self.hold(target)
        self.inlined: Any = None
        self.lent = np.ones(1, np.bool_)
        self.actions, self.observations = reader(agent.actions), reader(environment.observations)
        self.arguments = np.array([self.target, 0, 0], np.intp)

    def call(self, name: int, count: int, first: int, second: int) -> Any:
        """target.name(...), releasing the arguments. The method is looked up each time, as Python would."""
        self.arguments[1], self.arguments[2] = first, second
        answer = api.call_method(name, self.arguments.ctypes.data, 1 + count, 0)
        if count > 0:
            api.release(first)
        if count > 1:
            api.release(second)
        return answer

    def taken(self, reader: Any, answer: int) -> Any:
        value = reader.take(answer)
        api.release(answer)
        return value


@compiled
class ForeignAgent(Foreign):
    def __init__(self, target: object, agent: CheckedAgent, environment: CheckedEnvironment) -> None:
        super().__init__(target, agent, environment)
        self.start, self.step = self.hold("agent_start"), self.hold("agent_step")
        self.end, self.cutoff = self.hold("agent_end"), self.hold("agent_cutoff")

    def agent_start(self, observation: Any) -> Any:
        if self.inlined is not None and self.lent[0]:
            return self.inlined.agent_start(observation)
        return self.taken(self.actions, self.call(self.start, 1, self.observations.make(observation), 0))

    def agent_step(self, reward: float, observation: Any) -> Any:
        if self.inlined is not None and self.lent[0]:
            return self.inlined.agent_step(reward, observation)
        answer = self.call(self.step, 2, api.new_float(reward), self.observations.make(observation))
        return self.taken(self.actions, answer)

    def agent_end(self, reward: float) -> None:
        if self.inlined is not None and self.lent[0]:
            self.inlined.agent_end(reward)
        else:
            api.release(self.call(self.end, 1, api.new_float(reward), 0))

    def agent_cutoff(self) -> None:
        if self.inlined is not None and self.lent[0]:
            self.inlined.agent_cutoff()
        else:
            api.release(self.call(self.cutoff, 0, 0, 0))


@compiled
class ForeignEnvironment(Foreign):
    def __init__(self, target: object, agent: CheckedAgent, environment: CheckedEnvironment) -> None:
        super().__init__(target, agent, environment)
        self.start, self.step = self.hold("env_start"), self.hold("env_step")
        self.usual, self.admit = self.hold(tuple), self.hold(four_fields)
        self.rewards = Reward(environment.admit_reward)

    def env_start(self) -> Any:
        if self.inlined is not None and self.lent[0]:
            return self.observations.keep(self.inlined.env_start())
        return self.taken(self.observations, self.call(self.start, 0, 0, 0))

    def env_step(self, action: Any) -> Any:
        if self.inlined is not None and self.lent[0]:
            reward, seen, terminal, truncated = self.inlined.env_step(action)
            return reward, self.observations.keep(seen), terminal, truncated
        step = self.call(self.step, 1, self.actions.make(action), 0)
        fields = api.length(step) if api.is_instance(step, self.usual) else 0
        if not 3 <= fields <= 4:
            api.call_with(self.admit, step)  # It raises.
        reward = self.rewards.take(api.borrow_item(step, 0))
        observation = self.observations.take(api.borrow_item(step, 1))
        terminal = api.is_true(api.borrow_item(step, 2)) != 0
        truncated = fields == 4 and api.is_true(api.borrow_item(step, 3)) != 0
        api.release(step)
        return reward, observation, terminal, truncated


def stand_ins(agent: Any, environment: Any, checks: Checks, inlined: str) -> tuple[Any, Any]:
    """Sides for a compiled loop, in the place of these. Checks that are all a side adds move into the machine code."""
    new = new_agent, new_environment = checks.new()
    foreign = {"agent": ForeignAgent(agent, *new), "environment": ForeignEnvironment(environment, *new)}
    new_agent.plugin = ForeignAgent(checks.agent, *new) if checks.task.allowed is None else foreign["agent"]
    new_agent.listener, new_agent.allowed = foreign["agent"], None
    bare = isinstance(environment, CheckedEnvironment)
    new_environment.plugin = ForeignEnvironment(checks.environment, *new) if bare else foreign["environment"]
    if inlined == "agent":
        foreign["agent"].inlined = agent
        return foreign["agent"], new_environment
    if inlined == "environment":
        foreign["environment"].inlined = environment
        return new_agent, foreign["environment"]
    return new
