"""State-dependent action sets. Each method's use of them is checked against its definition in test_control_methods."""

import numpy as np
import pytest

from gluerl import Box, Discrete, GlueError, ProtocolError, TaskSpec, check_environment, load, run, save
from gluerl.agents import QLearning, RandomAgent, Sarsa, StateActionFeatures
from gluerl.agents.policies import UniformDiscrete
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
        (lambda: HostedEnvironment(Nim(), None, False).env_init(None), "cannot carry"),
    ],
)
def test_bad_sets_are_refused(deed, message):
    with pytest.raises(GlueError, match=message):
        deed()
