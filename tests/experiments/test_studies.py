"""The studies at small sizes, and the plumbing that they share."""

import ast
import json
import subprocess
import sys
import threading
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

from gluerl import ParameterError, StorageError, run
from gluerl.agents import Halving, RandomAgent, TDLambda
from gluerl.environments import PuddleWorld, RandomWalk
from gluerl.experiments import follow, in_parallel, log_spaced, mean_and_error, print_table, write_summary
from gluerl.experiments.studies import mountain_car, recognizers, ship_recognizers

SMALL = {
    recognizers: {"steps": 200_000, "grid": 6, "rollouts": 20},
    ship_recognizers: {"steps": 200_000, "states": 50, "grid": 4, "rollouts": 10},
    mountain_car: {"steps": 5000, "runs": 10, "episodes": 40},
}
PICTURES = {
    recognizers: {"model.png", "learning.png", "error.png"},
    ship_recognizers: {"model.png", "error.png"},
    mountain_car: {"learning.png", "cost_to_go.png"},
}
each_study = pytest.mark.parametrize("study", SMALL, ids=lambda study: study.__name__.rpartition(".")[2])


def read_results(study, out):
    assert {path.name for path in out.iterdir()} == PICTURES[study] | {"summary.json"}
    for name in PICTURES[study]:
        assert imread(out / name).std() > 0.02
    return json.loads((out / "summary.json").read_text(), parse_constant=pytest.fail)


@each_study
def test_a_copy_of_a_study_runs_anywhere_and_learns(study, tmp_path):
    source, call = Path(study.__file__).read_text(encoding="utf-8").rsplit("    main(", 1)
    assert call.startswith('Path("results/')
    (tmp_path / "mine.py").write_text(f'{source}    main(Path("out"), **{SMALL[study]})\n', encoding="utf-8")
    command = [sys.executable, "-W", "error", "mine.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")
    summary = read_results(study, tmp_path / "out")
    assert (summary["speed"], summary.get("notes", [])) == ("compiled", [])
    assert summary["settings"].items() >= SMALL[study].items()

    if study is mountain_car:
        for agent in summary["agents"].values():
            assert agent["last_20"]["high"] < 200 < agent["first_20"]["low"]
            assert f"{agent['last_20']['mean']:.1f}" in done.stdout
    else:
        stabilised = summary["learners"]["stabilised"]
        assert stabilised["curve"]["steps"][-1] == SMALL[study]["steps"]
        assert 0 < summary["rollout_standard_error"] < stabilised["error"] < stabilised["curve"]["error"][0] / 2
        assert f"{stabilised['error']:.1f}" in done.stdout


@each_study
def test_a_study_uses_only_public_names(study):
    for node in ast.walk(ast.parse(Path(study.__file__).read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("gluerl"):
            assert node.module in ("gluerl", "gluerl.agents", "gluerl.environments", "gluerl.experiments")
            assert {name.name for name in node.names} <= set(import_module(node.module).__all__)
        assert not (isinstance(node, ast.Attribute) and node.attr.startswith("_"))


@each_study
@pytest.mark.parametrize("value", [-1, 2.5, "many"])
def test_bad_sizes_are_refused_before_any_work(study, value, tmp_path):
    for name in ("seed", *SMALL[study]):
        with pytest.raises(ParameterError, match=f"{name} must be a whole number"):
            study.main(tmp_path / "out", **{name: value})
    assert not (tmp_path / "out").exists()


@each_study
def test_a_folder_that_cannot_be_written_is_refused_before_any_work(study, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match="a file stands where a folder is needed"):
        study.main(tmp_path / "file")


@pytest.mark.parametrize("study", [recognizers, ship_recognizers], ids=["puddles", "ship"])
def test_a_diverged_learner_is_reported_without_numbers(study, tmp_path, monkeypatch, capsys):
    reckless = {**study.LEARNERS["published"], "alpha": Halving(1e6)}
    monkeypatch.setitem(study.LEARNERS, "stabilised", reckless)
    study.main(tmp_path, **SMALL[study] | {"steps": 20_000})
    learner = read_results(study, tmp_path)["learners"]["stabilised"]
    assert (learner["error"], learner["gap_to_exact_mu"]) == (None, None)
    assert f"diverged at step {learner['diverged_at']:,}" in capsys.readouterr().out


def test_a_diverged_control_agent_is_reported_without_numbers(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(mountain_car.SETTINGS, "alpha", 100.0)
    mountain_car.main(tmp_path, **SMALL[mountain_car])
    for agent in read_results(mountain_car, tmp_path)["agents"].values():
        assert (agent["first_20"]["mean"], agent["last_20"]["mean"], agent["curve"]["diverged"]) == (None, None, 10)
    assert "no mean (10 runs; 10 diverged)" in capsys.readouterr().out


def test_importing_the_experiments_is_light():
    heavy = "{'matplotlib', 'numba', 'rich', 'scipy'}"
    code = f"import sys, gluerl.experiments; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_following_a_learner_does_not_change_its_run():
    class PlainWalk(RandomWalk):
        pass

    followed, alone = TDLambda(), TDLambda()
    history = follow(followed, PlainWalk(5), lambda agent: {"middle": agent.value(2)}, at=[50, 200], seed=4)
    run(alone, RandomWalk(5), steps=200, seed=4, compile=False)
    assert history.steps.tolist() == [50, 200]
    assert history["middle"][-1] == history.final("middle") == alone.value(2) != 0
    assert history.notes == ("PlainWalk is not @compiled.",)


def test_jobs_run_at_once_and_keep_their_keys():
    barrier = threading.Barrier(2, timeout=30)
    done = in_parallel({"b": lambda: (barrier.wait(), "B")[1], "a": lambda: (barrier.wait(), "A")[1]}, workers=2)
    assert list(done.items()) == [("b", "B"), ("a", "A")]


@pytest.mark.parametrize("failure", [ZeroDivisionError, KeyboardInterrupt])
def test_a_failure_stops_the_other_jobs(failure):
    started, finished = threading.Event(), []

    def long_run():
        started.set()
        finished.append(run(RandomAgent(), PuddleWorld(), steps=5_000_000, compile=False, progress=False))

    def fail():
        started.wait()
        time.sleep(0.05)
        raise failure

    with pytest.raises(failure):
        in_parallel({"long": long_run, "fail": fail}, workers=2)
    assert not finished


def test_log_spaced_counts_halve_from_the_last():
    assert log_spaced(100, 1000, per_doubling=1) == [125, 250, 500, 1000]
    assert log_spaced(1, 4) == [1, 2, 3, 4]


def test_the_standard_error_is_over_runs():
    mean, error = mean_and_error([[1, 5], [3, 5]])
    assert (mean.tolist(), error.tolist()) == ([2, 5], [1, 0])
    with pytest.raises(ParameterError, match="at least 2 runs"):
        mean_and_error([[1, 5]])


def test_summaries_are_strict_json(tmp_path):
    write_summary(tmp_path / "s.json", {"a": np.array([1.5, np.nan]), "b": {"c": (np.int64(2), -np.inf)}})
    assert json.loads((tmp_path / "s.json").read_text()) == {"a": [1.5, None], "b": {"c": [2, None]}}


def test_tables_are_aligned(capsys):
    print_table(("Name", "Error"), [("a", 1234.56), ("longer", 0.0123), ("c", None)])
    lines = ["Name      Error", "------  -------", "a       1,234.6", "longer    0.012", "c             -"]
    assert capsys.readouterr().out.splitlines() == lines
