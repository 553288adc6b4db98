import numpy as np
import pytest

from gluerl import compiled, run
from gluerl.agents import Features, Harmonic, TDLambda
from gluerl.environments import RandomWalk
from support import dense
from support.plugins import Corridor

RUNS = 400


def errors(agent, walk, episodes, seed):
    truth = walk.true_values()

    def rms(agent):
        return np.sqrt(np.mean((agent.weights[0] - truth) ** 2))

    return run(agent, walk, episodes=max(episodes), seed=seed, callback=rms, every_episodes=episodes).measurements


@pytest.mark.parametrize(
    ("traces", "lambda_", "alpha", "mean", "sd"),
    [
        ("accumulating", 0, 0.8, 0.3451, 0.019),
        ("accumulating", 0.4, 0.6, 0.2794, 0.036),
        ("accumulating", 0.8, 0.3, 0.2626, 0.051),
        ("accumulating", 0.9, 0.1, 0.3422, 0.026),
        ("accumulating", 0.95, 0.1, 0.3355, 0.046),
        ("accumulating", 1, 0.01, 0.5013, 0.035),
        ("replacing", 0.8, 0.4, 0.2574, 0.047),
        ("replacing", 0.9, 0.4, 0.2572, 0.058),
        ("replacing", 0.9, 0.8, 0.3440, 0.060),
        ("replacing", 1, 0.1, 0.4230, 0.032),
    ],
)
def test_the_nineteen_state_walk_matches_an_independent_implementation(traces, lambda_, alpha, mean, sd):
    agent, walk = TDLambda(alpha=alpha, lambda_=lambda_, traces=traces), RandomWalk(19)
    measured = np.mean([errors(agent, walk, range(1, 11), seed) for seed in range(RUNS)])
    assert measured == pytest.approx(mean, abs=4 * sd / np.sqrt(RUNS) + 0.002)


def test_the_five_state_walk_matches_an_independent_implementation():
    agent, walk = TDLambda(alpha=0.1, lambda_=0, initial_value=0.5), RandomWalk(5)
    first, tenth, hundredth = np.transpose([errors(agent, walk, [1, 10, 100], seed) for seed in range(RUNS)])
    assert first == pytest.approx(0.22224, abs=1e-5)
    assert tenth.mean() == pytest.approx(0.1283, abs=4 * 0.008 / np.sqrt(RUNS) + 0.002)
    assert hundredth.mean() == pytest.approx(0.0555, abs=4 * 0.023 / np.sqrt(RUNS) + 0.002)


def test_aggregated_values_of_the_thousand_state_walk_reach_the_solved_fixed_point():
    @compiled
    class Hundreds(Features):
        size, active, binary = 10, 1, True

        def setup(self, space):
            pass

        def encode(self, observation, x):
            x.clear()
            x.add(observation // 100)

    agent = TDLambda(Hundreds(), alpha=Harmonic(0.01, 50_000), lambda_=0)
    assert run(agent, RandomWalk(1000), steps=50_000_000).speed == "compiled"
    solved = [-0.6932, -0.4805, -0.3033, -0.1458, -0.0009, 0.1224, 0.2497, 0.3881, 0.5437, 0.7305]
    assert [agent.value(state) for state in range(50, 1000, 100)] == pytest.approx(solved, abs=0.01)


@pytest.mark.parametrize("lambda_", [0, 0.5, 1])
def test_it_equals_the_dense_update_through_endings_and_cutoffs(lambda_):
    agent = TDLambda(alpha=0.05, lambda_=lambda_, gamma=0.97)
    data = run(agent, RandomWalk(), steps=5000, max_episode_steps=70, transitions=True).transitions
    assert min(data.terminal.sum(), data.truncated.sum()) > 10
    assert agent.weights[0] == pytest.approx(
        dense.td_lambda(data, np.eye(19).__getitem__, 19, 0.05, 0.97, lambda_), abs=1e-9
    )


def test_it_evaluates_the_policy_that_it_is_given():
    agent = TDLambda(alpha=0.5, policy=lambda observation, rng: 1)
    assert run(agent, Corridor(), episodes=100).speed == "compiled"
    assert [agent.value(state) for state in range(5)] == pytest.approx([-5, -4, -3, -2, -1])
