"""Planning with option models, against exact solutions, and the agent that runs the plan."""

import numpy as np
import pytest

from gluerl import DivergedError, ParameterError, TaskError, check_agent, load, run, save
from gluerl.agents import ActionSet, Option, OptionModels, RandomAgent, TabularAgent, plan_options, value_iteration
from gluerl.environments import EpisodicPuddleWorld, Gridworld
from support.dense_control import Nim

WORLD = Gridworld("SSSS\nS#XS\nSSSG\nX = -1 end", slip=0.2)
MODEL = WORLD.model()
FLOOR = np.flatnonzero(MODEL.start)
SETS = ([0, 1], [1, 2], [2, 3], [0])
SKEWED = np.array([0.1, 0.5, 0.1, 0.3])


def fitted(options, world=WORLD, steps=400_000, behaviour=None, gamma=0.9, compile=True):
    agent = behaviour or RandomAgent()
    result = run(agent, world, steps=steps, max_episode_steps=10, seed=0, transitions=True, compile=compile)
    return OptionModels(options, gamma=gamma).fit(result.transitions, result.task, compile=compile), result.transitions


def exact_option_values(b, beta):
    states, rewards, successors = MODEL.states, [], []
    for actions in SETS:
        pi = np.tile(b * np.isin(range(4), actions) / b[actions].sum(), (states, 1))
        moves = 0.9 * MODEL.moves(pi).toarray()
        visits = np.linalg.inv(np.eye(states) - (1 - beta) * moves)
        rewards.append(visits @ (pi * MODEL.rewards).sum(axis=1))
        successors.append(visits @ moves * beta)
    q = np.zeros((len(SETS), states))
    for _ in range(500):
        q = np.array(rewards) + np.array(successors) @ q.max(axis=0)
    return q.T


def mean_discounted_return(agent):
    steps = run(agent, WORLD, episodes=40_000, seed=1, transitions=True).transitions
    starts, rows = steps.episode_starts(), np.arange(len(steps))
    return (steps.reward * 0.9 ** (rows - np.maximum.accumulate(rows * starts))).sum() / starts.sum()


def test_single_actions_give_the_optimal_values():
    plan = plan_options(fitted([Option(ActionSet([a]), beta=1) for a in range(4)])[0])
    assert np.array([plan.option_values(s) for s in FLOOR]) == pytest.approx(value_iteration(MODEL).q[FLOOR], abs=0.03)


def test_the_agent_earns_the_exact_values_of_options_on_a_behaviour_that_it_was_not_told():
    behaviour = TabularAgent(np.tile(SKEWED, (MODEL.states, 1)))
    learner, log = fitted([Option(ActionSet(each), beta=0.3) for each in SETS], behaviour=behaviour)
    plan, q = plan_options(learner, log), exact_option_values(SKEWED, 0.3)
    assert np.array([plan.option_values(s) for s in FLOOR]) == pytest.approx(q[FLOOR], abs=0.04)
    assert mean_discounted_return(plan) == pytest.approx(MODEL.start @ q.max(axis=1), abs=0.015)
    for interrupt in False, True:
        steps = run(plan_options(learner, log, interrupt=interrupt), WORLD, steps=1000, transitions=True).transitions
        pairs = zip(steps.observation, steps.action, strict=True)
        assert all(action in SETS[plan.choice(state)] for state, action in pairs) == interrupt


def test_it_passes_the_check_and_survives_saving(tmp_path):
    plan = plan_options(*fitted([Option(ActionSet(each), beta=0.3) for each in SETS]))
    assert "compiled" in check_agent(plan, WORLD).passed
    save(plan, tmp_path / "plan.gluerl")
    assert np.array_equal(load(tmp_path / "plan.gluerl").option_values(0), plan.option_values(0))
    with pytest.raises(TaskError, match="Fit them with that task"):
        run(plan, EpisodicPuddleWorld(), steps=1)


def test_initiation_sets_are_kept_and_a_state_outside_all_of_them_is_named():
    east, north = (
        Option(ActionSet([1]), 1, lambda state: state == 2),
        Option(ActionSet([0]), 1, lambda state: state < 3),
    )
    plan = plan_options(*fitted([east, north], Gridworld("SSSS\nSSSG"), steps=3000, compile=False))
    assert [plan.choice(s) for s in (0, 2, 4)] == [1, 0, None]
    assert plan.option_values(2)[0] == pytest.approx(1, abs=1e-3)
    assert plan.option_values(0)[0] == plan.value(4) == -np.inf
    with pytest.raises(TaskError, match="No option can start in 4"):
        run(plan, Gridworld("SSSS\nSSSG", start=0), steps=5, compile=False)


def test_an_option_stops_where_none_of_its_actions_is_allowed():
    learner, log = fitted([Option(ActionSet([a]), beta=0.1) for a in range(3)], Nim(), steps=2000, compile=False)
    steps = run(plan_options(learner, log), Nim(), steps=300, transitions=True, compile=False).transitions
    assert (steps.action < steps.observation).all()


def test_what_cannot_be_planned_is_refused():
    options = [Option(ActionSet([0]), beta=0.5)]
    with pytest.raises(ParameterError, match="needs OptionModels"):
        plan_options(options)
    with pytest.raises(ParameterError, match="learned nothing yet"):
        plan_options(OptionModels(options))
    learner, _ = fitted(options, Gridworld("S\nS = -1", continuing=True), steps=2000, gamma=1, compile=False)
    with pytest.raises(DivergedError, match="must reach an ending"):
        plan_options(learner, max_iterations=200)
    with pytest.raises(TaskError, match="Gather more data"):
        plan_options(learner, fewest=10_000)
