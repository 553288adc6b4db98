"""Sarsa(λ) in NumPy and Mountain Car in Python, on the Coursera glue (`RLGlue`) and on andnp's (`rlglue`)."""

import numpy as np

from benchmarks.plugins import IdleAgent, IdleEnvironment, drive
from benchmarks.sarsa import USUAL, runs
from benchmarks.timing import Done, Job, timed

TILINGS, SIDE, SLOTS = USUAL.tilings, USUAL.tiles + 1, USUAL.tilings * USUAL.tiles
ALPHA, LAMBDA = USUAL.alpha, USUAL.lambda_


class Sarsa:
    """A call of NumPy costs more than its arithmetic here, so the tiles are looked up and the traces are dense."""

    def agent_init(self, info):
        self.rng = np.random.default_rng([info["seed"], 0])
        column, row, tiling = np.ix_(range(SLOTS + 1), range(SLOTS + 1), range(TILINGS))
        across, up = (shift * tiling % TILINGS for shift in USUAL.shifts)
        tiles = (tiling * SIDE + (column + across) // TILINGS) * SIDE + (row + up) // TILINGS
        self.indices = tiles[:, :, None] + TILINGS * SIDE * SIDE * np.arange(3)[:, None]
        self.weights, self.traces, self.ones = np.zeros(USUAL.weights), np.zeros(USUAL.weights), np.ones(TILINGS)

    def choose(self, observation):
        position, velocity = observation
        indices = self.indices[int((position + 1.2) * (SLOTS / 1.7)), int((velocity + 0.07) * (SLOTS / 0.14))]
        q = self.weights[indices].dot(self.ones).tolist()
        best = max(q)
        action = q.index(best) if q.count(best) == 1 else self.rng.choice([a for a in range(3) if q[a] == best])
        return action, indices[action], best

    def learn(self, target):
        delta = target - sum(self.weights[self.active].tolist())
        self.traces[self.active] = 1.0
        self.weights += ALPHA * delta * self.traces
        self.traces *= LAMBDA

    def agent_start(self, observation):
        self.traces.fill(0.0)
        action, self.active, _ = self.choose(observation)
        return action

    def agent_step(self, reward, observation, extra=None):
        action, active, value = self.choose(observation)
        self.learn(reward + value)
        self.active = active
        return action

    def agent_end(self, reward, extra=None):
        self.learn(reward)

    start, step, end = agent_start, agent_step, agent_end  # andnp's names.


class Car:
    def env_init(self, info):
        self.rng = np.random.default_rng([info["seed"], 1])

    def env_start(self):
        self.state = self.rng.uniform(-0.6, -0.4), 0.0
        return self.state

    def env_step(self, action):
        self.state = state = drive(*self.state, action)
        return -1.0, state, state[0] >= 0.5

    start = env_start

    def step(self, action):
        self.state = state = drive(*self.state, action)
        return state, -1.0, state[0] >= 0.5, False, {}


def on_coursera(steps: int) -> Job:
    from RLGlue import RLGlue

    def one(steps: int, seed: int) -> Done:
        glue = RLGlue(Car, Sarsa)
        glue.rl_init({"seed": seed}, {"seed": seed})
        while glue.num_steps < steps:  # It counts on from episode to episode, and leaves out their last steps.
            glue.rl_episode(steps)
        return Done(glue.num_steps + glue.num_episodes, glue.num_episodes)

    return timed(runs, one, steps)


def on_andnp(steps: int) -> Job:
    from rlglue import RlGlue

    def one(steps: int, seed: int) -> Done:
        glue, episodes = RlGlue(Sarsa(), Car()), 0
        glue.agent.agent_init({"seed": seed})
        glue.environment.env_init({"seed": seed})
        while glue.total_steps < steps:
            episodes += glue.runEpisode(steps - glue.total_steps)
        return Done(steps, episodes)

    return timed(runs, one, steps)


def idle_coursera():
    from RLGlue import RLGlue

    return RLGlue(IdleEnvironment, IdleAgent)
