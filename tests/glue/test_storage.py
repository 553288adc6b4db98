"""The uninterrupted run is the reference for checkpoints, and the agent in memory for saved ones."""

import collections
import functools
import json
import os
import random
import re
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from scipy import sparse

from gluerl import ParameterError, StorageError, load, run, save
from gluerl.agents import ActionSet, Linear, PerEpisode, RecognizerModel, SarsaLambda, TDLambda, TileCoding
from gluerl.environments import MountainCar, PuddleWorld, RandomWalk
from support.plugins import Corridor, Rightward


def sarsa():
    return SarsaLambda(epsilon=Linear(0.5, 0, 20_000), lambda_=PerEpisode(Linear(0.9, 0.5, 30)))


def assert_same(one, other):
    fields = [
        vars(result) | {"transitions": result.transitions and vars(result.transitions)} for result in (one, other)
    ]
    np.testing.assert_equal(*({k: v for k, v in each.items() if k not in ("speed", "notes")} for each in fields))


class Interrupting:
    """A callback that measures, and sends Ctrl-C at its n-th call."""

    def __init__(self, at=None):
        self.left = at

    def __call__(self, agent):
        self.left = self.left and self.left - 1
        if self.left == 0:
            self.left = None
            signal.raise_signal(signal.SIGINT)
        return agent.weights.sum(), agent.weights[0, :3]


@pytest.mark.parametrize(
    ("make", "world", "options"),
    [
        (sarsa, MountainCar, {"steps": 30_000, "every_episodes": 7, "max_episode_steps": 900}),
        (lambda: RecognizerModel(ActionSet([0, 1, 2, 3])), PuddleWorld, {"steps": 20_001, "transitions": True}),
        (lambda: TDLambda(alpha=lambda t: 1 / (9 + t)), RandomWalk, {"episodes": 60, "compile": False}),
    ],
)
def test_a_run_that_is_interrupted_twice_equals_one_that_is_not(make, world, options, tmp_path):
    options = options | {"seed": 3, "every_steps": 700}
    whole = make()
    expected = run(whole, world(), callback=Interrupting(), **options)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            run(make(), world(), callback=Interrupting(at=2), checkpoint=tmp_path / "run", **options)
    for _ in range(2):  # The second finds it finished.
        agent = make()
        assert_same(run(agent, world(), callback=Interrupting(), checkpoint=tmp_path / "run", **options), expected)
        assert agent.weights.tobytes() == whole.weights.tobytes()
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert os.listdir(tmp_path) == ["run"]


def test_a_larger_budget_carries_on_in_mid_episode(tmp_path):
    agent, environment = sarsa(), MountainCar()
    for steps in (1234, 5000):
        result = run(agent, environment, steps=steps, checkpoint=tmp_path / "run")
    assert_same(result, run(sarsa(), MountainCar(), steps=5000))
    with pytest.raises(StorageError, match="already past this budget"):
        run(agent, environment, steps=10, checkpoint=tmp_path / "run")


KILLED = """
import sys
from gluerl import run
from gluerl.agents import SarsaLambda
from gluerl.environments import MountainCar
path, seconds = sys.argv[1], float(sys.argv[2])
run(SarsaLambda(), MountainCar(), steps=10**9, compile=False, checkpoint=path, checkpoint_seconds=seconds)
"""


def steps_in(path):
    with np.load(path, allow_pickle=False) as archive:
        return json.loads(archive["state"].tobytes())["steps"]


@pytest.mark.parametrize(("how", "seconds"), [(signal.SIGKILL, 0), (signal.SIGTERM, 60)])
def test_a_killed_process_is_carried_on_by_another(how, seconds, tmp_path):
    path = tmp_path / "run"
    with subprocess.Popen([sys.executable, "-c", KILLED, path, str(seconds)]) as process:
        while process.poll() is None and not (path.exists() and (seconds or steps_in(path))):
            time.sleep(0.02)
        process.send_signal(how)
    assert process.returncode == -how
    steps = steps_in(path) + 2000
    assert steps > 2000 or seconds
    assert_same(
        run(SarsaLambda(), MountainCar(), steps=steps, checkpoint=path), run(SarsaLambda(), MountainCar(), steps=steps)
    )


@pytest.mark.parametrize(
    ("agent", "environment", "options", "message"),
    [
        (SarsaLambda(epsilon=0.2), Corridor(), {}, r"agent\.epsilon is 0\.1, not 0\.2"),
        (SarsaLambda(alpha=0.2), Corridor(), {}, r"agent\.alpha is None, not 0\.2"),
        (SarsaLambda(), Corridor(7), {}, r"environment\.length is 6, not 7"),
        (TDLambda(), Corridor(), {}, "agent is SarsaLambda, not TDLambda"),
        (SarsaLambda(), Corridor(), {"seed": 1}, "seed is 0, not 1"),
    ],
)
def test_another_runs_checkpoint_is_refused_and_kept(agent, environment, options, message, tmp_path):
    run(SarsaLambda(), Corridor(), steps=5, checkpoint=tmp_path / "run", compile=False)
    before = (tmp_path / "run").read_bytes()
    with pytest.raises(StorageError, match=message):
        run(agent, environment, steps=9, checkpoint=tmp_path / "run", **options)
    assert (tmp_path / "run").read_bytes() == before


def test_a_saved_agent_answers_and_learns_as_the_original_does(tmp_path):
    original = sarsa()
    run(original, MountainCar(), steps=3000)
    save(original, tmp_path / "agent")
    loaded = load(tmp_path / "agent")
    assert np.array_equal(loaded.action_values([-0.5, 0]), original.action_values([-0.5, 0]))
    assert_same(*(run(agent, MountainCar(), steps=3000, resume=True) for agent in (original, loaded)))
    assert original.weights.tobytes() == loaded.weights.tobytes()


Pair = collections.namedtuple("Pair", "left right")


class Part:
    __slots__ = ("owner",)


class Homely(Rightward):
    def __init__(self):
        self.squash = lambda x: x / 2

    def agent_init(self, task, rng):
        self.q = collections.defaultdict(lambda: np.zeros(2))
        self.table = np.arange(6.0).reshape(2, 3)
        self.column, self.rule, self.part = self.table[:, 1], self.agent_start, Part()
        self.part.owner = self
        self.odds = [Pair(np.float32(0.1), 2**80), {1, "é"}, collections.deque([1], 2), float("inf"), b"x", range(2)]
        self.odds.append(np.str_("K"))
        self.generators = random.Random(1), np.random.RandomState(2)

    def agent_step(self, reward, observation):
        self.q[observation, "key"][1] += reward
        return 1


def test_an_agent_of_ones_own_is_loaded_into_one_built_alike(tmp_path):
    original, loaded = Homely(), Homely()
    run(original, Corridor(), episodes=2)
    save(original, tmp_path / "agent")
    with pytest.raises(StorageError, match="into=Homely"):
        load(tmp_path / "agent")
    assert load(tmp_path / "agent", into=loaded) is loaded
    np.testing.assert_equal(dict(loaded.q), dict(original.q))
    assert repr(loaded.odds[:1] + loaded.odds[2:]) == repr(original.odds[:1] + original.odds[2:])
    assert (loaded.odds[1], loaded.q["new"].tolist(), loaded.squash(3)) == ({1, "é"}, [0, 0], 1.5)
    assert loaded.part.owner is loaded.rule.__self__ is loaded
    assert [each.random() for each in loaded.generators] == [each.random() for each in original.generators]
    loaded.table[1, 1] = 9
    assert loaded.column.tolist() == [1, 9]


def test_sparse_matrices_are_stored(tmp_path):
    agent = Rightward()
    agent.counts = sparse.csr_array(np.eye(3, k=1))
    save(agent, tmp_path / "agent")
    assert (load(tmp_path / "agent", into=Rightward()).counts @ np.arange(3)).tolist() == [1, 2, 0]


def test_a_file_cannot_name_code_that_was_not_supplied(tmp_path):
    agent = TDLambda()
    agent.policy = os.getcwd
    save(agent, tmp_path / "agent")
    into = TDLambda(alpha=0.3)
    with pytest.raises(StorageError, match="files hold no code"):
        load(tmp_path / "agent", into=into)
    assert into.alpha == 0.3


def test_what_cannot_be_stored_is_named_before_the_run_and_spares_the_old_file(tmp_path):
    agent = Rightward()
    save(agent, tmp_path / "agent")
    agent.stream = iter([])
    with pytest.raises(StorageError, match=r"Cannot store Rightward\.stream"):
        save(agent, tmp_path / "agent")
    assert vars(load(tmp_path / "agent", into=Rightward())) == {}
    with pytest.raises(StorageError, match=r"Cannot store agent\.stream") as error:
        run(agent, Corridor(), steps=10**9, checkpoint=tmp_path / "run")
    assert error.value.result is None


def test_a_damaged_foreign_or_missing_file_is_named(tmp_path):
    path = tmp_path / "agent"
    agent = sarsa()
    run(agent, MountainCar(), steps=100)
    save(agent, path)
    with pytest.raises(StorageError, match="is a saved agent, not a checkpoint"):
        run(agent, MountainCar(), steps=1, checkpoint=path)
    whole = path.read_bytes()
    for content in (b"", b"my thesis", whole[: len(whole) // 2], whole[:200] + bytes(50) + whole[250:]):
        path.write_bytes(content)
        with pytest.raises(StorageError, match="agent is damaged"):
            load(path)
    with pytest.raises(StorageError, match=r"Cannot read .*absent"):
        load(tmp_path / "absent")
    with pytest.raises(StorageError, match="Cannot write"):
        save(agent, path / "inside a file")


def test_a_load_that_cannot_work_says_what_to_write(tmp_path):
    save(Rightward(), tmp_path / "agent")
    with pytest.raises(StorageError, match=r"not its class\. Write into=Rightward\(\)"):
        load(tmp_path / "agent", into=Rightward)
    with pytest.raises(StorageError, match=r"is of your own class Rightward.*into=Rightward\("):
        load(tmp_path / "agent")
    first, second = sarsa(), sarsa()
    run(first, MountainCar(), steps=100, checkpoint=tmp_path / "run")
    with pytest.raises(StorageError, match=r"is a checkpoint.*repeat the run\("):
        load(tmp_path / "run")
    run(second, MountainCar(), steps=100, checkpoint=tmp_path / "run")
    np.testing.assert_array_equal(second.weights, first.weights)


def test_a_path_may_start_at_home_or_be_a_link(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path / "home"))
    save(TDLambda(alpha=0.1), "~/agent")
    run(Rightward(), Corridor(), steps=5, checkpoint="~/run")
    assert (os.listdir(), sorted(os.listdir("home"))) == (["home"], ["agent", "run"])
    os.symlink("home/agent", "link")
    save(TDLambda(alpha=0.2), "link")
    assert (os.path.islink("link"), load("~/agent").alpha) == (True, 0.2)
    with pytest.raises(ParameterError, match="name of a file"):
        load(TDLambda())


class Configured(Rightward):
    def __init__(self, option):
        self.option = option


@pytest.mark.parametrize(
    ("make", "place"),
    [
        (lambda n: {"rate": n}, "option['rate']"),
        (lambda n: dict.fromkeys(range(n)), "option"),
        (lambda n: np.append(np.zeros(60), n), "option"),
        (lambda n: [TileCoding(4), TileCoding(n)], "option[1].tilings"),
        (lambda n: [np.zeros((2, 2)), np.zeros((2, n + 2))], "option"),
        (lambda n: functools.partial(round, ndigits=n), "option.keywords['ndigits']"),
        (lambda n: {"left", n}, "option"),
        (range, "option"),
    ],
)
def test_a_checkpoint_notices_a_change_deep_in_a_parameter(make, place, tmp_path):
    for steps in 3, 5:
        assert run(Configured(make(1)), Corridor(), steps=steps, checkpoint=tmp_path / "run").steps == steps
    with pytest.raises(StorageError, match=re.escape(f"another run: its agent.{place} is")):
        run(Configured(make(2)), Corridor(), steps=9, checkpoint=tmp_path / "run")
