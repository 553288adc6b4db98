"""An edit is never missed, a new value costs no compilation, and a bad cache costs only time."""

import os
import subprocess
import sys
import types

import numpy as np
import pytest

from gluerl import compiled, run
from gluerl.agents import SarsaLambda, TileCoding
from gluerl.compilation import executables
from gluerl.environments import MountainCar
from support.plugins import Corridor, Rightward

# Typed at a prompt, as far as Python can tell: there is no source to read.
PROGRAM = """
import numpy as np
from gluerl import Discrete, Step, TaskSpec, compiled

GLOBAL, TABLE = {global_}, np.array([{table}])

def helper(x={default}):
    return x + {helper}

def make(captured):
    return lambda: captured

closure = make({closure})

class Base:
    CONSTANT = {constant}

    def inherited(self):
        return {base}

@compiled
class World(Base):
    def env_init(self, rng):
        return TaskSpec(Discrete(1), Discrete(2))

    def env_start(self):
        return 0

    def env_step(self, action):
        own = {own} + self.inherited() + self.CONSTANT
        return Step(own + helper() + closure() + GLOBAL + TABLE[0] + settings.BONUS, 0, True)
"""
PARTS = ["own", "base", "constant", "helper", "default", "closure", "global_", "table", "module"]


def define(**edits):
    values = dict.fromkeys(PARTS, 1.0) | edits
    namespace = {"__name__": "prompt", "settings": types.ModuleType("settings")}
    namespace["settings"].BONUS = values["module"]
    exec(PROGRAM.format(**values), namespace)
    return namespace


def reward_of(namespace):
    result = run(Rightward(), namespace["World"](), episodes=1)
    assert result.speed == "compiled", result.notes
    return result.total_reward


@pytest.mark.parametrize("part", PARTS)
def test_a_redefinition_is_never_missed(part):
    assert reward_of(define()) == 9
    assert reward_of(define(**{part: 2.0})) == 10


def test_an_edit_in_place_is_never_missed():
    namespace = define()
    assert reward_of(namespace) == 9
    namespace["GLOBAL"] = 2.0
    assert reward_of(namespace) == 10
    namespace["TABLE"][0] = 2.0
    assert reward_of(namespace) == 11
    namespace["settings"].BONUS = 2.0
    assert reward_of(namespace) == 12
    namespace["Base"].inherited = lambda self: 2.0
    assert reward_of(namespace) == 13


@compiled
class Scaled(Rightward):
    def __init__(self, alpha=0.1):
        self.alpha, self.total, self.last = alpha, 0, None

    def agent_step(self, reward, observation):
        self.total += self.alpha
        self.last = observation
        return 1


def test_new_parameter_values_and_resuming_compile_nothing():
    def runs(alpha):
        built_in = SarsaLambda(TileCoding(tiles=3 + alpha), alpha=alpha, lambda_=alpha, epsilon=alpha)
        assert run(built_in, MountainCar(summit_reward=alpha), steps=5).speed == "compiled"
        agent, environment = Scaled(alpha), Corridor()
        assert run(agent, environment, episodes=1).speed == "compiled"
        assert agent.total == pytest.approx(4 * alpha)
        return agent, environment

    learned = runs(0.1)
    before = len(executables._loaded)
    for alpha in (0, 1, 0.7, np.float32(0.25)):
        runs(alpha)
    run(*learned, episodes=1, resume=True)
    assert len(executables._loaded) == before


SCRIPT = """
import sys
from gluerl import run
from support.plugins import Corridor, Rightward
result = run(Rightward(), Corridor(), episodes=2)
print(result.speed, result.total_reward, "compiled anew" if "gluerl.compilation.units" in sys.modules else "cached")
"""


def start(cache):
    environment = os.environ | {"GLUERL_CACHE": str(cache), "PYTHONPATH": os.pathsep.join(sys.path)}
    return subprocess.Popen([sys.executable, "-c", SCRIPT], env=environment, stdout=subprocess.PIPE, text=True)


def outcome(process):
    return process.communicate()[0].strip()


def test_a_cache_that_is_raced_for_or_damaged_costs_only_time(tmp_path):
    assert [outcome(p)[:14] for p in [start(tmp_path), start(tmp_path)]] == ["compiled -10.0"] * 2
    assert outcome(start(tmp_path)) == "compiled -10.0 cached"

    first, second, *others = sorted(tmp_path.iterdir(), key=lambda path: -path.stat().st_size)
    content = bytearray(first.read_bytes())
    second.write_bytes(content)  # Sound, but another entry's.
    content[len(content) // 3] ^= 1
    first.write_bytes(content)
    for length, path in enumerate(others):
        path.write_bytes(path.read_bytes()[: 40 * length])
    assert outcome(start(tmp_path)) == "compiled -10.0 compiled anew"
    assert outcome(start(tmp_path)) == "compiled -10.0 cached"


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    assert outcome(start(tmp_path / "file" / "cache")) == "compiled -10.0 compiled anew"


def test_importing_and_running_plain_need_nothing_heavy():
    script = """
import sys, gluerl, gluerl.agents, gluerl.environments
gluerl.run(gluerl.agents.SarsaLambda(), gluerl.environments.MountainCar(), steps=5, compile=False)
print(*sorted({"numba", "scipy", "matplotlib", "rich", "typer", "pyarrow"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
