import csv
import shlex
import shutil
import sys
from pathlib import Path

import gymnasium
import pytest

from gluerl import run
from gluerl.adapters import from_gymnasium
from gluerl.agents import RandomAgent
from gluerl.experiments.cli import main

LAKES = """\
import gymnasium
from gymnasium.envs.toy_text import FrozenLakeEnv

class Pond(FrozenLakeEnv):
    def __init__(self, width=2): super().__init__(desc=["S" + "F" * (width - 2) + "G"])

gymnasium.register("Pond-v0", Pond)
"""


@pytest.fixture
def gluerl(tmp_path, monkeypatch, capsys):
    shutil.copytree(Path(__file__).parents[1] / "adapters" / "legacy", tmp_path, dirs_exist_ok=True)
    (tmp_path / "lakes.py").write_text(LAKES)
    (tmp_path / "bare.py").write_text("class Old:\n    def env_init(self, env_info={}): pass\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def command(line):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return stop.value.code, "".join(capsys.readouterr())

    yield command
    gymnasium.registry.pop("Pond-v0", None)
    for name in "lakes", "bare", "coursera_style", "andnp_style", "classic_style":
        sys.modules.pop(name, None)


def test_a_gymnasium_run_equals_the_one_in_python(gluerl):
    options = "-e map_name=8x8 -e max_episode_steps=30 --episodes 20 --seed 3 --no-compile --csv out.csv"
    assert gluerl(f"run random-agent gym:FrozenLake-v1 {options}")[0] == 0
    lake = from_gymnasium("FrozenLake-v1", map_name="8x8", max_episode_steps=30)
    expected = run(RandomAgent(), lake, episodes=20, seed=3, compile=False).episode_lengths.tolist()
    assert [int(row["length"]) for row in csv.DictReader(Path("out.csv").read_text().splitlines())] == expected


@pytest.mark.parametrize(
    ("line", "title"),
    [
        ("random-agent gym:lakes.py:Pond -e width=3", "RandomAgent on Pond,"),
        ("random-agent gym:lakes:Pond-v0 -e width=3", "RandomAgent on Pond-v0"),
        ("coursera:coursera_style.py:QLearning gym:Blackjack-v1 -a step_size=0.1", "QLearning on Blackjack-v1"),
        ("andnp:andnp_style:Diarist classic:classic_style.py:Walk", "Diarist on Walk"),
        (
            "classic:classic_style.py:Wanderer coursera:coursera_style.py:Cliff "
            "-e width=3 -e 'task=TaskSpec(Grid(2, 3), Discrete(4))'",
            "Wanderer on Cliff",
        ),
    ],
)
def test_dialects_mix(gluerl, line, title):
    status, output = gluerl(f"run {line} --episodes 3 --no-compile")
    assert (status, output[: len(title)]) == (0, title)


def test_check_and_list_take_dialects(gluerl):
    assert "Chain passed" in gluerl("check andnp:andnp_style.py:Chain -e 'task=TaskSpec(Discrete(4), Discrete(2))'")[1]
    assert "stubborn" in gluerl("list andnp:andnp_style.py:Diarist")[1]


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ("coursera_style.py:QLearning random-walk", "dialect: coursera:coursera_style.py:QLearning."),
        ("random-agent bare.py:Old", "dialect: coursera:bare.py:Old."),
        ("random-agent lakes.py:Pond", "dialect: gym:lakes.py:Pond."),
        ("random-agent classic:classic_style.py", "to use: classic:classic_style.py:Walk."),
        ("random-agent coursera:coursera_style.py:Cliff", '-e "task=TaskSpec('),
        ("gym:CartPole-v1 random-agent", "The agent comes first"),
        ("random-agent gym:Nothing-v0", "Gymnasium cannot make Nothing-v0"),
    ],
)
def test_mistakes_get_one_line(gluerl, pair, message):
    status, output = gluerl(f"run {pair} --steps 5 --no-compile")
    assert (status, output.count("\n")) == (1, 1)
    assert message in output
