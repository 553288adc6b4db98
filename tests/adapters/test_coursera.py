# ruff: noqa: NPY002
import copy
import random
import sys

import numpy as np
import pytest

from gluerl import Box, Discrete, ParameterError, ProtocolError, RLGlue, TaskSpec, check_agent, check_environment, run
from gluerl.adapters import Grid, from_coursera, stand_ins
from gluerl.agents import RandomAgent, SarsaLambda
from gluerl.environments import RandomWalk

CLIFF = TaskSpec(Grid(2, 4), Discrete(4), discount=0.9)
BANDIT = TaskSpec(Discrete(1), Discrete(10), episodic=False)


def test_a_pair_learns_the_true_value_and_keeps_its_tuples(coursera):
    agent = from_coursera(coursera.QLearning, step_size=1, epsilon=0.5)
    run(agent, from_coursera(coursera.Cliff, task=CLIFF), episodes=200)
    assert agent.plugin.q[1, 0].max() == pytest.approx(-sum(0.9**k for k in range(5)))  # Up, 3 right, down.


def test_given_its_own_seed_a_pair_does_what_it_does_without_us(coursera):
    info = {"step_size": 0.5, "discount": 1.0, "num_actions": 4, "seed": 7, "unused": 0}
    agent, cliff, rewards = coursera.QLearning(), coursera.Cliff(), []
    cliff.env_init({}), agent.agent_init(info)
    for _ in range(20):
        reward, state, terminal = cliff.env_step(agent.agent_start(cliff.env_start()))
        while rewards.append(reward) or not terminal:
            reward, state, terminal = cliff.env_step(agent.agent_step(reward, state))
        agent.agent_end(reward)
    pair = from_coursera(coursera.QLearning, info), from_coursera(coursera.Cliff, task=CLIFF)
    assert run(*pair, episodes=20, transitions=True).transitions.reward.tolist() == rewards


def test_our_agent_sees_numbers_and_resumes_after_the_cleanup(coursera):
    agent, cliff = SarsaLambda(), from_coursera(coursera.Cliff, task=CLIFF)
    run(agent, cliff, episodes=300, compile=False)
    steps = run(
        agent, cliff, episodes=1, max_episode_steps=50, learn=False, transitions=True, compile=False
    ).transitions
    assert steps.observation.tolist() == [4, 0, 1, 2, 3]
    assert steps.next_observation[-1] == 3  # In place of None.


def test_the_seed_governs_the_global_generators_and_leaves_the_callers_alone(coursera):
    def rewards(seed):
        pair = from_coursera(coursera.Gambler), from_coursera(coursera.Bandit, task=BANDIT)
        results = [run(*pair, steps=20, seed=seed, resume=again, transitions=True) for again in (False, True)]
        assert pair[0].plugin.arms == 10
        return [result.transitions.reward.tolist() for result in results]

    np.random.seed(1), random.seed(1)
    first = rewards(0)
    assert (np.random.rand(), random.random()) == (np.random.RandomState(1).rand(), random.Random(1).random())
    assert first == rewards(0) != rewards(1)
    assert first[0] != first[1]


def test_a_script_may_seed_the_global_generators_itself(coursera):
    bandit = from_coursera(coursera.Bandit, task=BANDIT, seed_globals=False)
    np.random.seed(3)
    run(RandomAgent(), bandit, steps=1, compile=False)
    assert bandit.plugin.arms.tolist() == np.random.RandomState(3).randn(10).tolist()


def test_each_init_brings_a_new_seed_and_messages_are_any_objects(coursera):
    glue = RLGlue(from_coursera(coursera.QLearning, step_size=0.1), RandomWalk(), compile=False)
    draws = {glue.rl_init() and glue.agent.plugin.rand_generator.rand() for _ in range(3)}
    assert len(draws) == 3
    assert glue.rl_agent_message("get_q") is glue.agent.plugin.q
    assert glue.rl_agent_message("other") == ""
    glue.rl_cleanup()


def test_the_dictionary_reads_as_a_dictionary(coursera):
    class Reader(coursera.Gambler):
        def agent_init(self, info):
            self.read = [info["lambda"], info.get("gamma", 0.5), info.get("gamma"), "other" in info]
            self.read += [info.pop("num_states"), dict(**info)["alpha"], copy.deepcopy(info)["alpha"]]

    agent = from_coursera(Reader, lambda_=0.3, alpha=2)
    agent.agent_init(CLIFF, np.random.default_rng(0))
    agent.agent_cleanup()
    assert agent.plugin.read == [0.3, 0.5, 0.9, False, 8, 2, 2]


def test_adapted_plug_ins_pass_the_checks_under_their_own_names(coursera):
    cliff = from_coursera(coursera.Cliff, task=CLIFF)
    assert check_environment(cliff).name == "Cliff"
    assert check_agent(from_coursera(coursera.QLearning, step_size=0.1), cliff).name == "QLearning"


@pytest.mark.parametrize(
    ("parameters", "task", "error", "message"),
    [
        ({}, CLIFF, ParameterError, "QLearning needs a value for step_size"),
        ({"step_size": 1, "epsilom": 0}, CLIFF, ParameterError, "Did you mean 'epsilon'"),
        ({"step_size": 1, "task": CLIFF}, CLIFF, ParameterError, "gets its task from the environment"),
        ({"step_size": 1}, None, ParameterError, "Cliff declares no spaces"),
        ({"step_size": 1}, TaskSpec(Discrete(8), Discrete(4)), ProtocolError, r"\(1, 0\).*Grid"),
        ({"step_size": 1}, TaskSpec(Grid(1, 4), Discrete(4)), ProtocolError, r"Cliff returned .*Grid\(1, 4\)"),
        ({"step_size": 1}, TaskSpec(Box(0, [1, 1, 1]), Discrete(4)), ProtocolError, "3 finite number"),
    ],
)
def test_mistakes_are_named(coursera, parameters, task, error, message):
    with pytest.raises(error, match=message):
        run(from_coursera(coursera.QLearning, **parameters), from_coursera(coursera.Cliff, task=task), steps=5)


def test_a_real_sibling_comes_first_and_stand_ins_do_not_stay(tmp_path, monkeypatch):
    (tmp_path / "agent.py").write_text("class BaseAgent:\n    real = True\n")
    monkeypatch.syspath_prepend(tmp_path)
    with stand_ins("coursera"):
        from agent import BaseAgent
        from RLGlue.rl_glue import RLGlue as Theirs
    del sys.modules["agent"]
    assert BaseAgent.real
    assert "RLGlue" not in sys.modules
    with pytest.raises(ProtocolError, match="__main__"):
        Theirs(None, None)
