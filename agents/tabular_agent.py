"""The agent that follows a table."""

from numpy.random import Generator
from numpy.typing import ArrayLike

from gluerl import TaskSpec, compiled
from gluerl.agents.policies.fixed import set_up_policy
from gluerl.agents.policies.tabular import TabularPolicy, policy_table
from gluerl.agents.random_agent import RandomAgent


@compiled
class TabularAgent(RandomAgent):
    """Takes the action `policy[state]`, or each with the probability `policy[state, action]`, and learns nothing."""

    def __init__(self, policy: ArrayLike) -> None:
        self.policy = policy_table(policy)

    def agent_init(self, task: TaskSpec, rng: Generator) -> None:
        self.actor, self.rng = set_up_policy(TabularPolicy(self.policy), task), rng
