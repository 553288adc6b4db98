"""A corridor, an agent that goes right, and an experiment, written for the classic codec under Python 2.7.

Usage: classic_programs.py agent | environment | experiment | timed STEPS
"""

import json
import sys
import time

from rlglue import RLGlue
from rlglue.agent import AgentLoader
from rlglue.agent.Agent import Agent
from rlglue.environment import EnvironmentLoader
from rlglue.environment.Environment import Environment
from rlglue.types import Action, Observation, Reward_observation_terminal
from rlglue.utils.TaskSpecVRLGLUE3 import TaskSpecParser

SPEC = (
    "VERSION RL-Glue-3.0 PROBLEMTYPE episodic DISCOUNTFACTOR 1 OBSERVATIONS INTS (0 5) ACTIONS INTS (0 1) "
    "REWARDS (-1 -1) EXTRA A corridor."
)


def holding(value, number):
    value.intArray = [number]
    return value


class Corridor(Environment):
    def env_init(self):
        return SPEC

    def env_start(self):
        self.position = 0
        return holding(Observation(), 0)

    def env_step(self, action):
        self.position = max(0, self.position + (1 if action.intArray[0] == 1 else -1))
        return Reward_observation_terminal(-1.0, holding(Observation(), self.position), self.position == 5)

    def env_cleanup(self):
        pass

    def env_message(self, message):
        return message


class Steady(Agent):
    """Takes the last action until told another, and tells how the codec's own parser read the task spec."""

    def agent_init(self, text):
        task = TaskSpecParser(text)
        self.read = [task.getIntObservations(), task.getDoubleObservations(), task.getIntActions()]
        self.action = task.getIntActions()[0][1]

    def agent_start(self, observation):
        return holding(Action(), self.action)

    def agent_step(self, reward, observation):
        return holding(Action(), self.action)

    def agent_end(self, reward):
        pass

    def agent_cleanup(self):
        pass

    def agent_message(self, message):
        if message.isdigit():
            self.action = int(message)
        return json.dumps(self.read)


def experiment():
    RLGlue.RL_init()
    episodes = [(RLGlue.RL_episode(n), RLGlue.RL_num_steps(), RLGlue.RL_return()) for n in (0, 1, 2, 5, 6)]
    seen = [int(RLGlue.RL_start().o.intArray[0])] + [int(RLGlue.RL_step().o.intArray[0]) for _ in range(5)]
    report = {"episodes": episodes, "seen": seen, "endings": RLGlue.RL_num_episodes()}
    RLGlue.RL_cleanup()
    print(json.dumps(report))


def timed(steps):
    RLGlue.RL_init()
    RLGlue.RL_agent_message("0")
    began = time.time()
    RLGlue.RL_episode(int(steps) + 1)
    print(int(steps) / (time.time() - began))


if __name__ == "__main__":
    {
        "agent": lambda: AgentLoader.loadAgent(Steady()),
        "environment": lambda: EnvironmentLoader.loadEnvironment(Corridor()),
        "experiment": experiment,
        "timed": timed,
    }[sys.argv[1]](*sys.argv[2:])
