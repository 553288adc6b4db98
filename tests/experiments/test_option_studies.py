import json

import numpy as np
import pytest
from matplotlib.image import imread

from gluerl import ParameterError, run
from gluerl.environments import PuddleWorld
from gluerl.experiments.studies import (
    option_planning,
    recognizer_behaviours,
    recognizer_improvement,
    recognizer_variance,
)
from gluerl.experiments.studies.wandering import Wandering
from support.puddle_truth import swirl


def written(out, pictures):
    assert min(imread(out / name).std() for name in pictures) > 0.02
    return json.loads((out / "summary.json").read_text())


def test_the_behaviours_are_the_stated_ones():
    assert [Wandering(swirl=1.2).probability((0.9, 0.3), a) for a in range(16)] == pytest.approx(
        [swirl((0.9, 0.3), a) for a in range(16)]
    )
    policy, rng = Wandering((1, 4, 4, 1), lean=0.8, turn=0.1).frozen(7), np.random.default_rng(0)
    shares = np.bincount([policy.act((0.5, 0.5), rng) for _ in range(10_000)]) / 10_000
    assert shares == pytest.approx([policy.probability((0.5, 0.5), a) for a in range(16)], abs=0.015)


def test_all_the_methods_see_one_stream():
    agents = [recognizer_variance.learner(*method, 100, 0.0, 0.001) for method in recognizer_variance.METHODS]
    streams = [run(agent, PuddleWorld(), steps=100, seed=3, transitions=True, compile=False) for agent in agents]
    assert len({each.transitions.action.tobytes() for each in streams}) == 1


def test_the_recognizers_ratios_vary_least(tmp_path):
    recognizer_variance.main(tmp_path, runs=2, steps=20_000, grid=3, rollouts=50)
    methods = written(tmp_path, ["error.png"])["methods"]
    behaviour = np.array([1, 4, 4, 1]) / 40
    targets = np.array([[1, 4, 4, 1], [1, 4, 4, 1], [2.5] * 4, [4, 1, 1, 4]]) / 10
    variances = [each["ratio_variance"] for each in methods if "spread" in each]
    assert variances == pytest.approx((targets**2 / behaviour).sum(axis=1) - 1)
    assert methods[0]["median"][-1] < min(each["median"][-1] or np.inf for each in methods if "spread" not in each)


def test_each_behaviours_model_is_learned(tmp_path):
    recognizer_behaviours.main(tmp_path, steps=400_000, points=2, grid=4, rollouts=200)
    found = written(tmp_path, ["behaviours.png"])["behaviours"]
    assert max(found[name]["errors"]["Least squares"][-1] for name in ("Uniform", "State-dependent")) < 835 / 20


def test_elimination_improves_the_policy(tmp_path):
    recognizer_improvement.main(tmp_path, runs=1, steps=256_000, rollouts=20)
    summary = written(tmp_path, ["elimination.png", "termination.png"])
    assert all(each["value"][0][-1] > each["value"][0][0] for each in summary["gridworld"].values())
    assert summary["terminations"]["Learned"]["beta"] == pytest.approx(1 - np.sqrt(0.8 / 4), abs=0.05)


def test_the_plan_beats_every_option_and_comes_close_to_sarsa(tmp_path):
    option_planning.main(tmp_path, runs=1, episodes=2000)
    returns = {name: each[0] for name, each in written(tmp_path, ["plan.png"])["returns"].items()}
    assert returns["Plan"] > max(score for name, score in returns.items() if name.endswith("alone"))
    assert returns["Plan"] > 1.15 * returns["Sarsa(lambda)"]


@pytest.mark.parametrize("study", [option_planning, recognizer_behaviours, recognizer_improvement, recognizer_variance])
def test_too_few_steps_are_refused(study, tmp_path):
    with pytest.raises(ParameterError, match="steps must be a whole number"):
        study.main(tmp_path, steps=1)
