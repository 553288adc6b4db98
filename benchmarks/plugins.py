"""Plug-ins as a user would write them."""

import math

import numpy as np

from gluerl import Agent, Box, Discrete, Environment, Step, TaskSpec, compiled
from gluerl.agents import LinearLearner, TileCoding


def drive(position, velocity, action):
    """One step of Mountain Car."""
    velocity += 0.001 * (action - 1) - 0.0025 * math.cos(3 * position)
    velocity = 0.07 if velocity > 0.07 else -0.07 if velocity < -0.07 else velocity
    position += velocity
    return (-1.2, 0.0) if position < -1.2 else (position, velocity)


@compiled
class TupleCar(Environment):
    def env_init(self, rng):
        self.rng = rng
        return TaskSpec(Box([-1.2, -0.07], [0.5, 0.07]), Discrete(3))

    def env_start(self):
        self.position, self.velocity = self.rng.uniform(-0.6, -0.4), 0.0
        return self.position, self.velocity

    def env_step(self, action):
        self.position, self.velocity = drive(self.position, self.velocity, action)
        return Step(-1.0, (self.position, self.velocity), self.position >= 0.5)


class StepCar(TupleCar):
    pass


class PlainCar(TupleCar):
    """It answers with a bare tuple, as the NumPy peer's environment does."""

    def env_step(self, action):
        self.position, self.velocity = state = drive(self.position, self.velocity, action)
        return -1.0, state, state[0] >= 0.5


@compiled
class ArrayCar(TupleCar):
    def env_start(self):
        self.state = np.array([self.rng.uniform(-0.6, -0.4), 0])
        return self.state

    def env_step(self, action):
        position, velocity = self.state
        velocity = np.clip(velocity + 0.001 * (action - 1) - 0.0025 * np.cos(3 * position), -0.07, 0.07)
        position = np.clip(position + velocity, -1.2, 0.5)
        if position == -1.2:
            velocity = 0
        self.state = np.array([position, velocity])
        return Step(-1, self.state, position >= 0.5)


@compiled
class OwnSarsa(Agent):
    def agent_init(self, task, rng):
        self.rng, self.features = rng, TileCoding(tilings=8, tiles=8)
        self.features.setup(task.observations)
        self.learner = LinearLearner(self.features, task.actions.n, "replacing")
        self.x, self.x_next, self.q = self.features.vector(), self.features.vector(), np.zeros(task.actions.n)
        self.action = 0

    def choose(self, observation):
        self.features.encode(observation, self.x_next)
        self.learner.values(self.x_next, self.q)
        best, ties = 0, 1
        for action in range(1, len(self.q)):
            if self.q[action] > self.q[best]:
                best, ties = action, 1
            elif self.q[action] == self.q[best]:
                ties += 1
                best = action if self.rng.random() * ties < 1 else best
        return best

    def learn(self, target):
        delta = target - self.learner.value_and_mark(self.x, self.action)
        self.learner.update(0.5 / 8 * delta)
        self.learner.decay(0.9)

    def take(self, action):
        self.x, self.x_next, self.action = self.x_next, self.x, action
        return action

    def agent_start(self, observation):
        self.learner.cut()
        return self.take(self.choose(observation))

    def agent_step(self, reward, observation):
        action = self.choose(observation)
        self.learn(reward + self.q[action])
        return self.take(action)

    def agent_end(self, reward):
        self.learn(reward)


@compiled(boundscheck=False, constants=("dimensions", "actions"))
class Crossing(Environment):
    """A task of any size, which sarsa_crossing.c also has: cross the unit cube along its first axis.

    The other axes go round, each at its own pace. An action is a heading from 0 to 1, and the further that is from
    the mean of those axes, the faster the crossing.
    """

    def __init__(self, dimensions, actions):
        self.dimensions, self.actions = dimensions, actions

    def env_init(self, rng):
        self.rng, self.state = rng, np.zeros(self.dimensions)
        return TaskSpec(Box(np.zeros(self.dimensions), np.ones(self.dimensions)), Discrete(self.actions))

    def env_start(self):
        self.state[0] = 0.0
        for axis in range(1, self.dimensions):
            self.state[axis] = self.rng.random()
        return self.state

    def env_step(self, action):
        state, heading, total = self.state, action * (1 / (self.actions - 1)), 0.0
        for axis in range(1, self.dimensions):
            place = state[axis] + 0.004 * axis + 0.01 * heading
            state[axis] = place if place < 1 else place - 1
            total += state[axis]
        state[0] = min(state[0] + 0.002 + 0.02 * abs(total * (1 / (self.dimensions - 1)) - heading), 1.0)
        return Step(-1.0, state, state[0] >= 1)


class IdleAgent:
    """It does nothing, on our glue or the Coursera one."""

    def agent_init(self, *given):
        pass

    def agent_start(self, observation):
        return 0

    def agent_step(self, reward, observation):
        return 0

    def agent_end(self, reward):
        pass


class IdleEnvironment:
    def env_init(self, given):
        return TaskSpec(Discrete(1), Discrete(1))

    def env_start(self):
        return 0

    def env_step(self, action):
        return 0.0, 0, False


class Corridor:
    def env_init(self, rng):
        return TaskSpec(Discrete(6), Discrete(2))

    def env_start(self):
        self.position = 0
        return 0

    def env_step(self, action):
        self.position = max(0, self.position + (1 if action == 1 else -1))
        return -1.0, self.position, self.position == 5
