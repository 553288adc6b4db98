"""The recognizer update itself. How close it comes to the truth is in test_recognizer_accuracy.py."""

import numpy as np
import pytest

from gluerl import Discrete, GlueError, TaskSpec, run
from gluerl.agents import ActionSet, Features, Policy, RecognizerModel, StochasticPolicy, TileCoding
from gluerl.environments import EpisodicPuddleWorld, PuddleWorld, ShipSteering
from support import dense
from support.plugins import Corridor


class Listed(Features):
    size = active = 2

    def setup(self, space):
        pass

    def encode(self, observation, x):
        x.clear()
        for index in [[0], [0, 1], [1], [0], [0, 1]][observation]:
            x.add(index)


def test_the_published_update_matches_a_trace_worked_independently():
    agent = RecognizerModel(
        ActionSet([1]),
        Listed(),
        method="published",
        behaviour=lambda observation, rng: int(observation != 2),
        beta=0.2,
        restart=0.5,
        lambda_=0.5,
        alpha=0.1,
        mu_alpha=0.5,
    )
    agent.agent_init(TaskSpec(Discrete(5), Discrete(2)), np.random.default_rng(0))
    agent.agent_start(0)
    worked = [
        # r, μ̂, θ, w
        (1, 0.5, 0.1, 0, 0.25, 0),
        (2, 0.562177, 0.674553, 0.439364, 0.468912, 0.218912),
        (-1, 0.554510, 0.674553, 0.439364, 0.468912, -0.058343),
        (3, 0.615126, 0.936010, 0.439364, 0.661349, -0.058343),
    ]
    for t, (reward, *expected) in enumerate(worked):
        mu = agent.recognition_probability(t)
        agent.agent_step(reward, t + 1)
        assert [mu, *agent.weights[0], *agent.recognition.weights[0]] == pytest.approx(expected, abs=1e-6)
    # The worked trace ends with e = (1.475410, 1.150273), which shows in one more update: θ += αρδe.
    theta, mu = agent.weights[0], agent.recognition_probability(4)
    agent.agent_end(0)
    assert (agent.weights[0] - theta) / (0.1 * -theta.sum() / mu) == pytest.approx([1.475410, 1.150273], abs=1e-6)


def test_published_means_the_papers_settings():
    agent = RecognizerModel(ActionSet([0, 1, 2, 3]), TileCoding(4, 3.25), method="published")
    run(agent, PuddleWorld(), steps=1, compile=False)
    assert (agent.beta, agent.restart, agent.lambda_, agent.gamma) == (0.05, 0.05, 0.6, 1)
    for t, halvings in [(0, 0), (99_999, 0), (100_000, 1), (25_599_999, 8)]:
        assert (agent.alpha(t), agent.mu_alpha(t)) == (0.001 / 2**halvings, 0.005 / 2**halvings)
    assert RecognizerModel(ActionSet([0])).method == "stabilised"


def recognizes(observation, action):
    return 1.0 if action == 0 else 0.5 * (action == 2 and observation[0] > 0.3)


def beta(observation):
    return 0.05 + 0.2 * observation[1]


def restart(observation):
    return 0.1 + observation[0]


@pytest.mark.parametrize(
    ("method", "traces", "limits"),
    [
        ("published", "published", {}),
        ("published", "emphatic", {}),
        ("published", "plain", {}),
        ("stabilised", "published", {"cut": 10, "cap": 0.5}),
        ("least-squares", "truncated", {}),
        ("least-squares", "published", {}),
    ],
)
def test_it_equals_the_dense_update_through_endings_and_cutoffs(method, traces, limits):
    alpha = {"published": 1e-4, "stabilised": 0.05, "least-squares": None}[method]
    agent = RecognizerModel(
        recognizes,
        TileCoding(2, 3),
        method=method,
        traces=traces,
        beta=beta,
        restart=restart,
        alpha=alpha,
        mu_alpha=0.01,
    )
    result = run(agent, EpisodicPuddleWorld(), steps=6000, max_episode_steps=100, transitions=True)
    data = result.transitions
    stepped, solved, w = dense.recognizer(
        data, lambda s: agent.phi(s).dense(), 32, recognizes, beta, restart, 0.6, alpha or 0, 0.01, traces, **limits
    )
    assert result.speed == "compiled"
    assert min(data.terminal.sum(), data.truncated.sum()) > 0
    assert agent.weights[0] == pytest.approx(solved if method == "least-squares" else stepped, rel=1e-6, abs=1e-5)
    assert agent.recognition.weights[0] == pytest.approx(w)


@pytest.mark.parametrize("method", ["stabilised", "least-squares"])
def test_a_tabular_model_reaches_the_linear_solve(method):
    agent = RecognizerModel(ActionSet([1]), beta=0.2, gamma=0.9, method=method)
    run(agent, Corridor(), steps=400_000)
    truth = np.linalg.solve(np.eye(5) - 0.9 * 0.8 * np.eye(5, k=1), -np.ones(5))
    assert [agent.value(state) for state in range(5)] == pytest.approx(truth, abs=1e-3)


def test_the_behaviours_probabilities_are_read_only_for_exact_mu():
    class Secretive(Policy):
        def act(self, observation, rng):
            return int(rng.random() < 0.8)

        def probability(self, observation, action):
            raise AssertionError

    learned = RecognizerModel(ActionSet([1]), behaviour=Secretive(), mu_alpha=0.01)
    run(learned, Corridor(), steps=30_000, compile=False)
    assert learned.recognition_probability(2) == pytest.approx(0.8, abs=0.05)
    exact = RecognizerModel(ActionSet([1]), behaviour=StochasticPolicy(lambda s, a: 0.2 + 0.6 * a), exact_mu=True)
    assert run(exact, Corridor(), steps=1).speed == "compiled"
    assert exact.recognition_probability(2) == pytest.approx(0.8)


def test_evaluation_learns_nothing():
    agent = RecognizerModel(ActionSet([1]))
    run(agent, Corridor(), steps=100)
    before = agent.value(1), agent.recognition_probability(1)
    run(agent, Corridor(), steps=100, learn=False)
    assert (agent.value(1), agent.recognition_probability(1)) == before


@pytest.mark.parametrize(
    ("make", "world", "message"),
    [
        (lambda: RecognizerModel(ActionSet([])), PuddleWorld, "recognizes nothing"),
        (lambda: RecognizerModel(ActionSet([16])), PuddleWorld, "actions are 0 to 15"),
        (lambda: RecognizerModel([0, 1]), PuddleWorld, r"function of \(observation, action\)"),
        (lambda: RecognizerModel(lambda s, a: 2), PuddleWorld, "The recognizer gave 2"),
        (lambda: RecognizerModel(recognizes, beta=1.5), PuddleWorld, "beta must be"),
        (lambda: RecognizerModel(recognizes, beta=lambda s: -1), PuddleWorld, "beta gave -1"),
        (lambda: RecognizerModel(ActionSet([0]), beta=0), PuddleWorld, "never stops"),
        (lambda: RecognizerModel(recognizes, method="stabilized"), PuddleWorld, "Did you mean 'stabilised'"),
        (lambda: RecognizerModel(recognizes, method="least-squares", alpha=0.1), PuddleWorld, "no alpha"),
        (lambda: RecognizerModel(recognizes, TileCoding(8, 5000), method="least-squares"), PuddleWorld, "too large"),
        (lambda: RecognizerModel(recognizes, behaviour=lambda s, rng: 0, exact_mu=True), PuddleWorld, "tells its"),
        (lambda: RecognizerModel(recognizes, behaviour=StochasticPolicy(lambda s, a: 0.5)), PuddleWorld, "sum to 1"),
        (lambda: RecognizerModel(ActionSet([0])), ShipSteering, "needs Discrete actions"),
    ],
)
def test_bad_input_is_refused(make, world, message):
    with pytest.raises(GlueError, match=message):
        run(make(), world(), steps=5, compile=False)
