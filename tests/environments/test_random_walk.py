import tracemalloc
from collections import Counter

import numpy as np
import pytest

from gluerl import Discrete, TaskSpec
from gluerl.environments import RandomWalk


def test_the_task():
    assert RandomWalk().env_init(np.random.default_rng(0)) == TaskSpec(Discrete(19), Discrete(1))


def test_true_values_of_the_short_walks():
    assert RandomWalk(5).true_values() == pytest.approx(np.arange(1, 6) / 6)
    assert RandomWalk(19).true_values() == pytest.approx((np.arange(1, 20) - 10) / 10)


def test_true_values_of_the_long_walk():
    values = RandomWalk(1000).true_values()
    assert values[[0, 99, 249, 499]] == pytest.approx([-0.92196, -0.75418, -0.47270, -0.00094], abs=5e-6)
    assert values[::-1] == pytest.approx(-values)


@pytest.mark.parametrize(("states", "jump"), [(1, 1), (2, 1), (4, 9), (7, 7), (30, 4)])
def test_true_values_agree_with_a_dense_solve(states, jump):
    matrix, rewards = np.eye(states), np.zeros(states)
    for state in range(states):
        for target in [*range(state - jump, state), *range(state + 1, state + jump + 1)]:
            if 0 <= target < states:
                matrix[state, target] -= 0.5 / jump
            else:
                rewards[state] += (2 if target < 0 else -7) * 0.5 / jump
    walk = RandomWalk(states, jump=jump, left_reward=2, right_reward=-7)
    assert walk.true_values() == pytest.approx(np.linalg.solve(matrix, rewards))


def test_true_values_need_no_dense_matrix():
    RandomWalk().true_values()  # Imports SciPy.
    tracemalloc.start()
    values = RandomWalk(99_999, jump=1).true_values()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20e6
    assert np.abs(values - np.linspace(-1, 1, 100_001)[1:-1]).max() < 1e-6


@pytest.mark.parametrize(("states", "jump"), [(5, 1), (19, 1), (1000, 100)])
def test_every_move_is_equally_likely(started, states, jump):
    walk = started(RandomWalk(states))
    moves = Counter(-walk.env_start() + walk.env_step(0).observation for _ in range(2 * jump * 500))
    assert set(moves) == set(range(-jump, jump + 1)) - {0}
    assert list(moves.values()) == pytest.approx([500] * 2 * jump, abs=100)


@pytest.mark.parametrize(("states", "left"), [(5, 0), (19, -1), (1000, -1)])
def test_only_the_exits_pay(started, episode, states, left):
    walk = started(RandomWalk(states))
    episodes = [episode(walk, lambda _: 0) for _ in range(50)]
    assert {steps[-1] for steps in episodes} == {(left, 0, True, False), (1, states - 1, True, False)}
    assert {step.reward for steps in episodes for step in steps[:-1]} == {0}


def test_returns_average_the_true_value(started, episode):
    walk = started(RandomWalk(12, start=2, jump=3))
    returns = [episode(walk, lambda _: 0)[-1].reward for _ in range(10_000)]
    assert np.mean(returns) == pytest.approx(walk.true_values()[2], abs=0.035)
