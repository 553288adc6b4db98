"""Each control method against its definition, through endings and cut-offs, with each kind of features."""

import copy

import numpy as np
import pytest

from gluerl import Discrete, GlueError, TaskSpec, run
from gluerl.agents import (
    ActorCritic,
    ExpectedSarsa,
    Linear,
    MonteCarloControl,
    NStepSarsa,
    PengQLambda,
    QLearning,
    Sarsa,
    SarsaLambda,
    StateActionFeatures,
    TDLambda,
    TileCoding,
    TrueOnlineSarsaLambda,
    WatkinsQLambda,
)
from gluerl.conformance.probes import BoxProbe
from gluerl.environments import MountainCar, RandomWalk
from support.dense_control import Nim, Textbook, play
from support.plugins import Corridor

ALPHA, GAMMA, LAMBDA, EPSILON = 0.05, 0.9, 0.8, 0.3
KINDS = ["tiles", "action sets", "state-action"]


def of_the_move(sticks, action):
    return 1.0, (sticks - action - 1) / 7, float(action == 2)


def setting(kind):
    """The features, the environment, φ(s, ·) worked out apart from the agent, and a limit that cuts some episodes."""
    if kind == "tiles":
        tiles, world = TileCoding(2, 3), BoxProbe(Discrete(4))
        tiles.setup(world.observations())

        def phis(state):
            tiles.encode(state, x := tiles.vector())
            return dict(enumerate(np.kron(np.eye(4), x.dense())))

        return tiles, world, phis, 12
    if kind == "action sets":
        return None, Nim(gust=0.3), lambda s: {a: np.eye(24)[8 * a + s] for a in range(min(s, 3))}, 4
    features = StateActionFeatures(of_the_move, 3)
    return features, Nim(gust=0.3), lambda s: {a: np.array(of_the_move(s, a)) for a in range(min(s, 3))}, 4


def played(agent, world, limit, prepare=None):
    episodes = play(agent, world, 30, limit, prepare)
    assert 0 < sum(len(each.states) > len(each.rewards) for each in episodes) < 30
    return episodes


def boltzmann(q, temperature=1.0):
    return np.exp(q / temperature) / np.exp(q / temperature).sum()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("method", "parameters", "definition", "arguments"),
    [
        (Sarsa, {}, "n_step", [1]),
        (QLearning, {}, "one_step", [max]),
        (ExpectedSarsa, {}, "one_step", [lambda q: (1 - EPSILON) * q.max() + EPSILON * q.mean()]),
        (
            ExpectedSarsa,
            {"temperature": 0.5},
            "one_step",
            [lambda q: (1 - EPSILON) * boltzmann(q, 0.5) @ q + EPSILON * q.mean()],
        ),
        (NStepSarsa, {"n": 1}, "n_step", [1]),
        (NStepSarsa, {"n": 3}, "n_step", [3]),
        (NStepSarsa, {"n": 100}, "n_step", [100]),
        (MonteCarloControl, {}, "monte_carlo", []),
        (SarsaLambda, {"lambda_": LAMBDA}, "traced", [LAMBDA, False]),
        (WatkinsQLambda, {"lambda_": LAMBDA}, "traced", [LAMBDA, True]),
        (PengQLambda, {"lambda_": LAMBDA}, "peng", [LAMBDA]),
        (TrueOnlineSarsaLambda, {"lambda_": LAMBDA}, "online_lambda_return", [LAMBDA]),
        (TrueOnlineSarsaLambda, {"lambda_": 1}, "online_lambda_return", [1]),
        # With λ = 0, each is its one-step method.
        (SarsaLambda, {"lambda_": 0}, "n_step", [1]),
        (TrueOnlineSarsaLambda, {"lambda_": 0}, "n_step", [1]),
        (WatkinsQLambda, {"lambda_": 0}, "one_step", [max]),
        (PengQLambda, {"lambda_": 0}, "one_step", [max]),
    ],
)
def test_it_equals_its_definition(method, parameters, definition, arguments, kind):
    features, world, phis, limit = setting(kind)
    agent = method(features, alpha=ALPHA, gamma=GAMMA, epsilon=EPSILON, **parameters)
    episodes = played(agent, world, limit)
    textbook = Textbook(phis, np.zeros(agent.weights.size), ALPHA, GAMMA)
    for episode in episodes:
        getattr(textbook, definition)(episode, *arguments)
    assert np.abs(textbook.theta).max() > 0.05
    assert agent.weights.ravel() == pytest.approx(textbook.theta, abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_with_frozen_weights_pengs_two_views_agree(kind):
    def freeze(agent):
        agent.learner.weights = np.random.default_rng(2).normal(size=agent.weights.shape)
        frozen = copy.deepcopy(agent.learner)
        agent.learner.value, agent.learner.values, textbook.theta = frozen.value, frozen.values, frozen.weights.ravel()

    features, world, phis, limit = setting(kind)
    agent = PengQLambda(features, alpha=ALPHA, gamma=GAMMA, lambda_=LAMBDA, epsilon=EPSILON)
    textbook, increment = Textbook(phis, [], ALPHA, GAMMA), 0
    for episode in played(agent, world, limit, freeze):
        target = max(textbook.qs(episode, len(episode.rewards)))
        for t, reward in reversed(list(enumerate(episode.rewards))):
            target = reward + GAMMA * ((1 - LAMBDA) * max(textbook.qs(episode, t + 1)) + LAMBDA * target)
            increment += ALPHA * (target - textbook.q(episode, t)) * textbook.phi(episode, t)
    assert agent.weights.ravel() - textbook.theta == pytest.approx(increment, abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_actor_critic_equals_its_definition(kind):
    features, world, phis, limit = setting(kind)
    agent = ActorCritic(actor_features=features, alpha=0.02, actor_alpha=0.1, gamma=GAMMA, lambda_=LAMBDA)
    episodes = played(agent, world, limit)
    theta, u = np.zeros(agent.weights.size), np.zeros(agent.actor.weights.size)
    for states, actions, rewards in episodes:
        xs, e, z = [*(agent.phi(state).dense() for state in states), 0 * theta], 0, 0
        for t, reward in enumerate(rewards):
            choices = np.array(list(phis(states[t]).values()))
            delta = reward + GAMMA * theta @ xs[t + 1] - theta @ xs[t]
            e = GAMMA * LAMBDA * e + xs[t]
            z = GAMMA * LAMBDA * z + phis(states[t])[actions[t]] - boltzmann(choices @ u) @ choices
            theta, u = theta + 0.02 * delta * e, u + 0.1 * delta * z
    assert agent.weights.ravel() == pytest.approx(theta, abs=1e-10)
    assert agent.actor.weights.ravel() == pytest.approx(u, abs=1e-10)


def test_the_actor_is_a_softmax_of_its_preferences():
    agent = ActorCritic()
    agent.agent_init(TaskSpec(Discrete(1), Discrete(2)), np.random.default_rng(0))
    agent.actor.weights = np.log([[1], [3]])
    assert agent.action_probabilities(0) == pytest.approx([0.25, 0.75])
    assert np.mean([agent.agent_start(0) for _ in range(4000)]) == pytest.approx(0.75, abs=4 * 0.5 / np.sqrt(4000))


@pytest.mark.parametrize(("visits", "values"), [("first", [(7 + 8) / 2, 6]), ("every", [(7 + 4 + 8) / 3, 6])])
def test_tabular_monte_carlo_averages_its_returns(visits, values):
    agent = MonteCarloControl(visits=visits, average=True)
    agent.agent_init(TaskSpec(Discrete(2), Discrete(1)), np.random.default_rng(0))
    agent.agent_start(0), agent.agent_step(1.0, 1), agent.agent_step(2.0, 0), agent.agent_end(4.0)
    agent.agent_start(0), agent.agent_end(8.0)
    assert agent.weights[0] == pytest.approx(values)


def test_the_pacman_update():
    agent = QLearning(StateActionFeatures(lambda state, action: (0.5, 1.0), size=2), alpha=0.004)
    agent.agent_init(TaskSpec(Discrete(1), Discrete(4)), np.random.default_rng(0))
    agent.learner.weights = [4, -1]
    assert agent.action_values(0)[agent.agent_start(0)] == 1
    agent.agent_end(-500.0)
    assert agent.weights[0] == pytest.approx([2.998, -3.004])


@pytest.mark.parametrize(
    ("parameters", "shares"),
    [
        ({"temperature": 2}, [1 / 7, 2 / 7, 4 / 7]),
        ({"temperature": 2, "epsilon": 0.3}, [0.2, 0.3, 0.5]),
        ({"temperature": 1e-300}, [0, 0, 1]),
        ({"temperature": Linear(0, 1, 10)}, [0, 0, 1]),
        ({"epsilon": 0.3}, [0.1, 0.1, 0.8]),
    ],
)
def test_actions_are_drawn_with_the_stated_probabilities(parameters, shares):
    agent = Sarsa(**parameters)
    agent.agent_init(TaskSpec(Discrete(1), Discrete(3)), np.random.default_rng(0))
    agent.learner.weights = 5000 + 2 * np.log([[1], [2], [4]])
    assert agent.action_probabilities(0) == pytest.approx(shares)
    counts = np.bincount([agent.agent_start(0) for _ in range(4000)], minlength=3)
    assert counts / 4000 == pytest.approx(shares, abs=4 * 0.5 / np.sqrt(4000))
    agent.agent_freeze(True)
    assert {agent.agent_start(0) for _ in range(50)} == {2}


@pytest.mark.parametrize("features", [None, StateActionFeatures(lambda state, arm: np.eye(5)[arm], 5)])
def test_optimistic_values_make_a_greedy_agent_try_every_action(features):
    def arms_tried(initial_value):
        agent = QLearning(features, alpha=1, epsilon=0, initial_value=initial_value)
        agent.agent_init(TaskSpec(Discrete(1), Discrete(5)), np.random.default_rng(0))
        assert agent.action_values(0).tolist() == [initial_value] * 5
        return len({(agent.agent_start(0), agent.agent_end(1.0)) for _ in range(5)})

    assert (arms_tried(0), arms_tried(10)) == (1, 5)


@pytest.mark.parametrize(
    "method",
    [Sarsa, QLearning, ExpectedSarsa, NStepSarsa, MonteCarloControl, PengQLambda, TrueOnlineSarsaLambda, ActorCritic],
)
def test_left_at_its_defaults_it_finds_the_optimal_policy(method):
    run(agent := method(), Corridor(), episodes=500, compile=False)
    frozen = run(agent, Corridor(), episodes=20, max_episode_steps=50, learn=False, compile=False)
    assert set(frozen.episode_lengths) == {5}


@pytest.mark.parametrize(
    ("deed", "message"),
    [
        (lambda: Sarsa(lambda_=0.9), "has no parameter 'lambda_'"),
        (lambda: QLearning(temperature=-1), "temperature must be .* at least 0"),
        (lambda: NStepSarsa(n=0), "n must be a whole number of at least 1"),
        (lambda: TrueOnlineSarsaLambda(traces="replacing"), "has no parameter 'traces'"),
        (lambda: MonteCarloControl(visits="all"), "Choose from: every, first"),
        (lambda: run(MonteCarloControl(visits="first"), MountainCar(), steps=1), "First visits need Discrete"),
        (lambda: MonteCarloControl(average=True, alpha=0.1), "Leave out alpha"),
        (lambda: run(MonteCarloControl(average=True), MountainCar(), steps=1), "needs tabular features"),
        (lambda: ActorCritic(actor_alpha=-1), "actor_alpha must be"),
        (lambda: ActorCritic(StateActionFeatures(of_the_move, 3)), "Pass these as actor_features"),
        (lambda: StateActionFeatures(lambda state: (1,), 1), r"function of \(observation, action\)"),
        (lambda: play(Sarsa(StateActionFeatures(of_the_move, 2)), Nim(), 1, 1), "gave 3 features, but size = 2"),
        (lambda: play(Sarsa(StateActionFeatures(lambda s, a: [np.nan], 1)), Nim(), 1, 1), "values are finite"),
        (lambda: play(SarsaLambda(StateActionFeatures(of_the_move, 3), traces="replacing"), Nim(), 1, 1), "binary"),
        (lambda: play(TDLambda(StateActionFeatures(of_the_move, 3)), RandomWalk(), 1, 1), "state alone"),
    ],
)
def test_bad_parameters_and_features_are_refused(deed, message):
    with pytest.raises(GlueError, match=message):
        deed()
