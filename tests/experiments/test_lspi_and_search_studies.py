import json

from matplotlib.image import imread

from gluerl.experiments.studies import bicycle, chain_lspi, policy_gradient


def summary_of(study, out, pictures, **settings):
    study.main(out, **settings)
    assert {path.name for path in out.iterdir()} == {*pictures, "summary.json"}
    assert all(imread(out / name).std() > 0.02 for name in pictures)
    summary = json.loads((out / "summary.json").read_text())
    assert (summary["speed"], summary["notes"]) == ("compiled", [])
    return summary


def test_the_fixed_point_beats_the_residual_on_the_chains(tmp_path):
    chains = summary_of(chain_lspi, tmp_path, ["iterations.png", "methods.png"], sets=3)["chains"]
    assert chains["4"]["fixed point"]["optimal"] == 3
    assert (
        chains["50"]["fixed point"]["wrong_states"] <= 4 < 10 < chains["50"]["residual, one successor"]["wrong_states"]
    )


def test_the_bicycle_arrives(tmp_path):
    largest = summary_of(bicycle, tmp_path, ["rides.png", "arrivals.png"], sets=2, rides=2)["sizes"][-1]
    assert largest["arrived"] == 1
    assert 990 / (10 / 3.6) / 0.01 < largest["median_steps"] < 45_000


def test_both_policies_improve(tmp_path):
    summary = summary_of(policy_gradient, tmp_path, ["learning.png", "ascent.png"], runs=2, iterations=20, grid=3)
    for task in summary["tasks"].values():
        assert task["after"][0] > 0.7 * task["before"][0]
