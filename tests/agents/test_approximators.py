"""Gradient TD(λ) and Sarsa(λ) with non-linear values."""

import math

import numpy as np
import pytest

from gluerl import Box, Discrete, GlueError, TaskSpec, check_agent, compiled, load, run, save
from gluerl.agents import (
    MLP,
    Approximator,
    Harmonic,
    PengQLambda,
    QLearning,
    SarsaLambda,
    TDLambda,
    TileCoding,
    WatkinsQLambda,
)
from gluerl.environments import MountainCar, RandomWalk
from support.dense_control import Nim
from support.plugins import Corridor


@compiled
class Table(Approximator):
    def setup(self, space, actions, rng):
        self.states = space.n
        return np.zeros(space.n * actions)

    def value(self, theta, observation, action):
        return theta[action * self.states + observation]

    def gradient(self, theta, observation, action, out):
        out[action * self.states + observation] = 1.0


class Growth(Approximator):
    """θ₀ exp(θ₁s)."""

    def __init__(self, first=(2.0, 0.0)):
        self.first = first

    def setup(self, space, actions, rng):
        return self.first

    def value(self, theta, observation, action):
        return theta[0] * math.exp(theta[1] * observation)

    def gradient(self, theta, observation, action, out):
        out[0] = math.exp(theta[1] * observation)
        out[1] = observation * theta[0] * out[0]


@pytest.mark.parametrize("hidden", [5, [4, 3], []])
@pytest.mark.parametrize(
    ("space", "observation", "inputs"),
    [(Discrete(3), 1, [0, 1, 0]), (Box([0, -np.inf], [4, np.inf]), np.array([3.0, -0.7]), [0.5, -0.7])],
)
def test_the_perceptron_equals_its_matrix_form_and_so_does_its_gradient(space, observation, inputs, hidden):
    def outputs(theta):
        units = np.array(inputs)
        for width in [*np.ravel(hidden).astype(int), 3]:
            layer, theta = np.split(theta, [width * (len(units) + 1)])
            units = np.tanh(sums := layer.reshape(width, -1) @ [*units, 1])
        return sums

    rng, network = np.random.default_rng(0), MLP(hidden)
    theta = rng.normal(size=len(network.setup(space, 3, rng)))
    network.values(theta, observation, values := np.empty(3))
    network.gradient(theta, observation, 1, gradient := np.zeros_like(theta))
    assert values == pytest.approx(outputs(theta))
    assert network.value(theta, observation, 2) == values[2]
    assert gradient == pytest.approx([outputs(theta + step)[1].imag / 1e-20 for step in 1e-20j * np.eye(len(theta))])


def test_two_steps_of_gradient_td_by_hand():
    agent = TDLambda(approximator=Growth(), alpha=0.1, lambda_=0.5)
    agent.agent_init(TaskSpec(Discrete(2), Discrete(1)), np.random.default_rng(0))
    agent.agent_start(0)
    agent.agent_step(1.0, 1)  # δ = 1 + 2 − 2 and e = (1, 0), so θ = (2.1, 0).
    agent.agent_end(4.1)  # δ = 2 and e = (0.5, 0) + (1, 2.1).
    assert agent.weights == pytest.approx([2.4, 0.42])


@pytest.mark.parametrize("method", [TDLambda, SarsaLambda, WatkinsQLambda, PengQLambda, QLearning])
def test_a_table_as_the_approximator_gives_the_linear_method(method):
    agents = method(approximator=Table(), alpha=0.1, initial_value=1), method(alpha=0.1, initial_value=1)
    for agent in agents:
        run(agent, Nim(gust=0.3), steps=500, max_episode_steps=4, compile=False)
    assert agents[0].weights + 1 == pytest.approx(agents[1].weights.ravel(), abs=1e-9)


def test_a_perceptron_learns_the_values_of_the_walk():
    agent, walk = TDLambda(approximator=MLP(8), alpha=0.001), RandomWalk(19)
    assert run(agent, walk, episodes=10_000).speed == "compiled"
    errors = [agent.value(state) for state in range(19)] - walk.true_values()
    assert np.sqrt(np.mean(errors**2)) < 0.1  # It starts at 0.55.


def test_a_perceptron_learns_the_action_values_of_a_random_policy():
    moves = np.eye(6)[[[0, 0, 1, 2, 3], [1, 2, 3, 4, 5]]][..., :5]
    values = np.linalg.solve(np.eye(5) - 0.9 * moves.mean(axis=0), -np.ones(5))
    agent = SarsaLambda(approximator=MLP(8), alpha=Harmonic(0.01, 1000), gamma=0.9, epsilon=1)
    assert run(agent, Corridor(), steps=500_000).speed == "compiled"
    learned = np.transpose([agent.action_values(state) for state in range(5)])
    assert learned == pytest.approx(-1 + 0.9 * moves @ values, abs=0.2)  # They range from −8.3 to −1.


@pytest.mark.parametrize("method", [TDLambda, SarsaLambda])
def test_it_passes_the_check_and_can_be_saved(method, tmp_path):
    agent = method(approximator=MLP(2))
    assert "compiled" in check_agent(agent, MountainCar(cutoff=50)).passed
    run(agent, MountainCar(), steps=20, compile=False)
    save(agent, tmp_path / "agent")
    loaded = load(tmp_path / "agent")
    for each in agent, loaded:
        run(each, MountainCar(), steps=20, resume=True, compile=False)
    assert loaded.weights.tolist() == agent.weights.tolist()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: TDLambda(approximator=MLP), "must be an instance of a subclass of Approximator"),
        (lambda: SarsaLambda(MLP()), "Pass it as approximator="),
        (lambda: TDLambda(TileCoding(), approximator=MLP()), "one or the other"),
        (lambda: SarsaLambda(approximator=MLP(), traces="replacing"), "replacing traces need binary features"),
        (lambda: SarsaLambda(approximator=MLP(0)), "hidden must be a whole number of at least 1"),
        (lambda: SarsaLambda(approximator=MLP([10**6, 10**6])), "Use fewer units"),
        (lambda: TDLambda(approximator=Growth(None)), "Growth.setup must return the first weights"),
        (lambda: SarsaLambda(approximator=MLP(), alpha=100), "diverged"),
    ],
)
def test_bad_approximators_are_refused(make, message):
    with pytest.raises(GlueError, match=message):
        run(make(), Corridor(), steps=2000, compile=False)
