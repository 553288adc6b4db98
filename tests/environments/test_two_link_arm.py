import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from gluerl import ParameterError, ProtocolError, check_environment, run
from gluerl.agents import RandomAgent
from gluerl.environments import TwoLinkArm

# Three Gauss points stand in exactly for a uniform rod, whose energies are quadratic in the distance along it.
NODES, WEIGHTS = np.polynomial.legendre.leggauss(3)
ALONG_UPPER = np.concatenate([(NODES + 1) / 4, [0.5] * 4])
ALONG_FOREARM = np.concatenate([[0] * 3, (NODES + 1) / 4, [0.5]])


def energies(motion, payload):
    """Kinetic and potential, from the positions and velocities of point masses in the complex plane."""
    q1, q2, v1, v2 = motion[:4]
    upper, forearm = -1j * np.exp(1j * q1) * ALONG_UPPER, -1j * np.exp(1j * (q1 + q2)) * ALONG_FOREARM
    masses = np.concatenate([WEIGHTS / 2, WEIGHTS / 2, [payload]])
    return masses @ abs(v1 * upper + (v1 + v2) * forearm) ** 2 / 2, 9.81 * masses @ (upper + forearm).imag


def lagrange(motion, payload):
    """M and the rest of d/dt ∂L/∂q̇ − ∂L/∂q, by finite differences."""

    def gradient(function, at):
        return np.array([function(at + step) - function(at - step) for step in 1e-3 * np.eye(4)]) / 2e-3

    def lagrangian(at):
        return np.subtract(*energies(at, payload))

    second = gradient(lambda at: gradient(lagrangian, at), motion)
    return second[2:, 2:], second[2:, :2] @ motion[2:] - gradient(lagrangian, motion)[:2]


@pytest.mark.parametrize("payload", [0, 2])
def test_the_equations_are_lagranges(payload):
    arm, rng = TwoLinkArm(payload, friction=0.3), np.random.default_rng(0)
    for motion, accelerations in zip(rng.uniform(-3, 3, (10, 4)), rng.normal(0, 5, (10, 2)), strict=True):
        inertia, rest = lagrange(motion, payload)
        expected = inertia @ accelerations + rest + 0.3 * motion[2:]
        assert_allclose(arm.inverse_dynamics(motion, accelerations), expected, atol=1e-4)


def test_steps_follow_the_integrated_lagrangian(started):
    def rates(_, motion):
        inertia, rest = lagrange(motion, 0.5)
        return [*motion[2:], *np.linalg.solve(inertia, [4, -2] - rest - 0.3 * motion[2:])]

    arm = started(TwoLinkArm(start=(1, -0.5, 2, 1)))
    last = [arm.env_step([4, -2]) for _ in range(10)][-1]
    assert_allclose(last.observation[:4], solve_ivp(rates, (0, 0.2), arm.start, rtol=1e-8).y[:, -1], atol=1e-4)


def test_a_free_swing_keeps_its_energy(started):
    arm = started(TwoLinkArm(friction=0, start=(2, 1, 0, 0)))
    kinetic, potential = np.transpose([energies(arm.env_step([0, 0]).observation, 0.5) for _ in range(500)])
    assert kinetic.max() > 20
    assert_allclose(kinetic + potential, sum(energies(arm.start, 0.5)), atol=1e-3 * kinetic.max())


def test_the_reward_is_minus_the_squared_distance_from_the_target(started):
    step = started(TwoLinkArm(start=(0, 0, 0, 0), lap=0.5)).env_step([0, 0])
    assert step.observation == (0, 0, 0, 0, 0.04)
    target = np.array([0.4 + 0.6 * np.sin(0.08 * np.pi), 1 + 0.5 * np.sin(0.16 * np.pi)])
    assert step.reward == pytest.approx(-target @ target)


def test_the_targets_speeds_are_its_angles_derivatives():
    before, now, after = (np.array(TwoLinkArm(lap=2).target(0.3 + shift)) for shift in (-1e-6, 0, 1e-6))
    assert_allclose((after - before)[:2] / 4e-6, now[2:])


def test_torques_are_limited_and_episodes_cut_off(started):
    wild, limited = started(TwoLinkArm(cutoff=2)), started(TwoLinkArm())
    assert wild.env_step([1e9, -np.inf]) == limited.env_step([30, -15])
    assert wild.env_step([0, 0])[2:] == (False, True)


def test_it_conforms_and_compilation_changes_no_bit():
    check_environment(TwoLinkArm(payload=0, friction=0), compile=False)
    plain, fast = (run(RandomAgent(), TwoLinkArm(), steps=500, transitions=True, compile=c) for c in (False, True))
    assert fast.speed == "compiled", fast.notes
    assert np.array_equal(plain.transitions.next_observation, fast.transitions.next_observation)


@pytest.mark.parametrize("action", [1, [1.0], [0.0, np.nan]])
def test_bad_actions_are_refused(started, action):
    with pytest.raises(ProtocolError, match="two torques"):
        started(TwoLinkArm()).env_step(action)


@pytest.mark.parametrize("setting", [{"payload": -1}, {"friction": 9}, {"lap": 0}, {"start": (0, 0)}])
def test_bad_settings_are_refused(setting):
    with pytest.raises(ParameterError, match=next(iter(setting))):
        TwoLinkArm(**setting)


def test_the_drawn_arm_reaches_to_its_hand():
    from matplotlib.figure import Figure

    axes = TwoLinkArm().draw(Figure().subplots(), [[np.pi / 2, np.pi / 2, 0, 0, 0]])
    assert_allclose(axes.lines[1].get_xydata(), [[0, 0], [0.5, 0], [0.5, 0.5]], atol=1e-12)
