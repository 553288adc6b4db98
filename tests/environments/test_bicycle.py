import math

import numpy as np
import pytest

from gluerl import ParameterError, ProtocolError, run
from gluerl.agents import RandomAgent
from gluerl.environments import Bicycle
from gluerl.experiments import new_figure


def steer_to_the_goal(observation):
    theta, theta_dot, omega, omega_dot, _, psi = observation
    wanted = 8 * omega + 2 * omega_dot + min(max(0.1 * psi, -0.05), 0.05)
    return 2 if 10 * (wanted - theta) > theta_dot else 1


def test_full_torque_gives_the_reference_state_and_falls_on_step_48(started, episode):
    bicycle = started(Bicycle(noise=0))
    *_, last = episode(bicycle, lambda _: 2, limit=10)
    assert last.observation[:4] == pytest.approx((0.11209725, 2.04154869, -0.00037226, -0.01220518), abs=1e-8)
    assert bicycle.heading == pytest.approx(1.58203460, abs=1e-8)
    steps = episode(bicycle, lambda _: 2)
    assert (len(steps), steps[-1].terminal) == (48, True)
    assert not bicycle.arrived


def test_random_riders_fall_after_the_reference_time():
    lengths = run(RandomAgent(), Bicycle(), episodes=10_000).episode_lengths
    assert lengths.mean() == pytest.approx(94.7, abs=1.0)
    assert lengths.std() == pytest.approx(22.6, abs=1.0)


def test_one_step_of_leaning_by_hand(started):
    step = started(Bicycle(noise=0)).env_step(4)
    inertia = 13 / 3 * 15 * 0.94**2 + 60 * 1.24**2
    acceleration = 75 * 0.94 * 9.82 * 0.02 / math.hypot(0.94, 0.02) / inertia
    assert step.observation[:5] == pytest.approx((0, 0, acceleration / 1e4, acceleration / 100, acceleration))


def test_a_ride_arrives_along_its_path_and_its_rewards_telescope(started, episode):
    bicycle = started(Bicycle())
    first = bicycle.env_start()
    steps = episode(bicycle, steer_to_the_goal, limit=72_000)
    seen = [first, *(step.observation for step in steps)]
    assert steps[-1].terminal
    assert bicycle.arrived
    assert Bicycle.path(seen)[-1] == pytest.approx((bicycle.x, bicycle.y), abs=1e-6)
    assert math.dist(Bicycle.path(seen)[-1], (1000, 0)) == pytest.approx(10 + 1.11, abs=0.05)
    lean = (15 * seen[-1][2] / math.pi) ** 2
    assert sum(step.reward for step in steps) == pytest.approx(0.01 * 990 - lean, abs=0.001)
    line = bicycle.draw(new_figure(4, 3).subplots(), seen).lines[0]
    assert np.array_equal(line.get_xydata(), Bicycle.path(seen))


def test_starts_and_cut_offs():
    seen = run(RandomAgent(), Bicycle("random", cutoff=1), episodes=2000, transitions=True).transitions
    assert seen.truncated.all()
    assert np.abs(seen.observation).max(axis=0) == pytest.approx([0.01] * 4 + [0, math.pi], rel=0.01)
    start = (0.1, 0.2, 0.05, -0.1, 0.3, -2.0)
    assert run(RandomAgent(), Bicycle(start), steps=1, transitions=True).transitions.observation[0].tolist() == [*start]


def test_compilation_changes_no_bit():
    plain, fast = (
        run(RandomAgent(), Bicycle("random"), steps=3000, transitions=True, compile=c) for c in (False, True)
    )
    assert fast.speed == "compiled", fast.notes
    assert np.array_equal(plain.transitions.next_observation, fast.transitions.next_observation)
    assert np.array_equal(plain.transitions.reward, fast.transitions.reward)


def test_bad_input(started):
    for parameters, cause in [({"start": (0, 0, 0.3, 0, 0, 0)}, "tilt"), ({"start": "randm"}, "'random'")]:
        with pytest.raises(ParameterError, match=cause):
            Bicycle(**parameters)
    with pytest.raises(ProtocolError, match="0 to 4"):
        started(Bicycle()).env_step(5)
