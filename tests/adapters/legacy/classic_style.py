"""A walk and an agent with the habits of the classic codec's users."""

import copy
import random
from random import Random

from rlglue.agent import AgentLoader
from rlglue.agent.Agent import Agent
from rlglue.environment.Environment import Environment
from rlglue.types import Action, Observation, Reward_observation_terminal
from rlglue.utils import TaskSpecVRLGLUE3


class Walk(Environment):
    """States run from 5 to 9 and actions from −1 to 1. The last observation is empty."""

    def __init__(self, flag=1, spec=None):
        self.flag, self.spec = flag, spec

    def env_init(self):
        head = "VERSION RL-Glue-3.0 PROBLEMTYPE episodic DISCOUNTFACTOR .9 OBSERVATIONS INTS (5 9)"
        return head + " ACTIONS INTS (-1 1) REWARDS (-1 0) EXTRA a  walk" if self.spec is None else self.spec

    def env_start(self):
        self.observation = Observation(1, 0)
        self.observation.intArray[0] = random.randint(5, 6)
        return self.observation

    def env_step(self, thisAction):
        self.observation.intArray[0] = max(5, self.observation.intArray[0] + thisAction.intArray[0])
        result = Reward_observation_terminal()
        result.r, result.terminal = -1, self.flag * (self.observation.intArray[0] == 9)
        if result.terminal != 1:
            result.o = self.observation
        return result

    def env_message(self, message):
        return message.upper()


class Wanderer(Agent):
    randGenerator = Random()

    def agent_init(self, taskSpecString):
        self.spec, self.seen = TaskSpecVRLGLUE3.TaskSpecParser(taskSpecString), []

    def agent_start(self, observation):
        self.seen.append(copy.deepcopy(observation))
        action = Action()
        action.intArray = [self.randGenerator.randint(*ends) for ends in self.spec.getIntActions()]
        action.doubleArray = [self.randGenerator.uniform(*ends) for ends in self.spec.getDoubleActions()]
        return action

    def agent_step(self, reward, observation):
        return self.agent_start(observation)

    def agent_end(self, reward):
        pass


if __name__ == "__main__":
    AgentLoader.loadAgent(Wanderer())
