import numpy as np
import pytest

from gluerl import Box, Discrete, TaskSpec
from gluerl.environments import MountainCar

REST = (-0.5, 0)


def forward(observation):
    return 2


def swing(observation):
    return 2 if observation[1] >= 0 else 0


def test_the_task():
    assert MountainCar().env_init(np.random.default_rng(0)) == TaskSpec(Box([-1.2, -0.07], [0.5, 0.07]), Discrete(3))


@pytest.mark.parametrize(
    ("order", "state"), [("standard", (-0.49509180, 0.00244489)), ("lecture", (-0.49753053, 0.00246331))]
)
def test_three_steps_of_full_throttle(started, episode, order, state):
    steps = episode(started(MountainCar(REST, order)), forward, limit=3)
    assert steps[-1].observation == pytest.approx(state, abs=5e-9)


@pytest.mark.parametrize(
    ("order", "policy", "length"), [("standard", swing, 124), ("lecture", swing, 114), ("lecture", forward, 551)]
)
def test_steps_to_the_summit(started, episode, order, policy, length):
    steps = episode(started(MountainCar(REST, order)), policy)
    assert [step.reward for step in steps] == [-1] * length
    assert steps[-1].terminal
    assert steps[-1].observation[0] == 0.5


def test_full_throttle_never_arrives_and_is_never_cut_off(started, episode):
    assert len(episode(started(MountainCar(REST)), forward, limit=10_001)) == 10_001


@pytest.mark.parametrize(("action", "velocity"), list(enumerate([-0.0035, -0.0025, -0.0015])))
def test_the_three_throttles(started, action, velocity):
    assert started(MountainCar((0, 0))).env_step(action).observation == pytest.approx((velocity, velocity))


@pytest.mark.parametrize("order", ["standard", "lecture"])
def test_the_wall_stops_the_car(started, order):
    assert started(MountainCar((-1.19, -0.05), order)).env_step(0).observation == (-1.2, 0)


def test_speed_is_limited(started):
    assert started(MountainCar((-0.5, 0.07))).env_step(2).observation == pytest.approx((-0.43, 0.07))
    assert started(MountainCar((-0.5, -0.07))).env_step(0).observation == pytest.approx((-0.57, -0.07))


def test_the_summit_reward_replaces_the_last(started, episode):
    steps = episode(started(MountainCar(REST, summit_reward=100)), swing)
    assert [step.reward for step in steps] == [-1] * 123 + [100]


def test_each_episode_is_cut_off_without_ending(started, episode):
    car = started(MountainCar(REST, cutoff=50))
    for _ in range(2):
        assert [step[2:] for step in episode(car, forward)] == [(False, False)] * 49 + [(False, True)]


def test_arriving_at_the_cutoff_is_an_ending(started, episode):
    assert episode(started(MountainCar(REST, cutoff=124)), swing)[-1][2:] == (True, False)


def test_options_assigned_later_hold_without_a_new_initialisation(started, episode):
    car = started(MountainCar(REST))
    car.update_order = "lecture"
    assert len(episode(car, swing)) == 114
    car.cutoff = 7
    assert len(episode(car, swing)) == 7
