import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from gluerl import RLGlue, check_agent, check_environment, run
from gluerl.agents import RandomAgent

EXAMPLES = Path(__file__).parents[1] / "examples"
UP, RIGHT, DOWN = 0, 1, 2


@pytest.fixture(scope="module")
def cliff():
    return runpy.run_path(EXAMPLES / "cliff.py")["Cliff"]


@pytest.fixture(scope="module")
def q_learning():
    return runpy.run_path(EXAMPLES / "q_learning.py")["QLearning"]


def python(*arguments, folder):
    command = [sys.executable, "-W", "error", *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_cliff_is_the_books(cliff):
    glue = RLGlue(RandomAgent(), cliff(), compile=False)
    glue.rl_init()
    start = glue.rl_env_start()
    assert glue.rl_env_step(RIGHT) == (-100.0, start, False, False)
    steps = [glue.rl_env_step(action) for action in [UP, *[RIGHT] * 11, DOWN]]
    assert [(step.reward, step.terminal) for step in steps] == [(-1.0, False)] * 12 + [(-1.0, True)]


def test_q_learning_finds_the_shortest_path(q_learning, cliff):
    agent = q_learning()
    run(agent, cliff(), episodes=500, compile=False)
    assert agent.q[0].max() == pytest.approx(-13.0, abs=0.01)


def test_both_keep_the_rules(q_learning, cliff):
    assert "seeding" in check_environment(cliff, compile=False).passed
    assert "seeding" in check_agent(q_learning, compile=False).passed


def test_the_command_in_the_agents_docstring_runs_compiled():
    arguments = re.search(r'gluerl (run .*)"""', (EXAMPLES / "q_learning.py").read_text("utf-8"))[1].split()
    assert re.search(r"speed +compiled", python("-m", "gluerl.experiments", *arguments, folder=EXAMPLES.parent))


def test_the_experiment_reproduces_the_books_figure(tmp_path):
    """Example 6.6 shows Sarsa at about −25 an episode and Q-learning at about −50."""
    output = python(EXAMPLES / "cliff_experiment.py", folder=tmp_path)
    returns = {name: float(value) for name, value in re.findall(r"(\S+): (\S+) an episode", output)}
    assert returns == pytest.approx({"Sarsa": -25, "Q-learning": -50}, abs=5)
    assert (tmp_path / "cliff.png").read_bytes().startswith(b"\x89PNG")
