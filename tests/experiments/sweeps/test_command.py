import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from gluerl.experiments import load
from gluerl.experiments.cli import main
from support import sweeping
from support.sweeping import dice_total, logged, wait_until

STUDY = """\
seeds = 2
episodes = 3
environment = "mine.py:Dice"

[agent."Réglé"]
plugin = "mine.py:Steady"
grid = { action = [1, "4/2"], extra = "Linear(1, 0, 5)" }

[environment_grid]
scale = 1.0
"""


@pytest.fixture
def folder(tmp_path):
    shutil.copy(sweeping.__file__, tmp_path / "mine.py")
    return tmp_path


@pytest.fixture
def command(folder, capsys, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())

    def call(text, *options, out="out"):
        (folder / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        with pytest.raises(SystemExit) as ended:
            main(["sweep", str(folder / "study.toml"), "--out", str(folder / out), "--workers", "1", *options])
        return ended.value.code, "".join(capsys.readouterr())

    return call


def test_a_study_file(command, folder):
    status, printed = command(STUDY)
    assert (status, printed.split(" in ")[0]) == (0, "4 runs of 2 settings")
    runs = load(folder / "out").runs
    assert runs["total_reward"].to_pylist() == [dice_total(k, action) for action in (1, 2) for k in range(2)]
    assert set(runs["agent"].to_pylist()) == {"Réglé"}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + STUDY.replace("\n", "\r\n"),
        STUDY.replace("é", "e\u0301"),
        STUDY.replace("1.0", "1").replace("[1,", "[1.0,").replace("= 3", "= 3e0"),
    ],
)
def test_a_file_as_people_save_it_adds_no_runs(command, folder, saved):
    command(STUDY)
    files = list((folder / "out").iterdir())
    assert command(saved)[0] == 0
    assert list((folder / "out").iterdir()) == files


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUDY.replace("seeds", "seed"), "study.toml: there is no key 'seed'. Did you mean 'seeds'?"),
        (STUDY.replace("mine.py:Dice", "mountain-cart"), "study.toml: environment: There is no environment called"),
        (STUDY.replace("= 2", '= "two"'), "study.toml: seeds must be a whole number"),
        (STUDY.replace("1.0", "[]"), "study.toml: environment_grid: scale has no values"),
        (STUDY.replace("1.0", "1,0"), "line 10"),
        (STUDY.replace("Linear", "__import__"), "agent: Réglé: extra: __import__ is not one of GlueRL's classes"),
        (STUDY.replace("1.0", '"0,5"'), "environment_grid: scale is a number, but a comma"),
        (STUDY.replace('"4/2"', '"1,5"'), "agent: Réglé: action is a number, but a comma"),
        (STUDY + "steps = 5", "Move it above the first [table]"),
        (STUDY.encode("cp1252"), "not UTF-8"),
        ("", "names no agent"),
    ],
)
def test_a_bad_study_gets_one_message(command, folder, text, message):
    status, printed = command(text)
    assert (status, printed.count("\n")) == (1, 1)
    assert message in printed
    assert not (folder / "out").exists()


def test_failures_are_counted(command, caplog):
    status, printed = command(STUDY.replace('extra = "Linear(1, 0, 5)"', 'trouble = "raise"'))
    assert status == 1
    assert "failed    4" in printed
    assert "4 of 4 runs failed, such as Réglé on Dice with action=1, trouble=raise, scale=1.0, seed=0" in caplog.text


@pytest.mark.parametrize("grid", ['"no"', '[true, "no"]', '{ calm = "no" }'])
def test_text_is_not_taken_for_true(command, folder, grid):
    (folder / "windy.py").write_text("def windy(gusts=False): pass")
    status, printed = command(STUDY.replace("mine.py:Dice", "windy.py:windy").replace("scale = 1.0", f"gusts = {grid}"))
    assert status == 1
    assert "environment_grid: gusts is either true or false; got 'no'" in printed


@pytest.mark.skipif(os.name != "posix", reason="Signals")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_a_stopped_sweep_goes_on_from_where_it_was(folder, stop):
    (folder / "study.toml").write_text(STUDY.replace("= 2", "= 50") + 'pause = 0.08\nlog = "log"', "utf-8")
    arguments = [sys.executable, "-m", "gluerl.experiments", "sweep", "study.toml", "--out", "out", "--workers"]
    with subprocess.Popen([*arguments, "2"], cwd=folder, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: len(logged(folder / "log")) > 60 and list(folder.glob("out/*.parquet")))
        process.send_signal(getattr(signal, stop))
        stopped = time.time()
        printed = process.stderr.read()  # It ends when the workers have, too.
    kept, finished = len(load(folder / "out")), logged(folder / "log")
    assert sum(when < stopped - 2 for _, when in finished) <= kept < 100
    if stop == "SIGINT":
        assert (process.returncode, printed.count("\n")) == (130, 1)
        assert not any(psutil.pid_exists(pid) for pid, _ in finished)
    subprocess.run([*arguments, "1"], cwd=folder, check=True, capture_output=True)
    assert len(logged(folder / "log")) - len(finished) == 100 - kept
    totals = load(folder / "out").runs["total_reward"].to_pylist()
    assert totals == [dice_total(k, action) for action in (1, 2) for k in range(50)]


def test_dialects_run_in_other_processes_and_go_on_in_a_later_one(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "adapters" / "legacy", tmp_path / "old")
    study = """
        agent = "classic:classic_style.py:Wanderer"
        environment = "coursera:coursera_style.py:Cliff"
        environment_grid = { task = "TaskSpec(Grid(2, 4), Discrete(4))" }
        steps = 20
        """
    command = [sys.executable, "-m", "gluerl.experiments", "sweep", "old/study.toml", "--out", "out", "--workers"]
    for seeds, workers in (2, "2"), (3, "1"):
        (tmp_path / "old" / "study.toml").write_text(f"{study}seeds = {seeds}")
        subprocess.run([*command, workers], cwd=tmp_path, check=True, stdout=subprocess.DEVNULL)
        assert load(tmp_path / "out").counts["ok"] == seeds
        source = tmp_path / "old" / "coursera_style.py"
        source.write_text(source.read_text().replace("Observes", "It shows"))


def test_a_damaged_file_gets_one_line(command, folder):
    command(STUDY)
    file = next((folder / "out").iterdir())
    file.write_bytes(b"")
    status, printed = command(STUDY)
    assert (status, f"\nWarning: {file} is damaged." in printed) == (0, True)
