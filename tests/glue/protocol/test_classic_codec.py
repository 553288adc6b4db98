"""The real `rlglue` 2.02 under Python 2.7, which `.ci/classic-codec` installs."""

import json
import os

import pytest

from gluerl import Listener, run
from gluerl.agents import SarsaLambda
from gluerl.environments import MountainCar
from support.wire import HOST, PATIENCE, ROOT

CLASSIC = ROOT / "build" / "classic"
SUPPORT = ROOT / "tests" / "support"

pytestmark = pytest.mark.skipif(
    not (CLASSIC / "python").exists() and not os.environ.get("GLUERL_REQUIRE_CLASSIC"),
    reason="the classic codec is not installed: run .ci/classic-codec",
)


def classic(stage, role):
    """The stage kills it in the end, since it spins for ever after a bare close."""
    return stage.process([CLASSIC / "python", "-B", SUPPORT / "classic_programs.py", role], PYTHONPATH=str(CLASSIC))


@pytest.mark.parametrize("hosted", [None, "agent", "environment"])
def test_classic_programs_use_our_server(stage, hosted):
    plugins = {"agent": f"{SUPPORT}/plugins.py:Diarist", "environment": f"{SUPPORT}/plugins.py:Corridor"}
    server = stage.serve_command("--no-compile", *([f"--{hosted}", plugins[hosted]] if hosted else []))
    clients = [classic(stage, role) for role in ("experiment", *plugins) if role != hosted]
    assert json.loads(clients[0].communicate(timeout=PATIENCE)[0].splitlines()[-1]) == {
        "episodes": [[1, 5, -5], [0, 1, 0], [0, 2, -1], [0, 5, -4], [1, 5, -5]],
        "seen": [0, 1, 2, 3, 4, 5],
        "endings": 3,
    }
    assert {process.wait(PATIENCE) for process in (server, *clients)} == {0}


def test_run_uses_classic_programs_and_their_parser_reads_our_spec(stage):
    with Listener(HOST, 0, wait=PATIENCE) as listener:
        stage.port = listener.port
        clients = classic(stage, "agent"), classic(stage, "environment")
        assert run(listener.agent(), MountainCar(), steps=10, compile=False).total_reward == -10
        assert json.loads(listener.agent().agent_message("")) == [[], [[-1.2, 0.5], [-0.07, 0.07]], [[0, 2]]]
        result = run(SarsaLambda(epsilon=0.0, alpha=0.5), listener.environment(), episodes=60, compile=False)
        assert result.episode_lengths[-1] == 5 < result.episode_lengths[0]
    assert [process.wait(PATIENCE) for process in clients] == [0, 0]
