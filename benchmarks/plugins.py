"""Plug-ins as a user would write them, with bounds checks on."""

import math

import numpy as np

from gluerl import Agent, Box, Discrete, Environment, Step, TaskSpec, compiled
from gluerl.agents import LinearLearner, TileCoding


@compiled
class TupleCar(Environment):
    def env_init(self, rng):
        self.rng = rng
        return TaskSpec(Box([-1.2, -0.07], [0.5, 0.07]), Discrete(3))

    def env_start(self):
        self.position, self.velocity = self.rng.uniform(-0.6, -0.4), 0.0
        return self.position, self.velocity

    def env_step(self, action):
        self.velocity += 0.001 * (action - 1) - 0.0025 * math.cos(3 * self.position)
        self.velocity = min(max(self.velocity, -0.07), 0.07)
        self.position += self.velocity
        if self.position < -1.2:
            self.position, self.velocity = -1.2, 0.0
        return Step(-1.0, (self.position, self.velocity), self.position >= 0.5)


class PlainCar(TupleCar):
    pass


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
        delta = target - self.learner.value(self.x, self.action)
        self.learner.mark(self.x, self.action)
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
