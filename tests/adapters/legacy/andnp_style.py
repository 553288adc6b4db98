"""A chain and an agent for RlGlue 2.x."""

import numpy as np
from rlglue import BaseEnvironment
from rlglue.agent import BaseAgent


class Chain(BaseEnvironment):
    """Ends on reaching its length, and is cut off after `limit` steps."""

    def __init__(self, length=3, limit=6):
        self.length, self.limit = length, limit

    def start(self):
        self.x = self.t = 0
        return np.array([self.x])

    def step(self, action):
        self.x, self.t = self.x + action, self.t + 1
        return np.array([self.x]), -1.0, self.x == self.length, self.t == self.limit, {"t": self.t}


class Diarist(BaseAgent):
    def __init__(self, actions, seed, stubborn=None):
        self.actions, self.rng, self.stubborn, self.diary = actions, np.random.default_rng(seed), stubborn, []

    def act(self, *entry):
        self.diary.append(entry)
        return self.rng.integers(self.actions) if self.stubborn is None else self.stubborn

    def start(self, obs):
        return self.act("start", obs)

    def step(self, reward, obs, extra):
        return self.act("step", obs, extra)

    def end(self, reward, extra):
        self.diary.append(("end", extra))
