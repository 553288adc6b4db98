"""The studies of the control methods, at small sizes."""

import json

import numpy as np
import pytest
from matplotlib.image import imread

from gluerl.experiments.studies import mountain_car_traces, q_lambda


def scores(out, picture, *keys):
    assert imread(out / picture).std() > 0.02
    rows = json.loads((out / "summary.json").read_text(), parse_constant=pytest.fail)["steps_per_episode"]
    return {tuple(row[key] for key in keys): row for row in rows}


def test_mountain_car_traces_matches_an_independent_implementation(tmp_path, capsys):
    mountain_car_traces.main(tmp_path, runs=4)
    found = scores(tmp_path, "traces.png", "traces", "lambda_", "step")
    for setting, mean, sd in [
        (("accumulating", 0, 0.5), 427.6, 11),
        (("accumulating", 0.9, 0.2), 386.7, 30),
        (("replacing", 0.9, 1), 276.1, 15),
        (("clearing", 0.9, 1), 323.1, 13),
    ]:
        assert found[setting]["mean"] == pytest.approx(mean, abs=4 * sd / np.sqrt(4) + 0.01 * mean)
    assert found["accumulating", 0.9, 1.5]["diverged"] == 4
    assert found["accumulating", 0.9, 1.5]["mean"] is None
    assert "4 runs of 20 episodes" in capsys.readouterr().out


def test_q_lambda_shows_where_the_methods_coincide_and_what_the_cut_costs(tmp_path, capsys):
    q_lambda.main(tmp_path, runs=6)
    found = scores(tmp_path, "q_lambda.png", "agent", "lambda_", "epsilon", "alpha")
    greedy = [found[name, 0.9, 0, 0.05]["mean"] for name in q_lambda.AGENTS]
    assert greedy == pytest.approx([greedy[0]] * 3, rel=0.05)
    assert found["Peng", 0, 0.2, 0.05]["mean"] == pytest.approx(found["Watkins", 0, 0.2, 0.05]["mean"], rel=0.05)
    assert found["Sarsa", 0.9, 0.2, 0.025]["high"] < found["Watkins", 0.9, 0.2, 0.025]["low"]
    assert f"{greedy[0]:.0f}" in capsys.readouterr().out
