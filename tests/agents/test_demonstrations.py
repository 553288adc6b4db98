import json

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array

from gluerl import Box, Discrete, GlueError, TaskSpec, Transitions, run
from gluerl.agents import (
    Learning,
    LocallyWeighted,
    Polynomial,
    RandomAgent,
    SarsaLambda,
    apprenticeship,
    behavioural_cloning,
    feature_expectations,
    inverse_rl,
    policy_evaluation,
    sampled_inverse_rl,
    value_iteration,
)
from gluerl.agents.demonstrations.apprenticeship import max_margin
from gluerl.agents.demonstrations.cloning import softmax_classifier
from gluerl.environments import ChainWalk, Gridworld, MountainCar
from gluerl.experiments.studies import inverse_rl as study

GRID = Gridworld("....G\n.....\n.....\n.....\nS....", slip=0.3, continuing=True)
MODEL, TEACHER = GRID.model(), value_iteration(GRID)


def shown(episodes, agent=TEACHER, **options):
    options = {"compile": False, "max_episode_steps": 100} | options
    return run(agent, GRID, episodes=episodes, transitions=True, **options).transitions


def pairs(observations, actions):
    never = np.zeros(len(actions), bool)
    return Transitions(np.array(observations), np.array(actions), never * 0.0, np.array(observations), never, never)


def value(apprentice, model=MODEL):
    return apprentice.mixture @ [policy_evaluation(model, agent.policy).values[0] for agent in apprentice.policies]


def test_the_teacher():
    assert TEACHER.values[[0, 12, 24]] == pytest.approx([2.74426, 4.63781, 8.35789], abs=5e-6)


@pytest.mark.parametrize(("penalty", "optimum"), [(0, 21.46406), (1, 8.24136), (5, 0.87793)])
def test_the_programme_reaches_its_optimum_and_explains_the_teacher(penalty, optimum):
    recovered = inverse_rl(MODEL, TEACHER, penalty=penalty)
    assert recovered.objective == pytest.approx(optimum, abs=5e-6)
    assert policy_evaluation(MODEL.with_rewards(recovered.rewards), TEACHER.policy).values == pytest.approx(
        recovered.values, abs=1e-6
    )
    if penalty == 5:
        assert recovered.rewards == pytest.approx(np.eye(25)[24])


def test_feature_expectations():
    gap = feature_expectations(TEACHER, MODEL) - feature_expectations([2] * 25, MODEL)
    assert np.linalg.norm(gap) == pytest.approx(6.28094, abs=5e-6)
    two_episodes = pairs([0, 0, 1], [0, 0, 0])
    assert feature_expectations(two_episodes, TaskSpec(Discrete(2), Discrete(1), 0.5)).tolist() == [0.75, 0.5]


@pytest.mark.parametrize("method", ["projection", "max-margin"])
@pytest.mark.parametrize("solver", [None, value_iteration])
def test_apprenticeship_is_within_its_bound_for_any_reward(method, solver):
    w = np.random.default_rng(0).normal(size=25)
    for limit in 2, 100:
        apprentice = apprenticeship(MODEL, TEACHER, method=method, solver=solver, max_iterations=limit)
        assert np.all(np.diff(apprentice.distances) <= 1e-12)
        for model in MODEL, MODEL.with_rewards(w / np.linalg.norm(w)):
            difference = value(apprentice, model) - policy_evaluation(model, TEACHER.policy).values[0]
            assert abs(difference) <= apprentice.distances[-1] + 1e-9
    assert apprentice.distances[-1] < 0.1


def test_max_margin_agrees_with_the_primal_programme():
    gaps = np.random.default_rng(0).normal(1, 1, (6, 4))
    limits = {"type": "ineq", "fun": lambda x: np.append(gaps @ x[1:] - x[0], 1 - x[1:] @ x[1:])}
    best = minimize(lambda x: -x[0], np.zeros(5), constraints=limits, tol=1e-12).x
    assert max_margin(gaps, None) @ gaps == pytest.approx(best[0] * best[1:], abs=1e-5)


def test_the_mixture_runs_compiled_with_the_expectations_it_claims():
    apprentice = apprenticeship(MODEL, shown(3))
    assert apprentice.converged
    assert run(apprentice, GRID, steps=1).speed == "compiled"
    measured = feature_expectations(shown(10_000, apprentice, compile=True), MODEL)
    assert measured == pytest.approx(apprentice.feature_expectations, abs=0.06)


def test_sampled_inverse_rl_finds_a_reward_whose_policy_is_good():
    learned = sampled_inverse_rl(MODEL, shown(30))
    assert value(learned) > 0.9 * TEACHER.values[0]
    assert value(learned, model := MODEL.with_rewards(learned.rewards(range(25)))) == pytest.approx(
        value_iteration(model).values[0]
    )


def test_a_learner_as_the_inner_solver():
    apprentice = apprenticeship(GRID, shown(30), solver=Learning(SarsaLambda(), episodes=500), max_iterations=15)
    assert apprentice.distances[-1] < apprentice.distances[0] / 4
    first, again = (shown(300, apprentice) for _ in range(2))
    assert np.array_equal(first.action, again.action)
    assert feature_expectations(first, MODEL)[24] > 0.75 * TEACHER.values[0]


def test_a_tabular_clone_takes_the_most_frequent_action():
    clone = behavioural_cloning(pairs([0, 0, 0, 1], [1, 0, 1, 0]), TaskSpec(Discrete(3), Discrete(2)))
    assert clone.policy.tolist() == [[0, 1], [1, 0], [0.5, 0.5]]


def test_the_classifier_finds_the_log_odds():
    weights = softmax_classifier(csr_array(np.ones((4, 1))), np.array([0, 1, 1, 1]), 2, 1e-9)
    assert weights[0, 1] - weights[0, 0] == pytest.approx(np.log(3), abs=1e-4)


def test_a_clone_drives_the_car():
    teacher = RandomAgent(lambda observation, rng: 2 if observation[1] >= 0 else 0)
    lesson = run(teacher, MountainCar(), episodes=10, transitions=True, compile=False)
    result = run(
        behavioural_cloning(lesson.transitions, lesson.task), MountainCar(), episodes=20, max_episode_steps=1000, seed=1
    )
    assert result.speed == "compiled"
    # The median, since a clone that strays from the demonstrations may stall for good.
    assert np.median(result.episode_lengths) == pytest.approx(np.median(lesson.episode_lengths), rel=0.1)


@pytest.mark.parametrize("options", [{"features": Polynomial(1), "ridge": 1e-9}, {"regressor": LocallyWeighted()}])
def test_a_linear_controller_is_cloned_and_clipped(options):
    states, task = np.random.default_rng(0).uniform(-1, 1, (200, 2)), TaskSpec(Box([-9, -9], 9), Box(-4, 4))
    clone = behavioural_cloning(pairs(states, states @ [[2], [-1]] + 0.5), task, **options)
    clone.agent_init(task, np.random.default_rng(0))
    assert clone.agent_start(np.array([0.5, 0.25])) == pytest.approx([1.25], abs=1e-4)
    if "features" in options:
        assert clone.agent_start(np.array([8.0, 0.0])).tolist() == [4]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: behavioural_cloning(pairs([0], [4]), MODEL.task), "action 4"),
        (lambda: apprenticeship(MODEL, pairs([0], [0])[:0]), "no transitions"),
        (lambda: apprenticeship(MountainCar(), TEACHER), "no model"),
        (lambda: apprenticeship(MODEL, TEACHER, gamma=1), "gamma=0.99"),
        (lambda: apprenticeship(MODEL, TEACHER, method="projecton"), "Did you mean 'projection'"),
        (lambda: inverse_rl(MODEL, pairs([0], [0])), "24 state.* never visited"),
        (lambda: inverse_rl(MODEL, TEACHER, penalty=100), "Lower the penalty"),
        (lambda: run(apprenticeship(MODEL, TEACHER, max_iterations=1), ChainWalk(), steps=1), "Discrete.25"),
    ],
)
def test_bad_input(mistake, message):
    with pytest.raises(GlueError, match=message):
        mistake()


def test_the_study(tmp_path):
    study.main(tmp_path, runs=2)
    walled = json.loads((tmp_path / "summary.json").read_text())["share_of_best_value"]["Walls added"]
    assert walled["Apprenticeship"][0][-1] > 2 * walled["Cloning"][0][-1]
    assert {path.name for path in tmp_path.glob("*.png")} == {"rewards.png", "comparison.png"}
