"""What students write compiles, and does what Python does: plain Python is the reference throughout."""

import dataclasses
import enum
import math
from collections import namedtuple

import numba
import numpy as np
import pytest

from gluerl import Box, Discrete, Environment, Step, TaskSpec, compiled
from support.alike import assert_compiles_alike
from support.plugins import Rightward


@compiled
class Drawing(Rightward):
    def agent_init(self, task, rng):
        self.rng, self.draws, self.q = rng, [], np.array([1.0, 3.0, 3.0])

    def agent_step(self, reward, observation):
        rng = self.rng
        self.draws.append(rng.integers(7))
        self.draws.append(rng.integers(2, 9))
        self.draws.append(rng.integers(low=2, high=9, endpoint=True))
        self.draws.append(rng.integers(5, size=3).sum())
        self.draws.append(rng.choice(4))
        self.draws.append(rng.choice([3, 5, 8]))
        self.draws.append(rng.choice(np.flatnonzero(self.q == self.q.max())))
        self.draws.append(rng.choice(3, p=self.q / self.q.sum()))
        self.draws.append(rng.choice(self.q, size=2)[1])
        self.draws.append(rng.choice(9, 4, replace=False)[3] + rng.choice(10_001, 300, replace=False)[7])
        self.draws.append(rng.normal(loc=1.0, scale=2.0) + rng.uniform(-1, 1))
        return rng.integers(2)


def test_generator_methods_give_numpys_stream():
    assert_compiles_alike(Drawing)


@compiled
class LateStarter(Rightward):
    def __init__(self, limit=None):
        self.limit, self.average, self.previous, self.trace = limit, None, None, None

    def agent_init(self, task, rng):
        self.q = np.zeros((task.observations.n, 2))

    def agent_start(self, observation):
        self.state, self.action, self.previous = observation, 1, None
        self.trace = np.zeros(len(self.q))
        self.visited = []
        return self.action

    def agent_step(self, reward, observation):
        if self.limit is not None and observation > self.limit:
            return 0
        previous = self.previous
        if previous is not None:
            self.q[previous, self.action] += reward
        self.average = reward if self.average is None else 0.9 * self.average + 0.1 * observation
        self.trace *= 0.5
        self.trace[self.state] += 1
        self.visited.append((self.state, reward))
        self.previous, self.state = self.state, observation
        return self.action


@pytest.mark.parametrize("limit", [None, 3])
def test_attributes_may_start_as_none_or_appear_late(limit):
    assert_compiles_alike(lambda: LateStarter(limit), steps=13)


@compiled
class Base(Rightward):
    RATE = 0.25
    count = 0

    def agent_step(self, reward, observation):
        self.count += 1
        return self.pick(observation, offset=1)

    def pick(self, observation, scale=2, offset=0):
        return min(1, observation * scale + offset)


@compiled
class Derived(Base):
    RATE = 0.5

    def __init__(self):
        self._level, self.total = 0, 0
        self.squash, self.shape, self.rule = np.tanh, lambda x: x * x + 1, self.halve

    @property
    def level(self):
        return self._level * 2

    @level.setter
    def level(self, value):
        self._level = value / 2

    @staticmethod
    def third(x):
        return x / 3

    def halve(self, x):
        return x * self.RATE

    def pick(self, observation, scale=2, offset=0):
        return Base.pick(self, observation, offset=offset)

    def agent_step(self, reward, observation):
        self.level += Base.RATE
        if (shaped := self.shape(observation)) > 2:
            self.total += round(self.squash(0.1 * shaped), 6) + self.third(self.level) + self.rule(reward)
        return super().agent_step(reward, observation)


def test_properties_class_constants_super_and_functions_as_attributes():
    assert_compiles_alike(Derived)


class Move(enum.IntEnum):
    LEFT = 0
    RIGHT = 1


@dataclasses.dataclass(frozen=True)
class Settings:
    gain: float = 1.5


Point = namedtuple("Point", "x y")
MOVES = [(-1, 0.5), (1, 0.25)]
TABLE = np.arange(12.0)
SETTINGS = Settings(2.5)


def helper(x, power=2):
    return deeper(x) ** power


@numba.njit
def deeper(x):
    return x + 1


@compiled
class Mixed(Rightward):
    def agent_init(self, task, rng):
        self.task, self.settings, self.mode = task, Settings(), "greedy"
        self.grid, self.scores, self.point, self.total = [[1, 2], [3, 4]], [0] * 3, Point(0.0, 1.0), 0
        self.never_touched = {"a": object()}

    def agent_step(self, reward, observation):
        step, weight = MOVES[observation % 2]
        self.scores[observation % 3] += weight
        self.point = Point(self.point.y, self.point.x + step)
        self.total += helper(observation) + helper(reward, power=3) + TABLE[observation] + self.grid[1][observation % 2]
        self.total += SETTINGS.gain * self.settings.gain + self.task.actions.n + (observation + 1) ** -1 + math.pi
        self.total += np.clip(reward, -0.5, None) + np.clip(TABLE, 2, 5)[observation] + math.log(8, 2)
        self.total += sum([score * self.settings.gain for score in self.scores])
        return Move.RIGHT if self.mode == "greedy" else Move.LEFT


def test_globals_helpers_lists_and_plain_data_objects():
    assert_compiles_alike(Mixed)


@compiled
class Inconsistent(Environment):
    def env_init(self, rng):
        self.x = 0
        return TaskSpec(Box([0, 0], [9, 9]), Discrete(2))

    def env_start(self):
        self.x = 0
        return [0, 1]

    def env_step(self, action):
        self.x += 0.5
        if self.x > 3:
            return Step(0, (0, 0), True)
        if self.x > 2:
            return 2, (self.x, 1), False
        if self.x > 1:
            return -0.5, (self.x, 1.5), 0, 0
        return Step(reward=-1.0, observation=(self.x, 2.0), terminal=False)


def test_steps_may_differ_in_form():
    assert_compiles_alike(Rightward, Inconsistent)


WALLS = {(1, 1), (2, 3)}


@compiled
class Everyday(Rightward):
    def agent_init(self, task, rng):
        self.rng, self.seen, self.q, self.goals = rng, [], np.array([[3.0, 1.0, 4.0], [1.0, 5.0, 9.0]]), {2, 4}

    def agent_step(self, reward, observation):
        s, q, note = observation, self.q, self.seen
        note.append(float(s > 1) + ((s, s) in WALLS) + 2 * (s in self.goals))
        note.append(np.argmax([1.0, reward, s]) + np.mean([reward, 2.0]))
        note.append(q.max(axis=1)[s % 2] + np.min(q, axis=0)[s % 3] + q.mean(axis=-1)[1])
        note.append((q / 2).astype(int)[0, 0] + np.ones(2, dtype=int)[0] + np.concatenate([q[0], [reward]]).sum())
        note.append(any([s > 2, s > 3]) + 2 * all([s > 1, s > 2]))
        note.append(self.rng.uniform(q[0], q[0] + 1)[2] + self.rng.uniform(-1, q[1])[1])
        for i in reversed(range(1, 6, 2)):
            for value in reversed(q[0]):
                note.append(i * value)
        return 1


def test_everyday_python_and_numpy():
    assert_compiles_alike(Everyday, steps=8)


@compiled
class Numerical(Rightward):
    def agent_init(self, task, rng):
        self.seen, self.counts, self.w, self.walls = [], np.zeros(6), np.arange(4.0), set()

    def agent_step(self, reward, observation):
        self.seen.append(np.sqrt(math.log(5) / self.counts[observation]))  # UCB's bonus, infinite at first.
        self.counts[observation] += 1
        self.w[1:] += self.w[:-1]
        self.seen.append(self.w @ np.array([1, 0, observation, 2]) + np.ravel_multi_index((observation, 1), (6, 3)))
        if observation > 2:
            bonus = 1.0
        for step in range(observation):  # noqa: B007
            pass
        self.seen.append(step + (bonus if observation > 2 else 0) + sum([x for x in self.w if x > 1]))
        self.seen.append(observation in self.walls)
        self.seen.append(abs(self.w - 3).min() + abs(-observation) + np.clip(self.w, 0, 9, out=self.w)[3])
        return 1


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_numpys_rules_for_division_and_overlap_and_locals_that_are_assigned_on_some_paths():
    assert_compiles_alike(Numerical, steps=9)
