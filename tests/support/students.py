"""Agents and environments as people write them who know NumPy and have never heard of Numba."""

import math
from collections import defaultdict, deque

import numpy as np

from gluerl import Agent, Box, Discrete, Environment, Step, TaskSpec, compiled


def rk4(derivative, y, dt):
    k1 = derivative(y)
    k2 = derivative(y + dt / 2 * k1)
    k3 = derivative(y + dt / 2 * k2)
    k4 = derivative(y + dt * k3)
    return y + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)


def wrap(angle):
    return (angle + np.pi) % (2 * np.pi) - np.pi


@compiled
class Acrobot(Environment):
    TORQUES = [-1.0, 0.0, 1.0]  # noqa: RUF012
    MAX_SPEEDS = (4 * np.pi, 9 * np.pi)

    def env_init(self, rng):
        self.rng, self.state = rng, None
        high = np.array([np.pi, np.pi, *self.MAX_SPEEDS])
        return TaskSpec(Box(-high, high), Discrete(3))

    def env_start(self):
        self.state = self.rng.uniform(low=-0.1, high=0.1, size=(4,))
        return self.state

    def env_step(self, action):
        assert 0 <= action < 3, f"{action!r} is not one of {len(self.TORQUES):d} actions"
        *angles, speed1, speed2, _ = rk4(self.dynamics, np.append(self.state, self.TORQUES[action]), 0.2)
        speeds = [np.clip(v, -limit, limit) for v, limit in zip((speed1, speed2), self.MAX_SPEEDS)]  # noqa: B905
        self.state = np.array([wrap(angle) for angle in angles] + speeds)
        done = self.height(*self.state[:2]) > 1
        return Step(0 if done else -1, self.state, done)

    @staticmethod
    def height(theta1, theta2):
        return -math.cos(theta1) - math.cos(theta1 + theta2)

    def dynamics(self, augmented):
        theta1, theta2, speed1, speed2, torque = augmented
        d1, d2 = 3.5 + math.cos(theta2), 1.25 + math.cos(theta2) / 2
        phi2 = 4.9 * math.sin(theta1 + theta2)
        phi1 = -math.sin(theta2) * speed2 * (speed2 / 2 + speed1) + 14.7 * math.sin(theta1) + phi2
        pull2 = (torque + d2 / d1 * phi1 - speed1 * speed1 * math.sin(theta2) / 2 - phi2) / (1.25 - d2 * d2 / d1)
        return np.array([speed1, speed2, -(d2 * pull2 + phi1) / d1, pull2, 0])


PHYSICS = {"gravity": 9.8, "masses": (1.0, 0.1), "integrator": "euler"}
FORCES = {0: -10, 1: 10.0}


@compiled
class CartPole(Environment):
    def env_init(self, rng):
        self.rng, self.limits = rng, {"x": 2.4, "theta": 0.21}
        return TaskSpec(Box([-2.4, -3, -0.21, -3], [2.4, 3, 0.21, 3]), Discrete(2))

    def env_start(self):
        self.state = tuple(self.rng.uniform(-0.05, 0.05, 4))
        return self.state

    def env_step(self, action):
        _, x_dot, theta, theta_dot = self.state
        mass, sin, cos = sum(PHYSICS["masses"]), math.sin(theta), math.cos(theta)
        push = (FORCES[action] + 0.05 * theta_dot * theta_dot * sin) / mass
        theta_acc = (PHYSICS["gravity"] * sin - cos * push) / (0.5 * (4 / 3 - 0.1 * cos * cos / mass))
        rates = (x_dot, push - 0.05 * theta_acc * cos / mass, theta_dot, theta_acc)
        if PHYSICS["integrator"] == "euler":
            self.state = tuple(value + 0.02 * rate for value, rate in zip(self.state, rates))  # noqa: B905
        fallen = any(abs(self.state[i]) > self.limits[name] for i, name in [(0, "x"), (2, "theta")])
        return 1.0, self.state, fallen


@compiled
class TableDoubleQ(Agent):
    def agent_init(self, task, rng):
        self.rng, self.n = rng, task.actions.n
        self.edges = [np.linspace(low, high, 5) for low, high in zip(task.observations.low, task.observations.high)]  # noqa: B905
        self.q1, self.q2 = np.zeros((2, *[6] * len(self.edges), self.n))
        self.visits = np.zeros(self.q1.shape[:-1], dtype=int)

    def discretize(self, observation):
        return tuple(int(np.digitize(x, edges)) for x, edges in zip(observation, self.edges))  # noqa: B905

    def act(self, state):
        self.visits[state] += 1
        if self.rng.random() < 1 / self.visits[state]:
            return self.rng.integers(self.n)
        return np.argmax(self.q1[state] + self.q2[state])

    def learn(self, reward, state):
        a, b = (self.q1, self.q2) if self.rng.random() < 0.5 else (self.q2, self.q1)
        target = reward if state is None else reward + 0.9 * b[state][a[state].argmax()]
        a[self.state + (self.action,)] += 0.1 * (target - a[(*self.state, self.action)])  # noqa: RUF005

    def agent_start(self, observation):
        self.state = self.discretize(observation)
        self.action = self.act(self.state)
        return self.action

    def agent_step(self, reward, observation):
        state = self.discretize(observation)
        self.learn(reward, state)
        self.state, self.action = state, self.act(state)
        return self.action

    def agent_end(self, reward):
        self.learn(reward, None)


@compiled
class TiledDoubleQ(Agent):
    def agent_init(self, task, rng):
        self.rng, self.actions = rng, list(range(task.actions.n))
        self.low, self.width = task.observations.low, (task.observations.high - task.observations.low) / 4
        self.w, self.indices, self.errors = np.zeros((2, 4096, task.actions.n)), {}, deque(maxlen=5)

    def tiles(self, observation):
        active = []
        for tiling in range(4):
            key = (tiling, *np.floor((observation - self.low) / self.width + tiling / 4).astype(int))
            active.append(self.indices.setdefault(key, len(self.indices)))
        return active

    def value(self, k, tiles, action):
        return sum(self.w[k, tile, action] for tile in tiles)

    def agent_start(self, observation):
        self.last = tiles = self.tiles(observation)
        greedy = max(self.actions, key=lambda a: self.value(0, tiles, a) + self.value(1, tiles, a))
        self.action = greedy if self.rng.random() > 0.1 else self.rng.choice(self.actions)
        return self.action

    def update(self, k, target):
        self.errors.append(target - self.value(k, self.last, self.action))
        for tile in self.last:
            self.w[k, tile, self.action] += 0.125 * self.errors[-1]

    def agent_step(self, reward, observation):
        k, tiles = self.rng.integers(2), self.tiles(observation)
        self.update(k, reward + self.value(1 - k, tiles, self.w[k][tiles].sum(axis=0).argmax()))
        return self.agent_start(observation)

    def agent_end(self, reward):
        self.update(self.rng.integers(2), reward)


@compiled
class DynaQ(Agent):
    def agent_init(self, task, rng):
        self.rng, self.model = rng, {}
        self.q = defaultdict(lambda: np.zeros(task.actions.n))

    def backup(self, s, a, reward, following):
        best = 0 if following == -1 else np.max(self.q[following])
        self.q[s][a] += 0.5 * (reward + 0.9 * best - self.q[s][a])

    def learn(self, reward, following):
        self.backup(self.s, self.a, reward, following)
        if self.s not in self.model:
            self.model[self.s] = {self.a: (reward, following)}
        else:
            self.model[self.s][self.a] = (reward, following)
        for _ in range(3):
            s = self.rng.choice(list(self.model.keys()))
            a = self.rng.choice(list(self.model[s]))
            self.backup(s, a, *self.model[s][a])

    def agent_start(self, observation):
        values = self.q[observation]
        self.s, self.a = observation, self.rng.choice([a for a, value in enumerate(values) if value == values.max()])
        return self.a

    def agent_step(self, reward, observation):
        self.learn(reward, observation)
        return self.agent_start(observation)

    def agent_end(self, reward):
        self.learn(reward, -1)
