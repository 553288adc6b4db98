import math

import numpy as np
import pytest

from gluerl import Box, Discrete, TaskSpec
from gluerl.environments import EpisodicPuddleWorld, PuddleWorld


def arrive(started, world, point, move, action):
    """The step that reaches a point without noise, by the action that makes this move."""
    step = started(world(start=np.subtract(point, move), noise=0)).env_step(action)
    assert step.observation == pytest.approx(point)
    return step


def moves(started, world, action, count=20_000):
    started(world)
    origins_and_ends = [(world.env_start(), world.env_step(action).observation) for _ in range(count)]
    return np.diff(origins_and_ends, axis=1)[:, 0]


def stride(action):
    angle = math.radians(11.25 + 22.5 * action)
    return 0.05 * math.cos(angle), 0.05 * math.sin(angle)


def test_the_tasks():
    rng, square = np.random.default_rng(0), Box([0, 0], [1, 1])
    assert PuddleWorld().env_init(rng) == TaskSpec(square, Discrete(16), discount=0.95, episodic=False)
    assert EpisodicPuddleWorld().env_init(rng) == TaskSpec(square, Discrete(4), discount=1.0, episodic=True)


@pytest.mark.parametrize("action", range(16))
def test_the_sixteen_headings(started, action):
    x, y = started(PuddleWorld(noise=0)).env_step(action).observation
    assert (x - 0.2, y - 0.5) == pytest.approx(stride(action))
    assert (x > 0.2 and y > 0.5) == (action < 4)


@pytest.mark.parametrize(
    ("point", "reward"),
    [
        ((0.3, 0.75), -100),
        ((0.3, 0.7), -50),
        ((0.45, 0.75), -100),  # Overlapping puddles do not add.
        ((0.45, 0.35), -50),
        ((0.3, 0.651), -1),
        ((0.3, 0.6501), -0.1),  # The usual −1 is not added.
        ((0.3, 0.64), -1),
        ((0.07, 0.79), -50),  # The ends are round.
        ((0.48, 0.84), -50),
        ((0.53, 0.32), -1),
        ((0.96, 0.94), -1),
        ((0.94, 0.96), -1),
        ((0.96, 0.96), 100),
        ((1, 1), 100),
    ],
)
def test_continuing_rewards(started, point, reward):
    assert arrive(started, PuddleWorld, point, stride(0), 0).reward == pytest.approx(reward)


def test_the_corner_pays_for_ever(started, episode):
    steps = episode(started(PuddleWorld(start=(1, 1), noise=0)), lambda _: 1, limit=100)
    assert steps == [(100.0, (1.0, 1.0), False, False)] * 100


def test_the_walls_hold(started):
    assert started(PuddleWorld(start=(0.01, 0.01), noise=0)).env_step(9).observation == (0, 0)
    assert started(EpisodicPuddleWorld(start=(0.01, 0.3), noise=0)).env_step(1).observation == (0, 0.3)


def test_continuing_noise_is_a_normal_distance_in_a_uniform_direction(started):
    noise = moves(started, PuddleWorld(), 3) - stride(3)
    distance, direction = np.hypot(*noise.T), np.arctan2(noise[:, 1], noise[:, 0])
    assert noise.mean(axis=0) == pytest.approx([0, 0], abs=2e-4)
    assert noise.std(axis=0) == pytest.approx([0.01 / math.sqrt(2)] * 2, rel=0.03)
    assert distance.mean() == pytest.approx(0.01 * math.sqrt(2 / math.pi), rel=0.03)
    assert np.histogram(direction, 12, (-math.pi, math.pi))[0] / len(noise) == pytest.approx([1 / 12] * 12, rel=0.1)


@pytest.mark.parametrize(("action", "point"), list(enumerate([(0.25, 0.5), (0.15, 0.5), (0.2, 0.55), (0.2, 0.45)])))
def test_the_four_moves(started, action, point):
    assert started(EpisodicPuddleWorld(start=(0.2, 0.5), noise=0)).env_step(action).observation == pytest.approx(point)


@pytest.mark.parametrize(
    ("point", "reward"),
    [((0.3, 0.75), -41), ((0.45, 0.5), -41), ((0.45, 0.75), -81), ((0.3, 0.7), -21), ((0.7, 0.2), -1), ((1, 0.9), -1)],
)
def test_episodic_rewards(started, point, reward):
    step = arrive(started, EpisodicPuddleWorld, point, (0.05, 0), 0)
    assert step.reward == pytest.approx(reward)
    assert not step.terminal


@pytest.mark.parametrize("start", [(0.91, 0.95), (0.91, 1), (0.99, 0.99)])
def test_the_goal_ends_the_episode_edges_included(started, start):
    step = started(EpisodicPuddleWorld(start=start, noise=0)).env_step(0)
    assert (step.reward, step.terminal, step.truncated) == (0, True, False)


def test_episodic_noise_is_independent_on_each_axis(started):
    noise = moves(started, EpisodicPuddleWorld(start=(0.5, 0.5)), 0) - (0.05, 0)
    assert noise.mean(axis=0) == pytest.approx([0, 0], abs=3e-4)
    assert np.cov(noise.T / 0.01) == pytest.approx(np.eye(2), abs=0.04)
