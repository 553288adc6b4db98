"""The baseline that learns nothing."""

from typing import Any

from numpy.random import Generator

from gluerl import Agent, TaskSpec, compiled
from gluerl.agents.policies.fixed import policy_parameter, set_up_policy
from gluerl.checked import accepts_tuples


@compiled
class RandomAgent(Agent):
    """Acts uniformly at random, or by a given `policy`."""

    def __init__(self, policy: Any = None) -> None:
        self.policy = policy_parameter("policy", policy)

    @property
    def accepts_tuples(self) -> bool:
        return accepts_tuples(self.actor)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.actor, self.rng = set_up_policy(self.policy, task), rng

    def agent_start(self, observation: Any) -> Any:
        return self.actor.act(observation, self.rng)

    def agent_step(self, reward: float, observation: Any) -> Any:
        return self.actor.act(observation, self.rng)

    def agent_end(self, reward: float) -> None:
        pass

    def agent_freeze(self, frozen: bool) -> None:
        pass
