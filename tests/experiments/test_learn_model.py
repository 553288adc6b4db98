"""`gluerl learn-model`, on logs whose answers can be worked by hand."""

import csv
import json

import numpy as np
import pytest
from typer.testing import CliRunner

from gluerl import Transitions, load
from gluerl.experiments.cli import app

# Action 1 earns 2 and moves on, from 0 to 1 to the end. Action 0 earns nothing and stays. State 3 is seen once.
ROWS = "0,0,0,0,0\n0,1,2,1,0\n1,0,0,1,0\n1,1,2,2,1\n" * 100 + "3,1,2,3,0\n0,0,0,0,0\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "log.csv").write_text("observation,action,reward,next_observation,terminal\n" + ROWS)
    return tmp_path


def learn(arguments, log="log.csv"):
    return CliRunner().invoke(app, ["learn-model", log, "--no-compile", *arguments.split()])


def predictions(folder):
    with (folder / "model/predictions.csv").open() as file:
        return list(csv.DictReader(file))


def test_it_writes_the_model_its_predictions_and_a_picture(folder):
    result = learn("--recognizer 1 --beta 0.25 --at 0 --at 3")
    assert result.exit_code == 0, result.output
    assert "3.5 (95% interval" in result.output
    assert "no answer: hardly visited" in result.output
    first, second, rare = predictions(folder)
    assert [float(first["value"]), float(first["duration"]), float(second["value"])] == pytest.approx(
        [3.5, 1.75, 2], 1e-4
    )
    assert (rare["value"], rare["problem"]) == ("", "hardly visited")
    assert load("model/model.agent").value(0) == float(first["value"])
    summary = json.loads((folder / "model/summary.json").read_text())
    assert (summary["rows"], summary["recognized"], summary["breaks"]) == (402, 201, 1)
    assert (folder / "model/model.png").read_bytes().startswith(b"\x89PNG")


def test_it_takes_the_users_functions(folder):
    (folder / "my_option.py").write_text("def c(s, a):\n    return a\n\ndef beta(s):\n    return s / 4\n")
    result = learn("--recognizer my_option.py:c --beta my_option.py:beta -a gamma=0.5")
    assert result.exit_code == 0, result.output
    assert float(predictions(folder)[0]["value"]) == pytest.approx(2 + 0.5 * 0.75 * 2, 1e-4)


@pytest.mark.parametrize("axes", [1, 2, 3])
def test_continuous_states_and_actions_with_a_given_range(folder, axes):
    rng = np.random.default_rng(0)
    states, actions, never = rng.random((1501, axes)), rng.uniform(-1, 1, (1500, 1)), np.zeros(1500, bool)
    Transitions(states[:-1], actions, 1.0 * (actions[:, 0] > 0), states[1:], never, never).write("box.csv")
    bounds = f"--low {','.join('0' * axes)} --high {','.join('2' * axes)}"
    result = learn(f"--recognizer ActionInterval(0,1) --beta 0.5 --features TileCoding(1,2) {bounds}", "box.csv")
    assert result.exit_code == 0, result.output
    for row in predictions(folder):
        if all(float(row[f"observation_{axis}"]) < 1 for axis in range(axes)):
            assert float(row["value"]) == pytest.approx(2, 1e-4)
            assert float(row["low"]) < 2 < float(row["high"])
        else:
            assert row["problem"] == "hardly visited"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--recognizer []", "recognizes nothing"),
        ("--recognizer 7", "actions are 0 to 1"),
        ("--recognizer 1 --beta 2", "beta must be"),
        ("--recognizer 0 --beta 0", "never ends"),
        ("--recognizer 1 --at 9", "outside the observations"),
        ("--recognizer 1 --low 0,0", "needs 1 finite"),
        ("--recognizer 1 --level 95", "between 0 and 1"),
        ("--recognizer 1 -a beta=0.1", "as --beta"),
        ("--recognizer missing.py:c", "no file missing.py"),
    ],
)
def test_bad_input_gets_one_message_and_no_files(folder, arguments, message):
    result = learn(arguments)
    assert (result.exit_code, message in result.output) == (1, True), result.output
    assert not list(folder.glob("model/*"))


def test_it_does_not_replace_the_log(folder):
    (folder / "log.csv").rename("predictions.csv")
    assert "would replace the log" in learn("--recognizer 1 --out .", "predictions.csv").output
    assert (folder / "predictions.csv").read_text().endswith(ROWS)
