import math

import numpy as np
import pytest

from gluerl import Box, Discrete, ParameterError, ProtocolError, Step, TaskError, TaskSpec, compiled, load, run, save
from gluerl.adapters import from_gymnasium
from gluerl.agents import (
    LinearPolicy,
    ParameterisedPolicy,
    Policy,
    RandomAgent,
    finite_difference_gradient,
    policy_gradient,
)
from gluerl.environments import ChainWalk, MountainCar, ShipSteering

RNG = np.random.default_rng(0)
SLOPE, CURVATURE, THETA = RNG.normal(size=6), RNG.normal(size=(6, 6)), RNG.normal(size=6)


def quadratic(theta):
    return theta @ CURVATURE @ theta + SLOPE @ theta


@pytest.mark.parametrize("options", [{}, {"perturbations": 15}, {"delta": np.geomspace(0.01, 10, 6)}])
def test_the_gradient_is_exact_on_linear_and_quadratic_objectives(options):
    forward = finite_difference_gradient(lambda theta: SLOPE @ theta + 3, THETA, central=False, **options)
    np.testing.assert_allclose(forward, SLOPE, atol=1e-11)
    exact = (CURVATURE + CURVATURE.T) @ THETA + SLOPE
    np.testing.assert_allclose(finite_difference_gradient(quadratic, THETA, **options), exact, atol=1e-11)
    assert np.abs(finite_difference_gradient(quadratic, THETA, central=False, **options) - exact).max() > 0.01


@compiled
class NoisyTarget:
    """Three steps of −(a − 2)² under heavy noise. Its last step draws more numbers the larger the action is."""

    def env_init(self, rng):
        self.rng, self.t = rng, 0
        return TaskSpec(Discrete(1), Box(-math.inf, math.inf), discount=0.5)

    def env_start(self):
        self.t = 0
        return 0

    def env_step(self, action):
        self.t += 1
        reward = 100 * self.rng.normal() - (action[0] - 2) ** 2
        for _ in range(int(abs(action[0]) * 20) * (self.t == 3)):
            self.rng.random()
        return Step(reward, 0, self.t == 3)


class PlainTarget(NoisyTarget):
    pass


class OwnPolicy(Policy):
    def __init__(self):
        self.theta = [1]

    def act(self, observation, rng):
        return [self.theta[0]]


@pytest.mark.parametrize(
    ("policy", "world", "compile", "speed"),
    [
        (LinearPolicy(theta=[[1]]), NoisyTarget, True, "compiled"),
        (LinearPolicy(theta=[[1]]), PlainTarget, True, "half-compiled"),
        (ParameterisedPolicy(lambda theta, s, rng: theta.copy(), [1]), NoisyTarget, True, "compiled"),
        (OwnPolicy(), NoisyTarget, True, "half-compiled"),
        (LinearPolicy(theta=[[1]]), NoisyTarget, False, "plain"),
    ],
)
def test_common_random_numbers_cancel_the_noise_in_every_episode(policy, world, compile, speed):
    """J = −1.75 (θ − 2)², so θ − 2 shrinks by 1 − 3.5α in each iteration."""
    search = policy_gradient(policy, world(), iterations=4, episodes=5, alpha=0.1, compile=compile)
    thetas = 2 - 0.65 ** np.arange(5)
    assert search.speed == speed, search.notes
    np.testing.assert_allclose(search.history.ravel(), thetas, atol=1e-9)
    np.testing.assert_allclose(np.diff(search.returns), np.diff(-1.75 * (thetas - 2) ** 2), atol=1e-9)
    assert (np.ravel(policy.theta)[0], search.theta.item()) == (1, search.history[-1].item())


def test_a_schedule_and_the_default_set_the_steps():
    search = policy_gradient(OwnPolicy(), NoisyTarget(), iterations=4, compile=False)
    np.testing.assert_allclose(np.diff(search.history.ravel()), [0.1, 0.075, 0.05, 0.025])
    search = policy_gradient(OwnPolicy(), NoisyTarget(), iterations=2, alpha=lambda t: t / 3.5, compile=False)
    np.testing.assert_allclose(search.history.ravel(), [1, 1, 2])


def test_it_improves_a_mountain_car_policy_that_then_runs_as_an_agent(tmp_path):
    search = policy_gradient(LinearPolicy(), MountainCar(), max_episode_steps=500)
    assert search.returns[0] == -500
    save(search, tmp_path / "car")
    result = run(load(tmp_path / "car"), MountainCar(cutoff=500), episodes=100)
    assert (search.speed, result.speed) == ("compiled", "compiled")
    assert result.episode_lengths.mean() < 150


def test_compilation_changes_no_bit():
    options = {"iterations": 2, "episodes": 2, "max_episode_steps": 20}
    plain, fast = (policy_gradient(LinearPolicy(temperature=0.1), ChainWalk(), compile=c, **options) for c in (0, 1))
    assert plain.theta.any()
    assert np.array_equal(plain.history, fast.history)


def test_gymnasium_episodes_are_common_too(caplog):
    ignoring = ParameterisedPolicy(lambda theta, s, rng: int(rng.integers(2)), [0.0])
    search = policy_gradient(
        ignoring, from_gymnasium("CartPole-v1"), iterations=2, max_episode_steps=100, compile=False
    )
    assert not search.history.any()
    assert "has not moved" in caplog.text


def test_linear_policies_by_hand():
    def actions(policy, environment, steps=1):
        return run(RandomAgent(policy), environment, steps=steps, transitions=True, compile=False).transitions.action

    ship = ShipSteering(start=(112.5, 75, 0, 0))  # x is half way from the middle to the edge.
    assert actions(LinearPolicy(theta=[[0.1, 1, 0, 0, 0]]), ship).item() == pytest.approx(0.6 * math.pi / 12)
    assert actions(LinearPolicy(theta=[[0.0, -9, 0, 0, 0]]), ship).item() == -math.pi / 12
    soft = LinearPolicy(theta=[[0] * 4, [2 * math.log(3)] * 4], temperature=2)
    assert actions(soft, ChainWalk(), 5000).mean() == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize(
    ("error", "cause", "policy", "options"),
    [
        (ParameterError, "max_episode_steps", LinearPolicy(), {"max_episode_steps": None}),
        (ParameterError, "at least 9|from 9", LinearPolicy(), {"perturbations": 8}),
        (ParameterError, "delta", LinearPolicy(), {"delta": 0}),
        (ParameterError, r"shape \(3, 3\)", LinearPolicy(theta=[1, 2]), {}),
        (ParameterError, "ParameterisedPolicy", lambda theta, s, rng: 0, {}),
        (ProtocolError, "illegal action 7", ParameterisedPolicy(lambda theta, s, rng: 7, [0]), {}),
    ],
)
def test_bad_input(error, cause, policy, options):
    with pytest.raises(error, match=cause):
        policy_gradient(policy, MountainCar(), **{"max_episode_steps": 5, **options}, compile=False)


def test_bad_objectives_and_parameters():
    with pytest.raises(ParameterError, match="objective's value"):
        finite_difference_gradient(lambda theta: math.nan, [0.0])
    for theta, cause in [([], "finite"), ([math.inf], "finite"), (np.zeros(5000), "at most 4,096")]:
        with pytest.raises(ParameterError, match=cause):
            finite_difference_gradient(quadratic, theta)
    with pytest.raises(TaskError, match="temperature"):
        policy_gradient(LinearPolicy(temperature=1), ShipSteering())


def test_an_axis_that_reaches_the_largest_float32_counts_as_unbounded():
    largest, policy = float(np.finfo(np.float32).max), LinearPolicy(theta=[[0.5], [0.5]])
    policy.setup(TaskSpec(Discrete(1), Box([-largest, 0], [largest, 8])))
    assert policy.act(0, None).tolist() == [0.5, 6]
