"""Long runs under uniform actions, against figures from independent implementations."""

import numpy as np
import pytest

from gluerl import run
from gluerl.agents import RandomAgent
from gluerl.environments import PuddleWorld, RandomWalk, ShipSteering


def test_a_stream_of_puddle_world():
    rewards = run(RandomAgent(), PuddleWorld(), steps=8_000_000, seed=0, window=1).window_rewards
    assert rewards.mean() == pytest.approx(-8.20, abs=0.3)
    assert 100 * np.mean((rewards <= 0) & (rewards != -1)) == pytest.approx(16.4, abs=0.6)
    assert 100 * np.mean(rewards == 100) == pytest.approx(0.44, abs=0.04)


def test_voyages_from_uniform_starts():
    result = run(RandomAgent(), ShipSteering(actions="discrete", start="uniform"), episodes=200_000, seed=0)
    last_rewards = result.episode_returns + (result.episode_lengths - 1)
    assert set(last_rewards) == {-100, 0}
    # Four standard errors, and the rounding of the figures.
    assert result.episode_lengths.mean() == pytest.approx(39.6, abs=0.3)
    assert 100 * np.mean(last_rewards == 0) == pytest.approx(6.6, abs=0.27)


def test_episodes_of_the_long_walk():
    result = run(RandomAgent(), RandomWalk(1000), episodes=100_000, seed=0)
    assert result.episode_lengths.mean() == pytest.approx(83.152, abs=0.85)  # Four standard errors.
