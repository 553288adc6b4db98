"""Files that earlier versions wrote keep opening. Never rewrite them: a change that breaks one needs a migration."""

import shutil
from pathlib import Path

import pytest

from gluerl import experiments, load, run
from gluerl.agents import ActionSet, Linear, RecognizerModel, SarsaLambda, TDLambda, TileCoding
from gluerl.environments import MountainCar, PuddleWorld, RandomWalk

FORMAT_1 = Path(__file__).parent / "format-1"


@pytest.mark.parametrize(
    ("file", "agent", "world"),
    [
        ("sarsa.agent", SarsaLambda(TileCoding(2, 3), epsilon=Linear(0.5, 0, 100)), MountainCar),
        ("recognizer.agent", RecognizerModel(ActionSet([0, 1, 2, 3]), TileCoding(2, 3)), PuddleWorld),
    ],
)
def test_a_saved_agent_learns_on_as_one_trained_today_does(file, agent, world):
    run(agent, world(), steps=50, compile=False)
    stored = load(FORMAT_1 / file)
    for each in (agent, stored):
        run(each, world(), steps=50, resume=True, compile=False)
    assert stored.weights == pytest.approx(agent.weights)
    assert stored.weights.any()


def test_a_checkpoint_carries_on(tmp_path):
    resumed, whole = TDLambda(), TDLambda()
    path = shutil.copy(FORMAT_1 / "walk.checkpoint", tmp_path)
    result = run(resumed, RandomWalk(), steps=900, checkpoint=path, compile=False)
    assert (
        result.episode_lengths.tolist() == run(whole, RandomWalk(), steps=900, compile=False).episode_lengths.tolist()
    )
    assert resumed.weights == pytest.approx(whole.weights)


def test_a_sweeps_results_load():
    results = experiments.load(FORMAT_1 / "sweep")
    assert results.counts["ok"] == 4
    for row, lengths in zip(results.runs.to_pylist(), results.curves("episode_lengths"), strict=True):
        today = run(TDLambda(alpha=row["alpha"]), RandomWalk(), episodes=3, seed=row["seed"], compile=False)
        assert lengths.tolist() == today.episode_lengths.tolist()
