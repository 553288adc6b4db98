"""Small plug-ins whose behaviour can be worked out by hand."""

from gluerl import Agent, Discrete, Environment, Step, TaskSpec, compiled


@compiled
class Corridor(Environment):
    """Action 1 goes right and any other left; each step pays −1; the last cell ends the episode."""

    def __init__(self, length=6):
        self.length = length

    def env_init(self, rng):
        self.rng = rng
        self.position = 0
        return TaskSpec(Discrete(self.length), Discrete(2))

    def env_start(self):
        self.position = 0
        return self.position

    def env_step(self, action):
        self.position = max(0, self.position + (1 if action == 1 else -1))
        return Step(-1.0, self.position, self.position == self.length - 1)


@compiled
class Rightward(Agent):
    """Always takes action 1. Subclasses override what they need."""

    def agent_init(self, task, rng):
        self.rng = rng

    def agent_start(self, observation):
        return 1

    def agent_step(self, reward, observation):
        return 1

    def agent_end(self, reward):
        pass


class Diarist(Rightward):
    """Writes down every call that it gets."""

    def __init__(self):
        self.calls = []

    def agent_init(self, task, rng):
        self.rng = rng
        self.calls.append("init")

    def agent_start(self, observation):
        self.calls.append("start")
        return 1

    def agent_step(self, reward, observation):
        self.calls.append("step")
        return 1

    def agent_end(self, reward):
        self.calls.append("end")

    def agent_cutoff(self):
        self.calls.append("cutoff")

    def agent_cleanup(self):
        self.calls.append("cleanup")


class Scripted(Environment):
    """Gives the answers that it was handed, whatever the actions."""

    def __init__(self, task, first, *steps):
        self.task, self.first, self.steps = task, first, steps

    def env_init(self, rng):
        return self.task

    def env_start(self):
        self.remaining = iter(self.steps)
        return self.first

    def env_step(self, action):
        return next(self.remaining)


def plain(cls):
    """The same code, in a class that is not marked as compiled."""
    return type(cls.__name__, (cls,), {})
