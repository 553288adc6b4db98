import numpy as np
import pytest


@pytest.fixture
def started():
    """Initialise an environment and begin an episode."""

    def start(environment, seed=0):
        environment.env_init(np.random.default_rng(seed))
        environment.env_start()
        return environment

    return start


@pytest.fixture
def episode():
    """The steps of a new episode under a policy, up to its end, its cut-off or the limit."""

    def play(environment, policy, limit=5000):
        observation, steps = environment.env_start(), []
        while len(steps) < limit:
            steps.append(step := environment.env_step(policy(observation)))
            observation = step.observation
            if step.terminal or step.truncated:
                break
        return steps

    return play
