from pathlib import Path

import numpy as np
import pytest

import gluerl
from gluerl.experiments import sweep
from gluerl.experiments.cli.failures import describe
from support.sweeping import Dice, Steady


def fail_like_cached_machine_code():
    file = Path(gluerl.__file__).parent / "compilation" / "never_imported.py"
    exec(compile("raise ValueError('a cannot be empty')", file, "exec"), {})


class InOurCode(Steady):
    def agent_start(self, observation):
        fail_like_cached_machine_code()


class InNumPy(Steady):
    def agent_start(self, observation):
        np.random.default_rng(0).choice([])


@pytest.mark.parametrize("agent", [InOurCode, InNumPy])
def test_a_failed_run_is_blamed_on_the_users_line(agent):
    [error] = sweep(agent, Dice, episodes=1, workers=1).runs["error"].to_pylist()
    assert "(test_user_code.py, line " in error


def test_the_command_line_does_not_take_our_files_for_the_users(monkeypatch):
    monkeypatch.setattr("os.path.isfile", lambda name: name.endswith("never_imported.py"))
    with pytest.raises(ValueError, match="empty") as caught:
        fail_like_cached_machine_code()
    assert describe(caught.value, offer_no_compile=True).startswith("ValueError: a cannot be empty. Compiled code")
