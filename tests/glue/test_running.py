import copy
import os
import pty
import random
import subprocess
import sys

import numpy as np
import pytest

from gluerl import DivergedError, ParameterError, TaskError, compiled, run
from gluerl.agents import ActionSet, RandomAgent, RecognizerModel, SarsaLambda, TDLambda, WatkinsQLambda
from gluerl.environments import MountainCar, PuddleWorld, RandomWalk, ShipSteering
from support.plugins import Corridor, Diarist, Rightward, plain


def episodes_of(result):
    return list(zip(result.episode_lengths, result.episode_returns, result.episode_truncated, strict=True))


@pytest.mark.parametrize("compile_", [True, False])
@pytest.mark.parametrize(
    ("budget", "expected"),
    [
        ({"episodes": 2}, [(5, -5, False)] * 2),
        ({"steps": 12}, [(5, -5, False), (5, -5, False), (2, -2, True)]),
        ({"steps": 10}, [(5, -5, False)] * 2),
        ({"steps": 7, "episodes": 1}, [(5, -5, False)]),
        ({"episodes": 2, "max_episode_steps": 4}, [(4, -4, True)] * 2),
        ({"episodes": 1, "max_episode_steps": 5}, [(5, -5, False)]),
        ({"episodes": 0}, []),
    ],
)
def test_episodes_are_recorded(budget, expected, compile_):
    result = run(Rightward(), Corridor(), compile=compile_, **budget)
    assert episodes_of(result) == expected
    assert (result.episodes, result.steps) == (len(expected), -result.total_reward)


def test_a_cut_episode_gets_its_last_step_and_then_the_cutoff():
    agent = Diarist()
    run(agent, Corridor(), steps=3, max_episode_steps=2)
    assert agent.calls == ["init", "start", "step", "step", "cutoff", "start", "step", "cutoff", "cleanup"]


def test_subclassing_and_the_optional_methods_are_optional():
    class Bare:
        agent_init = agent_end = lambda *_: None
        agent_start = agent_step = lambda *_: 1

    assert run(Bare(), Corridor(), steps=7).episode_lengths.tolist() == [5, 2]


def test_records_longer_than_the_rings_agree_with_the_transitions():
    result = run(RandomAgent(), RandomWalk(5), steps=50_001, max_episode_steps=6, window=7, transitions=True)
    data = result.transitions
    ends = np.flatnonzero(data.terminal | data.truncated)
    assert len(data) == 50_001
    assert np.array_equal(np.cumsum(result.episode_lengths), ends + 1)
    assert np.array_equal(result.episode_truncated, data.truncated[ends])
    assert np.array_equal(result.episode_returns, data.reward[ends])
    assert np.array_equal(result.window_rewards, data.reward.reshape(-1, 7).sum(axis=1))
    follows = np.setdiff1d(np.arange(50_000), ends)
    assert np.array_equal(data.next_observation[follows], data.observation[follows + 1])
    assert set(data.observation[ends[:-1] + 1]) == {2}


def test_a_continuing_task_is_recorded_in_windows():
    result = run(RandomAgent(), PuddleWorld(), steps=12_345, transitions=True)
    assert result.window_lengths.tolist() == [100] * 123 + [45]
    sums = np.add.reduceat(result.transitions.reward, np.arange(0, 12_345, 100))
    assert result.window_rewards == pytest.approx(sums)
    assert result.transitions.observation.shape == (12_345, 2)
    with pytest.raises(ParameterError, match="continuing task"):
        run(RandomAgent(), PuddleWorld(), episodes=1)


@pytest.mark.parametrize(
    ("make", "world"),
    [
        (lambda kind: kind(SarsaLambda)(traces="clearing"), MountainCar),
        (lambda kind: kind(WatkinsQLambda)(), MountainCar),
        (lambda kind: kind(TDLambda)(), RandomWalk),
        (lambda kind: kind(RecognizerModel)(ActionSet([0, 1, 2, 3])), PuddleWorld),
        (lambda kind: kind(TDLambda)(), ShipSteering),
    ],
)
def test_built_ins_give_the_same_bits_at_every_speed(make, world):
    def same(cls):
        return cls

    outcomes, speeds = [], []
    for agent_kind, world_kind in [(same, same), (same, plain), (plain, same), (plain, plain)]:
        agent = make(agent_kind)
        result = run(agent, world_kind(world)(), steps=1500, max_episode_steps=700, seed=1)
        outcomes.append((agent.weights.tobytes(), episodes_of(result)))
        speeds.append(result.speed)
    assert speeds == ["compiled", "half-compiled", "half-compiled", "plain"]
    assert outcomes[1:] == outcomes[:-1]
    assert agent.weights.any()


def test_the_environments_randomness_is_the_same_whatever_the_agent_draws():
    greedy = run(TDLambda(policy=lambda observation, rng: 0), RandomWalk(), episodes=5, seed=2, compile=False)
    drawing = run(RandomAgent(), RandomWalk(), episodes=5, seed=2)
    assert episodes_of(greedy) == episodes_of(drawing) != episodes_of(run(RandomAgent(), RandomWalk(), episodes=5))


def test_global_random_state_is_left_alone():
    before = random.getstate(), np.random.get_state()[1].tobytes()  # noqa: NPY002
    run(SarsaLambda(), MountainCar(), steps=100)
    assert (random.getstate(), np.random.get_state()[1].tobytes()) == before  # noqa: NPY002


def test_callbacks_measure_without_changing_the_run():
    watched, unwatched = SarsaLambda(), SarsaLambda()
    result = run(
        watched,
        MountainCar(),
        steps=2500,
        callback=lambda agent: (agent.clock.steps, agent.action_values([-0.5, 0.0])),
        every_steps=1000,
    )
    run(unwatched, MountainCar(), steps=2500)
    assert result.speed == "compiled"
    assert [steps for steps, _ in result.measurements] == result.measurement_steps.tolist() == [1000, 2000]
    assert np.array_equal(watched.weights, unwatched.weights)


def test_a_measurement_keeps_the_value_that_it_had_then():
    class Counting(Rightward):
        def agent_init(self, task, rng):
            self.visits = np.zeros(6)

        def agent_step(self, reward, observation):
            self.visits[observation] += 1
            return 1

    result = run(Counting(), Corridor(), steps=3, callback=lambda a: {"visits": [a.visits]}, every_steps=1)
    assert [taken["visits"][0].sum() for taken in result.measurements] == [1, 2, 3]


def test_callbacks_by_episode_and_at_given_counts():
    result = run(Rightward(), Corridor(), episodes=4, callback=id, every_episodes=2, every_steps=[7, 0, 10, 99])
    assert result.measurement_steps.tolist() == [0, 7, 10, 20]
    assert result.measurement_episodes.tolist() == [0, 1, 2, 4]


@pytest.mark.parametrize("seed", [None, 5])
def test_resuming_continues_the_same_run(seed):
    whole, halves, environment = SarsaLambda(), SarsaLambda(), MountainCar()
    expected = run(whole, MountainCar(), episodes=4, seed=5).episode_lengths.tolist()
    first = run(halves, environment, episodes=2, seed=5)
    halves, environment = copy.deepcopy((halves, environment))
    second = run(halves, environment, episodes=2, seed=seed, resume=True)
    assert [*first.episode_lengths, *second.episode_lengths] == expected
    assert np.array_equal(whole.weights, halves.weights)


def test_a_new_seed_on_resuming_takes_effect():
    def resumed(first_seed, second_seed):
        agent, environment = RandomAgent(), RandomWalk()
        run(agent, environment, episodes=1, seed=first_seed)
        return episodes_of(run(agent, environment, episodes=5, seed=second_seed, resume=True))

    assert resumed(0, 7) == resumed(1, 7) != resumed(0, 8)


def test_evaluation_keeps_what_was_learned_and_does_not_explore():
    agent = SarsaLambda(epsilon=0.5)
    run(agent, Corridor(), episodes=300)
    learned = agent.weights
    assert run(agent, Corridor(), episodes=20, learn=False).episode_lengths.tolist() == [5] * 20
    assert np.array_equal(agent.weights, learned)
    run(agent, Corridor(), episodes=1, resume=True)
    assert not np.array_equal(agent.weights, learned)


def test_what_cannot_be_resumed_or_frozen_is_refused():
    with pytest.raises(ValueError, match="has not run yet"):
        run(SarsaLambda(), Corridor(), steps=1, resume=True)
    with pytest.raises(TaskError, match="agent_freeze"):
        run(Rightward(), Corridor(), steps=1, learn=False)
    agent = SarsaLambda()
    run(agent, Corridor(), steps=1)
    with pytest.raises(TaskError, match=r"Discrete\(6\).*Discrete\(9\)"):
        run(agent, Corridor(9), steps=1, resume=True)


def test_divergence_is_reported_with_its_step_and_the_records_so_far():
    steps = []
    for compile_ in (True, False):
        agent = TDLambda(alpha=3.0, lambda_=0.9)
        with pytest.raises(DivergedError, match=r"At step [\d,]+: The weights have diverged") as error:
            run(agent, RandomWalk(), episodes=10_000, compile=compile_)
        assert error.value.step == error.value.result.steps == agent.clock.steps + 1
        assert error.value.result.episode_lengths.sum() == error.value.step
        with pytest.raises(DivergedError):
            agent.value(3)
        steps.append(error.value.step)
    assert steps[0] == steps[1]


SLOW_RUN = """
import time
from gluerl import run
from support.plugins import Corridor, Rightward
run(Rightward(), Corridor(), steps=30, compile=False, callback=lambda _: time.sleep(0.05), every_steps=1)
"""


def test_progress_shows_on_a_terminal_only():
    command = [sys.executable, "-c", SLOW_RUN]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "TERM": "xterm", "COLUMNS": "120"}
    screen, terminal = pty.openpty()
    subprocess.run(command, env=environment, stderr=terminal, check=True)
    assert "Rightward on Corridor" in os.read(screen, 65536).decode()
    os.close(screen)
    os.close(terminal)
    assert subprocess.run(command, env=environment, capture_output=True, check=True).stderr == b""


def test_a_notebook_hears_of_a_compilation_once(monkeypatch, capsys, tmp_path):
    @compiled
    class Unheard(Rightward):
        def agent_end(self, reward):
            self.last_words = reward

    monkeypatch.setenv("GLUERL_CACHE", str(tmp_path))
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    for _ in range(2):
        run(Unheard(), Corridor(), episodes=2)
    assert capsys.readouterr().err.count("Compiling") == 1
