import subprocess
import sys

import numpy as np
import pytest

from gluerl import Discrete, run
from gluerl.agents import RandomAgent
from gluerl.environments import EpisodicPuddleWorld, MountainCar, PuddleWorld, RandomWalk, ShipSteering

every_task = pytest.mark.parametrize(
    "environment",
    [
        PuddleWorld(),
        EpisodicPuddleWorld(),
        MountainCar(),
        MountainCar(update_order="lecture", summit_reward=100, cutoff=1000),
        ShipSteering("large"),
        ShipSteering(actions="discrete", start="uniform"),
        RandomWalk(1000),
    ],
    ids=lambda environment: type(environment).__name__,
)


def experience(environment, **options):
    return run(RandomAgent(), environment, steps=3000, transitions=True, **options)


@every_task
def test_observations_are_python_numbers_within_their_space(environment):
    rng = np.random.default_rng(0)
    task = environment.env_init(rng)
    actions, observations = task.actions, [environment.env_start()]
    for _ in range(2000):
        action = rng.integers(actions.n) if isinstance(actions, Discrete) else rng.uniform(actions.low, actions.high)
        step = environment.env_step(action)
        observations.append(step.observation)
        if step.terminal or step.truncated:
            observations.append(environment.env_start())
    assert all(observation in task.observations for observation in observations)
    if isinstance(task.observations, Discrete):
        assert {type(observation) for observation in observations} == {int}
    else:
        assert {type(number) for observation in observations for number in observation} == {float}


@every_task
def test_the_seed_decides_the_run(environment):
    first, other, again = (experience(environment, seed=seed, compile=False).transitions for seed in (1, 2, 1))
    assert np.array_equal(first.next_observation, again.next_observation)
    assert not np.array_equal(first.next_observation, other.next_observation)


@every_task
def test_compilation_changes_no_bit(environment):
    results = [experience(environment, compile=compile) for compile in (False, True)]
    assert results[1].speed == "compiled", results[1].notes
    plain, fast = (vars(result.transitions) for result in results)
    assert [name for name in plain if not np.array_equal(plain[name], fast[name])] == []


def test_importing_the_tasks_imports_nothing_heavy():
    script = "import sys, gluerl.environments; print(*{'matplotlib', 'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
