"""The prediction studies at small sizes, against an independent implementation's means and deviations."""

import json

import numpy as np
import pytest
from matplotlib.image import imread

from gluerl import ParameterError
from gluerl.experiments.studies import baird, lambda_walk, n_step_walk, td0_walk

RUNS = 10


def summary_of(study, picture, out, **sizes):
    study.main(out, runs=RUNS, **sizes)
    assert {path.name for path in out.iterdir()} == {picture, "summary.json"}
    assert imread(out / picture).std() > 0.02
    return json.loads((out / "summary.json").read_text(), parse_constant=pytest.fail)


def near(mean, sd):
    return pytest.approx(mean, abs=4 * sd / np.sqrt(RUNS) + 0.002)


def test_td0_walk(tmp_path):
    summary = summary_of(td0_walk, "values.png", tmp_path)
    assert summary["values"][0] == [0.5] * 5
    assert summary["rms_error"][1:] == [near(0.22224, 0), near(0.1283, 0.008), near(0.0555, 0.023)]


@pytest.mark.parametrize(
    ("study", "parameter", "expected"),
    [
        (
            n_step_walk,
            "n",
            {("On-line n-step TD", 8, 0.2): near(0.2790, 0.045), ("Off-line n-step TD", 3, 0.1): near(0.4382, 0.011)},
        ),
        (
            lambda_walk,
            "lambda_",
            {("On-line TD(λ)", 0.8, 0.3): near(0.2626, 0.051), ("Off-line λ-return", 0.9, 0.05): near(0.4240, 0.010)},
        ),
    ],
    ids=["n-step", "lambda"],
)
def test_the_nineteen_state_walk(study, parameter, expected, tmp_path):
    rows = summary_of(study, "error.png", tmp_path)["rms_error"]
    means = {(row["agent"], row[parameter], row["alpha"]): row["mean"] for row in rows}
    assert {key: means[key] for key in expected} == expected


def test_on_bairds_example_td_diverges_and_gtd_does_not(tmp_path):
    td, gtd = summary_of(baird, "weights.png", tmp_path, steps=5000)["agents"].values()
    first = np.sqrt((6 * 3**2 + 12**2) / 7)
    assert td["value_error"][0] == gtd["value_error"][0] == pytest.approx(first)
    assert td["value_error"][1] > 1e4 * first
    assert gtd["value_error"][1] < first / 2
    assert gtd["projected_bellman_error"][1] < gtd["projected_bellman_error"][0] / 100


def test_weights_that_run_away_leave_no_number(tmp_path):
    td, gtd = summary_of(baird, "weights.png", tmp_path, steps=200_000)["agents"].values()
    assert td["value_error"][1] is None
    assert gtd["value_error"][1] < gtd["value_error"][0]


@pytest.mark.parametrize("study", [td0_walk, n_step_walk, lambda_walk, baird])
@pytest.mark.parametrize("size", [{"runs": 1}, {"seed": -1}])
def test_bad_sizes_are_refused_before_any_work(study, size, tmp_path):
    with pytest.raises(ParameterError, match="must be a whole number"):
        study.main(tmp_path / "out", **size)
    assert not (tmp_path / "out").exists()
