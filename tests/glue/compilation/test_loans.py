"""Objects go to machine code and back at each stop. That must lose nothing, miss no change, and not cost too much."""

import gc
import weakref

import numpy as np
import pytest

from gluerl import CompileError, compiled, run
from gluerl.compilation import twins
from gluerl.compilation.mirror import Mirror
from support.plugins import Corridor, Rightward

COUNTS = [0]


@compiled
class Keeper(Rightward):
    def __init__(self, counts):
        self.log, self.counts, self.walls = [], counts, {9}

    def agent_step(self, reward, observation):
        self.counts[0] += 1 + (observation in self.walls)
        self.log.append(observation)
        return 1


def test_a_long_list_is_not_copied_at_every_one_of_many_stops(monkeypatch):
    loans, push = [], Mirror.push
    monkeypatch.setattr(Mirror, "push", lambda *arguments: loans.append(1) or push(*arguments))
    agent, marks = Keeper([0] * 20_000), [*range(1, 200), 10_000]
    result = run(agent, Corridor(), episodes=10_000, callback=lambda agent: agent.counts[0], every_episodes=marks)
    assert list(result.measurements) == [4 * mark for mark in marks]
    assert len(loans) < 12
    assert "frequent stops" in result.notes[0]
    assert run(agent, Corridor(), episodes=10_000, callback=id, every_episodes=1000).speed == "compiled"


def test_ctrl_c_while_the_lists_are_brought_up_to_date_loses_nothing(monkeypatch):
    def interrupted(original, keys, items):
        monkeypatch.undo()
        original.clear()
        raise KeyboardInterrupt

    monkeypatch.setattr(twins, "_refill", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(agent := Keeper([0, 7]), Corridor(), episodes=1)
    assert (agent.counts, agent.log) == ([4, 7], [1, 2, 3, 4])


class Counting(Corridor):
    def env_step(self, action):
        COUNTS[0] += 100
        return super().env_step(action)


class Building(Corridor):
    def env_step(self, action):
        (self.walls or self.agent.walls).add(3)
        return super().env_step(action)


def test_a_list_that_the_plain_side_knows_as_a_global_keeps_the_changes_of_both():
    COUNTS[0] = 0
    run(Keeper(COUNTS), Counting(), episodes=1)
    assert COUNTS == [504]


@pytest.mark.parametrize("directly", [True, False])
def test_the_plain_side_can_change_a_set_that_the_compiled_side_only_reads(directly):
    agent, world = Keeper([0]), Building()
    world.agent, world.walls = agent, directly and agent.walls
    run(agent, world, episodes=1)
    assert agent.counts == [5]


@compiled
class Annealing(Rightward):
    def __init__(self, reads):
        self.rate, self.weights, self.total, self.start = 1.0, np.zeros(1), 0.0, 2.0
        self.read = {"rate": lambda: self.rate, "weights": lambda: self.weights[0], "start": lambda: self.start}[reads]

    def agent_step(self, reward, observation):
        self.total += self.read()
        self.rate /= 2
        self.weights[0] += 1
        return 1


@pytest.mark.parametrize("name", ["rate", "weights"])
def test_a_lambda_cannot_read_an_attribute_that_changes(name):
    with pytest.raises(CompileError, match=f"`self.{name}` change. during the run"):
        run(Annealing(name), Corridor(), episodes=1)


def test_agents_that_their_lambdas_refer_to_do_not_pile_up():
    agents = weakref.WeakSet()
    for _ in range(40):
        agents.add(agent := Annealing("start"))
        run(agent, Corridor(), episodes=1)
    gc.collect()
    assert agent.total == 8
    assert len(agents) < 12
