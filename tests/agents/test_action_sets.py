"""State-dependent action sets. Each method's use of them is checked against its definition in test_control_methods."""

import numpy as np
import pytest

from gluerl import Box, Discrete, FiniteModel, GlueError, ProtocolError, TaskSpec, check_environment, load, run, save
from gluerl.agents import (
    CertaintyEquivalence,
    CountedModel,
    LookAhead,
    QLearning,
    RandomAgent,
    Sarsa,
    StateActionFeatures,
    apprenticeship,
    inverse_rl,
    policy_evaluation,
    policy_iteration,
    value_iteration,
)
from gluerl.agents.policies import UniformDiscrete
from gluerl.environments import FiniteEnvironment
from gluerl.protocol.hosted import HostedEnvironment
from support.dense_control import Nim
from support.plugins import Rightward, Scripted, plain

ODD = TaskSpec(Discrete(1), Discrete(6), allowed=lambda observation, action: action % 2 == 1)
MOVES_NEEDED = [1, 1, 1, 2, 2, 2, 3]


def test_no_max_sees_an_action_that_is_not_allowed():
    agent = QLearning(alpha=1, epsilon=1)  # Such an action would keep its value of 0, above all the true ones.
    assert run(agent, Nim(), episodes=300).speed == "compiled"
    assert [-agent.action_values(sticks).max() for sticks in range(1, 8)] == MOVES_NEEDED
    assert agent.action_values(2).tolist() == [-2, -1, -np.inf]


def test_all_speeds_agree_with_state_action_features_and_softmax():
    def weights(world, compile):
        features = StateActionFeatures(lambda sticks, action: (1, (sticks - action) / 7), size=2)
        run(agent := Sarsa(features, temperature=0.5), world(gust=0.3), steps=500, compile=compile)
        return agent.weights.tolist()

    assert weights(Nim, True) == weights(plain(Nim), True) == weights(Nim, False)


@pytest.mark.parametrize("agent", [RandomAgent(), Sarsa(epsilon=1), Sarsa(epsilon=0), Sarsa(temperature=1)])
def test_draws_are_uniform_over_the_allowed_actions(agent):
    agent.agent_init(ODD, np.random.default_rng(0))
    counts = np.bincount([agent.agent_start(0) for _ in range(3000)])
    assert not counts[::2].any()
    assert counts[1::2] / 3000 == pytest.approx(1 / 3, abs=4 * 0.5 / np.sqrt(3000))


def test_the_uniform_policy_tells_its_probabilities():
    (policy := UniformDiscrete()).setup(ODD)
    assert [policy.probability(0, action) for action in range(6)] == [0, 1 / 3] * 3


@pytest.mark.parametrize("compile", [False, True])
def test_a_run_refuses_an_action_outside_the_set(compile):
    with pytest.raises(ProtocolError, match="Rightward chose the illegal action 1: the task does not allow it in 1"):
        run(Rightward(), Nim(), episodes=1, compile=compile)


def test_the_function_gets_arrays():
    task = TaskSpec(Box([0, 0], [9, 9]), Discrete(3), allowed=lambda observation, action: action == observation.sum())
    world = Scripted(task, (0, 1), (0.0, (1, 1), False), (0.0, (0, 0), True))
    assert run(Sarsa(), world, episodes=1, transitions=True, compile=False).transitions.action.tolist() == [1, 2]


def test_such_an_environment_passes_its_check():
    assert "seeding" in check_environment(Nim(), compile=False).passed


def test_checkpoints_and_saved_agents_keep_the_set(tmp_path):
    whole, halves, loaded = Sarsa(), Sarsa(), Sarsa()
    run(whole, Nim(gust=0.3), steps=200, compile=False)
    run(Sarsa(), Nim(gust=0.3), steps=101, compile=False, checkpoint=tmp_path / "run")
    run(halves, Nim(gust=0.3), steps=200, compile=False, checkpoint=tmp_path / "run")
    save(halves, tmp_path / "agent")
    run(loaded, Nim(), steps=1, compile=False)
    load(tmp_path / "agent", into=loaded)
    assert loaded.action_values(2).tolist() == whole.action_values(2).tolist()


class ModelledNim(Nim):
    """Its model leaves the action set out, and in it taking too many sticks would win at no cost."""

    def __init__(self, discount=1):
        super().__init__()
        self.discount = discount

    def model(self):
        left = np.arange(8)[:, None] - [1, 2, 3]
        return FiniteModel(np.eye(8)[left.clip(0)], -1.0 * (left >= 0), self.discount, start=7, terminal=[0])


@pytest.mark.parametrize("planner", [value_iteration, policy_iteration])
@pytest.mark.parametrize("discount", [1, 0.5])
def test_a_planner_keeps_to_the_environments_actions(planner, discount):
    plan = planner(world := ModelledNim(discount))
    assert plan.values[1:] == pytest.approx([-sum(discount**t for t in range(moves)) for moves in MOVES_NEEDED])
    assert plan.q[1].tolist() == [-1, -np.inf, -np.inf]
    assert run(plan, world, episodes=1, compile=False).steps == 3


def test_planning_leaves_a_running_environment_as_it_is():
    run(RandomAgent(), world := ModelledNim(), steps=1, compile=False)
    left = world.left
    value_iteration(world)
    assert world.left == left < 7


def test_the_policy_that_is_evaluated_by_default_is_uniform_over_the_allowed_actions():
    assert policy_evaluation(ModelledNim()).values[:4] == pytest.approx([0, -1, -1.5, -1 - 2.5 / 3])


def test_forbidden_pairs_need_no_outcomes_and_a_state_without_actions_is_terminal():
    outcomes = {"state": [0, 0, 1], "action": [0, 1, 1], "probability": 1, "next_state": [1, 2, 2], "reward": [1, 2, 4]}
    model = FiniteModel.from_outcomes(3, 2, discount=1, allowed=[[1, 1], [0, 1], [0, 0]], **outcomes)
    assert value_iteration(model).values.tolist() == [5, 4, 0]
    result = run(RandomAgent(), FiniteEnvironment(model), episodes=50)
    assert (result.speed, set(result.episode_returns)) == ("compiled", {2, 5})


def test_counted_models_keep_to_the_set():
    seen = run(RandomAgent(), Nim(), steps=500, transitions=True, compile=False)
    run(agent := CertaintyEquivalence(CountedModel(1.0)), Nim(), steps=1000, compile=False)
    for plan in value_iteration(CountedModel().fit(seen.transitions, seen.task)), agent.plan:
        assert (-plan.values[1:]).tolist() == MOVES_NEEDED  # A pair that is never tried would be worth 0.


def test_methods_that_learn_from_a_teacher_keep_to_the_set():
    teacher = value_iteration(world := ModelledNim(0.5))
    recovered = inverse_rl(world, teacher, penalty=0)
    explained = policy_evaluation(world.model().with_rewards(recovered.rewards), teacher)
    assert explained.values[1:] == pytest.approx(recovered.values[1:])
    assert run(apprenticeship(world, teacher), world, episodes=20, compile=False).steps == 3 * 20


def nothing_allowed(agent):
    task = TaskSpec(Discrete(1), Discrete(2), allowed=lambda observation, action: False)
    run(agent, Scripted(task, 0), steps=1, compile=False)


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        (lambda: TaskSpec(Discrete(1), Discrete(2), allowed=[0]), r"function of \(observation, action\)"),
        (lambda: TaskSpec(Discrete(1), Box(0, 1), allowed=ODD.allowed), "needs Discrete actions"),
        (lambda: nothing_allowed(Sarsa()), "allows no action in 0"),
        (lambda: nothing_allowed(RandomAgent()), "allows no action in 0"),
        (lambda: policy_evaluation(ModelledNim(), [2] * 8), "action 2 in state 1, where it is not allowed"),
        (lambda: ModelledNim().model().with_allowed([True] * 3), r"table of the shape \(8, 3\)"),
        (lambda: run(LookAhead(CountedModel()), Nim(), steps=1), "allows every action"),
        (lambda: HostedEnvironment(Nim(), None, False).env_init(None), "cannot carry"),
    ],
)
def test_bad_sets_are_refused(deed, message):
    with pytest.raises(GlueError, match=message):
        deed()
