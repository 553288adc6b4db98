import subprocess
import sys

import numpy as np
import pytest

from gluerl import run
from gluerl.agents import ActionSet, OptionModels, SarsaLambda
from gluerl.environments import Gridworld
from gluerl.experiments import sweep
from gluerl.experiments.sweeps import ResultsError
from gluerl.experiments.sweeps.fingerprints import Fingerprints
from support.sweeping import Dice

CELL = '''
import dataclasses, enum, functools, logging, threading
import numpy as np
from numpy.random import rand

TABLE, ARRAY, WORDS, MEMO = {"a": [11]}, np.array([12.0]), {"x", "y", "z"}, {}
LOG, LOCK = logging.getLogger("mine"), threading.Lock()

class Colour(enum.Enum):
    RED = 13

@dataclasses.dataclass
class Config:
    rate: float = 14

CONFIG = Config()

@functools.cache
def helper(n, by=15):
    """Words."""
    return helper(n - 1) if n else 16

def make(k):
    return lambda: k

closure = make(17)

class Base:
    LIMIT = 18
    @property
    def size(self): return 19
    @staticmethod
    def tool(): return [x + 20 for x in (1, 2)]

class Agent(Base):
    def agent_init(self, task, rng): MEMO[len(MEMO)] = 1
    def agent_start(self, observation): return 0
    def agent_end(self, reward): pass
    def agent_step(self, reward, observation):
        return TABLE, ARRAY, WORDS, LOG, LOCK, Colour.RED, CONFIG.rate, helper(1), closure(), rand, np.sqrt(21)

UNUSED = 22
'''


def defined(source):
    """As in a notebook: there is no file."""
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return namespace["Agent"]


def fingerprint(source):
    return Fingerprints().of(defined(source))


@pytest.mark.parametrize("edit", [*((str(n), "99") for n in range(11, 22)), ("sqrt", "exp"), ('"z"', '"w"')])
def test_an_edit_to_anything_that_a_class_reaches_shows(edit):
    assert fingerprint(CELL.replace(*edit)) != fingerprint(CELL)


@pytest.mark.parametrize("edit", [("\nclass", "\n\n# A comment.\nclass"), ("22", "99"), ("Words", "Other words")])
def test_other_edits_do_not(edit):
    assert fingerprint(CELL.replace(*edit)) == fingerprint(CELL)


def test_another_process_agrees_without_numba():
    script = f"""{CELL}
import sys
from gluerl.agents import SarsaLambda
from gluerl.experiments.sweeps.fingerprints import Fingerprints
print(Fingerprints().of(Agent), Fingerprints().of(SarsaLambda), "numba" in sys.modules)"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == [fingerprint(CELL), Fingerprints().of(SarsaLambda), "False"]


@pytest.mark.parametrize("use", ["import tools\ndef Agent(): return tools.f()", "def Agent():\n from tools import f"])
def test_the_users_other_modules_count(use, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    found = []
    for body in ("1", "1  # The same.", "222"):
        (tmp_path / "tools.py").write_text(f"def f(): return {body}")
        found.append(fingerprint(use))
        del sys.modules["tools"]
    assert found[0] == found[1] != found[2]


def test_a_sweep_refuses_an_edit_but_not_a_memo_that_its_runs_filled(tmp_path):
    options = {"episodes": 1, "workers": 1, "out": tmp_path}
    agent = defined(CELL)
    for seeds, each in enumerate([agent, agent, defined(CELL)], 1):
        assert sweep(each, Dice, seeds=seeds, **options).counts["ok"] == seeds
    with pytest.raises(ResultsError, match="the code of the agent Agent"):
        sweep(defined(CELL.replace("16", "99")), Dice, **options)


def test_a_solution_that_the_library_keeps_is_no_edit():
    before, agent = Fingerprints().of(OptionModels), OptionModels([ActionSet([0])], method="least-squares")
    run(agent, Gridworld(), steps=50, compile=False)
    assert np.isfinite(agent.models[0].weights).all()
    assert Fingerprints().of(OptionModels) == before


def test_a_package_on_the_path_counts_by_its_version(tmp_path, monkeypatch):
    (packages := tmp_path / "site-packages").mkdir()
    monkeypatch.syspath_prepend(packages)
    found = []
    for body, version in ("1", 1), ("22", 1), ("22", 22):
        (packages / "tools.py").write_text(f"def f(): return {body}\n__version__ = {version}")
        found.append(fingerprint("import tools\ndef Agent(): return tools.f()"))
        del sys.modules["tools"]
    assert found[0] == found[1] != found[2]
