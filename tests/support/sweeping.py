"""Plain plug-ins for the tests of sweeps."""

import os
import time
from pathlib import Path

from gluerl import Discrete, Step, TaskSpec, run


class Dice:
    """Each episode is one step, which pays the action times a random number."""

    def __init__(self, scale=1.0, pause=0.0, log=None):
        self.scale, self.pause, self.log = scale, pause, log

    def env_init(self, rng):
        self.rng = rng
        time.sleep(self.pause)
        return TaskSpec(Discrete(1), Discrete(10))

    def env_start(self):
        return 0

    def env_step(self, action):
        return Step(self.scale * action * self.rng.random(), 0, True)

    def env_cleanup(self):
        if self.log:
            with open(self.log, "a") as file:
                print(os.getpid(), time.time(), file=file)


class Steady:
    def __init__(self, action=1, trouble=None, extra=None):
        self.action, self.trouble, self.extra, self.ends = action, trouble, extra, 0

    def agent_init(self, task, rng):
        if self.trouble == "die":
            os._exit(1)

    def agent_start(self, observation):
        return self.action

    def agent_step(self, reward, observation):
        return self.action

    def agent_end(self, reward):
        self.ends += 1
        if self.trouble == "raise" and self.ends == 2:
            raise KeyError("lost")


def logged(path):
    """The process and the finishing time of each run that a Dice has logged."""
    lines = Path(path).read_text().split("\n")[:-1] if Path(path).exists() else []
    return [(int(line.split()[0]), float(line.split()[1])) for line in lines]


def dice_total(seed, action=1, episodes=3):
    return run(Steady(action), Dice(), episodes=episodes, seed=seed).total_reward


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
