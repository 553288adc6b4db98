import math

import numpy as np
import pytest

from gluerl import ParameterError, ProtocolError
from gluerl.environments import ChainWalk, EpisodicPuddleWorld, MountainCar, PuddleWorld, RandomWalk, ShipSteering

PI = math.pi


@pytest.mark.parametrize(
    ("environment", "start"),
    [
        (PuddleWorld(), (0.2, 0.5)),
        (ShipSteering(), (0, 0, PI / 2, 0)),
        (RandomWalk(5), 2),
        (RandomWalk(19), 9),
        (RandomWalk(1000), 499),
        (RandomWalk(1), 0),
    ],
)
def test_the_fixed_starts(started, environment, start):
    assert started(environment).env_start() == start


@pytest.mark.parametrize(
    ("environment", "low", "high"),
    [
        (EpisodicPuddleWorld(), (0, 0), (0.95, 0.95)),
        (MountainCar(), (-0.6, 0), (-0.4, 0)),
        (ShipSteering(start="uniform"), (0, 0, -PI, -PI / 12), (150, 150, PI, PI / 12)),
        (ShipSteering("large"), (0, 0, -PI, -PI / 12), (1000, 1000, PI, PI / 12)),
    ],
)
def test_the_uniform_starts(started, environment, low, high):
    started(environment)
    starts = np.array([environment.env_start() for _ in range(10_000)])
    assert np.all((low <= starts) & (starts <= high))
    quantiles = np.quantile(starts, np.linspace(0, 1, 5), axis=0)
    assert np.all(np.abs(quantiles - np.linspace(low, high, 5)) <= 0.02 * np.subtract(high, low))


@pytest.mark.parametrize(
    ("task", "start"),
    [
        (PuddleWorld, [1, 0.3]),
        (EpisodicPuddleWorld, np.array([0.7, 0.1])),
        (MountainCar, (-1.2, 0.07)),
        (ShipSteering, (3, 4, -1, 0.1)),
        (RandomWalk, 0),
    ],
)
def test_a_start_may_be_given_or_assigned_at_any_time(started, task, start):
    assert np.array_equal(started(task(start=start)).env_start(), start)
    environment = started(task())
    environment.start = start
    assert np.array_equal(environment.env_start(), start)


@pytest.mark.parametrize(
    ("task", "name", "value", "message"),
    [
        (PuddleWorld, "start", None, r"start must be 2 numbers, \(x, y\)"),
        (PuddleWorld, "start", (0.1, 0.2, 0.3), "start must be 2 numbers"),
        (PuddleWorld, "start", np.zeros((2, 2)), "start must be 2 numbers"),
        (PuddleWorld, "start", (0.5, 1.1), "start's y .* at most 1; got 1.1"),
        (PuddleWorld, "noise", -0.1, "noise .* at least 0"),
        (EpisodicPuddleWorld, "start", (math.nan, 0), "start's x must be a finite number"),
        (EpisodicPuddleWorld, "start", "xy", "start must be 2 numbers"),
        (EpisodicPuddleWorld, "noise", math.inf, "noise must be a finite number"),
        (MountainCar, "start", -0.5, r"\(position, velocity\)"),
        (MountainCar, "start", (0, 0.1), "start's velocity .* at most 0.07"),
        (MountainCar, "update_order", "lectrue", "Did you mean 'lecture'"),
        (MountainCar, "summit_reward", None, "summit_reward must be a finite number"),
        (MountainCar, "cutoff", 0, "cutoff must be a whole number of at least 1"),
        (ShipSteering, "field", "huge", "small, large"),
        (ShipSteering, "actions", 5, "continuous, discrete"),
        (ShipSteering, "start", "unifrom", "Did you mean 'uniform'"),
        (ShipSteering, "start", (0, 0), r"\(x, y, heading, turn rate\)"),
        (ShipSteering, "start", (151, 0, 0, 0), "start's x .* at most 150"),
        (ShipSteering, "start", (0, 0, 90, 0), "start's heading"),
        (ShipSteering, "cutoff", 2.5, "cutoff must be a whole number"),
        (RandomWalk, "states", 0, "states must be a whole number of at least 1"),
        (RandomWalk, "start", 19, "start must be a whole number from 0 to 18"),
        (RandomWalk, "jump", 0, "jump must be a whole number"),
        (RandomWalk, "left_reward", math.nan, "left_reward must be a finite number"),
    ],
)
def test_a_bad_value_is_refused_and_changes_nothing(task, name, value, message):
    with pytest.raises(ParameterError, match=message):
        task(**{name: value})
    environment = task()
    with pytest.raises(ParameterError, match=message):
        setattr(environment, name, value)
    assert vars(environment) == vars(task())


def test_a_world_cannot_shrink_away_from_its_start():
    with pytest.raises(ParameterError, match="start's x"):
        ShipSteering("large", start=(500, 0, 0, 0)).field = "small"
    with pytest.raises(ParameterError, match="start must be"):
        RandomWalk(19, start=18).states = 5


def test_a_misspelt_parameter_gets_the_nearest_name():
    with pytest.raises(ParameterError, match="Did you mean 'cutoff'"):
        MountainCar(cut_off=10)


@pytest.mark.parametrize(
    ("environment", "actions"),
    [
        (PuddleWorld(), [-1, 16]),
        (EpisodicPuddleWorld(), [-1, 4]),
        (MountainCar(), [-1, 3]),
        (ShipSteering(actions="discrete"), [-1, 5, np.zeros(1)]),
        (ShipSteering(), [0, np.zeros(0), np.zeros(2), np.array([math.nan])]),
        (RandomWalk(), [-1, 1]),
    ],
)
def test_an_illegal_action_is_refused(started, environment, actions):
    for action in actions:
        with pytest.raises(ProtocolError, match=f"{type(environment).__name__}'s .*action") as caught:
            started(environment).env_step(action)
        assert str(caught.value).endswith(f"got {action}.")


def test_moving_the_chains_goals_leaves_the_walker_where_it_is(started):
    chain = started(ChainWalk(20, slip=0, start=10))
    chain.goals = [10]
    assert chain.env_step(1)[:2] == (1, 11)
