import json

import pytest
from matplotlib.image import imread

from gluerl import ParameterError
from gluerl.experiments.studies import arm, regression


def summary_of(out, *pictures):
    assert {path.name for path in out.iterdir()} == {*pictures, "summary.json"}
    assert all(imread(out / name).std() > 0.02 for name in pictures)
    return json.loads((out / "summary.json").read_text())


def test_high_degrees_over_fit_and_leave_one_out_sees_it(tmp_path):
    regression.main(tmp_path, sets=10)
    summary = summary_of(tmp_path, "polynomials.png", "errors.png", "local.png")
    curves, best = summary["median_by_degree"], summary["best_degree"]
    assert curves["training"] == sorted(curves["training"], reverse=True)
    assert curves["test"][best["leave_one_out"]] < 1.5 * regression.NOISE < min(curves["test"][2], curves["test"][15])


def test_learned_inverse_models_track_better_than_the_inexact_one(tmp_path):
    arm.main(tmp_path, samples=600, laps=2)
    summary = summary_of(tmp_path, "tracking.png", "learning.png")
    fixed, on_line = summary["last_lap_error"], summary["on_line_errors"]
    assert fixed["Exact analytical"] < 0.1
    for name in "Cubic", "Locally weighted", "Kernel":
        assert max(fixed[name], on_line[name][-1]) < fixed["Inexact analytical"] / 5


@pytest.mark.parametrize("study", [arm, regression])
def test_bad_sizes_are_refused_before_any_work(study, tmp_path):
    with pytest.raises(ParameterError, match="samples must be a whole number"):
        study.main(tmp_path / "out", samples=1)
    assert not (tmp_path / "out").exists()
