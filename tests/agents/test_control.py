"""Sarsa(λ) and Watkins's Q(λ)."""

import numpy as np
import pytest

from gluerl import Discrete, GlueError, TaskSpec, run
from gluerl.agents import SarsaLambda, TileCoding, WatkinsQLambda
from gluerl.environments import EpisodicPuddleWorld, MountainCar, RandomWalk, ShipSteering
from support import dense
from support.plugins import Corridor

RUNS = 100
STANDARD = {"cutoff": 5000}
LECTURE = {"update_order": "lecture", "summit_reward": 100, "cutoff": 1000}


def mean_episode_length(car, traces, lambda_, alpha, runs):
    agent = SarsaLambda(TileCoding(tilings=8, tiles=8), alpha=alpha / 8, lambda_=lambda_, epsilon=0, traces=traces)
    return np.mean([run(agent, MountainCar(**car), episodes=20, seed=seed).episode_lengths for seed in range(runs)])


@pytest.mark.parametrize(
    ("car", "traces", "lambda_", "alpha", "mean", "sd"),
    [
        (STANDARD, "accumulating", 0, 0.5, 427.6, 11),
        (STANDARD, "accumulating", 0, 1.0, 341.7, 11),
        (STANDARD, "replacing", 0.9, 0.2, 525.0, 24),
        (STANDARD, "replacing", 0.9, 0.5, 339.4, 17),
        (STANDARD, "replacing", 0.9, 1.0, 276.1, 15),
        (STANDARD, "clearing", 0.9, 1.0, 323.1, 13),
        (STANDARD, "accumulating", 0.5, 0.5, 383.9, 11),
        (STANDARD, "accumulating", 0.9, 0.2, 386.7, 30),
        (STANDARD, "accumulating", 0.9, 0.3, 345.9, 29),
        (LECTURE, "accumulating", 0, 0.5, 335.7, 43),
        (LECTURE, "replacing", 0.9, 0.5, 215.7, 21),
        (LECTURE, "accumulating", 0.9, 0.2, 225.3, 31),
    ],
)
def test_sarsa_on_mountain_car_matches_an_independent_implementation(car, traces, lambda_, alpha, mean, sd):
    measured = mean_episode_length(car, traces, lambda_, alpha, RUNS)
    assert measured == pytest.approx(mean, abs=4 * sd / np.sqrt(RUNS) + 0.01 * mean)


def test_accumulating_traces_with_a_full_step_are_reported_as_diverged():
    with pytest.raises(ArithmeticError, match="diverged"):
        mean_episode_length(STANDARD, "accumulating", 0.9, 1.0, runs=1)


@pytest.mark.parametrize("traces", ["accumulating", "replacing", "clearing"])
@pytest.mark.parametrize("method", [SarsaLambda, WatkinsQLambda])
def test_it_equals_the_dense_update(method, traces):
    agent = method(TileCoding(4, 4), alpha=0.02, lambda_=0.9, gamma=0.99, epsilon=0.1, traces=traces)
    data = run(agent, EpisodicPuddleWorld(), episodes=10, transitions=True).transitions
    expected = dense.control(
        data, lambda s: agent.phi(s).dense(), (4, 100), 0.02, 0.99, 0.9, traces, watkins=method is WatkinsQLambda
    )
    assert len(data) > 500
    assert agent.weights == pytest.approx(expected, abs=1e-7)


class Dice:
    """Stands in for a generator, so that ε-greedy explores into the given actions of two."""

    def __init__(self, *actions):
        self.draws = iter([draw for action in actions for draw in (0.0, action / 2)])

    def random(self):
        return next(self.draws)


@pytest.mark.parametrize(
    ("middle", "first_value"),
    [
        # The first step sets Q(0, 0) = ½ max Q(1, ·). The second has δ = 8 − Q(1, 1), and a trace of ½ if not cut.
        pytest.param([1, 2], 1 + 0.5 * 6 * 0.5, id="greedy"),
        pytest.param([2, 2], 1 + 0.5 * 6 * 0.5, id="tied"),
        pytest.param([0.1 + 0.2, 0.3], 0.15 + 0.5 * 7.7 * 0.5, id="tied but for rounding"),
        pytest.param([2, 1], 1, id="not greedy"),
    ],
)
def test_watkins_cuts_the_trace_only_after_an_action_that_is_not_greedy(middle, first_value):
    agent = WatkinsQLambda(alpha=0.5, lambda_=0.5, epsilon=1)
    agent.agent_init(TaskSpec(Discrete(2), Discrete(2)), Dice(0, 1))
    agent.learner.weights = np.transpose([[0, 0], middle])
    assert (agent.agent_start(0), agent.agent_step(0.0, 1)) == (0, 1)
    agent.agent_end(8.0)
    assert agent.action_values(0) == pytest.approx([first_value, 0])
    assert agent.action_values(1) == pytest.approx([middle[0], (middle[1] + 8) / 2])


@pytest.mark.parametrize(
    ("epsilon", "shares"), [(0, [1 / 3, 0, 1 / 3, 1 / 3]), (0.4, [0.3, 0.1, 0.3, 0.3])], ids=["ties", "exploring"]
)
@pytest.mark.parametrize("method", [SarsaLambda, WatkinsQLambda])
def test_ties_break_at_random_and_exploration_draws_from_all_actions(method, epsilon, shares):
    agent = method(epsilon=epsilon)
    agent.agent_init(TaskSpec(Discrete(1), Discrete(4)), np.random.default_rng(0))
    agent.learner.weights = [[1], [0], [1], [1]]
    counts = np.bincount([agent.agent_start(0) for _ in range(6000)])
    assert counts / 6000 == pytest.approx(shares, abs=4 * 0.5 / np.sqrt(6000))


@pytest.mark.parametrize("method", [SarsaLambda, WatkinsQLambda])
def test_a_cutoff_bootstraps_and_leaks_no_trace(method):
    agent = method(alpha=0.5, lambda_=1, initial_value=4)
    agent.agent_init(TaskSpec(Discrete(3), Discrete(1)), np.random.default_rng(0))
    agent.agent_start(0)
    agent.agent_step(2.0, 1)
    agent.agent_cutoff()
    agent.agent_start(2)
    agent.agent_end(100.0)
    assert agent.weights.tolist() == [[5, 4, 52]]


def test_q_learning_finds_the_optimal_values_while_acting_at_random():
    agent = WatkinsQLambda(alpha=0.5, epsilon=1, lambda_=0.5)
    run(agent, Corridor(), episodes=500)
    assert agent.weights[:, :5] == pytest.approx(np.array([[-6, -6, -5, -4, -3], [-5, -4, -3, -2, -1]]))


def test_defaults_follow_each_new_task_and_given_values_stay():
    agent = SarsaLambda()
    run(agent, RandomWalk(), steps=1, compile=False)
    assert (agent.alpha, agent.gamma) == (0.1, 1)
    run(agent, ShipSteering(actions="discrete"), steps=1, compile=False)
    assert (agent.alpha, agent.gamma) == (0.1 / 8, 0.99)
    agent.alpha = 0.3
    run(agent, RandomWalk(), steps=1, compile=False)
    assert (agent.alpha, agent.gamma) == (0.3, 1)


@pytest.mark.parametrize("world", [MountainCar, EpisodicPuddleWorld])
@pytest.mark.parametrize("method", [SarsaLambda, WatkinsQLambda])
def test_left_at_its_defaults_it_learns(method, world):
    for seed in range(5):
        returns = run(method(), world(), episodes=300, seed=seed).episode_returns
        assert returns[-50:].mean() > -200 > returns[:5].mean()


def test_agents_may_share_one_feature_map():
    features = TileCoding()
    car, puddle = SarsaLambda(features), SarsaLambda(features)
    run(car, MountainCar(), steps=500)
    before = car.action_values([-0.5, 0])
    run(puddle, EpisodicPuddleWorld(), steps=1, compile=False)
    assert np.array_equal(car.action_values([-0.5, 0]), before)


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        (lambda: SarsaLambda(lamda=0.9), "Did you mean 'lambda_'"),
        (lambda: SarsaLambda(lambda_=1.5), "lambda_ must be .* at most 1"),
        (lambda: SarsaLambda(alpha=-1), "alpha must be .* at least 0"),
        (lambda: SarsaLambda(epsilon="0.1"), "epsilon must be"),
        (lambda: SarsaLambda(traces="replace"), "Did you mean 'replacing'"),
        (lambda: SarsaLambda(0.1), "features must be a feature map"),
        (lambda: setattr(SarsaLambda(), "epsilon", 2), "epsilon must be"),
        (lambda: SarsaLambda().action_values(0), "run it first"),
        (lambda: run(SarsaLambda(), ShipSteering(), steps=1), "SarsaLambda needs Discrete actions"),
    ],
)
def test_bad_parameters_and_tasks_are_refused(deed, message):
    with pytest.raises(GlueError, match=message):
        deed()
