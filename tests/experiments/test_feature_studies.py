import json

import numpy as np
import pytest

from gluerl.experiments.studies import feature_width, trace_gridworld


def summary_of(study, folder, **sizes):
    study.main(folder, **sizes)
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    assert summary["speed"] == "compiled"
    assert len(list(folder.glob("*.png"))) == 2
    return summary


def test_one_episode_raises_values_by_the_traces_decay(tmp_path):
    one_step, traced = summary_of(trace_gridworld, tmp_path, runs=30, episodes=5)["agents"].values()
    steps = len(trace_gridworld.ROUTE)
    assert traced["values_along_path"] == pytest.approx(0.5 * (0.95 * 0.9) ** np.arange(steps)[::-1])
    assert one_step["values_along_path"] == [0] * (steps - 1) + [0.5]
    assert (one_step["raised"], traced["raised"]) == (1, steps)
    assert traced["curve"][0][-1] < one_step["curve"][0][-1]


def test_feature_width_gives_the_errors_of_an_independent_implementation(tmp_path):
    errors = summary_of(feature_width, tmp_path)["rms_error"]
    for width, expected in {"0.2": (0.59, 0.144, 0.119), "1.0": (0.37, 0.166, 0.088)}.items():
        assert (np.abs(np.subtract(errors[width][0][::2], expected)) <= (0.06, 0.015, 0.005)).all()
