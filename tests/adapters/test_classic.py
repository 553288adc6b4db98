import sys
from types import ModuleType

import numpy as np
import pytest

from gluerl import Discrete, ProtocolError, RLGlue, TaskError, TaskSpec, check_agent, check_environment, run
from gluerl.adapters import from_classic, stand_ins
from gluerl.adapters.classic_parser import TaskSpecParser
from gluerl.adapters.classic_types import Action, Observation
from gluerl.agents import RandomAgent, WatkinsQLambda
from gluerl.environments import ChainWalk, ShipSteering

MIXED = (
    "VERSION RL-Glue-3.0 PROBLEMTYPE continuing DISCOUNTFACTOR .5 OBSERVATIONS INTS (2 0 POSINF) DOUBLES (UNSPEC .5) "
    "CHARCOUNT 2 ACTIONS INTS (1 4) REWARDS (NEGINF 1.5) EXTRA by me"
)


def test_our_agent_configures_itself_from_ranges_that_do_not_start_at_zero(classic):
    agent = WatkinsQLambda(alpha=1, lambda_=0, epsilon=1)
    run(agent, from_classic(classic.Walk), episodes=50, compile=False)
    assert agent.action_values(0)[2] == pytest.approx(-(1 + 0.9 + 0.81 + 0.729))


def test_a_classic_agent_gets_the_environments_own_spec_and_numbers(classic):
    agent, walk = from_classic(classic.Wanderer), from_classic(classic.Walk)
    glue = RLGlue(agent, walk)
    glue.rl_init()
    assert all(glue.rl_episode(0) for _ in range(5))
    assert agent.plugin.spec.ts == walk.plugin.env_init()
    assert {tuple(each.intArray) for each in agent.plugin.seen} == {(5,), (6,), (7,), (8,)}
    assert (glue.rl_env_message("hi"), glue.rl_agent_message("hi")) == ("HI", "")
    glue.rl_cleanup()


def test_a_classic_agent_steers_our_ship(classic):
    agent = from_classic(classic.Wanderer)
    steps = run(agent, ShipSteering(start=(70, 70, 0, 0)), steps=9, transitions=True, compile=False).transitions
    assert [each.doubleArray for each in agent.plugin.seen[:9]] == steps.observation.tolist()
    assert len(np.unique(steps.action)) == 9


def test_flag_two_is_a_cut_off(classic):
    walk = from_classic(classic.Walk, flag=2)
    steps = run(RandomAgent(), walk, episodes=3, transitions=True, compile=False).transitions
    assert (steps.terminal.sum(), steps.truncated.sum()) == (0, 3)


def test_the_seed_reaches_global_and_private_generators(classic):
    assert "seeding" in check_agent(from_classic(classic.Wanderer)).passed
    assert "seeding" in check_environment(from_classic(classic.Walk)).passed


def test_a_task_takes_the_place_of_an_empty_spec(classic):
    with pytest.raises(TaskError, match="empty"):
        run(RandomAgent(), from_classic(classic.Walk, spec=""), steps=1, compile=False)
    walk = from_classic(classic.Walk, spec="", task=TaskSpec(Discrete(10), Discrete(2)))
    steps = run(RandomAgent(), walk, episodes=1, transitions=True, compile=False).transitions
    assert steps.observation[-1] == 8


def test_mixed_observations_arrive_whole(classic):
    class Mixed(classic.Walk):
        def env_start(self):
            observation = Observation(0, 1, 2)
            observation.intArray, observation.charArray[0] = np.array([3, 70]), "é"
            return observation

    agent = from_classic(classic.Wanderer)
    glue = RLGlue(agent, from_classic(Mixed, spec=MIXED))
    glue.rl_init()
    assert glue.rl_start().observation.tolist() == [3, 70, 0, 233, 0]
    assert vars(agent.plugin.seen[0]) == {"intArray": [3, 70], "doubleArray": [0.0], "charArray": ["é", "\0"]}
    glue.rl_cleanup()


def test_a_bare_number_is_not_an_action(classic):
    class Careless(classic.Wanderer):
        def agent_start(self, observation):
            return 1

    with pytest.raises(ProtocolError, match=r"Careless chose the action 1, .*intArray"):
        run(from_classic(Careless), from_classic(classic.Walk), steps=1)


def test_the_parser_answers_in_the_codecs_forms():
    parser = TaskSpecParser(MIXED)
    assert (parser.getProblemType(), parser.getDiscountFactor(), parser.getExtra()) == ("continuing", 0.5, "by me")
    assert parser.getIntObservations() == [[0, "POSINF"]] * 2
    assert (parser.getDoubleObservations(), parser.getDoubleActions()) == ([["UNSPEC", 0.5]], [])
    assert (parser.getCharCountObservations(), parser.getRewardRange()) == (2, [["NEGINF", 1.5]])
    assert parser.getActions() == "INTS (1 4) DOUBLES (0 0 0) CHARCOUNT 0"
    assert [parser.isSpecial(end) for end in parser.getIntObservations()[0]] == [False, True]
    private = TaskSpecParser("VERSION Mine 1 2")
    assert (private.valid, private.getVersion(), private.getIntActions()) == (False, "Mine", "")


def test_a_copy_of_a_value_is_equal_and_separate():
    action = Action(2, 1)
    twin = Observation.fromAbstractType(action)
    assert twin.sameAs(action)
    twin.intArray[0] = 1
    assert not twin.sameAs(action)


def test_another_rlglue_is_hidden_only_meanwhile(monkeypatch):
    monkeypatch.setitem(sys.modules, "rlglue", other := ModuleType("rlglue"))
    with stand_ins("classic"):
        import rlglue.types
    assert rlglue.types.Action is Action
    assert sys.modules["rlglue"] is other


def test_a_checkpoint_keeps_the_generator_of_the_class(classic, tmp_path):
    def wander(steps, **options):
        agent = from_classic(classic.Wanderer)
        return run(agent, ChainWalk(4), steps=steps, transitions=True, compile=False, **options)

    wander(30, checkpoint=tmp_path / "run")
    resumed = wander(90, checkpoint=tmp_path / "run")
    assert resumed.transitions.action.tolist() == wander(90).transitions.action.tolist()
