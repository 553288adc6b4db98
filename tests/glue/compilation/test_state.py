"""The Python objects are right after a run, however it ends and whatever is shared."""

import gc
import signal
import threading
import time
from collections import Counter as Counted

import numpy as np
import pytest

from gluerl import Box, CompileError, Discrete, Environment, RLGlue, Step, TaskSpec, compiled, run
from gluerl.agents import SarsaLambda, TDLambda
from support.plugins import Corridor, Rightward, plain

speeds = pytest.mark.parametrize(
    ("world", "speed"), [(Corridor, "compiled"), (plain(Corridor), "half-compiled")], ids=["whole", "half"]
)


@compiled
class Tally(Rightward):
    def __init__(self, increment=0.5, fail_at=-1):
        self.increment, self.fail_at = increment, fail_at

    def agent_init(self, task, rng):
        self.total, self.calls, self.seen, self.recent = 0, 0, [], [0]
        self.first, self.second = np.zeros(2), np.ones(2)
        self.table = np.arange(6.0).reshape(3, 2)
        self.row = self.table[0]

    def agent_step(self, reward, observation):
        self.calls += 1
        self.total += self.increment
        self.seen.append(observation)
        self.recent[0] = self.recent[-1] + 0.25
        self.first, self.second = self.second, self.first + 1
        self.row = self.table[observation % 3]
        if self.calls == self.fail_at:
            raise KeyError("asked to")
        return 1


@speeds
def test_an_int_that_gains_a_fraction_is_not_truncated(world, speed):
    agent = Tally()
    assert run(agent, world(), episodes=1).speed == speed
    assert (agent.total, agent.calls, agent.recent) == (2.0, 4, [1.0])
    assert type(agent.calls) is int


@speeds
def test_rebound_arrays_and_appended_lists_come_back(world, speed):
    agent, environment = Tally(), world()
    run(agent, environment, episodes=1)
    seen, recent = agent.seen, agent.recent
    assert run(agent, environment, steps=2, resume=True).speed == speed
    assert agent.seen is seen
    assert agent.recent is recent
    assert (seen, recent) == ([1, 2, 3, 4, 1, 2], [1.5])
    assert (agent.first.tolist(), agent.second.tolist()) == ([3, 3], [4, 4])


def test_a_view_that_compiled_code_took_keeps_its_array_alive():
    agent = Tally()
    run(agent, Corridor(), steps=2)
    agent.table[2, 0] = 9
    del agent.table
    gc.collect()
    litter = [np.full((3, 2), -1.0) for _ in range(100)]
    assert agent.row.tolist() == [9, 5], litter


@speeds
def test_objects_are_right_after_an_exception(world, speed):
    agent, environment = Tally(fail_at=3), world()
    with pytest.raises(KeyError, match="asked to"):
        run(agent, environment, episodes=1)
    assert (agent.total, agent.seen, environment.position, type(agent)) == (1.5, [1, 2, 3], 3, Tally)


@compiled
class Slow(Rightward):
    def __init__(self):
        self.calls, self.sum = 0, 0.0

    def agent_step(self, reward, observation):
        self.calls += 1
        for _ in range(300_000):
            self.sum += self.rng.random()
        return 0


def test_ctrl_c_stops_a_compiled_run_and_leaves_the_objects_right():
    agent, sent = Slow(), []
    assert run(agent, Corridor(), steps=1).speed == "compiled"

    def interrupt():
        sent.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    threading.Timer(0.3, interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        run(agent, Corridor(), steps=10**12)
    assert time.monotonic() - sent[0] < 1
    assert agent.calls > 1
    assert agent.sum == pytest.approx(agent.calls * 150_000, rel=0.01)


@speeds
def test_edits_between_calls_take_effect(world, speed):
    agent = Tally()
    glue = RLGlue(agent, world())
    glue.rl_init()
    glue.rl_episode(3)
    agent.increment = 10
    glue.rl_step()
    assert agent.total == 11
    agent.total, agent.increment = 0, 0.25
    agent.recent[0] = 7
    glue.rl_episode()
    assert (agent.total, agent.recent, glue.speed) == (1.0, [8.0], speed)


def test_edits_in_a_callback_take_effect():
    def explore_no_more(agent):
        agent.epsilon = 0

    returns = [
        run(SarsaLambda(epsilon=1.0), Corridor(), episodes=40, callback=explore_no_more, every_episodes=[30], compile=c)
        for c in (True, False)
    ]
    assert returns[0].speed == "compiled"
    assert returns[0].episode_lengths.tolist() == returns[1].episode_lengths.tolist()
    assert returns[0].episode_lengths[30:].mean() < 6 < returns[0].episode_lengths[:30].mean()


@compiled
class Counter:
    def __init__(self):
        self.count = 0

    def bump(self):
        self.count += 1
        return self.count


@compiled
class Bumping(Rightward):
    def __init__(self, counter, log):
        self.counter, self.log = counter, log

    def agent_step(self, reward, observation):
        self.log.append(self.counter.bump())
        return 1


@compiled
class BumpingCorridor(Corridor):
    def __init__(self, counter, log):
        self.length, self.counter, self.log = 4, counter, log

    def env_step(self, action):
        self.log.append(-self.counter.bump())
        return super().env_step(action)


@pytest.mark.parametrize(("world", "speed"), [(BumpingCorridor, "compiled"), (plain(BumpingCorridor), "plain")])
def test_two_objects_may_share_a_child_and_a_list(world, speed):
    counter, log = Counter(), []
    assert run(Bumping(counter, log), world(counter, log), episodes=1).speed == speed
    assert (counter.count, log) == (5, [-1, 2, -3, 4, -5])


def test_a_dict_that_the_plain_side_changes_is_not_copied():
    prices = {0: 0}

    @compiled
    class Paying(Rightward):
        def agent_step(self, reward, observation):
            self.paid += self.prices[0]
            return 1

    class Inflating(Corridor):
        def env_step(self, action):
            self.prices[0] += 1
            return super().env_step(action)

    agent, environment = Paying(), Inflating()
    agent.paid, agent.prices, environment.prices = 0, prices, prices
    assert (run(agent, environment, steps=4).speed, agent.paid) == ("plain", 1 + 2 + 3 + 4)


def test_a_plain_agent_that_peeks_at_a_compiled_environment_sees_the_truth():
    environment, peeks = Corridor(), []

    class Peeking(Rightward):
        def agent_step(self, reward, observation):
            peeks.append(environment.position)
            return 1

    result = run(Peeking(), environment, episodes=1)
    assert peeks == [1, 2, 3, 4]
    assert (result.speed, type(environment)) == ("plain", Corridor)
    assert "uses the environment's attributes" in result.notes[-1]


def test_a_global_that_changes_under_compiled_code_is_reported():
    bonus = np.zeros(1)

    @compiled
    class Reading(Corridor):
        def env_step(self, action):
            return Step(bonus[0], 0, False)

    class Writing(Rightward):
        def agent_step(self, reward, observation):
            bonus[0] += 1
            return 1

    with pytest.raises(CompileError, match="`bonus` changed during the run"):
        run(Writing(), Reading(), steps=3)


@compiled
class InPlace(Environment):
    def env_init(self, rng):
        self.state = np.zeros(2)
        return TaskSpec(Box([0, 0], [9, 9]), Discrete(2))

    def env_start(self):
        return self.state

    def env_step(self, action):
        self.state += 1
        return Step(0.0, self.state, False)


@compiled
class Hoarder(Rightward):
    def __init__(self):
        self.kept = []

    def agent_step(self, reward, observation):
        self.kept.append(observation)
        return 1


@pytest.mark.parametrize("agent", [Hoarder, plain(Hoarder)])
@pytest.mark.parametrize("world", [InPlace, plain(InPlace)])
def test_an_observation_never_changes_once_handed_out(agent, world):
    hoarder = agent()
    run(hoarder, world(), steps=3)
    assert [observation.tolist() for observation in hoarder.kept] == [[1, 1], [2, 2], [3, 3]]


def test_an_undecorated_subclass_runs_its_own_code_plain():
    class Counting(SarsaLambda):
        def agent_end(self, reward):
            self.endings = {"last": reward}
            super().agent_end(reward)

    agent = Counting()
    result = run(agent, Corridor(), episodes=2)
    assert (result.speed, agent.endings) == ("half-compiled", {"last": -1})
    assert result.notes == ("Counting is not @compiled.",)


def test_a_built_in_with_a_part_that_cannot_compile_runs_plain(monkeypatch, caplog):
    monkeypatch.setattr("gluerl.driver.PATIENCE", 0)
    moves = Counted(range(6))
    result = run(TDLambda(policy=lambda observation, rng: moves[observation]), Corridor(), episodes=2)
    assert (result.speed, result.episode_lengths.tolist()) == ("half-compiled", [5, 5])
    assert f"{__file__}, line" in result.notes[0]
    assert "`moves` is a Counter" in result.notes[0]
    assert caplog.messages == [f"This run is slower than it could be. {result.notes[0]}"]
