import csv
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

import numpy as np
import pytest

from gluerl import load, run
from gluerl.agents import Linear, RandomAgent, SarsaLambda, TileCoding
from gluerl.environments import MountainCar, PuddleWorld
from gluerl.experiments import studies
from gluerl.experiments.cli import main

GLUERL = [sys.executable, "-m", "gluerl.experiments"]
MINE = '''\
from gluerl import Agent, Box, Discrete, Step, TaskSpec

class Corridor:
    """Walk to the [/bold] end."""
    def __init__(self, length=3): self.cells = list(range(length + 1))
    def env_init(self, rng): return TaskSpec(Discrete(len(self.cells)), Discrete(2))
    def env_start(self):
        self.x = 0
        return 0
    def env_step(self, action):
        self.x += action
        return Step(-1.0, self.x, self.x == self.cells[-1])

class Steady:
    def __init__(self, action=1): self.action = action
    def agent_init(self, task, rng): pass
    def agent_start(self, observation): return self.action
    def agent_step(self, reward, observation): return self.action
    def agent_end(self, reward): pass

class Crashing(Steady):
    def agent_end(self, reward): return 1 / 0

class Foggy(Corridor):
    def env_init(self, rng): return TaskSpec(Box(0, 1), Discrete(2))
    def env_step(self, action): return Step(0.0, [float("nan")], False)

class Unfinished(Agent):
    def agent_init(self, task, rng): pass

class Chatty(Steady):
    def agent_start(self, observation):
        print("started", flush=True)
        return 0

def long_corridor(extra): return Corridor(10 + extra)
def nothing(): pass
def oddly_named(): return type("[red]$x^$[/blue]", (Corridor,), {})()
instance = Steady()
'''
STUDY = '''\
"""A tiny [/study].

At length."""
from pathlib import Path
from gluerl.experiments import output_folder, whole
def main(out: Path, *, seed: int = 0, steps: int = 10, label: str = "plain") -> None:
    seed, steps = whole("seed", seed, 0), whole("steps", steps)
    (output_folder(out) / "got.txt").write_text(repr((seed, steps, label)))
'''


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    def row(self, name):
        rows = [line.strip().partition("  ") for line in self.out.splitlines()]
        return next(text.strip() for label, _, text in rows if label == name)


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(dedent(text), encoding="utf-8")


def table(path):
    with open(path, newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


@pytest.fixture
def gluerl(tmp_path, monkeypatch, capsys):
    """Runs a command in a user's folder, which holds mine.py."""
    monkeypatch.chdir(tmp_path)
    # `python -m pytest` puts our own agents/ and experiments/ on the path, where no user has them.
    monkeypatch.setattr(sys, "path", [entry for entry in sys.path if Path(entry) != Path(__file__).parents[2]])
    write("mine.py", MINE)
    monkeypatch.delitem(sys.modules, "mine", raising=False)  # Other tests have a mine.py of their own.

    def command(line):
        with pytest.raises(SystemExit) as stop:
            main(shlex.split(line))
        return Outcome(stop.value.code, *capsys.readouterr())

    before = set(sys.modules)
    yield command
    for name in set(sys.modules) - before:
        spec = sys.modules[name].__dict__.get("__spec__")
        if name in ("agents", "experiments") or (spec and str(tmp_path) in str(spec.origin)):
            del sys.modules[name]


@pytest.fixture
def tiny_study(tmp_path, monkeypatch):
    write(tmp_path / "studies/tiny_study.py", STUDY)
    write(tmp_path / "studies/explosive.py", '"""Never imported."""\n1 / 0\ndef main(out): pass\n')
    write(tmp_path / "studies/shared_helpers.py", '"""Not a study."""\n')
    monkeypatch.setattr(studies, "__path__", [str(tmp_path / "studies")])


@pytest.fixture
def installed(gluerl, tmp_path):
    write("site/extra_tasks.py", MINE)
    write("site/extra-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: extra\nVersion: 1.0\n")
    points = "[gluerl.environments]\ncorridor = extra_tasks:Corridor\n[gluerl.agents]\nlost = not_there:Agent\n"
    write("site/extra-1.0.dist-info/entry_points.txt", points)
    sys.path.append(str(tmp_path / "site"))


def test_help_and_list_import_nothing_heavy():
    script = """
        import sys
        from gluerl.experiments.cli import main
        for arguments in (["--help"], ["run", "--help"], ["list"]):
            try:
                main(arguments)
            except SystemExit as stop:
                assert not stop.code
        sys.exit(", ".join({"numba", "scipy", "matplotlib"} & set(sys.modules)) or 0)
    """
    done = subprocess.run([sys.executable, "-c", dedent(script)], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")


def test_list_shows_built_ins_and_studies(gluerl):
    outcome = gluerl("list")
    for name in ["sarsa-lambda", "watkins-q-lambda", "td-lambda", "random-agent", "recognizer-model", "puddle-world"]:
        assert outcome.row(name)
    assert outcome.row("mountain-car") == MountainCar.__doc__.splitlines()[0]
    assert "lambda_, epsilon" in outcome.out
    assert "tile-coding" not in outcome.out


def test_list_describes_one_in_full(gluerl, tiny_study):
    sarsa = gluerl("list sarsa-lambda")
    assert (sarsa.row("lambda_"), sarsa.row("traces")) == ("0.9", "'accumulating'")
    assert "The step size of each weight" in sarsa.out
    assert gluerl("list recognizer-model").row("recognizer") == "required"
    assert gluerl("list Halving").row("first") == "100000"
    assert gluerl("list mine.py:Corridor").row("length") == "3"
    assert gluerl("list tiny-study").row("steps") == "10"


def test_entry_points_are_listed_and_run(gluerl, installed):
    listing = gluerl("list")
    assert listing.row("corridor") == "Walk to the [/bold] end."
    assert "Cannot be loaded" in listing.row("lost")
    assert gluerl("run mine:Steady corridor --episodes 2").row("steps") == "6"


def test_run_gives_what_python_gives(gluerl):
    outcome = gluerl(
        'run sarsa-lambda mountain-car -a alpha=0.5/8 -a "features=TileCoding(tilings=8, tiles=8)" -a traces=replacing '
        '-a "epsilon=Linear(1, 0, 1000)" --episodes 8 --max-episode-steps 5e2 --seed 3 --no-compile --csv new/car.csv'
    )
    agent = SarsaLambda(TileCoding(8, 8), alpha=0.0625, epsilon=Linear(1, 0, 1000), traces="replacing")
    result = run(agent, MountainCar(), episodes=8, max_episode_steps=500, seed=3, compile=False)
    assert table("new/car.csv") == {
        "episode": [1, 2, 3, 4, 5, 6, 7, 8],
        "end_step": np.cumsum(result.episode_lengths).tolist(),
        "length": result.episode_lengths.tolist(),
        "return": result.episode_returns.tolist(),
        "truncated": result.episode_truncated.tolist(),
    }
    assert (outcome.status, outcome.row("steps")) == (0, f"{result.steps:,}")
    assert outcome.row("speed").startswith("plain")


def test_run_compiles_unless_told_not_to(gluerl):
    assert gluerl("run sarsa-lambda mountain-car --episodes 1").row("speed").startswith("compiled")


def test_a_continuing_task_is_reported_by_window(gluerl):
    outcome = gluerl("run random-agent puddle-world --steps 2_005 --no-compile --csv p.csv --plot p.svg")
    rewards = run(RandomAgent(), PuddleWorld(), steps=2005, transitions=True, compile=False).transitions.reward
    expected = [rewards[first : first + 10].mean() for first in range(0, 2005, 10)]
    assert table("p.csv")["reward_per_step"] == pytest.approx(expected)
    assert float(outcome.row("reward per step").split()[0]) == pytest.approx(rewards.mean(), rel=1e-4)
    assert "Reward per step" in Path("p.svg").read_text("utf-8")


def test_an_episode_that_the_runs_end_cuts_short_is_not_averaged(gluerl):
    outcome = gluerl("run mine:Steady mine:Corridor --steps 7")
    assert (outcome.row("episodes"), outcome.row("return")) == ("3 (1 cut off)", "-3 on average")


def test_names_stay_text(gluerl):
    outcome = gluerl("run mine:Steady mine:oddly_named --episodes 1 --plot curve.png")
    assert outcome.out.startswith("Steady on [red]$x^$[/blue], seed 0")
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("environment", "steps"),
    [("mine.py:Corridor", "3"), ("mine:Corridor -e length=1e1", "10"), ("./mine.py:long_corridor -e extra=2", "12")],
)
def test_files_modules_and_factories(gluerl, environment, steps):
    assert gluerl(f"run mine.py:Steady {environment} --episodes 1").row("steps") == steps


def test_a_users_own_folders_confuse_nothing(gluerl):
    write("agents/__init__.py", "")
    write("agents/helper.py", MINE)
    write("agents/work.py", "from helper import Steady as Sibling\nfrom agents.helper import Steady\n")
    write("experiments/work.py", "from mine import Corridor\n")
    write("experiments/random.py", "import random\nfrom mine import Corridor\nassert random.Random\n")
    for agent in ["agents/work.py:Sibling", "agents/work.py:Steady", "agents.helper:Steady"]:
        for environment in ["experiments/work.py", "experiments.work", "experiments/random.py"]:
            assert gluerl(f"run {agent} {environment}:Corridor --episodes 1").row("steps") == "3"


def test_a_file_saved_on_windows_loads(gluerl):
    Path("my task.py").write_text(MINE + "# Café\n", encoding="utf-8-sig", newline="\r\n")
    assert gluerl("run mine:Steady 'my task.py:Corridor' --episodes 1").row("steps") == "3"


SHORT = "--steps 500 --no-compile"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"run sarsa-lamda mountain-car {SHORT}", "Did you mean 'sarsa-lambda'?"),
        (f"run sarsa-lambda MountainCar {SHORT}", "Did you mean 'mountain-car'?"),
        (f"run mountain-car sarsa-lambda {SHORT}", "The agent comes first"),
        (f"run mine:Corridor mine:Steady {SHORT}", "The agent comes first"),
        (f"run sarsa-lambda mountain-car -a alhpa=0.1 {SHORT}", "Did you mean 'alpha'?"),
        (f"run mine:Steady mine:Corridor -e lenght=4 {SHORT}", "Did you mean 'length'?"),
        (f"run sarsa-lambda mountain-car -a epsilon=2 {SHORT}", "at most 1; got 2"),
        (f"run sarsa-lambda mountain-car -a traces=replaceing {SHORT}", "Did you mean 'replacing'?"),
        (f"run sarsa-lambda mountain-car -a alpha {SHORT}", "NAME=VALUE"),
        (f"run sarsa-lambda mountain-car -a alpha=1 -a alpha=0 {SHORT}", "given twice"),
        (f"run recognizer-model puddle-world {SHORT}", "Add -a recognizer=VALUE"),
        (f"run mine:Steady mine:long_corridor {SHORT}", "Add -e extra=VALUE"),
        ("run sarsa-lambda mountain-car", "give --steps N or --episodes N"),
        ("run sarsa-lambda puddle-world --episodes 1", "--max-episode-steps N"),
        ("run sarsa-lambda mountain-car --steps 2.5", "--steps must be a whole number"),
        ("run sarsa-lambda mountain-car --steps 1,000", "1_000_000"),
        ("run sarsa-lambda mountain-car --episodes 0", "at least 1"),
        (f"run sarsa-lambda mountain-car --seed -1 {SHORT}", "seed must be"),
        (f"run sarsa-lambda ship-steering {SHORT}", "needs Discrete actions"),
        (f"run sarsa-lambda mountain-car -a alpha=50 {SHORT}", "diverged"),
        (f"run mine:Steady mine:Corridor -a action=2 {SHORT}", "illegal action 2"),
        (f"run mine:Steady mine:Foggy {SHORT}", "nan"),
        (f"run mien.py:Steady mountain-car {SHORT}", "Did you mean 'mine.py'?"),
        (f"run away/mine.py:Steady mountain-car {SHORT}", "There is no file away"),
        (f"run mien:Steady mountain-car {SHORT}", "Did you mean 'mine'?"),
        (f"run mine:Stedy mountain-car {SHORT}", "Did you mean 'Steady'?"),
        (f"run mine.py mountain-car {SHORT}", "mine.py:Steady"),
        (f"run mine:Unfinished mountain-car {SHORT}", "lacks agent_end, agent_start, agent_step"),
        (f"run mine:nothing mountain-car {SHORT}", "an agent has the methods agent_init"),
        (f"run mine:instance mountain-car {SHORT}", "Name the plug-in's class"),
        (f"run mine:Crashing mine:Corridor {SHORT}", "mine.py, line 22, in agent_end: ZeroDivisionError"),
        (f"run typo.py:A mountain-car {SHORT}", "typo.py, line 2: SyntaxError"),
        (f"run needy:A mountain-car {SHORT}", "needy.py, line 1: ModuleNotFoundError: No module named 'not_there'"),
        (f"run mine:Crashing mine:Corridor --csv mine.py/out.csv {SHORT}", "Cannot write to mine.py"),
        (f"run mine:Crashing mine:Corridor --csv . {SHORT}", "Cannot write to ."),
        (f"run mine:Crashing mine:Corridor --plot curve {SHORT}", ".png"),
        (f"run mine:Crashing mine:Corridor --plot a.png --csv ./a.png {SHORT}", "a file of its own"),
        ("list sarsa-lamda", "Did you mean 'sarsa-lambda'?"),
        ("check mountian-car", "Did you mean 'mountain-car'?"),
        ("check mine:Crashing --environment mine:Corridor", "(mine.py, line 22, in agent_end)"),
        ("check mine:Foggy", "Foggy failed the bounds check"),
        ("check mountain-car --environment puddle-world", "goes with an agent"),
        ("check sarsa-lambda -e states=5", "--environment"),
        ("check sarsa-lambda --environment random-walk -e state=5", "Error: random-walk has no parameter 'state'"),
        ("reproduce --seed 1", "Say which study to run: explosive, tiny-study."),
        ("reproduce tiny-stduy", "Did you mean 'tiny-study'?"),
        ("reproduce tiny-study -p step=5", "Did you mean 'steps'?"),
        ("reproduce tiny-study -p steps=many", "steps must be a whole number"),
        ("reproduce tiny-study --seed -1", "seed must be"),
        ("reproduce tiny-study --out mine.py", "Cannot write to mine.py"),
    ],
)
def test_bad_input_gets_one_line(gluerl, tiny_study, line, words):
    write("typo.py", "class A:\n    def agent_init(self)\n")
    write("needy.py", "import not_there\n")
    outcome = gluerl(line)
    assert words in outcome.err
    assert (outcome.status, outcome.out, len(outcome.err.splitlines())) == (1, "", 1)
    assert not Path("results").exists()


def test_a_diverged_run_gives_its_step_and_leaves_outputs_alone(gluerl):
    write("old.csv", "precious")
    outcome = gluerl(f"run sarsa-lambda mountain-car -a alpha=50 --csv old.csv --plot new.png {SHORT}")
    assert outcome.err.startswith("Error: At step ")
    assert (Path("old.csv").read_text(), Path("new.png").exists()) == ("precious", False)


def test_a_compiled_run_that_diverges_blames_no_line_of_ours(gluerl):
    outcome = gluerl("run sarsa-lambda mountain-car -a alpha=50 --steps 500")
    assert (outcome.status, "diverged" in outcome.err, ".py" in outcome.err) == (1, True, False)


def test_traceback_shows_it_all(gluerl):
    outcome = gluerl("run mine:Crashing mine:Corridor --episodes 1 --traceback")
    assert (outcome.status, outcome.err.startswith("Traceback"), "return 1 / 0" in outcome.err) == (1, True, True)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to a single process.")
def test_ctrl_c_exits_quietly(gluerl):
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "  # A shell may have it ignored.
    script += "from gluerl.experiments.cli import main; main()"
    command = [sys.executable, "-c", script, *shlex.split("run mine:Chatty mine:Corridor -a action=0 --episodes 1")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "started\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=30) == ("", "")
        finally:
            process.kill()
    assert process.returncode == 130


def test_a_console_without_greek_still_gets_the_list():
    done = subprocess.run([*GLUERL, "list"], env=os.environ | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert (done.returncode, b"TD(?)" in done.stdout) == (0, True)


def test_check_tells_agents_from_environments(gluerl):
    assert "observations Discrete(5)" in gluerl("check random-walk -e states=5 --no-compile").row("spec")
    assert "observations Discrete(13)" in gluerl("check mine:long_corridor -p extra=2").row("spec")
    outcome = gluerl("check sarsa-lambda -a alpha=0.2 --environment mine:Corridor -e length=4 --no-compile")
    assert (outcome.status, outcome.row("tasks")) == (0, "accepts Corridor")


def test_reproduce_lists_studies_without_importing_them(gluerl, tiny_study):
    outcome = gluerl("reproduce")
    assert (outcome.row("tiny-study"), outcome.row("explosive")) == ("A tiny [/study].", "Never imported.")
    assert "shared-helpers" not in outcome.out


def test_reproduce_passes_parameters_on(gluerl, tiny_study):
    assert gluerl("reproduce tiny-study").status == 0
    assert Path("results/tiny-study/got.txt").read_text() == "(0, 10, 'plain')"
    assert gluerl("reproduce tiny-study --out a/b --seed 4 --steps 1e3 -p label=fine").status == 0
    assert Path("a/b/got.txt").read_text() == "(4, 1000, 'fine')"


def test_run_saves_the_trained_agent(gluerl):
    assert gluerl("run sarsa-lambda mountain-car --steps 50 --no-compile --save out/car.agent").status == 0
    agent = SarsaLambda()
    run(agent, MountainCar(), steps=50, seed=0, compile=False)
    assert agent.weights.any()
    np.testing.assert_array_equal(load("out/car.agent").weights, agent.weights)
    assert "--csv and --save both name a" in gluerl("run sarsa mountain-car --steps 5 --csv a --save a").err
