"""The compiled loop around plain plug-ins, held to what the Python loop does."""

import sys

import numpy as np
import pytest

from gluerl import Box, Discrete, ProtocolError, RLGlue, Step, TaskSpec, engine, run
from gluerl.agents import SarsaLambda
from gluerl.compilation import foreign
from gluerl.environments import MountainCar
from support.plugins import Corridor, Diarist, Scripted, plain

PLANE, LINE = TaskSpec(Box([0, 0], [1, 1]), Box([0, 0], [1, 1])), TaskSpec(Discrete(3), Discrete(2))
USUAL = {PLANE: (0.0, (0.5, 0.5), False), LINE: (0.0, 1, False)}


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    """The loop is compiled from the second step on. It gives the number of times that that has happened."""
    made = []
    monkeypatch.setattr(engine, "PATIENCE", 0)
    monkeypatch.setattr(engine, "LONG_STRETCH", 1)
    monkeypatch.setattr("gluerl.compilation.accelerator.stand_ins", lambda *a: made.append(1) or foreign.stand_ins(*a))
    return made


class Witness:
    def __init__(self, *actions):
        self.actions, self.seen = actions, []

    def agent_init(self, task, rng):
        pass

    def agent_start(self, observation):
        return self.agent_step(None, observation)

    def agent_step(self, reward, observation):
        self.seen.append((reward, observation))
        return self.actions[min(len(self.seen), len(self.actions)) - 1]

    def agent_end(self, reward):
        self.seen.append(reward)


def outcome(task, step, action, recorded, **options):
    usual = USUAL[task]
    agent = Witness(usual[1], usual[1], action, usual[1])
    try:
        result = run(
            agent, Scripted(task, usual[1], usual, usual, step, usual), steps=4, transitions=recorded, **options
        )
    except (ProtocolError, ValueError) as error:
        return type(error), str(error)
    return repr((agent.seen, result.episode_returns, result.episode_truncated, recorded and result.transitions.action))


@pytest.mark.parametrize(
    ("task", "step", "action"),
    [
        (LINE, Step(np.float32(-1), np.int8(2), np.True_), np.True_),
        (LINE, (-1, True, 0, "yes"), np.uint64(1)),
        (LINE, (np.False_, np.True_, None), 0),
        (LINE, (0.0, -1, False), 0),
        (LINE, (0.0, 2**70, False), 0),
        (LINE, (0.0, 1.0, False), 0),
        (LINE, (0.0, np.array(1), False), 0),
        (LINE, (0.0, 1, False), 2),
        (LINE, (0.0, 1, False), None),
        (LINE, ("1", 1, False), 0),
        (LINE, (np.nan, 1, False), 0),
        (LINE, (0.0, 1, np.ones(2)), 0),
        (LINE, [0.0, 1, False], 0),
        (LINE, (1, 0.0, False, False, {}), 0),
        (LINE, None, 0),
        (PLANE, (-1.0, [-1, True], False), [0, 1]),
        (PLANE, (2, np.array([0.1, 9], np.float32), True), np.eye(2)[:, 0]),
        (PLANE, (0.0, ("0.5", 1), False), (0, 0)),
        (PLANE, (0.0, (None, 1), False), (0, 0)),
        (PLANE, (0.0, (np.inf, 1), False), (0, 0)),
        (PLANE, (0.0, (0, 1, 2), False), (0, 0)),
        (PLANE, (0.0, np.zeros((2, 1)), False), (0, 0)),
        (PLANE, (0.0, np.array(1.0), False), (0, 0)),
        (PLANE, (0.0, (0, 0), False), (0, 2)),
    ],
)
@pytest.mark.parametrize("recorded", [False, True])
def test_every_value_is_taken_or_refused_as_in_python(task, step, action, recorded, impatient):
    expected = outcome(task, step, action, recorded, compile=False)
    assert not impatient
    assert outcome(task, step, action, recorded) == expected
    assert impatient


def test_it_keeps_no_reference_to_what_passes_through():
    step, action = (0.25, np.zeros(2), False), [0.5, 0.5]
    agent, world = Witness(action), Scripted(PLANE, step[1], *[step] * 100)
    counts = []
    for steps in (10, 100):
        agent.seen.clear()
        run(agent, world, steps=steps)
        counts.append([sys.getrefcount(value) for value in (step, *step[:2], action)])
    assert counts[0] == counts[1]
    made, fresh = agent.seen[-1], (float("0.25"), np.zeros(2))
    assert [sys.getrefcount(value) for value in made] == [sys.getrefcount(value) for value in fresh]


def test_the_calls_come_in_the_same_order_and_methods_may_be_replaced():
    class Fickle(Diarist):
        def agent_end(self, reward):
            super().agent_end(reward)
            self.agent_step = lambda reward, observation: self.calls.append("left") or 0

    agents = Fickle(), Fickle()
    for agent, compile in zip(agents, (True, False), strict=True):
        run(agent, plain(Corridor)(4), episodes=3, max_episode_steps=3, compile=compile)
    assert agents[0].calls == agents[1].calls
    assert agents[0].calls[3:8] == ["step", "end", "start", "left", "left"]


def test_a_plug_in_that_asks_for_the_counts_gets_them():
    class Asking(Diarist):
        def agent_step(self, reward, observation):
            self.calls.append((glue.rl_num_steps(), glue.rl_return()))
            return 1

    glue = RLGlue(agent := Asking(), Corridor(5))
    glue.rl_init()
    glue.rl_episode()
    assert (agent.calls[2:-1], glue.speed) == ([(2, -1), (3, -2), (4, -3)], "half-compiled")


def test_a_late_edit_of_the_compiled_side_takes_effect_at_once():
    class Meddling(plain(MountainCar)):
        def env_step(self, action):
            if self.steps == 50:
                self.agent.epsilon = 1.0
            return super().env_step(action)

    results = []
    for compile in (True, False):
        world = Meddling()
        world.agent = SarsaLambda()
        result = run(world.agent, world, steps=120, window=7, compile=compile)
        results.append((world.agent.weights.tolist(), world.position, result.window_rewards.tolist(), result.speed))
    assert results[0] == results[1]
