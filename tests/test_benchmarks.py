"""That the benchmarks leave nothing out, and compare like with like. Nothing here is timed."""

import shutil
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

from gluerl import agents, run
from gluerl.environments import MountainCar


@pytest.fixture
def benchmark_module(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[1])
    return lambda name: import_module(f"benchmarks.{name}")


@pytest.mark.parametrize("kind", ["agents", "environments", "features"])
def test_everything_exported_has_a_case_that_runs_it(benchmark_module, kind):
    catalogue = benchmark_module("catalogue")
    assert catalogue.lacking(kind) == []
    for label, case in catalogue.CASES[kind].items():
        agent, environment = case.agent(), case.environment()
        run(agent, environment, steps=3, compile=False)
        subject = agent.encoder if kind == "features" else agent if kind == "agents" else environment
        assert type(subject).__name__ == label.split(",")[0]


def test_a_new_agent_is_missed(benchmark_module, monkeypatch):
    monkeypatch.setattr(agents, "Newcomer", agents.Sarsa, raising=False)
    monkeypatch.setattr(agents, "__all__", [*agents.__all__, "Newcomer"])
    assert benchmark_module("catalogue").lacking("agents") == ["Newcomer"]


def test_the_numpy_peer_learns_our_weights(benchmark_module):
    ours = benchmark_module("sarsa").USUAL.agent()
    steps = run(ours, MountainCar(), episodes=2, transitions=True, compile=False).transitions
    peer = benchmark_module("peers.numpy_stack").Sarsa()
    peer.agent_init({"seed": 0})
    choose, actions = peer.choose, iter(steps.action)

    def as_ours_chose(observation):
        """Ties break at random, so the peer is led; but only to actions that it finds greedy too."""
        greedy, indices, value = choose(observation)
        indices = indices + (action := next(actions)) * (stride := peer.weights.size // 3) - greedy * stride
        assert peer.weights[indices].sum() == pytest.approx(value)
        return action, indices, value

    peer.choose, starting = as_ours_chose, True
    for observation, following, terminal in zip(steps.observation, steps.next_observation, steps.terminal, strict=True):
        if starting:
            peer.agent_start(observation)
        if starting := terminal:
            peer.agent_end(-1.0)
        else:
            peer.agent_step(-1.0, following)
    np.testing.assert_allclose(peer.weights, ours.weights.ravel(), atol=1e-8)


@pytest.mark.skipif(not shutil.which("cc"), reason="There is no C compiler.")
@pytest.mark.parametrize("sizes", [{}, {"tilings": 6, "tiles": 4, "dimensions": 3, "actions": 5}])
def test_the_c_programs_learn_as_we_do(benchmark_module, sizes):
    sarsa = benchmark_module("sarsa")
    size, steps = sarsa.Size(**sizes), 300_000
    ours = sarsa.through_run(size.agent(), size.environment(), steps)().outcome
    theirs = benchmark_module("peers.c").sarsa(size, steps)().outcome
    aimless = run(agents.RandomAgent(), size.environment(), steps=5000, compile=False)
    assert ours.episodes == pytest.approx(theirs.episodes, rel=0.1)
    assert ours.episodes / ours.steps > 1.25 * aimless.episodes / aimless.steps
