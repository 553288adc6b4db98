"""Action elimination against Q* from value iteration, and learned terminations against their formula."""

import numpy as np
import pytest

from gluerl import Discrete, ParameterError, TaskError, TaskSpec, Transitions, run
from gluerl.agents import (
    ActionSet,
    Option,
    RandomAgent,
    RecognizerModel,
    eliminate_actions,
    eliminate_actions_linear,
    learn_termination,
    policy_evaluation,
    value_iteration,
)
from gluerl.environments import EpisodicPuddleWorld, Gridworld
from support.dense_control import Nim

WORLD = Gridworld("SSSSS\nS#SXS\nS#SSS\nSSS#S\nSXSSG\nX = -1 end", slip=0.2)
FLOOR, BEST = WORLD.model().start > 0, value_iteration(WORLD)
GAPS = (BEST.values[:, None] - BEST.q)[FLOOR]
RANGES = {"rewards": (-1, 1), "values": (-1, 1)}


def random_log(world, steps, seed=0, **more):
    result = run(RandomAgent(), world, steps=steps, seed=seed, max_episode_steps=10, transitions=True, **more)
    return result.transitions, result.task


def bandit(action, reward):
    zeros, ones = np.zeros(len(action), int), np.ones(len(action), bool)
    return Transitions(zeros, np.array(action), np.array(reward, float), zeros, ones, ~ones)


def test_the_bound_is_the_empirical_bernstein_one():
    # Ten is the tenth of the sizes, and the rewards' sample variance is 2.5/9.
    found = eliminate_actions(bandit([0] * 10, [0, 1] * 5), rewards=(0, 1), values=(-99, 99), gamma=0)
    ell = np.log(4 * 10 * 11 / 0.05)
    reach = np.sqrt(2 * (2.5 / 9) * ell / 10) + 7 * ell / 27
    assert (found.lower.item(), found.upper.item()) == pytest.approx((0.5 - reach, 0.5 + reach))


@pytest.mark.parametrize("seed", range(3))
def test_the_bounds_hold_and_remove_most_of_the_clearly_worse_actions(seed):
    log, task = random_log(WORLD, 3_200_000, seed)
    for steps in 100, 200_000, len(log):
        found = eliminate_actions(log[:steps], task, **RANGES)
        assert (found.lower <= BEST.q)[FLOOR].all()
        assert (found.upper >= BEST.q)[FLOOR].all()
        assert found.kept[FLOOR][GAPS < 1e-6].all()
        assert found.kept[~FLOOR].all()
    assert found.kept[FLOOR][GAPS > 0.1].mean() < 0.5


def test_survivors_are_a_recognizer_whose_model_is_their_policys_value():
    log, task = random_log(WORLD, 800_000)
    found = eliminate_actions(log, task, **RANGES)
    learner = RecognizerModel(found, beta=0, gamma=0.9, method="least-squares").fit(log, task)
    truth = policy_evaluation(WORLD, found.kept / found.kept.sum(axis=1, keepdims=True)).values
    assert [learner.value(s) for s in np.flatnonzero(FLOOR)] == pytest.approx(truth[FLOOR], abs=0.03)
    with pytest.raises(TaskError, match="Eliminate with that task"):
        found.setup(TaskSpec(Discrete(3), Discrete(4)))


def test_an_action_that_is_not_allowed_is_neither_kept_nor_the_best():
    task = TaskSpec(Discrete(1), Discrete(3), 0.0, allowed=lambda state, action: action < 2)
    found = eliminate_actions(bandit([0, 1] * 500, [0, 1] * 500), task, rewards=(0, 1))
    assert found.kept.tolist() == [[False, True, False]]


def test_the_linear_method_needs_far_less_data_and_keeps_what_it_has_not_seen():
    safe = []
    for seed in range(20):
        log, task = random_log(WORLD, 50_000, seed)
        recognizer = eliminate_actions_linear(log, task=task)
        kept = np.array([[recognizer(s, a) == 1 for a in range(4)] for s in range(len(FLOOR))])
        assert kept[~FLOOR].all()
        assert kept[FLOOR][GAPS > 0.1].mean() < 0.5
        safe.append((kept[FLOOR] & (GAPS < 1e-6)).any(axis=1).all())
    assert np.mean(safe) >= 0.95


def test_the_linear_method_leaves_an_allowed_action_in_every_state():
    log, task = random_log(Nim(), 4000, compile=False)
    recognizer = eliminate_actions_linear(log, task=task, compile=False)
    for state in np.unique(log.observation).tolist():
        assert any(recognizer(state, a) and task.allowed(state, a) for a in range(task.actions.n))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"gamma": 0.5}, "Give rewards="),
        ({"gamma": 1, "rewards": (0, 1)}, "Give values="),
        ({"gamma": 0.5, "rewards": (0, 0.5)}, "Widen rewards"),
        ({"gamma": 0, "rewards": (0, 1), "values": (0, 0.1)}, "Widen values"),
        ({"gamma": 0.5, "rewards": (0, 1), "failure": 0}, "failure must lie"),
        ({"rewards": (0, 1)}, "Give gamma"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ParameterError, match=message):
        eliminate_actions(bandit([0] * 1000, [1] * 1000), **settings)


def test_unsuitable_logs_are_refused():
    with pytest.raises(TaskError, match="eliminate_actions_linear"):
        eliminate_actions(*random_log(EpisodicPuddleWorld(), 10, compile=False), **RANGES)
    with pytest.raises(TaskError, match="action 1 only 1 time"):
        eliminate_actions_linear(bandit([0] * 20 + [1], [0] * 21), gamma=0)


@pytest.mark.parametrize(
    ("recognizer", "gamma", "beta", "expected"),
    [
        (ActionSet([0]), 1.0, 0.05, 1 - np.sqrt(0.8 / 4)),
        (ActionSet([0]), 0.8, 0.05, 1 - np.sqrt(0.8 / 4) / 0.8),
        (ActionSet([0, 1], grades=[1, 0.25]), 1.0, 0.05, 1 - np.sqrt(0.8 / (4 * (0.8**2 + 0.2**2)))),
        (ActionSet([0]), 1.0, 0.9, 0.9),
    ],
)
def test_a_learned_termination_bounds_the_second_moment(recognizer, gamma, beta, expected):
    log = bandit(np.arange(40) % 4, np.zeros(40))
    option = learn_termination(Option(recognizer, beta, name="east"), log, gamma=gamma, compile=False)
    assert option.beta(0) == pytest.approx(expected)
    assert (option.beta.raised, option.beta.mean_before) == (expected > beta, pytest.approx(beta))
    assert option.name == "east, with a learned termination"
    with pytest.raises(ParameterError, match="bound must lie"):
        learn_termination(recognizer, log, bound=1)
